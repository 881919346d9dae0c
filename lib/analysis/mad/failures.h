/* The findings mad_unanswered and mad_error: one for each topic and status, with the ports at fault as subjects. */
#ifndef IBS_ANALYSIS_MAD_FAILURES_H
#define IBS_ANALYSIS_MAD_FAILURES_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/events/stream.h"

void ibs_tell_unanswered(struct ibs_event_stream *events, const struct ibs_unanswered *request);
/* Takes any answer. */
void ibs_tell_error_status(struct ibs_event_stream *events, const struct ibs_mad_topic *asked,
                           const struct ibs_mad_view *answer);
/* Takes an RMPP STOP or ABORT. */
void ibs_tell_transfer_ended(struct ibs_event_stream *events, const struct ibs_mad_view *mad, uint32_t rmpp_status);

#endif
