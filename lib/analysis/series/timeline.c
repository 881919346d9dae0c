/* The bins are a ring, so that the range can grow at either end. */
#include "lib/analysis/series/timeline.h"

#include <glib.h>
#include <string.h>

enum {
    FINEST_BIN_NS = 1000
};

struct ibs_timeline *ibs_timeline_new(unsigned bins)
{
    struct ibs_timeline *timeline = g_malloc0(sizeof *timeline + bins * sizeof(struct ibs_traffic));
    timeline->mask = bins - 1;
    return timeline;
}

static void widen_bins(struct ibs_timeline *timeline, unsigned doublings)
{
    size_t size = (size_t)(timeline->mask + 1) * sizeof(struct ibs_traffic);
    g_autofree struct ibs_timeline *fine = g_memdup2(timeline, sizeof *timeline + size);
    memset(timeline->bins, 0, size);
    timeline->bin_ns <<= doublings;
    timeline->first >>= doublings;
    timeline->last >>= doublings;
    for (int64_t number = fine->first; number <= fine->last; number++)
        ibs_traffic_merge(&timeline->bins[number >> doublings & timeline->mask], ibs_timeline_bin(fine, number));
}

struct ibs_traffic *ibs_timeline_reach(struct ibs_timeline *timeline, int64_t time_ns)
{
    if (timeline->bin_ns == 0) {
        timeline->bin_ns = FINEST_BIN_NS;
        timeline->first = timeline->last = time_ns / FINEST_BIN_NS;
        timeline->first_ns = timeline->last_ns = time_ns;
    }
    int64_t number = time_ns / timeline->bin_ns;
    timeline->first_ns = MIN(timeline->first_ns, time_ns);
    timeline->last_ns = MAX(timeline->last_ns, time_ns);
    unsigned doublings = 0;
    while ((MAX(number, timeline->last) >> doublings) - (MIN(number, timeline->first) >> doublings) > timeline->mask)
        doublings++;
    if (doublings > 0)
        widen_bins(timeline, doublings);
    number >>= doublings;
    timeline->first = MIN(timeline->first, number);
    timeline->last = MAX(timeline->last, number);
    return &timeline->bins[number & timeline->mask];
}
