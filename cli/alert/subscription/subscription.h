/* --subscribe: the SA's Reports as a source. They go through the same analysis as captured frames. */
#ifndef CLI_ALERT_SUBSCRIPTION_SUBSCRIPTION_H
#define CLI_ALERT_SUBSCRIPTION_SUBSCRIPTION_H

#include "cli/alert/observer.h"
#include "cli/live/live.h"

struct cli_subscription_options {
    bool query_ports;
    uint64_t sa_key, m_key;
    int64_t renew_ns;
};

struct cli_subscription;

/* Opens the port that -d and -i name, and then becomes the user of --user. It sends nothing yet. */
struct cli_subscription *cli_subscription_open(const struct cli_subscription_options *options,
                                               const struct cli_live_options *live, struct cli_observer *observer,
                                               struct ibs_error *error);
void cli_subscription_close(struct cli_subscription *subscription);
struct ibs_analysis *cli_subscription_analysis(const struct cli_subscription *subscription);

/* Takes one MAD, or waits a tenth of a second for it. With `leave` it unsubscribes. False at the end, which is a
 * failure where `error->fault` is set. */
bool cli_subscription_step(struct cli_subscription *subscription, bool leave, struct ibs_error *error);
bool cli_subscription_is_held(const struct cli_subscription *subscription);

#endif
