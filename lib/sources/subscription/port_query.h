/* --query-ports: asks a switch for its ports after its trap 128, so that the fabric can tell which one changed.
 * It sends only Gets, one at a time, and 200 a second at most. Times are g_get_monotonic_time()'s. */
#ifndef IBS_SOURCES_SUBSCRIPTION_PORT_QUERY_H
#define IBS_SOURCES_SUBSCRIPTION_PORT_QUERY_H

#include "lib/sources/subscription/mad_port.h"

struct ibs_port_query;

/* A change shows only against an earlier state. With `survey` it gets that by walking the subnet once. */
struct ibs_port_query *ibs_port_query_new(struct ibs_mad_port *port, struct ibs_messenger messenger, uint64_t m_key,
                                          bool survey);
void ibs_port_query_free(struct ibs_port_query *query);
/* For a trap. Each switch is read once a second at most, however often it is named. An SM stops forwarding the traps of
 * a link that flaps, so more readings follow, ever further apart. */
void ibs_port_query_add_switch(struct ibs_port_query *query, uint32_t lid);
/* Reads it once more, when nothing else waits. */
void ibs_port_query_doubt_switch(struct ibs_port_query *query, uint32_t lid);
/* Sends what is due, and returns when to call again. */
int64_t ibs_port_query_work(struct ibs_port_query *query, int64_t now_us);
/* True for a good answer to its Get, which the fabric is to hear. */
bool ibs_port_query_take(struct ibs_port_query *query, const struct ibs_datagram *datagram);

#endif
