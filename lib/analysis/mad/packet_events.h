/* The events that a packet is by itself: a notice, an SMInfo, counters, a MAD, or just a packet. */
#ifndef IBS_ANALYSIS_MAD_PACKET_EVENTS_H
#define IBS_ANALYSIS_MAD_PACKET_EVENTS_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/events/stream.h"

/* Takes a bare MAD, or an RDMA packet that is no copy, once its verdict is complete. `mad` is NULL unless it holds one.
 */
void ibs_tell_packet(const struct ibs_event_stream *events, const struct ibs_packet *packet,
                     const struct ibs_mad_view *mad);
void ibs_tell_notice(const struct ibs_event_stream *events, const struct ibs_packet *packet,
                     const struct ibs_notice_view *notice);

#endif
