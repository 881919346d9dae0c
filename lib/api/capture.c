/* The public handle over a scan. */
#include "lib/analysis/mad/management.h"
#include "lib/api/handle.h"
#include "lib/capture/peek.h"
#include "lib/engine/fabric_files.h"
#include "lib/records/results.h"

#define KNOWN_FLAGS (IBS_OPEN_VERIFY_CRC | IBS_OPEN_REDACT_KEYS)

static const struct ibs_result_table *const tables[TABLES] = {
    [IBS_TABLE_CONNECTIONS] = &ibs_connection_table,
    [IBS_TABLE_PAUSES] = &ibs_pause_table,
    [IBS_TABLE_TRANSACTIONS] = &ibs_transaction_table,
    [IBS_TABLE_REQUESTERS] = &ibs_requester_table,
    [IBS_TABLE_NOTICES] = &ibs_notice_table,
    [IBS_TABLE_NODES] = &ibs_node_table,
    [IBS_TABLE_LINKS] = &ibs_link_table,
    [IBS_TABLE_SUBNET_MANAGERS] = &ibs_manager_table,
    [IBS_TABLE_CHANGES] = &ibs_change_table,
    [FINDINGS] = &ibs_finding_table,
};

const char *ibs_version(void)
{
    return IBSCOPE_VERSION;
}

bool ibs_capture_refuse_flags(struct ibs_capture *capture, unsigned unknown)
{
    return ibs_fail(&capture->error, IBS_FAULT_UNUSABLE,
                    "libibscope %s does not know the flags %#x: use a later version", IBSCOPE_VERSION, unknown);
}

static struct ibs_scan *open_in_time_order(struct ibs_capture *capture, const struct ibs_scan_options *options)
{
    ibs_sort_by_first_time(capture->paths);
    return ibs_scan_open(options, &capture->error);
}

struct ibs_capture *ibs_capture_open_files(const char *const *paths, unsigned flags)
{
    struct ibs_capture *capture = g_new0(struct ibs_capture, 1);
    capture->paths = g_strdupv((char **)paths);
    struct ibs_scan_options options = {.paths = (const char *const *)capture->paths,
                                       .analysis.verify_crc = flags & IBS_OPEN_VERIFY_CRC};
    capture->secrets = flags & IBS_OPEN_REDACT_KEYS ? IBS_REDACT_SECRETS : IBS_SHOW_SECRETS;
    for (size_t i = 0; i < RECORDS; i++)
        ibs_record_init(&capture->records[i], options.paths);

    options.questions = IBS_ASKS_IF_RESENT | IBS_ASKS_WHY;
    if (flags & ~KNOWN_FLAGS)
        ibs_capture_refuse_flags(capture, flags & ~KNOWN_FLAGS);
    else if (!paths || !paths[0])
        ibs_fail(&capture->error, IBS_FAULT_UNUSABLE, "no capture file was named");
    else
        capture->scan = open_in_time_order(capture, &options);
    capture->ended = !capture->scan;
    return capture;
}

struct ibs_capture *ibs_capture_open(const char *path, unsigned flags)
{
    const char *const paths[] = {path, NULL};
    return ibs_capture_open_files(paths, flags);
}

void ibs_capture_close(struct ibs_capture *capture)
{
    if (!capture)
        return;
    for (size_t i = 0; i < RECORDS; i++)
        ibs_record_clear(&capture->records[i]);
    for (size_t i = 0; i < TABLES; i++)
        g_clear_pointer(&capture->rows[i], g_ptr_array_unref);
    g_clear_pointer(&capture->scan, ibs_scan_close);
    g_clear_pointer(&capture->rules, ibs_capture_rules_free);
    g_strfreev(capture->paths);
    g_free(capture);
}

enum ibs_status ibs_capture_status(const struct ibs_capture *capture)
{
    static const enum ibs_status statuses[] = {[IBS_FAULT_NONE] = IBS_STATUS_OK,
                                               [IBS_FAULT_UNUSABLE] = IBS_STATUS_UNUSABLE,
                                               [IBS_FAULT_DAMAGED] = IBS_STATUS_DAMAGED};
    return statuses[capture->error.fault];
}

const char *ibs_capture_message(const struct ibs_capture *capture)
{
    return capture->error.fault == IBS_FAULT_NONE ? "" : capture->error.message;
}

