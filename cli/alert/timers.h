/* Timers for sources, the earliest first. None can be stopped: their owner ignores those that it no longer wants. */
#ifndef CLI_ALERT_TIMERS_H
#define CLI_ALERT_TIMERS_H

#include <stdint.h>

#include <glib.h>

struct cli_source_key {
    uint8_t bytes[32];
};

struct cli_timer {
    int64_t rings_ns;
    struct cli_source_key key;
};

/* `timers` is an array of struct cli_timer, whose first is the earliest. */
void cli_timers_add(GArray *timers, const struct cli_timer *timer);
struct cli_timer cli_timers_take_first(GArray *timers);

#endif
