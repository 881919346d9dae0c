/* What must hold for every sample, however it is cut short or split into blocks. An argument names other captures. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "dissectors/link.h"
#include "dissectors/opcode.h"
#include "dissectors/transport.h"
#include "lib/analysis/analysis.h"
#include "lib/analysis/qp/row.h"
#include "lib/capture/source.h"
#include "lib/records/summary/summary.h"

enum {
    ROOM = 1 << 16, /* a multiple of any page size */
    LARGE_BLOCK = 1 << 22,
    SPLITS = 4
};

static const struct ibs_analysis_options options = {.verify_crc = true};
static const char *pattern = CAPTURES "/*/*.pcap";

static int find_samples(void **state)
{
    static glob_t samples;
    *state = &samples;
    return glob(pattern, 0, NULL, &samples);
}

static int free_samples(void **state)
{
    globfree(*state);
    return 0;
}

/* With `random`, each block is of a random size below `limit`. */
static void for_each_frame(const char *path, GRand *random, int limit,
                           void (*visit)(void *context, const struct ibs_frame *frame), void *context)
{
    struct ibs_error error;
    struct ibs_source *source = ibs_source_open_file(path, &error);
    assert_non_null(source);
    for (enum ibs_fill fill = IBS_FILL_FRAMES; fill != IBS_FILL_END;) {
        struct ibs_block block;
        ibs_block_init(&block, random ? g_rand_int_range(random, 1, limit) : limit);
        fill = ibs_source_fill(source, &block, 0, &error);
        assert_int_not_equal(fill, IBS_FILL_FAILED);
        for (size_t i = 0; fill == IBS_FILL_FRAMES && i < block.frame_count; i++)
            visit(context, &block.frames[i]);
        ibs_block_clear(&block);
    }
    ibs_source_close(source);
}

static void read_fields(const struct ibs_header *header)
{
    struct ibs_header inner;
    for (uint32_t i = 0; header->stride && ibs_header_record(header, i, &inner); i++)
        read_fields(&inner);
    for (size_t i = 0; !header->stride && i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        struct ibs_value value;
        if (!ibs_field_read(field, header, &value))
            continue;
        if (value.bytes && value.size > 0)
            (void)((const volatile uint8_t *)value.bytes)[value.size - 1];
        ibs_field_names(field, header);
        if ((field->kind == IBS_KIND_GROUP || field->kind == IBS_KIND_LIST) &&
            ibs_field_open(field, header, &value, &inner))
            read_fields(&inner);
    }
}

struct run {
    struct ibs_analysis *analysis;
    GString *text;
    ibs_frame_id frames;
    uint8_t *guard; /* unreadable, so that a read past a cut faults in any build */
};

static void analyse(struct run *run, struct ibs_packet *packet)
{
    struct ibs_error error;
    packet->id = ++run->frames;
    assert_true(ibs_analysis_feed(run->analysis, packet, &error));
    ibs_append_summary(run->text, packet, NULL);
}

static void check_cut(const struct run *run, const struct ibs_packet *packet, const struct ibs_dissection *whole)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    for (size_t count = ibs_packet_headers(packet, headers); count > 0; count--)
        read_fields(&headers[count - 1]);

    const struct ibs_dissection *cut = &packet->dissection;
    assert_true(cut->content == whole->content || cut->content == IBS_CONTENT_CUT);
    if (strstr(run->text->str, "[malformed"))
        fail_msg("cut at %u of %u bytes: %s", packet->frame.captured, packet->frame.length, run->text->str);
    if (cut->content == IBS_CONTENT_RDMA) {
        assert_false(cut->malformed);
        assert_true(cut->truncated || packet->frame.captured >= whole->end);
        assert_int_equal(cut->payload_length, whole->payload_length);
        assert_int_equal(cut->wire_length, whole->wire_length);
    }
}

static void cut_at_every_length(void *context, const struct ibs_frame *frame)
{
    struct run *run = context;
    struct ibs_dissection whole;
    ibs_dissect(frame, 0, &whole);
    for (uint32_t length = 0; length <= frame->captured; length++) {
        struct ibs_packet packet = {.frame = *frame};
        packet.frame.captured = length;
        packet.frame.bytes = memcpy(run->guard - length, frame->bytes, length);
        g_string_truncate(run->text, 0);
        analyse(run, &packet);
        check_cut(run, &packet, &whole);

        struct ibs_error error;
        for (struct ibs_dissection sample = whole; ibs_analysis_feed_sample(run->analysis, &packet, &error);) {
            assert_true(ibs_dissect_next_sample(frame, 0, &sample));
            ibs_append_summary(run->text, &packet, NULL);
            check_cut(run, &packet, &sample);
        }
    }
}

