/* The start of a line of OpenSM's log: `Mar 07 04:15:09 120443 [9A7FC6C0] 0x02 -> `. */
#ifndef IBS_CAPTURE_LOG_STAMP_H
#define IBS_CAPTURE_LOG_STAMP_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

struct ibs_log_stamp {
    int month, day, second, microsecond; /* the second is of the day, in local time */
    unsigned level;
    const char *text; /* what follows */
};

/* Finds the first in these bytes, which need not end with a NUL. */
bool ibs_find_log_stamp(const char *bytes, size_t size, struct ibs_log_stamp *stamp);

/* Gives stamps the year and the zone that they lack. Starts as all zeros. */
struct ibs_log_calendar {
    GTimeZone *zone;
    int64_t previous_s;
};

/* The latest such time in the local zone that is not well after `written_s`. 0 for a date that no year has. */
int64_t ibs_log_stamp_time_ns(struct ibs_log_calendar *calendar, const struct ibs_log_stamp *stamp, int64_t written_s);
void ibs_log_calendar_clear(struct ibs_log_calendar *calendar);

#endif
