/* Upstream's log names the nodes that came and went, but no link. The cables of the map say which those were. */
#include "lib/analysis/fabric/hearsay.h"

#include "lib/analysis/fabric/model.h"

enum {
    MAX_LMC = 7
};

/* The log never says what type a node is, but switches describe themselves alike. */
static bool seems_a_switch(const struct ibs_hearsay *hearsay)
{
    g_autofree char *name = g_strndup(hearsay->name, hearsay->name_size);
    return hearsay->kind == IBS_HEARD_SWITCH || hearsay->kind == IBS_HEARD_PORT_STATE ||
           (name && g_regex_match_simple("^(MF0;|Quantum|Switch|Infiniscale)", name, G_REGEX_RAW, 0));
}

/* A switch gets room for any port, and counts those up to the highest that is named. */
static struct ibs_port *add_port(struct ibs_fabric *fabric, const struct ibs_hearsay *hearsay)
{
    bool is_switch = seems_a_switch(hearsay);
    struct ibs_node *node = ibs_fabric_add_node(fabric, hearsay->guid, is_switch ? IBS_NODE_SWITCH : IBS_NODE_CA,
                                                is_switch ? IBS_MAX_PORT_NUMBER : 1);
    if (!node)
        return NULL;
    node->is_hearsay = true;
    node->port_count = 1;
    struct ibs_port *port = ibs_node_end_port(node, 1);
    ibs_fabric_set_port_guid(fabric, port, hearsay->guid);
    return port;
}

static struct ibs_port *port_named(struct ibs_fabric *fabric, const struct ibs_hearsay *hearsay)
{
    struct ibs_port *port = (struct ibs_port *)ibs_fabric_port_by_guid(fabric, hearsay->guid);
    if (!port && !(port = add_port(fabric, hearsay)))
        return NULL;
    if (hearsay->name_size && !port->node->description)
        ibs_fabric_describe(fabric, port->node, hearsay->name, hearsay->name_size);
    uint32_t lids = hearsay->last_lid > hearsay->lid ? hearsay->last_lid - hearsay->lid : 0;
    if (hearsay->lid && ibs_fabric_lid_owner(fabric, hearsay->lid) != port)
        ibs_fabric_set_lid(fabric, port, hearsay->lid, lids ? MIN(g_bit_storage(lids), MAX_LMC) : 0);
    return port;
}

/* A host's link is told from the switch's side. */
static void set_link(struct ibs_fabric *fabric, struct ibs_port *port, enum ibs_port_state state)
{
    bool goes_down = state == IBS_PORT_DOWN;
    if (port->peer && port->node->type != IBS_NODE_SWITCH)
        port = port->peer;
    if (ibs_port_state(port) == IBS_PORT_NO_CHANGE && goes_down)
        port->state = IBS_PORT_ACTIVE;
    ibs_fabric_hear_link(fabric, port, state);
}

/* The SM names each host behind a switch by itself. A link that was down before stays so when the switch is back. */
static void set_reach(struct ibs_fabric *fabric, struct ibs_port *end, bool is_gone)
{
    struct ibs_node *node = end->node;
    enum ibs_port_state state = is_gone ? IBS_PORT_DOWN : IBS_PORT_ACTIVE;
    if (node->type != IBS_NODE_SWITCH) {
        set_link(fabric, end, state);
        return;
    }
    if (!is_gone)
        ibs_fabric_note_speaker(fabric, node);
    node->was_removed = is_gone;
    fabric->causes.is_reach_stale = true;
    ibs_fabric_unsettle(fabric);
    for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        struct ibs_port *peer = port->peer;
        if (!peer || peer->node->type != IBS_NODE_SWITCH ||
            (is_gone ? port->link_down : !port->left_with_switch || peer->node->was_removed))
            continue;
        port->left_with_switch = peer->left_with_switch = is_gone;
        peer->node->spoke = fabric->moment;
        set_link(fabric, peer, state);
    }
}

static void set_port_state(struct ibs_fabric *fabric, struct ibs_node *node, const struct ibs_hearsay *hearsay)
{
    if (node->type != IBS_NODE_SWITCH || !hearsay->port || hearsay->port > IBS_MAX_PORT_NUMBER)
        return;
    if (node->is_hearsay)
        node->port_count = MAX(node->port_count, hearsay->port);
    if (hearsay->port > node->port_count)
        return;
    struct ibs_port *port = &node->ports[hearsay->port];
    ibs_fabric_note_speaker(fabric, node);
    if (port->state == IBS_PORT_NO_CHANGE) {
        port->state = (uint8_t)hearsay->before;
        port->link_down = hearsay->before == IBS_PORT_DOWN;
    }
    ibs_fabric_hear_link(fabric, port, hearsay->state);
}

void ibs_fabric_hear_of_gid(struct ibs_fabric *fabric, uint64_t guid, bool is_gone)
{
    struct ibs_port *port = (struct ibs_port *)ibs_fabric_port_by_guid(fabric, guid);
    if (port) {
        set_reach(fabric, port, is_gone);
        return;
    }
    if (fabric->last_stranger && guid != fabric->last_stranger)
        fabric->churn_ns = fabric->now_ns;
    fabric->last_stranger = guid;
}

void ibs_fabric_expect_hearsay(struct ibs_fabric *fabric)
{
    fabric->has_log = true;
}

void ibs_fabric_hear(struct ibs_fabric *fabric, const struct ibs_hearsay *hearsay, ibs_frame_id frame)
{
    fabric->frame = frame;
    fabric->moment++;
    fabric->time_ns = hearsay->time_ns;
    fabric->now_ns = fabric->events->clock.now_ns;
    if (hearsay->kind == IBS_HEARD_MANAGER_PORT) {
        fabric->logging_manager = hearsay->guid;
        return;
    }
    if (hearsay->kind == IBS_HEARD_MANAGER_STATE) {
        ibs_fabric_hear_manager(fabric, hearsay->state);
        return;
    }
    struct ibs_port *port = port_named(fabric, hearsay);
    if (port && hearsay->kind == IBS_HEARD_PORT_STATE)
        set_port_state(fabric, port->node, hearsay);
    else if (port && hearsay->kind != IBS_HEARD_SWITCH)
        set_reach(fabric, port, hearsay->kind == IBS_HEARD_PORT_GONE);
}
