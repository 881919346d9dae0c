/* The data of the report's plots. Times count from the capture's earliest frame. */
#include "cli/report/report.h"

enum {
    BYTE_STEPS = 10 * 1000, /* finer than a plot can show, and short as text */
};

#define AT(member) offsetof(struct ibs_traffic, member)
static const struct series {
    const char *key;
    size_t offset;
    bool is_bytes;
} series[] = {
    {"packets", AT(packets), false},
    {"wire", AT(wire_bytes), true},
    {"payload", AT(payload_bytes), true},
    {"resent", AT(retransmitted_packets), false},
    {"nak", AT(naks), false},
    {"rnr", AT(rnr_naks), false},
    {"marked", AT(congested_packets), false},
    {"cnp", AT(cnps), false},
    {"pause", AT(pause_frames), false},
    {"trap", AT(notices), false},
};

static uint64_t figure_of(const struct ibs_timeline *timeline, int64_t number, size_t offset)
{
    return *(const uint64_t *)((const char *)ibs_timeline_bin(timeline, number) + offset);
}

static uint64_t greatest_figure(const struct ibs_timeline *timeline, size_t offset)
{
    uint64_t greatest = 0;
    for (int64_t number = timeline->first; number <= timeline->last; number++)
        greatest = MAX(greatest, figure_of(timeline, number, offset));
    return greatest;
}

/* An array for each series that is not all zeros. Bytes count in units of `byte_unit`, rounded up. */
static void write_timeline(struct ibs_json *json, const struct ibs_timeline *timeline, int64_t origin_ns)
{
    uint64_t byte_unit = greatest_figure(timeline, AT(wire_bytes)) / BYTE_STEPS + 1;
    ibs_json_signed(json, "start_ns", timeline->first * timeline->bin_ns - origin_ns);
    ibs_json_signed(json, "bin_ns", timeline->bin_ns);
    ibs_json_signed(json, "first_ns", timeline->first_ns - origin_ns);
    ibs_json_signed(json, "last_ns", timeline->last_ns - origin_ns);
    ibs_json_number(json, "byte_unit", byte_unit);
    for (const struct series *one = series; one < series + G_N_ELEMENTS(series); one++) {
        if (greatest_figure(timeline, one->offset) == 0)
            continue;
        uint64_t unit = one->is_bytes ? byte_unit : 1;
        ibs_json_begin_array(json, one->key);
        for (int64_t number = timeline->first; number <= timeline->last; number++)
            ibs_json_number(json, NULL, (figure_of(timeline, number, one->offset) + unit - 1) / unit);
        ibs_json_end_array(json);
    }
}

static void write_total(struct ibs_json *json, const struct ibs_timeline *total, int64_t origin_ns)
{
    if (total->bin_ns == 0)
        return;
    ibs_json_begin_object(json, "timeline");
    write_timeline(json, total, origin_ns);
    ibs_json_end_object(json);
}

