/* Writes the workload's frames to standard output, as pcap or pcapng. */
#include "tests/benchmark/output.h"

#include <stdio.h>

#include <glib.h>

#include "dissectors/frame.h"

enum {
    SECTION_BLOCK = 0x0A0D0D0A,
    INTERFACE_BLOCK = 1,
    PACKET_BLOCK = 6,
    HOP_NS = 7, /* so that no reply meets its request on the longest line */
    CLOCKS_APART_SECONDS = 100
};

#define WRITE_WORDS(...) write_words((const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / 4)

static void write_words(const uint32_t *words, size_t count)
{
    uint32_t little[16];
    for (size_t i = 0; i < count; i++)
        little[i] = GUINT32_TO_LE(words[i]);
    fwrite(little, 4, count, stdout);
}

void output_begin(const struct output *output)
{
    uint32_t link_type = output->infiniband ? IBS_LINK_ERF : IBS_LINK_ETHERNET;
    if (output->pcapng) {
        WRITE_WORDS(SECTION_BLOCK, 28, 0x1A2B3C4D, 1, UINT32_MAX, UINT32_MAX, 28);
        WRITE_WORDS(INTERFACE_BLOCK, 20, link_type, output->snap_length, 20);
    } else {
        WRITE_WORDS(output->point ? 0xA1B23C4D : 0xA1B2C3D4, 4 << 16 | 2, 0, 0, output->snap_length, link_type);
    }
}

/* As the clock of this point has it, which is ahead of the one before and 1 ppm faster. */
static void write_time_at_point(const struct output *output, uint64_t frame)
{
    uint64_t time_ns = frame * 1000 + HOP_NS * (output->is_reply ? OUTPUT_MOST_POINTS - output->point : output->point);
    time_ns += time_ns * output->point / 1000000;
    WRITE_WORDS(OUTPUT_START_SECONDS + output->point * CLOCKS_APART_SECONDS + (uint32_t)(time_ns / 1000000000),
                (uint32_t)(time_ns % 1000000000));
}

void output_frame(struct output *output, const uint8_t *bytes, uint32_t length)
{
    uint64_t time_us = (uint64_t)OUTPUT_START_SECONDS * G_USEC_PER_SEC + output->frames++;
    uint32_t captured = MIN(length, output->snap_length);
    uint32_t padding = -captured % 4;
    uint32_t block_size = 32 + captured + padding;
    if (output->is_lost && output->is_behind_loss)
        return;
    if (output->pcapng)
        WRITE_WORDS(PACKET_BLOCK, block_size, 0, (uint32_t)(time_us >> 32), (uint32_t)time_us);
    else if (output->point)
        write_time_at_point(output, output->frames);
    else
        WRITE_WORDS((uint32_t)(time_us / G_USEC_PER_SEC), (uint32_t)(time_us % G_USEC_PER_SEC));
    WRITE_WORDS(captured, length);
    fwrite(bytes, 1, captured, stdout);
    if (output->pcapng) {
        fwrite("\0\0\0", 1, padding, stdout);
        WRITE_WORDS(block_size);
    }
}
