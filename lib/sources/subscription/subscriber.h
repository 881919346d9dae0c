/* Keeps a subscription to every notice with the master's SA.
 *
 * An SM that restarts, or takes over, knows of no subscribers and tells nobody. Setting the same InformInfo again
 * changes nothing where it is known, so it is simply renewed, with whoever is the master by then. */
#ifndef IBS_SOURCES_SUBSCRIPTION_SUBSCRIBER_H
#define IBS_SOURCES_SUBSCRIPTION_SUBSCRIBER_H

#include "lib/sources/source.h"
#include "lib/sources/subscription/inquiry.h"

/* The caller sets the first five members, and the rest to zero. Times are g_get_monotonic_time()'s. */
struct ibs_subscriber {
    struct ibs_mad_port *port;
    const struct ibs_source_host *host;
    uint64_t sa_key;
    int64_t renew_us;
    struct ibs_inquiry inquiry;

    struct ibs_mad_port_status status;
    uint32_t subscribed_lid; /* the master that has the subscription; 0: none is known to */
    bool left;               /* nothing more is to be done */

    struct ibs_datagram request;
    bool waiting, for_vendors, leaving;
    bool generic_accepted, ever_accepted;
    uint32_t missed, vendors_refusal;
    enum ibs_silence silence;
    int64_t due_us, silence_since_us;
    char hindrance[256]; /* as last told, or empty */
};

/* Sends what is due. */
void ibs_subscriber_work(struct ibs_subscriber *subscriber, int64_t now_us);
/* False where the datagram is no answer of its own. */
bool ibs_subscriber_take(struct ibs_subscriber *subscriber, const struct ibs_datagram *datagram, int64_t now_us);
/* Starts to unsubscribe, which is over once `left` is set. */
void ibs_subscriber_leave(struct ibs_subscriber *subscriber);

#endif
