/* Connections as the CM messages show them: how long each took to set up, and how it ended. */
#ifndef IBS_ANALYSIS_CM_CONNECTIONS_H
#define IBS_ANALYSIS_CM_CONNECTIONS_H

#include "lib/analysis/qp/row.h"
#include "lib/base/error.h"
#include "lib/events/stream.h"

enum ibs_connection_state {
    IBS_CONNECTION_REQUESTED,
    IBS_CONNECTION_ACCEPTED, /* a REP, and no RTU yet */
    IBS_CONNECTION_ESTABLISHED,
    IBS_CONNECTION_REJECTED,
    IBS_CONNECTION_DISCONNECTED,
};

/* The active side sent the REQ. Signed members may be IBS_UNKNOWN. */
struct ibs_connection {
    struct ibs_address active, passive;
    int32_t active_qpn, passive_qpn;
    uint64_t service_id;
    int32_t port; /* the server's, of a connection made through rdma_cm */
    enum ibs_connection_state state;
    ibs_frame_id first_frame, end_frame; /* the REQ; the REJ or DREQ, or 0 */
    int64_t requested_ns;
    int64_t setup_ns; /* from the first REQ to the RTU */
    int64_t ended_ns;
    bool ended_by_active;
    int32_t reject_reason;
    const char *reject_reason_name; /* or NULL */
};

enum {
    IBS_MAX_CONNECTIONS = 1 << 21
};

struct ibs_connections;

/* In the order of their REQs. */
size_t ibs_connections_count(const struct ibs_connections *connections);
const struct ibs_connection *ibs_connections_at(const struct ibs_connections *connections, size_t index);
/* "requested", "accepted", "established", "rejected" or "disconnected". */
const char *ibs_connection_state_key(enum ibs_connection_state state);

/* For the analysis. Both must outlive it. */
struct ibs_connections *ibs_connections_new(struct ibs_event_stream *events, struct ibs_qps *qps);
void ibs_connections_free(struct ibs_connections *connections);
/* Takes a MAD of the CM class. Fails past a stated limit. */
bool ibs_connections_feed(struct ibs_connections *connections, struct ibs_packet *packet, const uint8_t *mad,
                          uint32_t size, struct ibs_error *error);
/* Forgets the connections whose last message came before `before_ns`. */
void ibs_connections_expire(struct ibs_connections *connections, int64_t before_ns);

#endif
