/* The loops for plain framings must digest every frame as the full dissection does. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "lib/analysis/digest/digest.h"
#include "lib/capture/source.h"

enum {
    HEADER_BYTES = 80,
    DAMAGES = 300
};

static struct ibs_digester digester;

static void assert_same_digest(const struct ibs_frame *plain, const struct ibs_frame *frame)
{
    /* The loops start after an ordinary frame. */
    const struct ibs_frame frames[] = {*plain, *frame};
    struct ibs_digest quick[2];
    struct ibs_mad_view mads[2];
    struct ibs_digest full;
    memset(quick, 0, sizeof quick);
    memset(&full, 0, sizeof full);
    ibs_digest_frames(&digester, frames, 2, quick, mads);
    struct ibs_dissection packet;
    ibs_dissect(frame, 0, &packet);
    ibs_digest_packet(&digester, frame, &packet, &full, mads);
    assert_int_not_equal(quick[0].shape, IBS_SHAPE_ODD);
    assert_memory_equal(&quick[1], &full, sizeof full);
}

static void try_damaged(const struct ibs_frame *plain, const struct ibs_frame *frame, GRand *random)
{
    assert_same_digest(plain, frame);
    for (int i = 0; i < DAMAGES; i++) {
        struct ibs_frame damaged = *frame;
        if (g_rand_int_range(random, 0, 4) == 0)
            damaged.captured = (uint32_t)g_rand_int_range(random, 1, (int)MIN(frame->captured, HEADER_BYTES));
        if (g_rand_int_range(random, 0, 8) == 0)
            damaged.length = damaged.captured;
        g_autofree uint8_t *bytes = g_memdup2(frame->bytes, damaged.captured);
        bytes[g_rand_int_range(random, 0, (int)MIN(damaged.captured, HEADER_BYTES))] ^= (uint8_t)(1 << i % 8);
        damaged.bytes = bytes;
        assert_same_digest(plain, &damaged);
    }
}

/* An RC ACK from LID 2 to LID 1, as ibdump records it. */
static const uint8_t ack[] = {0, 0,    0, 0,    0,    0, 0, 0, 21, 4, 0, 46, 0, 0,    0, 30, 0, 2, 0, 1, 0, 7, 0,
                              2, 0x11, 0, 0xFF, 0xFF, 0, 0, 0, 17, 0, 0, 0,  5, 0x1F, 0, 0,  1, 0, 0, 0, 0, 0, 0};
static const struct ibs_frame ack_frame = {
    .bytes = ack, .captured = sizeof ack, .length = sizeof ack, .link_type = IBS_LINK_ERF};

static void plain_loops_agree_with_the_dissector(void **state)
{
    const char *const paths[] = {CAPTURES "/roce/vlan.pcap", CAPTURES "/roce/immediate.pcap",
                                 CAPTURES "/roce/snaplen96.pcap", CAPTURES "/mad/badkeys.pcap"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ibs_digester_init(&digester, false, 0);
    for (int i = 0; i < 20; i++)
        try_damaged(&ack_frame, &ack_frame, random);

    struct ibs_block block;
    ibs_block_init(&block, 1 << 20);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct ibs_error error;
        struct ibs_source *source = ibs_source_open_file(paths[i], &error);
        assert_int_equal(ibs_source_fill(source, &block, 0, &error), IBS_FILL_FRAMES);
        for (size_t n = 0; n < block.frame_count; n++)
            try_damaged(&ack_frame, &block.frames[n], random);
        ibs_source_close(source);
    }
    ibs_block_clear(&block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_loops_agree_with_the_dissector)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
