/* What the status of a failed work completion means. */
#ifndef IBS_ANALYSIS_JOB_STATUSES_H
#define IBS_ANALYSIS_JOB_STATUSES_H

#include "lib/events/finding.h"

enum {
    IBS_STATUS_FLUSHED = 5,
    IBS_STATUS_GENERAL = 21,
    IBS_STATUS_CAUSES = 3
};

struct ibs_status {
    int32_t number;      /* enum ibv_wc_status */
    int32_t syndrome;    /* mlx5's own number for it */
    const char *wording; /* as from ibv_wc_status_str() */
    const char *meaning, *advice;
    bool is_local;
    /* The findings that end in it, the most telling first. */
    const struct ibs_finding_type *causes[IBS_STATUS_CAUSES];
};

/* Never NULL. IBS_UNKNOWN stands for a connection that could not be set up. */
const struct ibs_status *ibs_status_of(int32_t number);
/* By its syndrome, or by the end of its wording. What is not listed is IBS_STATUS_GENERAL. */
int32_t ibs_status_number(int32_t syndrome, const char *wording);

#endif
