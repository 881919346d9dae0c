#include "dissectors/address.h"

#include <string.h>

#include "dissectors/link.h"
#include "dissectors/sflow.h"

struct ibs_address ibs_address_of(enum ibs_address_kind kind, const uint8_t *bytes)
{
    static const uint8_t sizes[] = {
        [IBS_ADDRESS_LID] = 2, [IBS_ADDRESS_IPV4] = 4, [IBS_ADDRESS_GID] = 16, [IBS_ADDRESS_MAC] = 6};
    struct ibs_address address = {.kind = (uint8_t)kind};
    memcpy(address.bytes, bytes, sizes[kind]);
    return address;
}

struct ibs_address ibs_address_of_lid(uint32_t lid)
{
    struct ibs_address address;
    ibs_address_set_lid(&address, lid);
    return address;
}

void ibs_dissection_addresses(const struct ibs_dissection *packet, struct ibs_address *source,
                              struct ibs_address *destination)
{
    const uint8_t *bytes = packet->bytes;
    if (packet->network_kind == IBS_NETWORK_IPV4) {
        *source = ibs_address_of(IBS_ADDRESS_IPV4, ibs_ipv4_source(bytes + packet->network));
        *destination = ibs_address_of(IBS_ADDRESS_IPV4, ibs_ipv4_destination(bytes + packet->network));
    } else if (packet->network_kind != IBS_NETWORK_NONE) {
        /* A GRH is laid out as an IPv6 header. */
        *source = ibs_address_of(IBS_ADDRESS_GID, ibs_grh_sgid(bytes + packet->network));
        *destination = ibs_address_of(IBS_ADDRESS_GID, ibs_dissection_destination_gid(packet));
    } else if (packet->lrh != IBS_ABSENT) {
        ibs_address_set_lid(source, ibs_lrh_slid(bytes + packet->lrh));
        ibs_address_set_lid(destination, ibs_lrh_dlid(bytes + packet->lrh));
    } else if (packet->ethernet != IBS_ABSENT) {
        *source = ibs_address_of(IBS_ADDRESS_MAC, ibs_ethernet_source(bytes + packet->ethernet));
        *destination = ibs_address_of(IBS_ADDRESS_MAC, ibs_ethernet_destination(bytes + packet->ethernet));
    } else if (packet->content == IBS_CONTENT_BARE_MAD) {
        *source = ibs_address_of_lid(packet->source_lid);
        *destination = ibs_address_of_lid(packet->destination_lid);
    } else if (packet->content == IBS_CONTENT_PFC_COUNTERS) {
        *source = ibs_sflow_datagram_of(packet).agent;
        *destination = (struct ibs_address){.kind = IBS_ADDRESS_NONE};
    } else {
        *source = *destination = (struct ibs_address){.kind = IBS_ADDRESS_NONE};
    }
}
