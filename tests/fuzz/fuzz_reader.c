/* Fuzzes the file readers and the decompressors. */
#include "lib/capture/source.h"
#include "tests/fuzz/input.h"

enum {
    SMALL_BLOCK = 4096,
    MAX_BLOCKS = 500, /* a few compressed bytes can stand for gigabytes */
    MAX_TIME_DIGITS = 9
};

static void check_frame(const struct ibs_frame *frame, const struct ibs_block *block)
{
    g_assert_true(frame->time_ns >= 0 && frame->length >= frame->captured && frame->time_digits <= MAX_TIME_DIGITS);
    g_assert_true(frame->bytes >= block->buffer &&
                  frame->bytes + frame->captured <= block->buffer + block->buffer_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibs_error error = {0};
    struct ibs_source *source = ibs_source_open_file(fuzz_file(data, size), &error);
    if (!source)
        return 0;
    struct ibs_block block;
    ibs_block_init(&block, SMALL_BLOCK);
    enum ibs_fill fill = IBS_FILL_FRAMES;
    for (int i = 0; i < MAX_BLOCKS && fill != IBS_FILL_END && fill != IBS_FILL_FAILED; i++) {
        fill = ibs_source_fill(source, &block, 0, &error);
        for (size_t frame = 0; fill == IBS_FILL_FRAMES && frame < block.frame_count; frame++)
            check_frame(&block.frames[frame], &block);
    }
    if (fill == IBS_FILL_FAILED)
        g_assert_true(error.fault != IBS_FAULT_NONE && error.message[0]);
    ibs_block_clear(&block);
    ibs_source_close(source);
    return 0;
}
