/* Folds unanswered requests and error statuses into findings, and tells the listener of each. */
#ifndef IBS_ANALYSIS_MANAGEMENT_TROUBLES_H
#define IBS_ANALYSIS_MANAGEMENT_TROUBLES_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/management/aging_table.h"
#include "lib/analysis/management/mad_view.h"

struct ibs_mad_troubles {
    const struct ibs_analysis_options *options;
    struct ibs_aging_table groups, subjects;
    int64_t budget_start_ns;
    uint32_t budget_spent;
};

void ibs_troubles_init(struct ibs_mad_troubles *troubles, const struct ibs_analysis_options *options);
void ibs_troubles_clear(struct ibs_mad_troubles *troubles);

void ibs_troubles_unanswered(struct ibs_mad_troubles *troubles, const struct ibs_unanswered *request);
/* Any answer; it is a trouble where its status is an error. */
void ibs_troubles_check_status(struct ibs_mad_troubles *troubles, const struct ibs_mad_topic *asked,
                               const struct ibs_mad_view *answer);
/* An RMPP STOP or ABORT. */
void ibs_troubles_transfer_ended(struct ibs_mad_troubles *troubles, const struct ibs_mad_view *mad,
                                 uint32_t rmpp_status);
void ibs_troubles_findings(const struct ibs_mad_troubles *troubles, GPtrArray *findings);

#endif
