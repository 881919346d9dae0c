/* The columns of the fabric: nodes, links, subnet managers, changes and routes. */
#include "lib/analysis/mad/management.h"
#include "lib/records/results.h"

static bool set_width(struct ibs_cell *cell, struct ibs_rate rate)
{
    g_string_append_printf(cell->text, "%ux", rate.lanes);
    return rate.lanes != 0;
}

static bool point_to(struct ibs_cell *cell, const void *record)
{
    cell->pointer = record;
    return record != NULL;
}

IBS_READER(knows_rate, struct ibs_rate, it->lanes || it->speed)
IBS_READER(read_width, struct ibs_rate, set_width(cell, *it))
IBS_TEXT_READER(read_speed, struct ibs_rate, ibs_speed_key(it->speed))

IBS_NUMBER_READER(read_port_node_guid, struct ibs_port, it->node->guid)
IBS_TEXT_READER(read_port_node_name, struct ibs_port, it->node->name)
IBS_TEXT_READER(read_port_state, struct ibs_port, ibs_port_state_key(ibs_port_state(it)))
IBS_READER(read_port_width, struct ibs_port, set_width(cell, ibs_port_rate(it)))
IBS_TEXT_READER(read_port_speed, struct ibs_port, ibs_speed_key(ibs_port_rate(it).speed))
IBS_READER(has_address, struct ibs_port, it->node->type != IBS_NODE_SWITCH)
IBS_READER(read_lmc, struct ibs_port, (cell->number = it->lmc, it->lid != 0))

IBS_TEXT_READER(read_node_type, struct ibs_node, ibs_node_type_key(it->type))
IBS_NUMBER_READER(read_node_lid, struct ibs_node, ibs_node_main_port(it)->lid)
IBS_READER(read_vendor, struct ibs_node, (cell->number = it->vendor_id, it->frame || it->vendor_id))
IBS_READER(read_device, struct ibs_node, (cell->number = it->device_id, it->frame || it->device_id))
IBS_NUMBER_READER(read_cut_off, struct ibs_node, ibs_node_is_cut_off(it))
IBS_READER(read_ports, struct ibs_node, cell->index < it->port_count && point_to(cell, &it->ports[cell->index + 1]))

IBS_TEXT_READER(read_manager_name, struct ibs_manager, ibs_fabric_name(cell->context, it->guid))
IBS_TEXT_READER(read_manager_state, uint32_t, ibs_manager_state_key(*it))

IBS_TEXT_READER(read_change_kind, struct ibs_change, ibs_change_key(it->kind))
IBS_READER(read_message, struct ibs_change, (ibs_append_change(cell->text, cell->context, it), true))
IBS_READER(is_of_port, struct ibs_change, it->port != NULL)
IBS_READER(read_change_peer, struct ibs_change, point_to(cell, ibs_change_peer(it)))
IBS_READER(read_change_manager, struct ibs_change, it->manager && (cell->number = it->manager->guid, true))
IBS_READER(is_of_rate, struct ibs_change, it->kind <= IBS_CHANGE_RATE)
IBS_READER(is_of_cable, struct ibs_change, it->kind == IBS_CHANGE_CABLE)
IBS_READER(is_of_lid, struct ibs_change, it->kind == IBS_CHANGE_LID)
IBS_READER(is_of_state, struct ibs_change, it->kind == IBS_CHANGE_MANAGER_STATE)
IBS_READER(is_trap, struct ibs_change, it->kind == IBS_CHANGE_LINK_TRAP)
IBS_READER(read_silence, struct ibs_change, (cell->number = it->after.number, it->kind == IBS_CHANGE_MANAGER_SILENT))

IBS_READER(read_degraded_links, struct ibs_link_finding,
           it->links && cell->index < it->finding->count && point_to(cell, &it->links[cell->index]))

IBS_READER(has_no_scene, struct ibs_link_finding, !it->scene)
IBS_READER(knows_end, struct ibs_scene_end, it->name != NULL)
IBS_READER(read_positive, double, (cell->real = *it, *it > 0))

static const char *const route_ends[] = {
    [IBS_ROUTE_ARRIVES] = "arrives",        [IBS_ROUTE_NO_TABLE] = "unknown_table",
    [IBS_ROUTE_NO_CABLE] = "unknown_cable", [IBS_ROUTE_NO_LID] = "unknown_lid",
    [IBS_ROUTE_DROPPED] = "dropped",        [IBS_ROUTE_LINK_DOWN] = "link_down",
    [IBS_ROUTE_WRONG_HOST] = "wrong_host",  [IBS_ROUTE_LOOP] = "loop",
};

