/* Timers for sources, the earliest first. None can be stopped: their owner ignores those that it no longer wants. */
#ifndef IBS_BASE_TIMERS_H
#define IBS_BASE_TIMERS_H

#include <stdint.h>

#include <glib.h>

struct ibs_timer_key {
    uint8_t bytes[32];
};

struct ibs_timer {
    int64_t rings_ns;
    struct ibs_timer_key key;
};

/* `timers` is an array of struct ibs_timer, whose first is the earliest. */
void ibs_timers_add(GArray *timers, const struct ibs_timer *timer);
struct ibs_timer ibs_timers_take_first(GArray *timers);

#endif
