#include "lib/analysis/clock.h"

#include <glib.h>

/* Longer than any wait, so that a wild time stamp ends them all and can overflow nothing. */
#define LONGEST_STEP_NS (INT64_C(1000000000) * 8 * 24 * 3600)
#define LATEST_NS (INT64_MAX / 2)

static bool move(struct ibs_clock *clock, int64_t from_ns, int64_t to_ns)
{
    clock->is_behind = false;
    if (to_ns <= from_ns)
        return false;
    clock->now_ns = MIN(clock->now_ns + MIN(to_ns - from_ns, LONGEST_STEP_NS), LATEST_NS);
    clock->time_ns = to_ns;
    return true;
}

bool ibs_clock_set(struct ibs_clock *clock, int64_t time_ns)
{
    if (G_LIKELY(time_ns >= clock->time_ns - IBS_CLOCK_JITTER_NS))
        return move(clock, clock->time_ns, time_ns);
    if (!clock->is_behind || time_ns < clock->behind_since_ns)
        clock->behind_since_ns = time_ns;
    clock->is_behind = true;
    return time_ns - clock->behind_since_ns >= IBS_CLOCK_JITTER_NS && move(clock, clock->behind_since_ns, time_ns);
}
