/* Tells notices from their copies, and counts them by source. */
#ifndef IBS_ANALYSIS_MAD_NOTICE_LOG_H
#define IBS_ANALYSIS_MAD_NOTICE_LOG_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/analysis/mad/notice_row.h"
#include "lib/events/stream.h"

struct ibs_notice_log;

/* A row that is dropped for lack of room goes to the findings of the stream. */
struct ibs_notice_log *ibs_notice_log_new(const struct ibs_event_stream *events);
void ibs_notice_log_free(struct ibs_notice_log *log);

/* As ibs_aging_expect(). */
void ibs_notice_log_expect(struct ibs_notice_log *log, const struct ibs_notice_view *notice);
/* Takes a MAD that has a notice, and marks its verdict. `resent`: the same request is still open. */
void ibs_notice_log_feed(struct ibs_notice_log *log, const struct ibs_mad_view *mad, bool resent);
const struct ibs_notice_totals *ibs_notice_log_totals(const struct ibs_notice_log *log);
GPtrArray *ibs_notice_log_rows(const struct ibs_notice_log *log);
/* Adds the rows that it holds now. */
void ibs_notice_log_add_evidence(const struct ibs_notice_log *log, struct ibs_cases *cases);

#endif
