/* Folds unanswered requests and error statuses into findings, and tells the listener of each. */
#ifndef IBS_ANALYSIS_MAD_FAILURES_H
#define IBS_ANALYSIS_MAD_FAILURES_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/base/aging_table.h"

struct ibs_mad_failures {
    const struct ibs_analysis_options *options;
    struct ibs_aging_table groups, subjects;
    int64_t budget_start_ns;
    uint32_t budget_spent;
};

void ibs_failures_init(struct ibs_mad_failures *failures, const struct ibs_analysis_options *options);
void ibs_failures_clear(struct ibs_mad_failures *failures);

void ibs_failures_unanswered(struct ibs_mad_failures *failures, const struct ibs_unanswered *request);
/* Any answer; it is a failure where its status is an error. */
void ibs_failures_check_status(struct ibs_mad_failures *failures, const struct ibs_mad_topic *asked,
                               const struct ibs_mad_view *answer);
/* An RMPP STOP or ABORT. */
void ibs_failures_transfer_ended(struct ibs_mad_failures *failures, const struct ibs_mad_view *mad,
                                 uint32_t rmpp_status);
void ibs_failures_findings(const struct ibs_mad_failures *failures, GPtrArray *findings);

#endif
