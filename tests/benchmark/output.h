/* Writes the workload's frames to standard output, as pcap or pcapng. */
#ifndef BENCHMARK_OUTPUT_H
#define BENCHMARK_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    OUTPUT_START_SECONDS = 1700000000,
    OUTPUT_MOST_POINTS = 64
};

struct output {
    bool infiniband; /* in ERF; else Ethernet */
    bool pcapng;
    uint32_t snap_length;
    uint64_t frames; /* so far; they are a microsecond apart */
    uint32_t point;  /* on a line from the requesters to the responders, from 1; 0 for a capture alone */
    bool is_behind_loss;
    bool is_reply, is_lost; /* of the next frame */
};

void output_begin(const struct output *output);
void output_frame(struct output *output, const uint8_t *bytes, uint32_t length);

#endif
