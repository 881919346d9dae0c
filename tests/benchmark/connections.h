/* Interleaved RC connections that WRITE, SEND and READ, with one WRITE in a hundred resent after a NAK. */
#ifndef BENCHMARK_CONNECTIONS_H
#define BENCHMARK_CONNECTIONS_H

#include "tests/benchmark/output.h"

/* A connection's two QPNs differ in this bit alone, so that a wrong pairing shows. */
enum {
    RESPONDER_QPN_BIT = 1 << 23
};

struct traffic {
    uint64_t packets; /* at least this many */
    uint32_t connections, hosts, mtu;
    bool alike; /* all start at PSN 0, from one UDP port */
};

struct traffic_counts {
    uint64_t messages, message_bytes, retransmitted_packets;
};

struct traffic_counts write_connections(struct output *output, const struct traffic *traffic);

#endif
