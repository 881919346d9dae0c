/* The table of CM connections. */
#include "cli/stats/sections.h"

static bool read_state(const void *record, struct ibs_cell *cell)
{
    return ibs_cell_set_text(cell, ibs_connection_state_key(((const struct ibs_connection *)record)->state));
}

static bool read_service_id(const void *member, struct ibs_cell *cell)
{
    ibs_append_hex(cell->text, *(const uint64_t *)member, 16);
    return true;
}

static bool read_lifetime(const void *record, struct ibs_cell *cell)
{
    const struct ibs_connection *connection = record;
    return connection->end_frame && ibs_read_i64(&(int64_t){connection->ended_ns - connection->requested_ns}, cell);
}

static bool read_ender(const void *record, struct ibs_cell *cell)
{
    const struct ibs_connection *connection = record;
    return connection->end_frame && ibs_cell_set_text(cell, connection->ended_by_active ? "active" : "passive");
}

/* clang-format off */
#define AT(member) .offset = offsetof(struct ibs_connection, member)
static const struct ibs_column columns[] = {
    {"active_address",     IBS_UNIT_ADDRESS,     AT(active)},
    {"active_qpn",         IBS_UNIT_IDENTIFIER,  AT(active_qpn), ibs_read_i32},
    {"passive_address",    IBS_UNIT_ADDRESS,     AT(passive)},
    {"passive_qpn",        IBS_UNIT_IDENTIFIER,  AT(passive_qpn), ibs_read_i32},
    {"service_id",         IBS_UNIT_TEXT,        AT(service_id), read_service_id},
    {"port",               IBS_UNIT_IDENTIFIER,  AT(port), ibs_read_i32},
    {"state",              IBS_UNIT_TEXT,        .read = read_state},
    {"first_frame",        IBS_UNIT_FRAME,       AT(first_frame)},
    {"first_time",         IBS_UNIT_TIME,        AT(requested_ns)},
    {"setup_ns",           IBS_UNIT_NANOSECONDS, AT(setup_ns), ibs_read_i64},
    {"end_frame",          IBS_UNIT_FRAME,       AT(end_frame), ibs_read_frame},
    {"duration_ns",        IBS_UNIT_NANOSECONDS, .read = read_lifetime},
    {"ended_by",           IBS_UNIT_TEXT,        .read = read_ender},
    {"reject_reason",      IBS_UNIT_IDENTIFIER,  AT(reject_reason), ibs_read_i32},
    {"reject_reason_name", IBS_UNIT_TEXT,        AT(reject_reason_name), ibs_read_string},
    {0},
};

static const struct cli_shown view[] = {
    {"ACTIVE",   "active_address",     0, .traits = CLI_SHOWN_CAPTION},
    {"QP",       "active_qpn",         0, .traits = CLI_SHOWN_HEX},
    {"PASSIVE",  "passive_address",    0, .traits = CLI_SHOWN_CAPTION},
    {"QP",       "passive_qpn",        0, .traits = CLI_SHOWN_HEX},
    {"PORT",     "port",               .rank = 4},
    {"SET-UP",   "setup_ns",           .rank = 1},
    {"STATE",    "state",              .rank = 0},
    {"AFTER",    "duration_ns",        .rank = 3},
    {"BY",       "ended_by",           .rank = 5},
    {"FRAME",    "first_frame",        .rank = 6},
    {"REASON",   "reject_reason_name", 7, .traits = CLI_SHOWN_TROUBLE | CLI_SHOWN_BELOW},
    {0},
};
/* clang-format on */

static bool came_up(const struct ibs_connection *connection)
{
    return connection->state == IBS_CONNECTION_ESTABLISHED || connection->state == IBS_CONNECTION_DISCONNECTED;
}

static GPtrArray *collect(const struct ibs_analysis *analysis)
{
    const struct ibs_connections *connections = ibs_analysis_connections(analysis);
    GPtrArray *rows = g_ptr_array_new();
    for (int healthy = 0; healthy <= 1; healthy++)
        for (size_t i = 0; i < ibs_connections_count(connections); i++)
            if (came_up(ibs_connections_at(connections, i)) == healthy)
                g_ptr_array_add(rows, (void *)ibs_connections_at(connections, i));
    return rows;
}

const struct cli_section_type cli_connections_section = {
    "connections", "Connections", columns, view, NULL, collect, cli_chosen_connection,
};
