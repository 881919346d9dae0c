/* One end of a management exchange: an address, or the far end of a directed route. */
#ifndef IBS_EVENTS_MAD_PEER_H
#define IBS_EVENTS_MAD_PEER_H

#include <glib.h>

#include "dissectors/address.h"

enum {
    IBS_PEER_PATH_KEPT = 16,
    IBS_PEER_DIRECTED = UINT8_MAX,
    IBS_PEER_NO_ROUTE = UINT8_MAX,
};

/* The unused bytes are zero, so that two can be compared and hashed as memory. */
struct ibs_mad_peer {
    struct ibs_address address; /* of kind IBS_PEER_DIRECTED, its bytes are the first ports of the route */
    uint8_t hops;               /* of a directed route; IBS_PEER_NO_ROUTE where it is unknown */
};

/* Who sent a MAD and who gets it. A directed route names no requester. */
void ibs_mad_peers(const struct ibs_dissection *packet, const uint8_t *mad, uint32_t size, struct ibs_mad_peer *source,
                   struct ibs_mad_peer *destination);
/* An address as everywhere else, or a route as smpquery takes it: "dr:0,1,9". */
void ibs_append_mad_peer(GString *text, const struct ibs_mad_peer *peer);

#endif