IBS_READER(read_endpoint_guid, struct ibs_endpoint, it->port &&read_port_node_guid(it->port, cell))
IBS_READER(read_endpoint_name, struct ibs_endpoint, it->port &&read_port_node_name(it->port, cell))
IBS_TEXT_READER(read_route_end, struct ibs_route_row, route_ends[it->end])
IBS_NUMBER_READER(read_route_last, struct ibs_route_row, it->last->guid)

/* clang-format off */
#define NONZERO .traits = IBS_COLUMN_NONZERO
#define OPTIONAL .traits = IBS_COLUMN_OPTIONAL
/* Columns that only some records have. */
#define WHERE(applies, ...) {"", IBS_UNIT_GROUP, .read = applies, (const struct ibs_column[]){__VA_ARGS__, {0}}}

static const struct ibs_column rate_columns[] = {
    {"width", IBS_UNIT_TEXT, .read = read_width},
    {"speed", IBS_UNIT_TEXT, .read = read_speed},
    {0},
};

#define PORT(member) IBS_MEMBER(struct ibs_port, member)
static const struct ibs_column end_columns[] = {
    {"guid", IBS_UNIT_HEX64,      .read = read_port_node_guid},
    {"port", IBS_UNIT_IDENTIFIER, PORT(number)},
    {"name", IBS_UNIT_TEXT,       .read = read_port_node_name},
    {0},
};

static const struct ibs_column link_columns[] = {
    {"a",     IBS_UNIT_GROUP, .members = end_columns},
    {"b",     IBS_UNIT_GROUP, PORT(peer), ibs_read_pointer, end_columns},
    {"width", IBS_UNIT_TEXT,  .read = read_port_width},
    {"speed", IBS_UNIT_TEXT,  .read = read_port_speed},
    {0},
};

static const struct ibs_column port_columns[] = {
    {"port",          IBS_UNIT_IDENTIFIER, PORT(number)},
    {"state",         IBS_UNIT_TEXT,       .read = read_port_state},
    {"width",         IBS_UNIT_TEXT,       .read = read_port_width},
    {"speed",         IBS_UNIT_TEXT,       .read = read_port_speed},
    {"faces_capture", IBS_UNIT_BOOLEAN,    PORT(faces_capture), .traits = IBS_COLUMN_SPARSE},
    WHERE(has_address, {"guid", IBS_UNIT_HEX64,      PORT(guid), NONZERO},
                       {"lid",  IBS_UNIT_IDENTIFIER, PORT(lid), NONZERO},
                       {"lmc",  IBS_UNIT_IDENTIFIER, .read = read_lmc}),
    {0},
};

#define NODE(member) IBS_MEMBER(struct ibs_node, member)
static const struct ibs_column node_columns[] = {
    {"guid",        IBS_UNIT_HEX64,      NODE(guid)},
    {"type",        IBS_UNIT_TEXT,       .read = read_node_type},
    {"description", IBS_UNIT_TEXT,       NODE(description)},
    {"lid",         IBS_UNIT_IDENTIFIER, .read = read_node_lid, NONZERO},
    {"name",        IBS_UNIT_TEXT,       NODE(name)},
    {"system_guid", IBS_UNIT_HEX64,      NODE(system_guid), NONZERO},
    {"vendor_id",   IBS_UNIT_IDENTIFIER, .read = read_vendor},
    {"device_id",   IBS_UNIT_IDENTIFIER, .read = read_device},
    {"frame",       IBS_UNIT_FRAME,      NODE(frame)},
    {"cut_off",     IBS_UNIT_BOOLEAN,    .read = read_cut_off},
    {"ports",       IBS_UNIT_LIST,       .read = read_ports, port_columns},
    {0},
};

#define MANAGER(member) IBS_MEMBER(struct ibs_manager, member)
static const struct ibs_column manager_columns[] = {
    {"port_guid",    IBS_UNIT_HEX64,      MANAGER(guid), NONZERO},
    {"name",         IBS_UNIT_TEXT,       .read = read_manager_name},
    {"lid",          IBS_UNIT_IDENTIFIER, MANAGER(lid), NONZERO},
    {"state",        IBS_UNIT_TEXT,       MANAGER(state), read_manager_state},
    {"priority",     IBS_UNIT_IDENTIFIER, MANAGER(priority)},
    {"missed_polls", IBS_UNIT_COUNT,      MANAGER(missed_polls)},
    {0},
};

