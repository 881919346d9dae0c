/* The two ends of a packet. */
#ifndef IBS_DISSECTORS_ADDRESS_H
#define IBS_DISSECTORS_ADDRESS_H

#include <string.h>

#include "dissectors/dissect.h"
#include "dissectors/link.h"

enum ibs_address_kind {
    IBS_ADDRESS_NONE,
    IBS_ADDRESS_LID,
    IBS_ADDRESS_IPV4,
    IBS_ADDRESS_GID,
    IBS_ADDRESS_MAC
};

/* Network order, the unused bytes zero, so that two can be compared and hashed as memory. A GID is an IPv6 address too.
 */
struct ibs_address {
    uint8_t kind;
    uint8_t bytes[16];
};

struct ibs_address ibs_address_of(enum ibs_address_kind kind, const uint8_t *bytes);
struct ibs_address ibs_address_of_lid(uint32_t lid);

/* For hot paths: a processor stalls on copying a structure whose bytes it has just written. */
IBS_INLINE void ibs_address_set_lid(struct ibs_address *address, uint32_t lid)
{
    *address = (struct ibs_address){.kind = IBS_ADDRESS_LID};
    memcpy(address->bytes, &(uint16_t){IBS_HTON16((uint16_t)lid)}, sizeof(uint16_t));
}

/* Of a packet with a GRH or an IPv6 header. */
IBS_INLINE const uint8_t *ibs_dissection_destination_gid(const struct ibs_dissection *packet)
{
    return packet->outer.final_segment ? packet->bytes + packet->outer.final_segment
                                       : ibs_grh_dgid(packet->bytes + packet->network);
}

/* IP addresses or GIDs where the packet has them, else LIDs, else MAC addresses. */
void ibs_dissection_addresses(const struct ibs_dissection *packet, struct ibs_address *source,
                              struct ibs_address *destination);

#endif