static void write_courses(struct ibs_json *json, const struct cli_report *report, const GArray *qps, int64_t origin_ns)
{
    const struct ibs_qps *rows = ibs_analysis_qps(cli_input_analysis(report->input));
    size_t limit = cli_report_limit(json->text, CLI_REPORT_COURSES_BYTES);
    ibs_json_begin_array(json, "courses");
    for (guint i = 0; i < qps->len && json->text->len < limit; i++) {
        struct ibs_qp_row row;
        const struct ibs_timeline *course = ibs_course_of(report->courses, g_array_index(qps, uint32_t, i));
        if (!course || !ibs_qps_row(rows, g_array_index(qps, uint32_t, i), &row))
            continue;
        ibs_json_begin_object(json, NULL);
        ibs_json_number(json, "qp", row.id);
        if (course->first_ns > row.first_ns)
            ibs_json_bool(json, "starts_late", true);
        write_timeline(json, course, origin_ns);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
}

/* Without `is_whole`, only the packets around its first trouble. */
static void write_trace(struct ibs_json *json, const struct cli_report *report, uint32_t id, bool is_whole)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    int64_t origin_ns = ibs_analysis_counts(analysis)->first_ns;
    struct ibs_qp_row row;
    struct ibs_trace trace;
    if (!ibs_qps_row(ibs_analysis_qps(analysis), id, &row) || !ibs_trace_of(report->traces, id, is_whole, &trace))
        return;
    ibs_json_begin_object(json, NULL);
    ibs_json_number(json, "qp", id);
    ibs_json_number(json, "packets", trace.packets);
    ibs_json_number(json, "retry_ns", row.counters.retry_ns);
    ibs_json_number(json, "rnr_wait_ns", row.counters.rnr_wait_ns);
    ibs_json_bool(json, "troubled", trace.troubled);
    ibs_json_bool(json, "whole", is_whole);
    if (trace.starts_late)
        ibs_json_signed(json, "sampled_from_ns", trace.sampled_from_ns - origin_ns);
    ibs_json_begin_array(json, "points");
    for (guint i = 0; i < trace.points->len; i++) {
        const struct ibs_point *point = &g_array_index(trace.points, struct ibs_point, i);
        ibs_json_begin_array(json, NULL);
        ibs_json_signed(json, NULL, point->time_ns - origin_ns);
        ibs_json_signed(json, NULL, point->psn);
        ibs_json_number(json, NULL, point->kind);
        cli_report_frame(json, point->frame);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
    g_array_unref(trace.points);
}

static void write_worst_traces(struct ibs_json *json, const struct cli_report *report)
{
    g_autoptr(GArray) worst = ibs_traces_worst(report->traces);
    size_t limit = cli_report_limit(json->text, CLI_REPORT_TRACES_BYTES);
    ibs_json_begin_array(json, "traces");
    for (guint i = 0; i < worst->len && json->text->len < limit; i++)
        write_trace(json, report, g_array_index(worst, uint32_t, i), true);
    ibs_json_end_array(json);
}

static void write_first_troubles(struct ibs_json *json, const struct cli_report *report, const GArray *qps)
{
    size_t limit = cli_report_limit(json->text, CLI_REPORT_CLOSE_UPS_BYTES);
    ibs_json_begin_array(json, "first_troubles");
    for (guint i = 0; i < qps->len && json->text->len < limit; i++)
        write_trace(json, report, g_array_index(qps, uint32_t, i), false);
    ibs_json_end_array(json);
}

/* It clears the histogram. */
static void write_distribution(struct ibs_json *json, const char *title, struct ibs_histogram *histogram)
{
    uint64_t value = 0;
    uint64_t count = 0;
    if (ibs_histogram_count(histogram) == 0)
        return;
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "title", title);
    ibs_json_record(json, "percentiles", &(struct ibs_schema){.columns = ibs_distribution_columns}, histogram);
    ibs_json_begin_array(json, "bins");
    for (size_t cursor = 0; ibs_histogram_next(histogram, &cursor, &value, &count);) {
        ibs_json_begin_array(json, NULL);
        ibs_json_number(json, NULL, value);
        ibs_json_number(json, NULL, count);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
    ibs_histogram_clear(histogram);
}

static void write_latencies(struct ibs_json *json, const struct cli_report *report)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    struct ibs_histogram all = {0};
    ibs_json_begin_array(json, "latencies");

    const struct ibs_qps *qps = ibs_analysis_qps(analysis);
    struct ibs_qp_row row;
    for (uint32_t id = 1; id <= ibs_qps_last_id(qps); id++)
        if (ibs_qps_row(qps, id, &row) && cli_input_selects_row(report->input, &row))
            ibs_histogram_merge(&all, row.ack_latency_ns);
    write_distribution(json, "Request to ACK", &all);

    g_autoptr(GPtrArray) topics = ibs_management_rows(ibs_analysis_management(analysis));
    for (guint i = 0; i < topics->len; i++)
        if (cli_chosen_topic(report->chosen, topics->pdata[i]))
            ibs_histogram_merge(&all, &((const struct ibs_mad_row *)topics->pdata[i])->latency_ns);
    write_distribution(json, "Management request to response", &all);

    const struct ibs_connections *connections = ibs_analysis_connections(analysis);
    for (size_t i = 0; i < ibs_connections_count(connections); i++) {
        const struct ibs_connection *connection = ibs_connections_at(connections, i);
        if (connection->setup_ns >= 0 && cli_chosen_connection(report->chosen, connection))
            ibs_histogram_add(&all, (uint64_t)connection->setup_ns);
    }
    write_distribution(json, "Connection set-up", &all);
    ibs_json_end_array(json);
}

void cli_report_plots(struct ibs_json *json, const struct cli_report *report, const GArray *qps)
{
    int64_t origin_ns = ibs_analysis_counts(cli_input_analysis(report->input))->first_ns;
    write_total(json, ibs_courses_total(report->courses), origin_ns);
    write_latencies(json, report);
    write_worst_traces(json, report);
    write_courses(json, report, qps, origin_ns);
    write_first_troubles(json, report, qps);
}
