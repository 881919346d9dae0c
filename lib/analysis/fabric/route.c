/* The switches' forwarding tables, held by block, and the walk through them. */
#include "lib/analysis/fabric/route.h"

#include "lib/analysis/fabric/model.h"

static uint8_t *block_of(const struct ibs_node *node, uint32_t block)
{
    return node->forwarding ? g_hash_table_lookup(node->forwarding, GUINT_TO_POINTER(block)) : NULL;
}

void ibs_fabric_set_forwarding(struct ibs_fabric *fabric, struct ibs_node *node, uint32_t block, const uint8_t *ports)
{
    if (node->type != IBS_NODE_SWITCH || block >= IBS_UNICAST_LIDS / IBS_FORWARDING_BLOCK)
        return;
    uint8_t *known = block_of(node, block);
    if (known) {
        memcpy(known, ports, IBS_FORWARDING_BLOCK);
    } else if (fabric->block_count == IBS_FABRIC_MAX_BLOCKS) {
        fabric->limit_passed = "2,097,152 blocks of forwarding tables";
    } else {
        if (!node->forwarding)
            node->forwarding = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(node->forwarding, GUINT_TO_POINTER(block), g_memdup2(ports, IBS_FORWARDING_BLOCK));
        fabric->block_count++;
    }
}

int ibs_node_forwards(const struct ibs_node *node, uint32_t lid)
{
    const uint8_t *ports = block_of(node, lid / IBS_FORWARDING_BLOCK);
    return ports ? ports[lid % IBS_FORWARDING_BLOCK] : IBS_FORWARD_UNKNOWN;
}

/* NULL, with the reason in `end`, where the switch sends the packet out of no port. */
static const struct ibs_port *forward(const struct ibs_node *node, uint32_t lid, enum ibs_route_end *end)
{
    int number = ibs_node_forwards(node, lid);
    *end = number == IBS_FORWARD_UNKNOWN ? IBS_ROUTE_NO_TABLE : IBS_ROUTE_DROPPED;
    return number > 0 ? ibs_node_port(node, (uint32_t)number) : NULL;
}

enum ibs_route_end ibs_fabric_route(const struct ibs_fabric *fabric, const struct ibs_port *from, uint32_t lid,
                                    GPtrArray *hops, const struct ibs_node **last)
{
    const struct ibs_port *target = ibs_fabric_lid_owner(fabric, lid);
    g_autofree bool *passed = g_new0(bool, fabric->nodes->len);
    for (const struct ibs_port *at = from;;) {
        const struct ibs_node *node = *last = at->node;
        bool is_switch = node->type == IBS_NODE_SWITCH;
        if (target == (is_switch ? node->ports : at))
            return IBS_ROUTE_ARRIVES;
        if (!is_switch && hops->len)
            return at->lid ? IBS_ROUTE_WRONG_HOST : IBS_ROUTE_NO_LID;
        if (passed[node->index])
            return IBS_ROUTE_LOOP;
        passed[node->index] = true;
        enum ibs_route_end end = IBS_ROUTE_DROPPED;
        const struct ibs_port *exit = is_switch ? forward(node, lid, &end) : at;
        if (!exit)
            return end;
        g_ptr_array_add(hops, (void *)exit);
        if (exit->link_down || !exit->peer)
            return exit->link_down ? IBS_ROUTE_LINK_DOWN : IBS_ROUTE_NO_CABLE;
        at = exit->peer;
    }
}

void ibs_route_adaptive_switches(const GPtrArray *hops, enum ibs_route_end end, const struct ibs_node *last,
                                 GPtrArray *switches)
{
    for (guint i = 0; i < hops->len; i++) {
        const struct ibs_port *exit = hops->pdata[i];
        /* A host's port has one cable, so the last hop leaves no choice. */
        if (exit->node->adapts && (!exit->peer || exit->peer->node->type == IBS_NODE_SWITCH))
            g_ptr_array_add(switches, exit->node);
    }
    if (last->adapts && (end == IBS_ROUTE_NO_TABLE || end == IBS_ROUTE_DROPPED))
        g_ptr_array_add(switches, (void *)last);
}
