/* Traffic over time, in a fixed number of bins that widen as it grows. */
#ifndef IBS_ANALYSIS_SERIES_TIMELINE_H
#define IBS_ANALYSIS_SERIES_TIMELINE_H

#include "lib/analysis/series/traffic.h"

struct ibs_timeline {
    int64_t bin_ns;            /* 0 while it is empty */
    int64_t first, last;       /* the bins in use; bin N starts at N * bin_ns since 1970 */
    int64_t first_ns, last_ns; /* of the earliest and the latest packet, so the outer bins are partial */
    int64_t mask;
    struct ibs_traffic bins[];
};

/* `bins` is a power of two. Free it with g_free(). */
struct ibs_timeline *ibs_timeline_new(unsigned bins);
/* The bin of a packet at that time, which may come in any order. It holds until the next call. */
struct ibs_traffic *ibs_timeline_reach(struct ibs_timeline *timeline, int64_t time_ns);

static inline const struct ibs_traffic *ibs_timeline_bin(const struct ibs_timeline *timeline, int64_t number)
{
    return &timeline->bins[number & timeline->mask];
}

#endif
