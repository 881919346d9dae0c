/* Gives the same frames to the general path, one by one, and to the fast path, in blocks. The results must be equal.
 * The first byte chooses the options and the size of a block. */
#include <string.h>

#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/row.h"
#include "tests/fuzz/input.h"

enum {
    WITH_EXPIRY = 0x80,
    WITH_CRC = 0x40,
    BLOCK_SIZE_BITS = 0x3F
};

/* Opens the fast path as 4,096 packets of other hosts would, without the milliseconds that they take. */
static void warm_up(struct ibs_analysis *analysis)
{
    ((struct ibs_qps *)ibs_analysis_qps(analysis))->copies.packets_to_remember = 0;
}

static void compare_histograms(const struct ibs_histogram *const histograms[2])
{
    size_t cursors[2] = {0};
    uint64_t values[2] = {0};
    uint64_t counts[2] = {0};
    g_assert_cmpuint(histograms[0]->max, ==, histograms[1]->max);
    for (bool more = true; more;) {
        more = ibs_histogram_next(histograms[0], &cursors[0], &values[0], &counts[0]);
        g_assert_true(ibs_histogram_next(histograms[1], &cursors[1], &values[1], &counts[1]) == more);
        g_assert_cmpuint(values[0], ==, values[1]);
        g_assert_cmpuint(counts[0], ==, counts[1]);
    }
}

/* As memory, so that a new member is compared without being named here. */
static void compare_bytes(const char *type, const void *general, const void *fast, size_t size)
{
    if (memcmp(general, fast, size) == 0)
        return;
    size_t offset = 0;
    while (((const uint8_t *)general)[offset] == ((const uint8_t *)fast)[offset])
        offset++;
    g_error("the paths differ at byte %zu of struct %s", offset, type);
}

static void compare_rows(const struct ibs_qps *general, const struct ibs_qps *fast)
{
    g_assert_cmpuint(ibs_qps_last_id(general), ==, ibs_qps_last_id(fast));
    g_assert_cmpuint(ibs_qps_expired(general), ==, ibs_qps_expired(fast));
    for (uint32_t id = 1; id <= ibs_qps_last_id(general); id++) {
        struct ibs_qp_row rows[2];
        memset(rows, 0, sizeof rows);
        bool exists = ibs_qps_row(general, id, &rows[0]);
        g_assert_true(ibs_qps_row(fast, id, &rows[1]) == exists);
        if (!exists)
            continue;
        compare_histograms((const struct ibs_histogram *[]){rows[0].message_sizes, rows[1].message_sizes});
        compare_histograms((const struct ibs_histogram *[]){rows[0].ack_latency_ns, rows[1].ack_latency_ns});
        rows[1].message_sizes = rows[0].message_sizes;
        rows[1].ack_latency_ns = rows[0].ack_latency_ns;
        compare_bytes("ibs_qp_row", &rows[0], &rows[1], sizeof rows[0]);
    }
}

static char *describe_findings(const struct ibs_analysis *analysis)
{
    g_autoptr(GPtrArray) findings = ibs_analysis_findings(analysis);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const struct ibs_finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%s, frame %" G_GUINT64_FORMAT ", %" G_GUINT64_FORMAT " times: %s\n",
                               ibs_severity_key(finding->severity), finding->frame, finding->count, finding->message);
        for (guint subject = 0; subject < finding->subjects->len; subject++)
            g_string_append_printf(text, "  %s\n", (const char *)finding->subjects->pdata[subject]);
    }
    return g_string_free(text, FALSE);
}

static void compare(const struct ibs_analysis *general, const struct ibs_analysis *fast)
{
    compare_bytes("ibs_capture_counts", ibs_analysis_counts(general), ibs_analysis_counts(fast),
                  sizeof(struct ibs_capture_counts));
    compare_rows(ibs_analysis_qps(general), ibs_analysis_qps(fast));
    g_autofree char *general_findings = describe_findings(general);
    g_autofree char *fast_findings = describe_findings(fast);
    g_assert_cmpstr(general_findings, ==, fast_findings);
}

/* Returns false at the end of the input. A copy closes the fast path, so each block gets a warm-up. */
static bool feed_both(struct ibs_analysis *general, struct ibs_analysis *fast, struct fuzz_frames *input, size_t most)
{
    ibs_frame_id first = input->packet.id + 1;
    g_autofree struct ibs_frame *frames = g_new(struct ibs_frame, most);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    struct ibs_error error;
    size_t count = 0;
    warm_up(general);
    while (count < most && fuzz_next_frame(input)) {
        frames[count++] = input->packet.frame;
        g_ptr_array_add(copies, g_steal_pointer(&input->copy));
        g_assert_true(ibs_analysis_feed(general, &input->packet, &error));
        while (ibs_analysis_feed_sample(general, &input->packet, &error))
            continue;
    }
    if (!count)
        return false;

    g_autofree struct ibs_digest *digests = g_new(struct ibs_digest, count);
    g_autofree struct ibs_mad_view *mads = g_new(struct ibs_mad_view, count);
    warm_up(fast);
    ibs_digest_frames(ibs_analysis_digester(fast), frames, count, digests, mads);
    g_assert_true(ibs_analysis_feed_block(fast, first, frames, &(struct ibs_digested){digests, mads, count}, &error));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const struct ibs_analysis_options options = {.idle_ns = data[0] & WITH_EXPIRY ? IBS_SECOND_NS : 0,
                                                 .verify_crc = data[0] & WITH_CRC};
    struct ibs_analysis *general = ibs_analysis_new(&options);
    struct ibs_analysis *fast = ibs_analysis_new(&options);
    struct fuzz_frames input = {.rest = data + 1, .size = size - 1};
    while (feed_both(general, fast, &input, 1 + (size_t)(data[0] & BLOCK_SIZE_BITS)))
        continue;

    compare_rows(ibs_analysis_qps(general), ibs_analysis_qps(fast));
    ibs_analysis_finish(general);
    ibs_analysis_finish(fast);
    compare(general, fast);
    ibs_analysis_free(general);
    ibs_analysis_free(fast);
    return 0;
}