static void a_cut_packet_is_not_read_past_its_end_nor_called_malformed(void **state)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* one thread, and millions of cuts */
#endif
    const glob_t *samples = *state;
    uint8_t *room = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(room + ROOM, ROOM, PROT_NONE), 0);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < samples->gl_pathc; i++) {
        struct run run = {.analysis = ibs_analysis_new(&options), .text = text, .guard = room + ROOM};
        for_each_frame(samples->gl_pathv[i], NULL, LARGE_BLOCK, cut_at_every_length, &run);
        assert_true(run.frames > 0);
        assert_int_equal(ibs_analysis_counts(run.analysis)->bad_icrc, 0);
        assert_int_equal(ibs_analysis_counts(run.analysis)->bad_vcrc, 0);
        ibs_analysis_free(run.analysis);
    }
    munmap(room, 2 * ROOM);
}

/* Behind an LRH and a BTH, and before CRCs that are wrong. */
static void cut_built_packet(struct run *run, uint32_t opcode, bool solicited, const uint8_t *rest, uint32_t size)
{
    uint8_t bytes[128] = {0};
    uint32_t length = ibs_lrh_size + ibs_bth_size + size + IBS_ICRC_SIZE;
    ibs_lrh_set_lnh(bytes, IBS_LNH_LOCAL);
    ibs_lrh_set_packet_length(bytes, length / 4);
    ibs_bth_set_opcode(bytes + ibs_lrh_size, opcode);
    ibs_bth_set_solicited_event(bytes + ibs_lrh_size, solicited);
    memcpy(bytes + ibs_lrh_size + ibs_bth_size, rest, size);
    length += IBS_VCRC_SIZE;
    cut_at_every_length(run, &(struct ibs_frame){bytes, 0, length, length, .link_type = IBS_LINK_INFINIBAND});
}

static void nor_is_a_dc_packet_which_no_sample_has(void **state)
{
    uint8_t *room = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(room + ROOM, ROOM, PROT_NONE), 0);
    g_autoptr(GString) text = g_string_new(NULL);
    struct run run = {.analysis = ibs_analysis_new(&options), .text = text, .guard = room + ROOM};
    uint8_t rest[64];
    memset(rest, 0x62, sizeof rest); /* a NAK, wherever the AETH lies */
    for (uint32_t opcode = 0x40; opcode <= IBS_DC_CONTROL; opcode++) {
        cut_built_packet(&run, opcode, true, rest, ibs_opcodes[opcode].header_size);
        cut_built_packet(&run, opcode, true, rest, ibs_opcodes[opcode].header_size + ibs_rdeth_size);
        cut_built_packet(&run, opcode, false, rest, sizeof rest);
    }
    ibs_analysis_free(run.analysis);
    munmap(room, 2 * ROOM);
}

static void transcribe_frame(void *run, const struct ibs_frame *frame)
{
    analyse(run, &(struct ibs_packet){.frame = *frame});
}

/* Every packet's summary, then each QP's main counts, then the findings. */
static char *transcribe(const char *path, GRand *random, int block_limit)
{
    struct run run = {.analysis = ibs_analysis_new(&options), .text = g_string_new(NULL)};
    for_each_frame(path, random, block_limit, transcribe_frame, &run);
    ibs_analysis_finish(run.analysis);
    struct ibs_qp_row row;
    for (uint32_t id = 1; ibs_qps_row(ibs_analysis_qps(run.analysis), id, &row); id++) {
        const uint64_t counts[] = {row.qpn,
                                   row.packets,
                                   row.payload_bytes,
                                   row.wire_bytes,
                                   row.last_ns,
                                   row.counters.retry_rounds,
                                   row.counters.retransmitted_packets,
                                   row.counters.missed_by_capture};
        ibs_append_hex_bytes(run.text, (const uint8_t *)counts, sizeof counts);
    }
    g_autoptr(GPtrArray) findings = ibs_analysis_findings(run.analysis);
    for (guint i = 0; i < findings->len; i++)
        ibs_append(run.text, ((struct ibs_finding *)findings->pdata[i])->message);
    ibs_analysis_free(run.analysis);
    return g_string_free(run.text, FALSE);
}

static void results_do_not_depend_on_where_blocks_end(void **state)
{
    const glob_t *samples = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (size_t i = 0; i < samples->gl_pathc; i++) {
        g_autofree char *in_one = transcribe(samples->gl_pathv[i], NULL, LARGE_BLOCK);
        for (int split = 0; split < SPLITS; split++) {
            g_autofree char *in_many = transcribe(samples->gl_pathv[i], random, 64 << (3 * split));
            if (strcmp(in_one, in_many) != 0)
                fail_msg("%s differs in split %d", samples->gl_pathv[i], split);
        }
    }
}

int main(int argc, char **argv)
{
    pattern = argc > 1 ? argv[1] : pattern;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_packet_is_not_read_past_its_end_nor_called_malformed),
        cmocka_unit_test(nor_is_a_dc_packet_which_no_sample_has),
        cmocka_unit_test(results_do_not_depend_on_where_blocks_end),
    };
    return cmocka_run_group_tests(tests, find_samples, free_samples);
}
