/* --query-ports: asks a switch for its ports after its trap 128, so that the fabric can tell which one changed.
 * It sends only Gets, one at a time, and 200 a second at most. Times are g_get_monotonic_time()'s. */
#ifndef CLI_ALERT_SUBSCRIPTION_PORT_QUERY_H
#define CLI_ALERT_SUBSCRIPTION_PORT_QUERY_H

#include "cli/alert/subscription/mad_port.h"

struct cli_port_query;

/* A change shows only against an earlier state. With `survey` it gets that by walking the subnet once. */
struct cli_port_query *cli_port_query_new(struct cli_mad_port *port, uint64_t m_key, bool survey);
void cli_port_query_free(struct cli_port_query *query);
/* For a trap. Each switch is read once a second at most, however often it is named. An SM stops forwarding the traps of
 * a link that flaps, so more readings follow, ever further apart. */
void cli_port_query_add_switch(struct cli_port_query *query, uint32_t lid);
/* Reads it once more, when nothing else waits. */
void cli_port_query_doubt_switch(struct cli_port_query *query, uint32_t lid);
/* Sends what is due, and returns when to call again. */
int64_t cli_port_query_work(struct cli_port_query *query, int64_t now_us);
/* True for a good answer to its Get. */
bool cli_port_query_take(struct cli_port_query *query, const struct cli_datagram *datagram);

#endif
