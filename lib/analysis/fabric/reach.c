/* Finds the switches that no live path leads to. Whoever reported that a link is down is on our side of it. */
#include "lib/analysis/fabric/model.h"

static bool is_switch(const struct ibs_port *port)
{
    return port && port->node->type == IBS_NODE_SWITCH;
}

/* Most of its live ports lead to nodes that the map lacks, and so perhaps to us. */
static bool is_barely_known(const struct ibs_node *node)
{
    int balance = 0;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
        balance += port->peer || port->story.former_peer ? 1 : -(ibs_port_state(port) != IBS_PORT_DOWN);
    return balance < 0;
}

bool ibs_is_own_cable(const struct ibs_port *port)
{
    const struct ibs_node *host = port->peer && !is_switch(port->peer) ? port->peer->node : NULL;
    if (!host || !port->story.is_lost || host->spoke < port->story.lost)
        return false;
    for (const struct ibs_port *other = host->ports + 1; other <= host->ports + host->port_count; other++)
        if (ibs_port_state(other) > IBS_PORT_DOWN)
            return false;
    return true;
}

/* Fills `island` with the switches that live links join to its first. */
static void explore(GPtrArray *island, uint32_t *islands, uint32_t number)
{
    for (guint next = 0; next < island->len; next++) {
        const struct ibs_node *node = island->pdata[next];
        islands[node->index] = number;
        for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            if (node->was_removed || port->link_down || !is_switch(port->peer) || port->peer->node->was_removed ||
                islands[port->peer->node->index])
                continue;
            islands[port->peer->node->index] = number;
            g_ptr_array_add(island, port->peer->node);
        }
    }
}

static bool is_out_of_reach(const GPtrArray *island, const uint32_t *islands)
{
    uint64_t spoke = 0;
    uint64_t severed = 0;
    bool may_have_another_way = false;
    for (guint i = 0; i < island->len; i++) {
        const struct ibs_node *node = island->pdata[i];
        if (node->was_removed)
            return true;
        spoke = MAX(spoke, node->spoke);
        may_have_another_way |= is_barely_known(node);
        for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            const struct ibs_port *far = port->peer ? port->peer : port->story.former_peer;
            const struct ibs_link_story *story = &ibs_naming_end(port)->story;
            if (is_switch(far) ? islands[far->node->index] != islands[node->index] : ibs_is_own_cable(port))
                severed = MAX(severed, story->lost);
        }
    }
    return severed > spoke && !may_have_another_way;
}

void ibs_fabric_find_reach(struct ibs_fabric *fabric)
{
    g_autofree uint32_t *islands = g_new0(uint32_t, fabric->nodes->len + 1);
    g_autoptr(GPtrArray) island = g_ptr_array_new();
    for (guint i = 0; i < fabric->nodes->len; i++) {
        struct ibs_node *first = fabric->nodes->pdata[i];
        if (first->type != IBS_NODE_SWITCH || islands[i])
            continue;
        g_ptr_array_set_size(island, 0);
        g_ptr_array_add(island, first);
        explore(island, islands, i + 1);
        bool is_cut_off = is_out_of_reach(island, islands);
        for (guint j = 0; j < island->len; j++)
            ((struct ibs_node *)island->pdata[j])->is_cut_off = is_cut_off;
    }
}

bool ibs_node_is_cut_off(const struct ibs_node *node)
{
    if (node->type == IBS_NODE_SWITCH)
        return node->is_cut_off;
    bool was_cabled = false;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        bool is_up = port->peer ? !port->link_down : ibs_port_state(port) > IBS_PORT_DOWN;
        if (is_switch(port->peer) ? ibs_is_own_cable(port->peer) || (is_up && !port->peer->node->is_cut_off) : is_up)
            return false;
        was_cabled |= port->peer || port->story.former_peer || port->story.is_lost;
    }
    return was_cabled;
}
