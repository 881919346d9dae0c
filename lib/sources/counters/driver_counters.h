/* The findings that follow from a port's hw_counters, by the names of mlx5 and of Soft-RoCE. */
#ifndef IBS_SOURCES_COUNTERS_DRIVER_COUNTERS_H
#define IBS_SOURCES_COUNTERS_DRIVER_COUNTERS_H

#include "lib/sources/source.h"

/* The rise of each counter over one interval, by its folder and its name. Each is asked for once. */
struct ibs_counter_rises {
    uint64_t (*of)(const void *context, const char *group, const char *name);
    const void *context;
};

/* What one interval leaves to the next. Starts as all zeros. */
struct ibs_driver_judge {
    uint64_t timeouts;  /* of which it is too early to say whether the peer is gone */
    uint64_t naks_left; /* NAKs received that no resend has followed yet */
    bool has_refused;   /* it sent RNR NAKs */
    bool peer_is_silent;
};

void ibs_judge_driver_counters(struct ibs_driver_judge *judge, const struct ibs_counter_rises *rises,
                               const struct ibs_subject *port, const struct ibs_source_host *host);

#endif
