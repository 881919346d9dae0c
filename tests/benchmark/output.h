/* Writes the workload's frames to standard output, as pcap or pcapng. */
#ifndef BENCHMARK_OUTPUT_H
#define BENCHMARK_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    OUTPUT_START_SECONDS = 1700000000
};

struct output {
    bool infiniband; /* in ERF; else Ethernet */
    bool pcapng;
    uint32_t snap_length;
    uint64_t frames; /* so far; they are a microsecond apart */
};

void output_begin(const struct output *output);
void output_frame(struct output *output, const uint8_t *bytes, uint32_t length);

#endif
