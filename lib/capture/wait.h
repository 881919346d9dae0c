/* Waiting for input until a deadline, which is in the microseconds of g_get_monotonic_time(). */
#ifndef IBS_CAPTURE_WAIT_H
#define IBS_CAPTURE_WAIT_H

#include <stdbool.h>
#include <stdint.h>

/* A negative timeout gives a deadline that never passes. */
int64_t ibs_deadline_after(int timeout_ms);
bool ibs_deadline_passed(int64_t deadline);
/* False when the deadline or a signal came first. True also where reading would report the end or an error. */
bool ibs_wait_readable(int fd, int64_t deadline);

#endif
