/* A clock for waits and windows. It follows the capture's, but goes on from where it was when that is set back. */
#ifndef IBS_ANALYSIS_CLOCK_H
#define IBS_ANALYSIS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Frames may be out of order by this much. */
#define IBS_CLOCK_JITTER_NS INT64_C(1000000000)

/* Starts as all zeros. */
struct ibs_clock {
    int64_t now_ns;  /* never runs back */
    int64_t time_ns; /* the capture's time at `now_ns` */
    bool is_behind;  /* every time from `behind_since_ns` on lay well before `time_ns` */
    int64_t behind_since_ns;
};

/* Takes the capture's time, and returns whether the clock moved. Earlier times count as a step back only once they
 * have run on for a while, since two interfaces whose clocks disagree may take turns. */
bool ibs_clock_set(struct ibs_clock *clock, int64_t time_ns);

#endif
