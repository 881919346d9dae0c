/* Keeps a subscription to every notice with the master's SA.
 *
 * An SM that restarts, or takes over, knows of no subscribers and tells nobody. Setting the same InformInfo again
 * changes nothing where it is known, so it is simply renewed, with whoever is the master by then. */
#ifndef CLI_ALERT_SUBSCRIPTION_SUBSCRIBER_H
#define CLI_ALERT_SUBSCRIPTION_SUBSCRIBER_H

#include "cli/alert/observer.h"
#include "cli/alert/subscription/mad_port.h"

/* The caller sets the first four members, and the rest to zero. Times are g_get_monotonic_time()'s. */
struct cli_subscriber {
    struct cli_mad_port *port;
    struct cli_observer *observer;
    uint64_t sa_key;
    int64_t renew_us;

    struct cli_port_status status;
    uint32_t subscribed_lid; /* the master that has the subscription; 0: none is known to */
    bool left;               /* nothing more is to be done */

    struct cli_datagram request;
    bool waiting, for_vendors, leaving;
    bool generic_accepted, ever_accepted;
    uint32_t missed, refusal_told[2];
    int64_t due_us;
};

/* Sends what is due. */
void cli_subscriber_work(struct cli_subscriber *subscriber, int64_t now_us);
/* False where the datagram is no answer of its own. */
bool cli_subscriber_take(struct cli_subscriber *subscriber, const struct cli_datagram *datagram, int64_t now_us);
/* Starts to unsubscribe, which is over once `left` is set. */
void cli_subscriber_leave(struct cli_subscriber *subscriber);

#endif
