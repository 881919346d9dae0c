/* Nodes and ports, with their names and the indexes by GUID and by LID. */
#include "lib/analysis/fabric/model.h"

#include "lib/base/text.h"

/* One GUID is often both a node's and a port's. */
struct guid_item {
    uint64_t guid;
    struct ibs_node *node;
    struct ibs_port *port;
    char *mapped_name;
};

static void free_node(void *data)
{
    struct ibs_node *node = data;
    if (node->forwarding)
        g_hash_table_unref(node->forwarding);
    g_free(node->ports);
    g_free(node->description);
    g_free(node->plain_name);
    g_free(node->name);
    g_free(node);
}

struct ibs_fabric *ibs_fabric_new(struct ibs_event_stream *events)
{
    struct ibs_fabric *fabric = g_new0(struct ibs_fabric, 1);
    fabric->nodes = g_ptr_array_new_with_free_func(free_node);
    fabric->events = events;
    fabric->namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    fabric->suspects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    fabric->peers_when_down = g_hash_table_new(NULL, NULL);
    fabric->ever_degraded = g_array_new(FALSE, FALSE, sizeof(struct ibs_degraded_link));
    fabric->changes = g_array_new(FALSE, FALSE, sizeof(struct ibs_change));
    ibs_aging_init(&fabric->by_guid, sizeof(uint64_t), sizeof(struct guid_item), IBS_FABRIC_MAX_GUIDS);
    ibs_fabric_init_routes(fabric);
    ibs_fabric_init_counters(fabric);
    ibs_causes_init(&fabric->causes);
    return fabric;
}

void ibs_fabric_free(struct ibs_fabric *fabric)
{
    struct ibs_aging_table *guids = &fabric->by_guid;
    for (struct guid_item *item = ibs_aging_oldest(guids); item; item = ibs_aging_newer(guids, item))
        g_free(item->mapped_name);
    ibs_aging_clear(guids);
    ibs_aging_clear(&fabric->by_route);
    ibs_aging_clear(&fabric->readings);
    g_queue_clear_full(&fabric->risen_totals, g_free);
    ibs_fabric_clear_bursts(fabric);
    ibs_causes_clear(&fabric->causes);
    g_ptr_array_unref(fabric->nodes);
    g_array_unref(fabric->changes);
    g_array_unref(fabric->ever_degraded);
    g_hash_table_unref(fabric->namesakes);
    g_hash_table_unref(fabric->suspects);
    g_hash_table_unref(fabric->peers_when_down);
    g_free(fabric->by_lid);
    g_free(fabric->link_traps);
    g_free(fabric);
}

bool ibs_fabric_is_within_limits(const struct ibs_fabric *fabric, struct ibs_error *error)
{
    return !fabric->limit_passed ||
           ibs_fail(error, IBS_FAULT_DAMAGED,
                    "the fabric has more than %s, which is the limit; take one subnet at a time", fabric->limit_passed);
}

static struct guid_item *guid_item_for(struct ibs_fabric *fabric, uint64_t guid)
{
    struct guid_item *item = ibs_aging_find(&fabric->by_guid, &guid);
    if (item || !ibs_aging_is_full(&fabric->by_guid))
        return item ? item : ibs_aging_add(&fabric->by_guid, &guid, 0);
    fabric->limit_passed = "524,288 GUIDs";
    return NULL;
}

static const char *mapped_name(const struct ibs_fabric *fabric, uint64_t guid)
{
    const struct guid_item *item = guid ? ibs_aging_find(&fabric->by_guid, &guid) : NULL;
    return item ? item->mapped_name : NULL;
}

static char *escaped(const char *bytes, size_t size)
{
    GString *text = g_string_new(NULL);
    ibs_append_escaped(text, bytes, size);
    return g_strstrip(g_string_free(text, FALSE));
}

static void choose_name(struct ibs_fabric *fabric, struct ibs_node *node)
{
    /* A name map should list node GUIDs, but ibstat shows port GUIDs beside them. */
    const char *name = mapped_name(fabric, node->guid);
    for (uint32_t number = 0; !name && number <= node->port_count; number++)
        name = mapped_name(fabric, node->ports[number].guid);
    if (!name)
        name = node->description ? node->description : "";
    g_autofree char *printable = escaped(name, strlen(name));
    ibs_fabric_name_node(
        fabric, node, *printable ? g_strdup(printable) : g_strdup_printf("0x%016" G_GINT64_MODIFIER "x", node->guid));
}

struct ibs_node *ibs_fabric_node_by_guid(const struct ibs_fabric *fabric, uint64_t guid)
{
    const struct guid_item *item = ibs_aging_find(&fabric->by_guid, &guid);
    return item ? item->node : NULL;
}

struct ibs_node *ibs_fabric_add_node(struct ibs_fabric *fabric, uint64_t guid, uint32_t type, uint32_t port_count)
{
    struct ibs_node *node = ibs_fabric_node_by_guid(fabric, guid);
    if (node && node->is_hearsay && type == node->type && port_count && port_count <= IBS_MAX_PORT_NUMBER) {
        node->port_count = type == IBS_NODE_SWITCH ? MAX(port_count, node->port_count) : 1;
        node->is_hearsay = false;
    }
    if (node || !guid || type < IBS_NODE_CA || type > IBS_NODE_ROUTER || !port_count ||
        port_count > IBS_MAX_PORT_NUMBER)
        return node;
    if (fabric->nodes->len == IBS_FABRIC_MAX_NODES || fabric->port_count + port_count > IBS_FABRIC_MAX_PORTS) {
        fabric->limit_passed = "65,536 nodes or 1,048,576 ports";
        return NULL;
    }
    struct guid_item *item = guid_item_for(fabric, guid);
    if (!item)
        return NULL;
    node = item->node = g_new(struct ibs_node, 1);
    *node = (struct ibs_node){.guid = guid,
                              .index = fabric->nodes->len,
                              .type = (enum ibs_node_type)type,
                              .port_count = port_count,
                              .ports = g_new(struct ibs_port, port_count + 1)};
    for (uint32_t number = 0; number <= port_count; number++)
        node->ports[number] = (struct ibs_port){.node = node, .number = (uint8_t)number};
    fabric->port_count += port_count;
    g_ptr_array_add(fabric->nodes, node);
    choose_name(fabric, node);
    return node;
}

