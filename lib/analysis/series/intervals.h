/* Traffic in intervals of equal length, counted from the first frame. It holds one interval at a time. */
#ifndef IBS_ANALYSIS_SERIES_INTERVALS_H
#define IBS_ANALYSIS_SERIES_INTERVALS_H

#include "lib/analysis/qp/row.h"
#include "lib/analysis/series/traffic.h"

enum ibs_grouping {
    IBS_IN_TOTAL,
    IBS_BY_QP,
    IBS_BY_HOST
};

enum {
    /* A silence of up to this many intervals gives rows of zeros, in total only. A longer one gives none. */
    IBS_MAX_EMPTY_INTERVALS = 100,
    /* A packet whose time goes back by up to this counts in the open interval. After more, the intervals go back. */
    IBS_MAX_LATE_NS = 1000 * 1000 * 1000,
};

struct ibs_interval_row {
    int64_t start_ns, length_ns;
    int64_t offset_ns; /* from the first frame; negative where the clock went back past it */
    struct ibs_address address, peer_address;
    int32_t qpn; /* may be IBS_UNKNOWN */
    uint32_t peer_qpn, id;
    struct ibs_traffic traffic;
};

struct ibs_interval_options {
    int64_t length_ns;
    enum ibs_grouping grouping;
    const struct ibs_qps *qps;
    /* Is given the rows of each interval as it ends, the busiest first. */
    void (*ended)(void *context, const struct ibs_interval_row *rows, size_t count);
    void *context;
};

struct ibs_intervals;

struct ibs_intervals *ibs_intervals_new(const struct ibs_interval_options *options);
void ibs_intervals_free(struct ibs_intervals *intervals);
/* Takes every frame. One that is not `counted` can only set the start. */
void ibs_intervals_feed(struct ibs_intervals *intervals, const struct ibs_brief *brief, bool counted);
/* Ends the open interval if `now_ns` is well past it, for a stream that has gone silent. INT64_MAX: the input's end. */
void ibs_intervals_flush(struct ibs_intervals *intervals, int64_t now_ns);
/* Packets that were counted in a later interval than their own. */
uint64_t ibs_intervals_late_packets(const struct ibs_intervals *intervals);

#endif
