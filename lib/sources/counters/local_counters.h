/* --local-counters: the counters of this host's RDMA ports in sysfs, as a source of findings. */
#ifndef IBS_SOURCES_COUNTERS_LOCAL_COUNTERS_H
#define IBS_SOURCES_COUNTERS_LOCAL_COUNTERS_H

#include "lib/sources/source.h"

struct ibs_local_counter_options {
    const char *device, *port; /* as -d and -i give them; NULL: all */
};

extern const struct ibs_source_type ibs_local_counter_source;

#endif