#define CHANGE(member) IBS_MEMBER(struct ibs_change, member)
static const struct ibs_column change_columns[] = {
    {"kind",         IBS_UNIT_TEXT,  .read = read_change_kind},
    {"time",         IBS_UNIT_TIME,  CHANGE(time_ns)},
    {"frame",        IBS_UNIT_FRAME, CHANGE(frame)},
    {"message",      IBS_UNIT_TEXT,  .read = read_message},
    WHERE(is_of_port,  {"a",          IBS_UNIT_GROUP,      CHANGE(port), ibs_read_pointer, end_columns},
                       {"b",          IBS_UNIT_GROUP,      .read = read_change_peer, end_columns}),
    {"port_guid",    IBS_UNIT_HEX64, .read = read_change_manager, OPTIONAL},
    WHERE(is_of_rate,  {"before",     IBS_UNIT_GROUP,      CHANGE(before.rate), knows_rate, rate_columns},
                       {"after",      IBS_UNIT_GROUP,      CHANGE(after.rate), knows_rate, rate_columns},
                       {"trap_frame", IBS_UNIT_FRAME,      CHANGE(trap_frame)}),
    WHERE(is_of_cable, {"before",     IBS_UNIT_GROUP,      CHANGE(before.peer), ibs_read_pointer, end_columns},
                       {"after",      IBS_UNIT_GROUP,      CHANGE(after.peer), ibs_read_pointer, end_columns}),
    WHERE(is_of_lid,   {"before",     IBS_UNIT_IDENTIFIER, CHANGE(before.number)},
                       {"after",      IBS_UNIT_IDENTIFIER, CHANGE(after.number)}),
    WHERE(is_of_state, {"before",     IBS_UNIT_TEXT,       CHANGE(before.number), read_manager_state},
                       {"after",      IBS_UNIT_TEXT,       CHANGE(after.number), read_manager_state}),
    WHERE(is_trap,     {"lid",        IBS_UNIT_IDENTIFIER, CHANGE(after.number)},
                       {"explained",  IBS_UNIT_BOOLEAN,    CHANGE(explained)}),
    {"missed_polls", IBS_UNIT_COUNT, .read = read_silence, OPTIONAL},
    {0},
};

#define FABRIC(member) IBS_MEMBER(struct ibs_fabric_row, member)
static const struct ibs_column gap_columns[] = {
    {"open_ends",        IBS_UNIT_COUNT, FABRIC(gaps.open_ends)},
    {"unread_ports",     IBS_UNIT_COUNT, FABRIC(gaps.unread_ports)},
    {"unlinked_nodes",   IBS_UNIT_COUNT, FABRIC(gaps.unlinked_nodes)},
    {"unnamed_nodes",    IBS_UNIT_COUNT, FABRIC(gaps.unnamed_nodes)},
    {"unplaced_answers", IBS_UNIT_COUNT, FABRIC(gaps.unplaced_answers)},
    {0},
};

const struct ibs_column ibs_fabric_columns[] = {
    {"partial",         IBS_UNIT_BOOLEAN, FABRIC(partial)},
    {"gaps",            IBS_UNIT_GROUP,   .members = gap_columns},
    {"changes_omitted", IBS_UNIT_COUNT,   FABRIC(changes_omitted), .traits = IBS_COLUMN_OF_TOTAL},
    {0},
};

static const struct ibs_column degraded_link_columns[] = {
    {"",         IBS_UNIT_GROUP, IBS_MEMBER(struct ibs_degraded_link, port), ibs_read_pointer, link_columns},
    {"could_be", IBS_UNIT_GROUP, IBS_MEMBER(struct ibs_degraded_link, expected), knows_rate, rate_columns},
    {0},
};

#define END(member) IBS_MEMBER(struct ibs_scene_end, member)
static const struct ibs_column scene_node_columns[] = {
    {"guid", IBS_UNIT_HEX64, END(guid)},
    {"name", IBS_UNIT_TEXT,  END(name)},
    {0},
};

static const struct ibs_column scene_end_columns[] = {
    {"guid", IBS_UNIT_HEX64,      END(guid), NONZERO},
    {"port", IBS_UNIT_IDENTIFIER, END(port)},
    {"name", IBS_UNIT_TEXT,       END(name)},
    {0},
};

#define LINK(member) IBS_MEMBER(struct ibs_scene_link, member)
static const struct ibs_column scene_link_columns[] = {
    {"a",      IBS_UNIT_GROUP, LINK(a), knows_end, scene_end_columns},
    {"b",      IBS_UNIT_GROUP, LINK(b), knows_end, scene_end_columns},
    {"",       IBS_UNIT_GROUP, LINK(rate), .members = rate_columns},
    {"before", IBS_UNIT_GROUP, LINK(before), knows_rate, rate_columns},
    {0},
};

