/* Adds up verdicts. */
#include "lib/analysis/series/traffic.h"

bool ibs_is_traffic(const struct ibs_packet *packet)
{
    enum ibs_content content = packet->dissection.content;
    if (content == IBS_CONTENT_RDMA)
        return !(packet->verdict.marks & IBS_MARK_DUPLICATE);
    return content == IBS_CONTENT_PAUSE || content == IBS_CONTENT_PFC;
}

void ibs_traffic_add(struct ibs_traffic *traffic, const struct ibs_packet *packet)
{
    if (packet->dissection.content != IBS_CONTENT_RDMA) {
        traffic->pause_frames++;
        return;
    }
    uint32_t marks = packet->verdict.marks;
    traffic->packets++;
    traffic->wire_bytes += packet->dissection.wire_length;
    traffic->payload_bytes += packet->verdict.new_bytes;
    traffic->retransmitted_packets += (marks & IBS_MARK_RETRANSMISSION) != 0;
    traffic->naks += (marks & (IBS_MARK_NAK | IBS_MARK_RNR_NAK)) == IBS_MARK_NAK;
    traffic->rnr_naks += (marks & IBS_MARK_RNR_NAK) != 0;
    traffic->congested_packets += (marks & IBS_MARK_CONGESTED) != 0;
    traffic->cnps += (marks & IBS_MARK_CNP) != 0;
    traffic->notices += (marks & IBS_MARK_NOTICE) != 0;
}

void ibs_traffic_merge(struct ibs_traffic *into, const struct ibs_traffic *from)
{
    into->packets += from->packets;
    into->wire_bytes += from->wire_bytes;
    into->payload_bytes += from->payload_bytes;
    into->retransmitted_packets += from->retransmitted_packets;
    into->naks += from->naks;
    into->rnr_naks += from->rnr_naks;
    into->congested_packets += from->congested_packets;
    into->cnps += from->cnps;
    into->pause_frames += from->pause_frames;
    into->notices += from->notices;
}
