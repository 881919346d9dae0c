/* What some packets add up to, by their verdicts. */
#ifndef IBS_ANALYSIS_SERIES_TRAFFIC_H
#define IBS_ANALYSIS_SERIES_TRAFFIC_H

#include "lib/events/packet.h"

struct ibs_traffic {
    uint64_t packets, wire_bytes;
    uint64_t payload_bytes; /* without repeats */
    uint64_t retransmitted_packets;
    uint64_t naks, rnr_naks; /* the first does not include the second */
    uint64_t congested_packets, cnps, pause_frames;
    uint64_t notices;
};

/* RDMA packets, less the capture's own copies, and pause frames. */
bool ibs_is_traffic(const struct ibs_packet *packet);
void ibs_traffic_add(struct ibs_traffic *traffic, const struct ibs_packet *packet);
void ibs_traffic_merge(struct ibs_traffic *into, const struct ibs_traffic *from);

#endif
