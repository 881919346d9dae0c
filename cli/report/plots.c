/* The data of the report's plots. Times count from the capture's earliest frame. */
#include "cli/report/report.h"

enum {
    TROUBLED_PLOTS = 6,
    HEALTHY_PLOTS = 2
};

static void write_timeline(struct ibs_json *json, const struct ibs_timeline *timeline, int64_t origin_ns)
{
    ibs_json_begin_object(json, "timeline");
    ibs_json_signed(json, "start_ns", timeline->first * timeline->bin_ns - origin_ns);
    ibs_json_signed(json, "bin_ns", timeline->bin_ns);
    ibs_json_begin_array(json, "bins");
    for (int64_t number = timeline->first; timeline->bin_ns && number <= timeline->last; number++) {
        const struct ibs_traffic *bin = ibs_timeline_bin(timeline, number);
        ibs_json_begin_object(json, NULL);
        ibs_json_number(json, "packets", bin->packets);
        ibs_json_number(json, "wire", bin->wire_bytes);
        ibs_json_number(json, "payload", bin->payload_bytes);
        ibs_json_number(json, "resent", bin->retransmitted_packets);
        ibs_json_number(json, "nak", bin->naks);
        ibs_json_number(json, "rnr", bin->rnr_naks);
        ibs_json_number(json, "congestion", bin->congested_packets + bin->cnps);
        ibs_json_number(json, "pause", bin->pause_frames);
        ibs_json_number(json, "trap", bin->notices);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static void write_trace(struct ibs_json *json, const struct ibs_trace *trace, const struct ibs_qp_row *row,
                        int64_t origin_ns)
{
    ibs_json_begin_object(json, NULL);
    ibs_json_address(json, "address", &row->address);
    ibs_json_number_or_null(json, "qpn", row->qpn != IBS_UNKNOWN, (uint64_t)row->qpn);
    ibs_json_address(json, "peer_address", &row->peer_address);
    ibs_json_number(json, "peer_qpn", row->peer_qpn);
    ibs_json_number(json, "packets", trace->packets);
    ibs_json_number(json, "retransmitted_packets", row->counters.retransmitted_packets);
    ibs_json_number(json, "wait_ns", row->counters.retry_ns + row->counters.rnr_wait_ns);
    ibs_json_bool(json, "troubled", trace->troubled);
    ibs_json_begin_array(json, "points");
    for (guint i = 0; i < trace->points->len; i++) {
        const struct ibs_point *point = &g_array_index(trace->points, struct ibs_point, i);
        ibs_json_begin_array(json, NULL);
        ibs_json_signed(json, NULL, point->time_ns - origin_ns);
        ibs_json_signed(json, NULL, point->psn);
        ibs_json_number(json, NULL, point->kind);
        cli_report_frame(json, point->frame);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static void write_traces(struct ibs_json *json, const struct cli_report *report, int64_t origin_ns)
{
    const struct ibs_qps *qps = ibs_analysis_qps(cli_input_analysis(report->input));
    g_autoptr(GArray) worst = ibs_traces_worst(report->traces);
    size_t plots = 0;
    ibs_json_begin_array(json, "traces");
    for (guint i = 0; i < worst->len; i++) {
        const struct ibs_trace *trace = &g_array_index(worst, struct ibs_trace, i);
        struct ibs_qp_row row;
        if (plots < (trace->troubled ? TROUBLED_PLOTS : HEALTHY_PLOTS) && ibs_qps_row(qps, trace->qp, &row)) {
            write_trace(json, trace, &row, origin_ns);
            plots++;
        }
    }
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

void cli_report_plots(struct ibs_json *json, const struct cli_report *report)
{
    int64_t origin_ns = ibs_analysis_counts(cli_input_analysis(report->input))->first_ns;
    write_timeline(json, report->timeline, origin_ns);
    write_traces(json, report, origin_ns);
    write_latencies(json, report);
}
