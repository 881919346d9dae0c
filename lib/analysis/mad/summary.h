/* Counts transactions by topic and by requester. */
#ifndef IBS_ANALYSIS_MAD_SUMMARY_H
#define IBS_ANALYSIS_MAD_SUMMARY_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/base/aging_table.h"

struct ibs_mad_summary {
    struct ibs_mad_totals totals;
    struct ibs_aging_table rows, requesters;
    struct ibs_mad_row *latest_row;              /* that of the latest request, which the next one mostly shares */
    struct ibs_requester_item *latest_requester; /* likewise */
};

void ibs_summary_init(struct ibs_mad_summary *summary);
void ibs_summary_clear(struct ibs_mad_summary *summary);

void ibs_summary_request(struct ibs_mad_summary *summary, const struct ibs_mad_view *request, bool retry);
/* A latency below 0 is not known. */
void ibs_summary_answer(struct ibs_mad_summary *summary, const struct ibs_mad_topic *asked,
                        const struct ibs_mad_peer *requester, uint32_t status, int64_t latency_ns);
void ibs_summary_stray(struct ibs_mad_summary *summary, const struct ibs_mad_topic *asked, ibs_frame_id frame,
                       uint32_t status);
void ibs_summary_unanswered(struct ibs_mad_summary *summary, const struct ibs_unanswered *request);
bool ibs_summary_was_ever_answered(const struct ibs_mad_summary *summary, const struct ibs_mad_peer *requester,
                                   const struct ibs_mad_topic *topic);

GPtrArray *ibs_summary_rows(const struct ibs_mad_summary *summary);
GPtrArray *ibs_summary_requesters(const struct ibs_mad_summary *summary);

#endif
