/* A clock for waits and windows. It follows the capture's, but goes on from where it was when that is set back. */
#ifndef IBS_BASE_CLOCK_H
#define IBS_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define IBS_MICROSECOND_NS INT64_C(1000)
#define IBS_MILLISECOND_NS (1000 * IBS_MICROSECOND_NS)
#define IBS_SECOND_NS (1000 * IBS_MILLISECOND_NS)
/* The clock stops here, so that a wait added to it cannot overflow. */
#define IBS_CLOCK_LATEST_NS (INT64_MAX / 2)
/* Frames may be out of order by this much. */
#define IBS_CLOCK_JITTER_NS IBS_SECOND_NS

static inline int64_t ibs_elapsed_ns(int64_t since_ns, int64_t now_ns)
{
    return now_ns > since_ns ? now_ns - since_ns : 0;
}

/* One unbroken run of the capture's times. */
struct ibs_time_base {
    int64_t time_ns; /* the latest */
    int64_t at_ns;   /* the same moment on the clock */
};

/* Starts as all zeros. */
struct ibs_clock {
    int64_t now_ns; /* never runs back */
    /* The former is that from before a step back. Two interfaces whose clocks disagree take turns between them. */
    struct ibs_time_base current, former;
    bool is_behind; /* every time from `behind_since_ns` on lay well before the clock */
    int64_t behind_since_ns;
};

/* Takes the capture's time. Earlier times count as a step back only once they have
 * run on for a while. */
void ibs_clock_set(struct ibs_clock *clock, int64_t time_ns);

#endif
