/* --subscribe: the SA's Reports as a source. They go through the same analysis as captured frames. */
#ifndef IBS_SOURCES_SUBSCRIPTION_SUBSCRIPTION_H
#define IBS_SOURCES_SUBSCRIPTION_SUBSCRIPTION_H

#include "lib/analysis/analysis.h"

struct ibs_subscription_options {
    const char *device, *port; /* as -d and -i give them, or NULL */
    struct ibs_messenger messenger;
    bool query_ports;
    uint64_t sa_key, m_key;
    int64_t renew_ns;
};

struct ibs_subscription;

/* Opens the port. It sends nothing yet. */
struct ibs_subscription *ibs_subscription_open(const struct ibs_subscription_options *options,
                                               struct ibs_listener listener, struct ibs_error *error);
void ibs_subscription_close(struct ibs_subscription *subscription);
struct ibs_analysis *ibs_subscription_analysis(const struct ibs_subscription *subscription);

/* Takes one MAD, or waits a tenth of a second for it. With `leave` it unsubscribes. False at the end, which is a
 * failure where `error->fault` is set. */
bool ibs_subscription_step(struct ibs_subscription *subscription, bool leave, struct ibs_error *error);
bool ibs_subscription_is_held(const struct ibs_subscription *subscription);

#endif