#define SCENE(member) IBS_MEMBER(struct ibs_scene, member)
const struct ibs_column ibs_scene_columns[] = {
    {"nodes",             IBS_UNIT_LIST, SCENE(nodes), .members = scene_node_columns},
    {"links",             IBS_UNIT_LIST, SCENE(links), .members = scene_link_columns},
    {"cut_off",           IBS_UNIT_LIST, SCENE(cut_off), .members = scene_node_columns},
    {"errors_per_second", IBS_UNIT_REAL, SCENE(errors_per_second), read_positive, OPTIONAL},
    {"bit_error_rate",    IBS_UNIT_REAL, SCENE(bit_error_rate), read_positive, OPTIONAL},
    {0},
};

const struct ibs_column ibs_link_finding_columns[] = {
    {"",      IBS_UNIT_GROUP, IBS_MEMBER(struct ibs_link_finding, finding), ibs_read_pointer, ibs_finding_columns},
    {"",      IBS_UNIT_GROUP, IBS_MEMBER(struct ibs_link_finding, scene), ibs_read_pointer, ibs_scene_columns},
    WHERE(has_no_scene, {"links", IBS_UNIT_LIST, .read = read_degraded_links, degraded_link_columns}),
    {0},
};

static const struct ibs_column endpoint_columns[] = {
    {"guid", IBS_UNIT_HEX64,      .read = read_endpoint_guid},
    {"name", IBS_UNIT_TEXT,       .read = read_endpoint_name},
    {"lid",  IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct ibs_endpoint, lid), NONZERO},
    {0},
};

static const struct ibs_column switch_columns[] = {
    {"guid", IBS_UNIT_HEX64, NODE(guid)},
    {"name", IBS_UNIT_TEXT,  NODE(name)},
    {0},
};

#define ROUTE(member) IBS_MEMBER(struct ibs_route_row, member)
const struct ibs_column ibs_route_columns[] = {
    {"source",      IBS_UNIT_GROUP, ROUTE(source), .members = endpoint_columns},
    {"destination", IBS_UNIT_GROUP, ROUTE(destination), .members = endpoint_columns},
    {"result",      IBS_UNIT_TEXT,  .read = read_route_end},
    {"ends_at",     IBS_UNIT_HEX64, .read = read_route_last},
    {"hops",        IBS_UNIT_LIST,  ROUTE(hops), .members = link_columns},
    {"adaptive_at", IBS_UNIT_LIST,  ROUTE(adaptive), .members = switch_columns},
    {0},
};
/* clang-format on */

struct ibs_fabric_row ibs_fabric_row_of(const struct ibs_fabric *fabric)
{
    struct ibs_fabric_row row = {.changes_omitted = ibs_fabric_changes_omitted(fabric)};
    row.partial = ibs_fabric_gaps(fabric, &row.gaps);
    return row;
}

static const struct ibs_fabric *fabric_of(const struct ibs_analysis *analysis)
{
    return ibs_management_fabric(ibs_analysis_management(analysis));
}

static GPtrArray *collect_nodes(const struct ibs_analysis *analysis)
{
    return ibs_fabric_sorted_nodes(fabric_of(analysis));
}

static GPtrArray *collect_links(const struct ibs_analysis *analysis)
{
    return ibs_fabric_links(fabric_of(analysis));
}

static GPtrArray *collect_managers(const struct ibs_analysis *analysis)
{
    GPtrArray *rows = g_ptr_array_new();
    for (const struct ibs_manager *manager; (manager = ibs_fabric_manager(fabric_of(analysis), rows->len));)
        g_ptr_array_add(rows, (void *)manager);
    return rows;
}

static GPtrArray *collect_changes(const struct ibs_analysis *analysis)
{
    GPtrArray *rows = g_ptr_array_new();
    for (const struct ibs_change *change; (change = ibs_fabric_change(fabric_of(analysis), rows->len));)
        g_ptr_array_add(rows, (void *)change);
    return rows;
}

const struct ibs_result_table ibs_node_table = {"nodes", node_columns, collect_nodes};
const struct ibs_result_table ibs_link_table = {"links", link_columns, collect_links};
const struct ibs_result_table ibs_manager_table = {"subnet_managers", manager_columns, collect_managers};
const struct ibs_result_table ibs_change_table = {"changes", change_columns, collect_changes};
