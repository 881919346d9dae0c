/* Builds the workload's packets, with valid CRCs. It shares no code with the decoders, whose counts it checks. */
#ifndef BENCHMARK_WIRE_H
#define BENCHMARK_WIRE_H

#include "tests/benchmark/output.h"

enum {
    WIRE_MTU = 4096
};

struct wire_route {
    uint32_t source, destination; /* a LID, or the low bits of an address in 198.18.0.0/16 */
    uint32_t source_port, dest_qp;
};

struct wire_packet {
    struct wire_route route;
    uint32_t opcode, psn;
    const uint32_t *words; /* what follows the BTH */
    uint32_t word_count;
    uint32_t zeros; /* payload bytes after the words: a multiple of four */
};

void wire_write(struct output *output, const struct wire_packet *packet);

#endif
