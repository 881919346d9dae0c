/* Each node's name. One that several nodes have also says which it is, and for a host where it is plugged in. */
#include "lib/analysis/fabric/model.h"
#include "lib/base/text.h"

enum {
    GUID_DIGITS = 16
};

struct namesakes {
    uint32_t count;
    uint32_t indexes; /* XOR of all, which is the index of one that is alone */
};

static const struct ibs_port *socket_of(const struct ibs_node *host)
{
    for (uint32_t number = 1; host->type != IBS_NODE_SWITCH && number <= host->port_count; number++)
        if (host->ports[number].peer && host->ports[number].peer->node->type == IBS_NODE_SWITCH)
            return host->ports[number].peer;
    return NULL;
}

static void append_name(GString *text, const struct ibs_node *node, const struct ibs_port *socket)
{
    ibs_append(text, node->plain_name);
    if (!node->has_namesakes)
        return;
    ibs_append_hex(g_string_append(text, " ("), node->guid, GUID_DIGITS);
    if (socket)
        ibs_append_port(g_string_append(text, " at "), socket);
    ibs_append_char(text, ')');
}

void ibs_append_far_end(GString *text, const struct ibs_port *port)
{
    append_name(text, port->node, NULL);
    ibs_append_labelled(text, " port ", port->number);
}

void ibs_node_spell_name(struct ibs_node *node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_name(text, node, socket_of(node));
    g_free(node->name);
    node->name = g_strdup(text->str);
}

static void set_namesakes(struct ibs_node *node, bool has_namesakes)
{
    node->has_namesakes = has_namesakes;
    ibs_node_spell_name(node);
    for (uint32_t number = 1; node->type == IBS_NODE_SWITCH && number <= node->port_count; number++) {
        const struct ibs_port *peer = node->ports[number].peer;
        if (peer && peer->node->has_namesakes && peer->node->type != IBS_NODE_SWITCH)
            ibs_node_spell_name(peer->node);
    }
}

static void give_up_name(struct ibs_fabric *fabric, struct ibs_node *node)
{
    struct namesakes *others = g_hash_table_lookup(fabric->namesakes, node->plain_name);
    others->indexes ^= node->index;
    if (--others->count == 1)
        set_namesakes(fabric->nodes->pdata[others->indexes], false);
    else if (!others->count)
        g_hash_table_remove(fabric->namesakes, node->plain_name);
    g_free(node->plain_name);
}

void ibs_fabric_name_node(struct ibs_fabric *fabric, struct ibs_node *node, char *name)
{
    if (node->plain_name)
        give_up_name(fabric, node);
    node->plain_name = name;
    struct namesakes *all = g_hash_table_lookup(fabric->namesakes, name);
    if (!all)
        g_hash_table_insert(fabric->namesakes, g_strdup(name), all = g_new0(struct namesakes, 1));
    if (all->count == 1)
        set_namesakes(fabric->nodes->pdata[all->indexes], true);
    all->indexes ^= node->index;
    set_namesakes(node, ++all->count > 1);
}
