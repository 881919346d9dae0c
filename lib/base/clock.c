#include "lib/base/clock.h"

#include <glib.h>

/* Longer than any wait, so that a wild time stamp ends them all and can overflow nothing. */
#define LONGEST_STEP_NS (IBS_SECOND_NS * 8 * 24 * 3600)
#define LONGEST_TURN_NS (60 * IBS_SECOND_NS)

static bool former_may_return(const struct ibs_clock *clock)
{
    return clock->now_ns - clock->former.at_ns <= LONGEST_TURN_NS;
}

static bool is_of_former(const struct ibs_clock *clock, int64_t time_ns)
{
    int64_t distance_ns = ABS(time_ns - clock->former.time_ns);
    return former_may_return(clock) && distance_ns <= LONGEST_TURN_NS &&
           distance_ns < ABS(time_ns - clock->current.time_ns);
}

static void note_earlier_time(struct ibs_clock *clock, int64_t time_ns)
{
    if (!clock->is_behind || time_ns < clock->behind_since_ns)
        clock->behind_since_ns = time_ns;
    clock->is_behind = time_ns - clock->behind_since_ns < IBS_CLOCK_JITTER_NS;
    if (clock->is_behind)
        return;
    if (!former_may_return(clock))
        clock->former = clock->current;
    clock->current = (struct ibs_time_base){time_ns, clock->now_ns};
}

void ibs_clock_set(struct ibs_clock *clock, int64_t time_ns)
{
    if (G_UNLIKELY(is_of_former(clock, time_ns)))
        *clock = (struct ibs_clock){.now_ns = clock->now_ns, .current = clock->former, .former = clock->current};
    int64_t step_ns = CLAMP(time_ns - clock->current.time_ns, -LONGEST_STEP_NS, LONGEST_STEP_NS);
    int64_t at_ns = MIN(clock->current.at_ns + step_ns, IBS_CLOCK_LATEST_NS);
    if (G_UNLIKELY(at_ns < clock->now_ns - IBS_CLOCK_JITTER_NS)) {
        note_earlier_time(clock, time_ns);
        return;
    }
    clock->is_behind = false;
    if (step_ns > 0)
        clock->current = (struct ibs_time_base){time_ns, at_ns};
    clock->now_ns = MAX(clock->now_ns, at_ns);
}
