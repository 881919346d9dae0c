/* What some packets add up to, by their verdicts. */
#ifndef IBS_ANALYSIS_SERIES_TRAFFIC_H
#define IBS_ANALYSIS_SERIES_TRAFFIC_H

#include "lib/events/brief.h"

struct ibs_traffic {
    uint64_t packets, wire_bytes;
    uint64_t payload_bytes; /* without repeats */
    uint64_t retransmitted_packets;
    uint64_t naks, rnr_naks; /* the first does not include the second */
    uint64_t congested_packets, cnps, pause_frames;
    uint64_t notices;
};

/* RDMA packets, less the capture's own copies, and pause frames. */
IBS_INLINE bool ibs_is_traffic(const struct ibs_brief *brief)
{
    if (brief->content == IBS_CONTENT_RDMA)
        return !(brief->marks & IBS_MARK_DUPLICATE);
    return brief->content == IBS_CONTENT_PAUSE || brief->content == IBS_CONTENT_PFC;
}

/* For the function below alone. */
void ibs_traffic_add_marks(struct ibs_traffic *traffic, uint32_t marks);

IBS_INLINE void ibs_traffic_add(struct ibs_traffic *traffic, const struct ibs_brief *brief)
{
    if (brief->content != IBS_CONTENT_RDMA) {
        traffic->pause_frames++;
        return;
    }
    traffic->packets++;
    traffic->wire_bytes += brief->wire_length;
    traffic->payload_bytes += brief->new_bytes;
    if (brief->marks)
        ibs_traffic_add_marks(traffic, brief->marks);
}

void ibs_traffic_merge(struct ibs_traffic *into, const struct ibs_traffic *from);

#endif
