/* Fuzzes the analysis: QPs, connections, transactions, RMPP, notices and the fabric. The first byte says
 * whether idle state expires. */
#include <string.h>

#include "lib/analysis/mad/management.h"
#include "lib/analysis/qp/row.h"
#include "lib/records/summary/summary.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

static void check_event(G_GNUC_UNUSED void *context, const struct ibs_event *event)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ibs_append_subject(text, &event->subject);
    if (event->type == IBS_ON_FINDING)
        event->evidence->diagnosis->tell(text, event->evidence);
    fuzz_check_text(text->str, text->len);
}

static void check_rows(const struct ibs_analysis *analysis)
{
    const struct ibs_qps *qps = ibs_analysis_qps(analysis);
    uint64_t packets = 0;
    for (uint32_t id = 1; id <= ibs_qps_last_id(qps); id++) {
        struct ibs_qp_row row;
        if (!ibs_qps_row(qps, id, &row))
            continue;
        g_assert_cmpuint(row.counters.retransmitted_packets + row.counters.reordered_packets, <=, row.packets);
        g_assert_cmpuint(row.counters.retry_rounds, <=, row.counters.retransmitted_packets);
        g_assert_cmpint(row.first_ns, <=, row.last_ns);
        packets += row.packets;
    }
    g_assert_cmpuint(packets, <=, ibs_analysis_counts(analysis)->contents[IBS_CONTENT_RDMA]);
}

static void check_findings(const struct ibs_analysis *analysis)
{
    g_autoptr(GPtrArray) findings = ibs_analysis_findings(analysis);
    for (guint i = 0; i < findings->len; i++) {
        const struct ibs_finding *finding = findings->pdata[i];
        fuzz_check_text(finding->message, strlen(finding->message));
    }
}

static void analyse(const uint8_t *data, size_t size, const struct ibs_analysis_options *options)
{
    struct ibs_analysis *analysis = ibs_analysis_new(options);
    g_autoptr(GString) text = g_string_new(NULL);
    struct fuzz_frames frames = {.rest = data, .size = size};
    struct ibs_error error;
    while (fuzz_next_frame(&frames)) {
        g_assert_true(ibs_analysis_feed(analysis, &frames.packet, &error));
        if (frames.packet.verdict.reassembled)
            ibs_append_summary(text, &frames.packet, NULL);
    }
    ibs_analysis_finish(analysis);
    check_rows(analysis);
    check_findings(analysis);
    fuzz_describe_fabric(text, ibs_management_fabric(ibs_analysis_management(analysis)));
    fuzz_check_text(text->str, text->len);
    ibs_analysis_free(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct ibs_analysis_options options[] = {{0},
                                                          {.idle_ns = IBS_SECOND_NS, .listener.hear = check_event}};
    if (size)
        analyse(data + 1, size - 1, &options[data[0] % G_N_ELEMENTS(options)]);
    return 0;
}
