/* Views of the whole fabric: its nodes in order, its links, its tiers and its gaps. */
#include "lib/analysis/fabric/model.h"

/* "leaf2" before "leaf10". */
static int natural_order(const char *a, const char *b)
{
    while (*a && *b) {
        size_t a_digits = strspn(a, "0123456789");
        size_t b_digits = a_digits ? strspn(b, "0123456789") : 0;
        if (b_digits && a_digits != b_digits)
            return ibs_order(a_digits, b_digits);
        size_t step = MAX(b_digits, 1);
        int order = memcmp(a, b, step);
        if (order)
            return order;
        a += step;
        b += step;
    }
    return strcmp(a, b);
}

static int switches_first(const void *left, const void *right)
{
    const struct ibs_node *a = *(const struct ibs_node *const *)left;
    const struct ibs_node *b = *(const struct ibs_node *const *)right;
    int order = ibs_order(a->type != IBS_NODE_SWITCH, b->type != IBS_NODE_SWITCH);
    if (!order)
        order = natural_order(a->name, b->name);
    return order ? order : ibs_order(a->guid, b->guid);
}

GPtrArray *ibs_fabric_sorted_nodes(const struct ibs_fabric *fabric)
{
    GPtrArray *nodes = g_ptr_array_sized_new(fabric->nodes->len);
    g_ptr_array_extend(nodes, fabric->nodes, NULL, NULL);
    g_ptr_array_sort(nodes, switches_first);
    return nodes;
}

bool ibs_port_leads_link(const struct ibs_port *port)
{
    const struct ibs_port *peer = port->peer;
    if (!peer || peer->node == port->node)
        return !peer || port->number < peer->number;
    bool is_switch = port->node->type == IBS_NODE_SWITCH;
    return is_switch != (peer->node->type == IBS_NODE_SWITCH) ? is_switch : port->node->index < peer->node->index;
}

GPtrArray *ibs_fabric_links(const struct ibs_fabric *fabric)
{
    GPtrArray *links = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = ibs_fabric_sorted_nodes(fabric);
    for (guint i = 0; i < nodes->len; i++) {
        const struct ibs_node *node = nodes->pdata[i];
        for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
            if (port->peer && !port->link_down && ibs_port_leads_link(port))
                g_ptr_array_add(links, port);
    }
    return links;
}

uint32_t *ibs_fabric_tiers(const struct ibs_fabric *fabric)
{
    uint32_t *tiers = g_new0(uint32_t, fabric->nodes->len + 1);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (guint i = 0; i < fabric->nodes->len; i++)
        if (ibs_fabric_node(fabric, i)->type != IBS_NODE_SWITCH)
            g_ptr_array_add(queue, fabric->nodes->pdata[i]);
    for (guint next = 0; next < queue->len; next++) {
        const struct ibs_node *node = queue->pdata[next];
        for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            struct ibs_node *far = port->peer ? port->peer->node : NULL;
            if (far && far->type == IBS_NODE_SWITCH && !tiers[far->index]) {
                tiers[far->index] = tiers[node->index] + 1;
                g_ptr_array_add(queue, far);
            }
        }
    }
    for (guint i = 0; i < fabric->nodes->len; i++)
        if (!tiers[i] && ibs_fabric_node(fabric, i)->type == IBS_NODE_SWITCH)
            tiers[i] = 1;
    return tiers;
}

static void count_gaps(const struct ibs_node *node, struct ibs_fabric_gaps *gaps)
{
    bool linked = false;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        enum ibs_port_state state = ibs_port_state(port);
        linked |= port->peer || port->faces_capture;
        gaps->open_ends += state > IBS_PORT_DOWN && !port->peer && !port->faces_capture;
        gaps->unread_ports += state == IBS_PORT_NO_CHANGE && node->type == IBS_NODE_SWITCH;
    }
    gaps->unnamed_nodes += !node->description;
    gaps->unlinked_nodes += !linked;
}

bool ibs_fabric_gaps(const struct ibs_fabric *fabric, struct ibs_fabric_gaps *gaps)
{
    *gaps = (struct ibs_fabric_gaps){.unplaced_answers = fabric->unplaced_answers};
    for (guint i = 0; i < fabric->nodes->len; i++)
        count_gaps(fabric->nodes->pdata[i], gaps);
    return !fabric->nodes->len || gaps->open_ends || gaps->unread_ports || gaps->unnamed_nodes || gaps->unlinked_nodes;
}
