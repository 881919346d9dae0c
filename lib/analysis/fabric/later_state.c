/* Takes a map that was read from a file as a sweep of this one. What it lacks was out of its reach. */
#include "lib/analysis/fabric/model.h"

static struct ibs_port *counterpart(const struct ibs_fabric *fabric, const struct ibs_port *port)
{
    struct ibs_node *node = port ? ibs_fabric_node_by_guid(fabric, port->node->guid) : NULL;
    return node && node->type == port->node->type && port->number <= node->port_count ? &node->ports[port->number]
                                                                                      : NULL;
}

static void take_node(struct ibs_fabric *fabric, const struct ibs_node *later)
{
    struct ibs_node *node = ibs_fabric_add_node(fabric, later->guid, later->type, later->port_count);
    if (!node)
        return;
    node->system_guid = later->system_guid;
    node->vendor_id = later->vendor_id;
    node->device_id = later->device_id;
    ibs_fabric_note_speaker(fabric, node);
    if (later->description)
        ibs_fabric_describe(fabric, node, later->description, strlen(later->description));
    for (const struct ibs_port *end = later->ports; end <= later->ports + later->port_count; end++) {
        struct ibs_port *port = end->guid ? counterpart(fabric, end) : NULL;
        if (!port)
            continue;
        ibs_fabric_set_port_guid(fabric, port, end->guid);
        ibs_fabric_set_lid(fabric, port, end->lid, end->lmc);
    }
}

static void take_links(struct ibs_fabric *fabric, const struct ibs_node *later)
{
    for (const struct ibs_port *end = later->ports + 1; end <= later->ports + later->port_count; end++) {
        struct ibs_port *port = counterpart(fabric, end);
        struct ibs_port *peer = counterpart(fabric, end->peer);
        if (!port || end->state == IBS_PORT_NO_CHANGE)
            continue;
        struct ibs_port_rates rates = port->rates;
        rates.active = end->rates.active;
        if (peer) {
            ibs_fabric_connect(fabric, port, peer);
            ibs_fabric_set_fdr10(fabric, port, end->fdr10);
        }
        ibs_fabric_take_link(fabric, port, end->state, &rates);
        port->frame = fabric->frame;
    }
}

void ibs_fabric_take_later_state(struct ibs_fabric *fabric, const struct ibs_fabric *later)
{
    fabric->moment++;
    fabric->frame = IBS_FRAME_UNCAPTURED | MAX(fabric->frame & ~IBS_FRAME_UNCAPTURED, 1);
    fabric->time_ns = fabric->events->clock.current.time_ns;
    fabric->now_ns = ibs_fabric_now_ns(fabric);
    for (guint i = 0; i < later->nodes->len; i++)
        take_node(fabric, later->nodes->pdata[i]);
    /* Switches first, since they speak for their hosts' links. */
    for (int switches = 1; switches >= 0; switches--)
        for (guint i = 0; i < later->nodes->len; i++)
            if ((ibs_fabric_node(later, i)->type == IBS_NODE_SWITCH) == switches)
                take_links(fabric, later->nodes->pdata[i]);
}