struct ibs_port *ibs_node_end_port(struct ibs_node *node, uint32_t number)
{
    if (node->type == IBS_NODE_SWITCH)
        return node->ports;
    return number && number <= node->port_count ? &node->ports[number] : NULL;
}

void ibs_fabric_set_port_guid(struct ibs_fabric *fabric, struct ibs_port *port, uint64_t guid)
{
    struct guid_item *item = guid && guid != port->guid ? guid_item_for(fabric, guid) : NULL;
    if (!item)
        return;
    item->port = port;
    port->guid = guid;
    if (item->mapped_name)
        choose_name(fabric, port->node);
}

static uint32_t lids_end(const struct ibs_port *port)
{
    return port->lid ? MIN(port->lid + (1U << port->lmc), IBS_UNICAST_LIDS) : 0;
}

static void drop_lid(struct ibs_fabric *fabric, struct ibs_port *port)
{
    for (uint32_t lid = port->lid; lid < lids_end(port); lid++)
        if (fabric->by_lid[lid] == port)
            fabric->by_lid[lid] = NULL;
    port->lid = 0;
}

void ibs_fabric_set_lid(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t lid, uint32_t lmc)
{
    if (!fabric->by_lid)
        fabric->by_lid = g_new0(struct ibs_port *, IBS_UNICAST_LIDS);
    drop_lid(fabric, port);
    port->lid = (uint16_t)(lid < IBS_UNICAST_LIDS ? lid : 0);
    port->lmc = (uint8_t)lmc;
    for (lid = port->lid; lid < lids_end(port); lid++) {
        /* Two ports may well claim one LID. One that was never read only had it by hearsay. */
        struct ibs_port *rival = fabric->by_lid[lid];
        if (rival && !rival->frame)
            drop_lid(fabric, rival);
        fabric->by_lid[lid] = port;
    }
}

void ibs_fabric_describe(struct ibs_fabric *fabric, struct ibs_node *node, const char *text, size_t size)
{
    char *description = g_strndup(text, size);
    bool differs = g_strcmp0(description, node->description) != 0;
    bool changed = differs && node->described_on_wire;
    g_free(node->description);
    node->description = description;
    node->described_on_wire = fabric->frame != 0;
    if (differs)
        choose_name(fabric, node);
    if (changed)
        ibs_fabric_add_change(fabric, (struct ibs_change){.kind = IBS_CHANGE_DESCRIPTION, .port = node->ports});
}

void ibs_fabric_map_name(struct ibs_fabric *fabric, uint64_t guid, const char *text, size_t size)
{
    struct guid_item *item = guid_item_for(fabric, guid);
    if (!item || item->mapped_name)
        return;
    item->mapped_name = escaped(text, size);
    if (item->node || item->port)
        choose_name(fabric, item->node ? item->node : item->port->node);
}

const struct ibs_node *ibs_fabric_node(const struct ibs_fabric *fabric, size_t index)
{
    return index < fabric->nodes->len ? fabric->nodes->pdata[index] : NULL;
}

size_t ibs_fabric_node_count(const struct ibs_fabric *fabric)
{
    return fabric->nodes->len;
}

const struct ibs_port *ibs_fabric_port_by_lid(const struct ibs_fabric *fabric, uint32_t lid)
{
    return ibs_fabric_lid_owner(fabric, lid);
}

const struct ibs_port *ibs_fabric_port_by_guid(const struct ibs_fabric *fabric, uint64_t guid)
{
    const struct guid_item *item = ibs_aging_find(&fabric->by_guid, &guid);
    if (!item)
        return NULL;
    return item->port || !item->node ? item->port : ibs_node_main_port(item->node);
}

/* A multicast GID ends in no GUID. */
const struct ibs_port *ibs_fabric_port_by_address(const struct ibs_fabric *fabric, const struct ibs_address *address)
{
    if (address->kind == IBS_ADDRESS_LID)
        return ibs_fabric_port_by_lid(fabric, ibs_be16(address->bytes));
    if (address->kind == IBS_ADDRESS_GID && address->bytes[0] != UINT8_MAX)
        return ibs_fabric_port_by_guid(fabric, ibs_be64(address->bytes + sizeof(uint64_t)));
    return NULL;
}

const char *ibs_fabric_name(const struct ibs_fabric *fabric, uint64_t guid)
{
    const struct ibs_port *port = ibs_fabric_port_by_guid(fabric, guid);
    return port ? port->node->name : mapped_name(fabric, guid);
}

const struct ibs_port *ibs_node_port(const struct ibs_node *node, uint32_t number)
{
    return number <= node->port_count && (number || node->type == IBS_NODE_SWITCH) ? &node->ports[number] : NULL;
}

const struct ibs_port *ibs_node_main_port(const struct ibs_node *node)
{
    if (node->type == IBS_NODE_SWITCH)
        return node->ports;
    const struct ibs_port *cabled = NULL;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        if (port->lid)
            return port;
        if (port->peer && !cabled)
            cabled = port;
    }
    return cabled ? cabled : node->ports + 1;
}

uint32_t ibs_port_lid(const struct ibs_port *port)
{
    return port->node->type == IBS_NODE_SWITCH ? port->node->ports->lid : port->lid;
}
