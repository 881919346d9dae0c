/* The fabric's nodes, links and managers, as data for the page's script. */
#include "cli/report/report.h"

struct map {
    struct ibs_json *json;
    const struct ibs_fabric *fabric;
    uint32_t *tiers;
    uint32_t *places; /* by node index: 1 + its place in the array "nodes", or 0 */
    GPtrArray *drawn;
    GHashTable *degraded, *changed; /* sets of ports */
    GString *text;
    size_t limit;
};

static void write_node(struct map *map, const struct ibs_node *node)
{
    struct ibs_json *json = map->json;
    if (map->places[node->index] || json->text->len >= map->limit)
        return;
    g_ptr_array_add(map->drawn, (void *)node);
    map->places[node->index] = map->drawn->len;
    uint32_t lid = ibs_node_main_port(node)->lid;
    ibs_json_begin_array(json, NULL);
    cli_report_name(json, NULL, node->name);
    ibs_json_string(json, NULL, ibs_node_type_key(node->type));
    ibs_json_hex64(json, NULL, node->guid);
    ibs_json_number_or_null(json, NULL, lid != 0, lid);
    ibs_json_number(json, NULL, map->tiers[node->index]);
    ibs_json_end_array(json);
}

static void mark_port(struct map *map, GHashTable *set, const struct ibs_port *port)
{
    const struct ibs_port *ends[] = {port, port->peer};
    for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
        g_hash_table_add(set, (void *)ends[i]);
        write_node(map, ends[i]->node);
    }
}

/* The ends of troubled links come first, then switches, so that a fabric too large to list loses healthy hosts. */
static void write_nodes(struct map *map)
{
    g_autoptr(GArray) degraded = ibs_fabric_degraded_links(map->fabric);
    g_autoptr(GPtrArray) nodes = ibs_fabric_sorted_nodes(map->fabric);
    const struct ibs_change *change = NULL;
    map->limit = cli_report_limit(map->json->text, CLI_REPORT_NODES_BYTES);
    ibs_json_number(map->json, "node_count", nodes->len);
    ibs_json_begin_array(map->json, "nodes");
    for (guint i = 0; i < degraded->len; i++)
        mark_port(map, map->degraded, g_array_index(degraded, struct ibs_degraded_link, i).port);
    for (size_t i = 0; (change = ibs_fabric_change(map->fabric, i)); i++)
        if (change->port && change->kind <= IBS_CHANGE_CABLE)
            mark_port(map, map->changed, change->port);
    for (guint i = 0; i < nodes->len; i++)
        write_node(map, nodes->pdata[i]);
    ibs_json_end_array(map->json);
}

static const char *state_of(const struct map *map, const struct ibs_port *port)
{
    if (port->link_down)
        return "down";
    if (g_hash_table_contains(map->degraded, port))
        return "degraded";
    return g_hash_table_contains(map->changed, port) ? "changed" : "up";
}

static void write_link(struct map *map, const struct ibs_port *port)
{
    struct ibs_json *json = map->json;
    ibs_append_rate(g_string_truncate(map->text, 0), ibs_port_rate(port));
    ibs_json_begin_array(json, NULL);
    ibs_json_number(json, NULL, map->places[port->node->index] - 1);
    ibs_json_number(json, NULL, port->number);
    ibs_json_number(json, NULL, map->places[port->peer->node->index] - 1);
    ibs_json_number(json, NULL, port->peer->number);
    ibs_json_string(json, NULL, map->text->str);
    ibs_json_string(json, NULL, state_of(map, port));
    ibs_json_end_array(json);
}

static bool is_first_end(const struct map *map, const struct ibs_port *port)
{
    if (!port->peer)
        return false;
    uint32_t here = map->places[port->node->index];
    uint32_t there = map->places[port->peer->node->index];
    return here < there || (here == there && port->number < port->peer->number);
}

static bool is_healthy_trunk(const struct map *map, const struct ibs_port *port)
{
    return map->tiers[port->node->index] && map->tiers[port->peer->node->index] &&
           g_str_equal(state_of(map, port), "up");
}

/* Healthy links between switches come last, so that every host can be looked up. */
static void write_links(struct map *map)
{
    size_t count = 0;
    map->limit = cli_report_limit(map->json->text, CLI_REPORT_LINKS_BYTES);
    ibs_json_begin_array(map->json, "links");
    for (int is_trunk = 0; is_trunk <= 1; is_trunk++) {
        for (guint i = 0; i < map->drawn->len; i++) {
            const struct ibs_node *node = map->drawn->pdata[i];
            for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
                if (!is_first_end(map, port) || is_healthy_trunk(map, port) != is_trunk)
                    continue;
                count++;
                if (map->json->text->len < map->limit)
                    write_link(map, port);
            }
        }
    }
    ibs_json_end_array(map->json);
    ibs_json_number(map->json, "link_count", count);
}

/* Each is the address, and the place of its node. */
static void write_addresses(struct map *map, const struct cli_report_names *names)
{
    map->limit = cli_report_limit(map->json->text, CLI_REPORT_ADDRESSES_BYTES);
    ibs_json_begin_array(map->json, "addresses");
    for (guint i = 0; i < names->addresses->len && map->json->text->len < map->limit; i++) {
        const struct ibs_port *port = g_hash_table_lookup(names->ports, names->addresses->pdata[i]);
        if (!map->places[port->node->index])
            continue;
        ibs_json_begin_array(map->json, NULL);
        ibs_json_string(map->json, NULL, names->addresses->pdata[i]);
        ibs_json_number(map->json, NULL, map->places[port->node->index] - 1);
        ibs_json_end_array(map->json);
    }
    ibs_json_end_array(map->json);
}

static void write_managers(struct map *map)
{
    const struct ibs_manager *manager = NULL;
    size_t count = 0;
    map->limit = cli_report_limit(map->json->text, CLI_REPORT_NOTES_BYTES);
    ibs_json_begin_array(map->json, "managers");
    for (; (manager = ibs_fabric_manager(map->fabric, count)); count++) {
        const char *state = ibs_manager_state_key(manager->state);
        ibs_append_manager(g_string_truncate(map->text, 0), map->fabric, manager);
        g_string_append_printf(map->text, ": %s", state ? state : "state unknown");
        if (map->json->text->len < map->limit)
            cli_report_name(map->json, NULL, map->text->str);
    }
    ibs_json_end_array(map->json);
    ibs_json_number(map->json, "manager_count", count);
}

void cli_report_fabric(struct ibs_json *json, const struct ibs_analysis *analysis, const struct cli_report_names *names)
{
    const struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(analysis));
    g_autofree uint32_t *tiers = ibs_fabric_tiers(fabric);
    g_autofree uint32_t *places = g_new0(uint32_t, ibs_fabric_node_count(fabric) + 1);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    g_autoptr(GHashTable) degraded = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct map map = {json, fabric, tiers, places, drawn, degraded, changed, text, 0};
    struct ibs_fabric_gaps gaps;
    ibs_json_begin_object(json, "fabric");
    if (ibs_fabric_gaps(fabric, &gaps))
        ibs_append_fabric_gaps(text, &gaps);
    ibs_json_string(json, "gaps", text->str);
    write_nodes(&map);
    write_links(&map);
    write_addresses(&map, names);
    write_managers(&map);
    cli_report_incidents(json, analysis, places);
    ibs_json_end_object(json);
}
