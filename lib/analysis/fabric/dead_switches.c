/* `switch_down`: of the switches out of reach, those next to a live one are gone, and the rest lie behind them. */
#include "lib/analysis/fabric/model.h"

static struct ibs_node *switch_at(const struct ibs_port *port)
{
    return port && port->node->type == IBS_NODE_SWITCH ? port->node : NULL;
}

enum neighbours {
    NO_SWITCHES,
    ONLY_CUT_OFF,
    A_LIVE_ONE,
    OUR_OWN_CABLE,
};

static enum neighbours neighbours_of(const struct ibs_node *node)
{
    enum neighbours most = NO_SWITCHES;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        const struct ibs_node *far = switch_at(port->peer);
        if (far)
            most = MAX(most, far->is_cut_off ? ONLY_CUT_OFF : A_LIVE_ONE);
        else if (ibs_is_own_cable(port))
            most = OUR_OWN_CABLE;
    }
    return most;
}

static bool was_replaced(const struct ibs_node *node)
{
    bool lost_a_cable = false;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
        lost_a_cable |= !port->peer && switch_at(port->story.former_peer);
    return lost_a_cable && neighbours_of(node) == NO_SWITCHES;
}

static ibs_frame_id last_fall_of(const struct ibs_node *node)
{
    ibs_frame_id frame = 0;
    for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
        frame = MAX(frame, ibs_naming_end(port)->story.frame);
    return frame;
}

struct search {
    GPtrArray *queue;
    guint next;
    bool *placed; /* by node */
};

static void place(struct search *search, struct ibs_node *node, struct ibs_cause *cause)
{
    search->placed[node->index] = true;
    node->outage = cause;
    g_ptr_array_add(search->queue, node);
}

static void name(struct ibs_fabric *fabric, struct search *search, struct ibs_node *node)
{
    struct ibs_cause key = ibs_cause_at(IBS_FINDING_SWITCH_DOWN, ibs_port_subject(node->ports));
    place(search, node, ibs_cause_begin(fabric, &key, last_fall_of(node)));
    if (node->outage && node->outage->is_untold)
        fabric->causes.last_switch = node->outage;
}

/* Each switch goes to the nearest of those that are named, and its links are judged anew. */
static void spread(struct ibs_fabric *fabric, struct search *search)
{
    while (search->next < search->queue->len) {
        struct ibs_node *node = search->queue->pdata[search->next++];
        for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            struct ibs_node *far = switch_at(port->peer);
            if (port->peer)
                ibs_fabric_list_link(fabric, port);
            if (far && far->is_cut_off && !search->placed[far->index])
                place(search, far, node->outage);
        }
    }
}

static bool is_named(const struct ibs_node *node)
{
    return ibs_cause_stands(node->outage) && node->outage->subject.port.guid == node->guid;
}

static bool lies_behind_one_named(const struct ibs_fabric *fabric, const struct ibs_node *node)
{
    return ibs_cause_stands(node->outage) &&
           ibs_fabric_node_by_guid(fabric, node->outage->subject.port.guid)->is_cut_off;
}

/* What is newly cut off goes to a switch that has newly died, so those lead the search. */
void ibs_fabric_name_dead_switches(struct ibs_fabric *fabric)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GPtrArray) unsure = g_ptr_array_new();
    g_autofree bool *placed = g_new0(bool, fabric->nodes->len + 1);
    struct search search = {queue, 0, placed};
    for (guint i = 0; i < fabric->nodes->len; i++) {
        struct ibs_node *node = fabric->nodes->pdata[i];
        if (!node->is_cut_off || was_replaced(node))
            continue;
        enum neighbours neighbours = neighbours_of(node);
        if (neighbours == A_LIVE_ONE && !is_named(node))
            name(fabric, &search, node);
        else if (lies_behind_one_named(fabric, node))
            g_ptr_array_add(known, node);
        else if (neighbours == OUR_OWN_CABLE)
            place(&search, node, NULL);
        else
            g_ptr_array_add(unsure, node);
    }
    for (guint i = 0; i < known->len; i++) {
        struct ibs_node *node = known->pdata[i];
        node->outage->active_ns = ibs_fabric_now_ns(fabric);
        place(&search, node, node->outage);
    }
    spread(fabric, &search);
    for (guint i = 0; i < unsure->len; i++) {
        if (!placed[((struct ibs_node *)unsure->pdata[i])->index])
            name(fabric, &search, unsure->pdata[i]);
        spread(fabric, &search);
    }
}

/* A link that has not come back with its switch needs a cause of its own. */
static void list_stragglers(struct ibs_fabric *fabric, const struct ibs_cause *cause, bool is_back)
{
    for (guint i = 0; i < cause->links->len; i++) {
        struct ibs_port *port = (struct ibs_port *)ibs_cause_link(cause, i)->port;
        bool is_in_reach = port->peer ? !port->node->is_cut_off && !port->peer->node->is_cut_off : is_back;
        if (port->story.is_lost && is_in_reach && ibs_outage_of(port) == cause) {
            ibs_fabric_list_link(fabric, port);
            fabric->causes.due_ns = ibs_fabric_now_ns(fabric);
        }
    }
}

void ibs_follow_dead_switch(struct ibs_fabric *fabric, struct ibs_cause *cause)
{
    const struct ibs_node *node = ibs_fabric_node_by_guid(fabric, cause->subject.port.guid);
    list_stragglers(fabric, cause, !node->is_cut_off);
    if (!node->is_cut_off || was_replaced(node)) {
        ibs_cause_end(fabric, cause, node->is_cut_off ? IBS_CAUSE_REPLACED : IBS_CAUSE_OVER);
        return;
    }
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    guint told_hosts = cause->hosts->len;
    g_ptr_array_set_size(cause->hosts, 0);
    for (guint i = 0; i < cause->links->len; i++) {
        const struct ibs_cause_link *link = ibs_cause_link(cause, i);
        struct ibs_node *host = ibs_host_on(link->port);
        if (host && ibs_outage_of(link->port) == cause && ibs_node_is_cut_off(host) && g_hash_table_add(hosts, host))
            g_ptr_array_add(cause->hosts, host);
    }
    bool begins = cause->is_untold;
    cause->is_untold |= cause->hosts->len != told_hosts;
    cause->severity = cause->hosts->len ? IBS_CRITICAL : cause->severity;
    ibs_cause_tell(fabric, cause, begins);
}
