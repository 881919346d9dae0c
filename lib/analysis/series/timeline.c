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

void ibs_timeline_feed(struct ibs_timeline *timeline, const struct ibs_packet *packet)
{
    if (!ibs_is_traffic(packet))
        return;
    if (timeline->bin_ns == 0) {
        timeline->bin_ns = FINEST_BIN_NS;
        timeline->first = timeline->last = packet->frame.time_ns / FINEST_BIN_NS;
    }
    int64_t number = packet->frame.time_ns / timeline->bin_ns;
    for (; MAX(number, timeline->last) - MIN(number, timeline->first) >= IBS_TIMELINE_BINS; number /= 2)
        double_bins(timeline);
    timeline->first = MIN(timeline->first, number);
    timeline->last = MAX(timeline->last, number);
    ibs_traffic_add(&timeline->bins[number % IBS_TIMELINE_BINS], packet);
}
