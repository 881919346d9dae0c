/* Findings about the capture as a whole. */
#ifndef IBS_ANALYSIS_CAPTURE_FINDINGS_H
#define IBS_ANALYSIS_CAPTURE_FINDINGS_H

#include "lib/analysis/analysis.h"
#include "lib/events/stream.h"

void ibs_tell_drops(struct ibs_event_stream *events, uint64_t count);
/* The counts must last as long as the stream. */
void ibs_tell_no_rdma(struct ibs_event_stream *events, const struct ibs_capture_counts *counts, bool filtered);
/* Keeps what that needs to know of a frame with IBS_DIGEST_CARRIED. */
void ibs_count_carrier(struct ibs_capture_counts *counts, const struct ibs_dissection *packet);

#endif
