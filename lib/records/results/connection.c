/* The table of CM connections. */
#include "lib/analysis/cm/connections.h"
#include "lib/records/results.h"

IBS_TEXT_READER(read_state, struct ibs_connection, ibs_connection_state_key(it->state))
IBS_READER(read_lifetime, struct ibs_connection,
           it->end_frame &&ibs_cell_set_signed(cell, it->ended_ns - it->requested_ns))
IBS_READER(read_ender, struct ibs_connection,
           it->end_frame &&ibs_cell_set_text(cell, it->ended_by_active ? "active" : "passive"))

/* clang-format off */
#define AT(member) IBS_MEMBER(struct ibs_connection, member)
static const struct ibs_column columns[] = {
    {"active_address",     IBS_UNIT_ADDRESS,     AT(active)},
    {"active_qpn",         IBS_UNIT_IDENTIFIER,  AT(active_qpn)},
    {"passive_address",    IBS_UNIT_ADDRESS,     AT(passive)},
    {"passive_qpn",        IBS_UNIT_IDENTIFIER,  AT(passive_qpn)},
    {"service_id",         IBS_UNIT_HEX64,       AT(service_id)},
    {"port",               IBS_UNIT_IDENTIFIER,  AT(port)},
    {"state",              IBS_UNIT_TEXT,        .read = read_state},
    {"first_frame",        IBS_UNIT_FRAME,       AT(first_frame)},
    {"first_time",         IBS_UNIT_TIME,        AT(requested_ns)},
    {"setup_ns",           IBS_UNIT_NANOSECONDS, AT(setup_ns)},
    {"end_frame",          IBS_UNIT_FRAME,       AT(end_frame), .traits = IBS_COLUMN_NONZERO},
    {"duration_ns",        IBS_UNIT_NANOSECONDS, .read = read_lifetime},
    {"ended_by",           IBS_UNIT_TEXT,        .read = read_ender},
    {"reject_reason",      IBS_UNIT_IDENTIFIER,  AT(reject_reason)},
    {"reject_reason_name", IBS_UNIT_TEXT,        AT(reject_reason_name)},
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

const struct ibs_result_table ibs_connection_table = {"connections", columns, collect};
