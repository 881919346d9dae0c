/* Adds up verdicts. */
#include "lib/analysis/series/traffic.h"

void ibs_traffic_add_marks(struct ibs_traffic *traffic, uint32_t marks)
{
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
