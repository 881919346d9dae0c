/* The bins are a ring, so that the range can grow at either end. */
#include "lib/analysis/series/timeline.h"

#include <glib.h>

enum {
    FINEST_BIN_NS = 1000
};

static void double_bins(struct ibs_timeline *timeline)
{
    g_autofree struct ibs_timeline *fine = g_memdup2(timeline, sizeof *timeline);
    *timeline = (struct ibs_timeline){.bin_ns = 2 * fine->bin_ns, .first = fine->first / 2, .last = fine->last / 2};
    for (int64_t number = fine->first; number <= fine->last; number++)
        ibs_traffic_merge(&timeline->bins[number / 2 % IBS_TIMELINE_BINS], ibs_timeline_bin(fine, number));
}

void ibs_timeline_feed(struct ibs_timeline *timeline, const struct ibs_brief *brief)
{
    if (!ibs_is_traffic(brief))
        return;
    if (timeline->bin_ns == 0) {
        timeline->bin_ns = FINEST_BIN_NS;
        timeline->first = timeline->last = brief->time_ns / FINEST_BIN_NS;
    }
    if (G_LIKELY((uint64_t)(brief->time_ns - timeline->last * timeline->bin_ns) < (uint64_t)timeline->bin_ns)) {
        ibs_traffic_add(&timeline->bins[timeline->last % IBS_TIMELINE_BINS], brief);
        return;
    }
    int64_t number = brief->time_ns / timeline->bin_ns;
    for (; MAX(number, timeline->last) - MIN(number, timeline->first) >= IBS_TIMELINE_BINS; number /= 2)
        double_bins(timeline);
    timeline->first = MIN(timeline->first, number);
    timeline->last = MAX(timeline->last, number);
    ibs_traffic_add(&timeline->bins[number % IBS_TIMELINE_BINS], brief);
}
