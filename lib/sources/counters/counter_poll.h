/* Reads PortCounters of every switch port in rounds, with Gets alone, and tells each answer. */
#ifndef IBS_SOURCES_COUNTERS_COUNTER_POLL_H
#define IBS_SOURCES_COUNTERS_COUNTER_POLL_H

#include "lib/sources/source.h"
#include "lib/sources/subscription/mad_port.h"

struct ibs_counter_poll;

/* With `surveys` it looks for the switches itself. */
struct ibs_counter_poll *ibs_counter_poll_new(struct ibs_mad_port *port, const struct ibs_source_host *host,
                                              int64_t period_ns, bool surveys, uint64_t m_key);
/* Takes NULL. */
void ibs_counter_poll_free(struct ibs_counter_poll *poll);
/* Sends what is due, and returns when there is more. */
int64_t ibs_counter_poll_work(struct ibs_counter_poll *poll, int64_t now_us);
/* False where it is no answer of its own. */
bool ibs_counter_poll_take(struct ibs_counter_poll *poll, const struct ibs_datagram *datagram);

/* The same by itself, as a source. It takes a struct ibs_subscription_options. */
extern const struct ibs_source_type ibs_counter_poll_source;

#endif
