/* --subscribe: the SA's Reports as a source. It tells of each MAD, and of each renewal that the SA answers or misses.
 */
#ifndef IBS_SOURCES_SUBSCRIPTION_SUBSCRIPTION_H
#define IBS_SOURCES_SUBSCRIPTION_SUBSCRIPTION_H

#include "lib/sources/source.h"

struct ibs_subscription_options {
    const char *device, *port; /* as -d and -i give them, or NULL */
    bool query_ports;
    uint64_t sa_key, m_key;
    int64_t renew_ns;
    int64_t poll_ns; /* between two readings of the switches' counters; 0: none */
    bool has_map;    /* from a file, so that they can be found without SMPs */
};

extern const struct ibs_source_type ibs_subscription_source;

#endif
