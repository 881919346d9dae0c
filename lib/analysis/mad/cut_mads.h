/* The finding truncated_mads. */
#ifndef IBS_ANALYSIS_MAD_CUT_MADS_H
#define IBS_ANALYSIS_MAD_CUT_MADS_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/events/stream.h"

/* Takes the MAD of a packet that the capture cut short. */
void ibs_tell_if_cut(struct ibs_event_stream *events, const struct ibs_packet *packet, const struct ibs_mad_view *mad);

#endif