static void note_step(struct ibs_capture *capture, enum ibs_scan_step step)
{
    if (step == IBS_SCAN_END) {
        capture->ended = true;
        capture->error = *ibs_scan_error(capture->scan);
    }
}

const struct ibs_packet *ibs_capture_step(struct ibs_capture *capture)
{
    const struct ibs_packet *packet = NULL;
    ibs_record_reset(&capture->records[PACKET]);
    capture->started = true;
    enum ibs_scan_step step = ibs_scan_next(capture->scan, &packet);
    note_step(capture, step);
    return step == IBS_SCAN_PACKET ? packet : NULL;
}

struct ibs_record *ibs_capture_next_packet(struct ibs_capture *capture)
{
    while (!capture->ended) {
        const struct ibs_packet *packet = ibs_capture_step(capture);
        if (packet) {
            ibs_record_set_packet(&capture->records[PACKET], packet, capture->secrets);
            return &capture->records[PACKET];
        }
    }
    return NULL;
}

/* NULL where there are no results. */
static const struct ibs_analysis *read_to_end(struct ibs_capture *capture)
{
    ibs_record_reset(&capture->records[PACKET]);
    capture->started = true;
    while (!capture->ended)
        note_step(capture, ibs_scan_next_block(capture->scan));
    return capture->error.fault == IBS_FAULT_UNUSABLE ? NULL : ibs_scan_analysis(capture->scan);
}

static struct ibs_record *fill(struct ibs_capture *capture, size_t place, const struct ibs_column *columns,
                               const void *result)
{
    struct ibs_schema schema = ibs_schema_for(ibs_scan_analysis(capture->scan), columns, IBS_COLUMN_OF_HOSTS);
    ibs_record_set(&capture->records[place], &schema, result);
    return &capture->records[place];
}

struct ibs_record *ibs_capture_totals(struct ibs_capture *capture)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    return analysis ? fill(capture, TOTALS, ibs_capture_columns, ibs_analysis_counts(analysis))
                    : &capture->records[TOTALS];
}

struct ibs_record *ibs_capture_qp(struct ibs_capture *capture, size_t index)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    struct ibs_qp_row row;
    /* No row expires here, so the ids have no gaps. */
    if (!analysis || index >= ibs_qps_last_id(ibs_analysis_qps(analysis)) ||
        !ibs_qps_row(ibs_analysis_qps(analysis), (uint32_t)index + 1, &row))
        return NULL;
    return fill(capture, QP, ibs_qp_columns, &row);
}

static struct ibs_record *row_of(struct ibs_capture *capture, size_t table, size_t index)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    if (!analysis)
        return NULL;
    if (!capture->rows[table])
        capture->rows[table] = tables[table]->collect(analysis);
    const GPtrArray *rows = capture->rows[table];
    return index < rows->len ? fill(capture, table, tables[table]->columns, rows->pdata[index]) : NULL;
}

struct ibs_record *ibs_capture_finding(struct ibs_capture *capture, size_t index)
{
    return row_of(capture, FINDINGS, index);
}

struct ibs_record *ibs_capture_row(struct ibs_capture *capture, enum ibs_table table, size_t index)
{
    return (size_t)table < PUBLIC_TABLES ? row_of(capture, table, index) : NULL;
}

struct ibs_record *ibs_capture_management(struct ibs_capture *capture)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    if (!analysis)
        return NULL;
    return fill(capture, MANAGEMENT, ibs_mad_total_columns, ibs_management_totals(ibs_analysis_management(analysis)));
}

static struct ibs_fabric *fabric_of(const struct ibs_capture *capture)
{
    return ibs_management_fabric(ibs_analysis_management(ibs_scan_analysis(capture->scan)));
}

struct ibs_record *ibs_capture_fabric(struct ibs_capture *capture)
{
    if (!read_to_end(capture))
        return NULL;
    struct ibs_fabric_row row = ibs_fabric_row_of(fabric_of(capture));
    return fill(capture, FABRIC, ibs_fabric_columns, &row);
}

bool ibs_capture_load_fabric(struct ibs_capture *capture, const char *topology, const char *node_name_map)
{
    if (capture->error.fault == IBS_FAULT_UNUSABLE)
        return false;
    bool loaded =
        capture->started
            ? ibs_fail(&capture->error, IBS_FAULT_UNUSABLE, "load the fabric before asking for any packet or result")
            : ibs_load_fabric_files(fabric_of(capture), topology, node_name_map, &capture->error);
    capture->ended |= !loaded;
    return loaded;
}
