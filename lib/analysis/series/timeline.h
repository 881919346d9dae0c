/* Traffic over the whole of a capture, in a fixed number of bins that widen as it grows. All zeros is an empty one. */
#ifndef IBS_ANALYSIS_SERIES_TIMELINE_H
#define IBS_ANALYSIS_SERIES_TIMELINE_H

#include "lib/analysis/series/traffic.h"

enum {
    IBS_TIMELINE_BINS = 512
};

struct ibs_timeline {
    int64_t bin_ns;      /* 0 while it is empty */
    int64_t first, last; /* the bins in use; bin N starts at N * bin_ns since 1970 */
    struct ibs_traffic bins[IBS_TIMELINE_BINS];
};

/* Takes any frame, in any order of time. */
void ibs_timeline_feed(struct ibs_timeline *timeline, const struct ibs_brief *brief);

static inline const struct ibs_traffic *ibs_timeline_bin(const struct ibs_timeline *timeline, int64_t number)
{
    return &timeline->bins[number % IBS_TIMELINE_BINS];
}

#endif
