/* The public handle over a scan. */
#include <ibscope/ibscope.h>

#include "lib/api/filling.h"
#include "lib/engine/scan.h"
#include "lib/records/results.h"

struct ibs_capture {
    char **paths;
    struct ibs_scan *scan; /* NULL where it could not be opened */
    struct ibs_error error;
    bool ended;
    GPtrArray *findings;
    struct ibs_record packet, totals, qp, finding;
};

const char *ibs_version(void)
{
    return IBSCOPE_VERSION;
}

struct ibs_capture *ibs_capture_open_files(const char *const *paths, unsigned flags)
{
    struct ibs_capture *capture = g_new0(struct ibs_capture, 1);
    capture->paths = g_strdupv((char **)paths);
    struct ibs_scan_options options = {.paths = (const char *const *)capture->paths,
                                       .analysis.verify_crc = flags & IBS_OPEN_VERIFY_CRC};
    ibs_record_init(&capture->packet, options.paths);
    ibs_record_init(&capture->totals, options.paths);
    ibs_record_init(&capture->qp, options.paths);
    ibs_record_init(&capture->finding, options.paths);

    options.questions = IBS_ASKS_IF_RESENT | IBS_ASKS_WHY;
    if (flags & ~IBS_OPEN_VERIFY_CRC)
        ibs_fail(&capture->error, IBS_FAULT_UNUSABLE, "libibscope %s does not know the flags %#x: use a later version",
                 IBSCOPE_VERSION, flags & ~IBS_OPEN_VERIFY_CRC);
    else if (!paths || !paths[0])
        ibs_fail(&capture->error, IBS_FAULT_UNUSABLE, "no capture file was named");
    else
        capture->scan = ibs_scan_open(&options, &capture->error);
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
    ibs_record_clear(&capture->packet);
    ibs_record_clear(&capture->totals);
    ibs_record_clear(&capture->qp);
    ibs_record_clear(&capture->finding);
    g_clear_pointer(&capture->findings, g_ptr_array_unref);
    g_clear_pointer(&capture->scan, ibs_scan_close);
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

struct ibs_record *ibs_capture_next_packet(struct ibs_capture *capture)
{
    ibs_record_reset(&capture->packet);
    while (!capture->ended) {
        const struct ibs_packet *packet = NULL;
        enum ibs_scan_step step = ibs_scan_next(capture->scan, &packet);
        if (step == IBS_SCAN_PACKET) {
            ibs_record_set_packet(&capture->packet, packet, IBS_SHOW_SECRETS);
            return &capture->packet;
        }
        note_step(capture, step);
    }
    return NULL;
}

/* NULL where there are no results. */
static const struct ibs_analysis *read_to_end(struct ibs_capture *capture)
{
    ibs_record_reset(&capture->packet);
    while (!capture->ended)
        note_step(capture, ibs_scan_next_block(capture->scan));
    return capture->error.fault == IBS_FAULT_UNUSABLE ? NULL : ibs_scan_analysis(capture->scan);
}

static struct ibs_record *fill(struct ibs_record *record, const struct ibs_analysis *analysis,
                               const struct ibs_column *columns, const void *result)
{
    struct ibs_schema schema = ibs_schema_for(analysis, columns, IBS_COLUMN_OF_HOSTS);
    ibs_record_set(record, &schema, result);
    return record;
}

struct ibs_record *ibs_capture_totals(struct ibs_capture *capture)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    if (analysis)
        fill(&capture->totals, analysis, ibs_capture_columns, ibs_analysis_counts(analysis));
    return &capture->totals;
}

struct ibs_record *ibs_capture_qp(struct ibs_capture *capture, size_t index)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    struct ibs_qp_row row;
    /* No row expires here, so the ids have no gaps. */
    if (!analysis || index >= ibs_qps_last_id(ibs_analysis_qps(analysis)) ||
        !ibs_qps_row(ibs_analysis_qps(analysis), (uint32_t)index + 1, &row))
        return NULL;
    return fill(&capture->qp, analysis, ibs_qp_columns, &row);
}

struct ibs_record *ibs_capture_finding(struct ibs_capture *capture, size_t index)
{
    const struct ibs_analysis *analysis = read_to_end(capture);
    if (analysis && !capture->findings)
        capture->findings = ibs_analysis_findings(analysis);
    if (!analysis || index >= capture->findings->len)
        return NULL;
    return fill(&capture->finding, analysis, ibs_finding_columns, capture->findings->pdata[index]);
}
