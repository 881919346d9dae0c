/* Lets so many alerts through in a period of the capture's clock, and sums up the rest in one. */
#ifndef CLI_WATCH_SINKS_RATE_CAP_H
#define CLI_WATCH_SINKS_RATE_CAP_H

#include "lib/alert/alert.h"

struct cli_rate {
    uint64_t alerts; /* 0: no cap */
    int64_t period_ns;
};

/* "10/min", "100/5s" or "none". */
bool cli_parse_rate(const char *text, struct cli_rate *rate);

struct cli_rate_cap;

/* The name must outlive it. With `catches_up`, conditions that were held back follow later if they still fire. */
struct cli_rate_cap *cli_rate_cap_new(const char *sink_name, struct cli_rate rate, bool catches_up);
void cli_rate_cap_free(struct cli_rate_cap *cap);
/* Past the cap, two kinds still pass: an alert more severe than any of its period, and the end of a condition whose
 * start passed. */
bool cli_rate_cap_admits(struct cli_rate_cap *cap, struct ibs_alert *alert, int64_t now_ns);
/* Call it first. Ends a period that is over, and returns a new array of the alerts to send for it, or NULL: one that
 * sums up what it held back, and as many of the conditions to catch up on as a period has room for. */
GPtrArray *cli_rate_cap_advance(struct cli_rate_cap *cap, int64_t now_ns);
/* Its start passed in an earlier run, so its end is to pass too. */
void cli_rate_cap_recall(struct cli_rate_cap *cap, const struct ibs_alert *alert);

#endif
