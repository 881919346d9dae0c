/* Recognises the framings that nearly all traffic has, so that a hot loop can read them at constant offsets. Where one
 * of these says yes, ibs_dissect() finds the same headers; it alone judges every other frame. */
#ifndef IBS_DISSECTORS_PLAIN_H
#define IBS_DISSECTORS_PLAIN_H

#include "dissectors/dissect.h"
#include "dissectors/erf.h"
#include "dissectors/link.h"
#include "dissectors/transport.h"

enum {
    IBS_ETHERTYPE_IPV4 = 0x0800,
    IBS_ETHERTYPE_VLAN = 0x8100,
    IBS_IP_UDP = 17,
    IBS_SHORTEST_MIRRORED = 60 /* Ethernet's shortest frame, without its FCS */
};

/* A mirror records what it cut as whole. Where a frame of `length` ends before its IP packet does, that is the cause,
 * and not a false IP length, if UDP too counts `udp_size` bytes. */
IBS_INLINE bool ibs_udp_shows_mirror_cut(const uint8_t *udp, uint32_t udp_size, uint32_t length)
{
    return length >= IBS_SHORTEST_MIRRORED && ibs_udp_length(udp) == udp_size;
}

/* RoCE v2 over IPv4 without options, with the IP header at `network` and the BTH captured. */
IBS_INLINE bool ibs_is_plain_roce(const struct ibs_frame *frame, uint32_t network)
{
    const uint32_t udp = network + ibs_ipv4_size;
    const uint8_t *bytes = frame->bytes;
    if (frame->link_type != IBS_LINK_ETHERNET || frame->captured < udp + ibs_udp_size + ibs_bth_size)
        return false;
    /* One word holds the EtherType, the version and the header length; another the fragment bits and the protocol. */
    return (network == ibs_ethernet_size || ibs_ethernet_type(bytes) == IBS_ETHERTYPE_VLAN) &&
           (ibs_le32(bytes + network - 2) & 0xFFFFFF) == __builtin_bswap32(IBS_ETHERTYPE_IPV4 << 16 | 0x4500) &&
           (ibs_le32(bytes + network + 6) & __builtin_bswap32(0x3FFF00FF)) == __builtin_bswap32(IBS_IP_UDP) &&
           ibs_udp_destination_port(bytes + udp) == IBS_ROCE_PORT;
}

/* A packet with a VCRC and no GRH, as ibdump records it, with the BTH captured. */
IBS_INLINE bool ibs_is_plain_infiniband(const struct ibs_frame *frame)
{
    const uint8_t *bytes = frame->bytes;
    return frame->link_type == IBS_LINK_ERF && frame->captured >= IBS_ERF_FIXED_SIZE + ibs_lrh_size + ibs_bth_size &&
           bytes[IBS_ERF_AT_TYPE] == IBS_ERF_INFINIBAND && ibs_lrh_lnh(bytes + IBS_ERF_FIXED_SIZE) == IBS_LNH_LOCAL &&
           ibs_be16(bytes + IBS_ERF_AT_WIRE_LENGTH) ==
               ibs_lrh_packet_length(bytes + IBS_ERF_FIXED_SIZE) * 4 + IBS_VCRC_SIZE;
}

/* Whether the BTH has a version, FECN or BECN. */
IBS_INLINE uint64_t ibs_bth_has_rare_bits(const uint8_t *bth)
{
    return ibs_le64(bth) & __builtin_bswap64(UINT64_C(0x000F0000C0000000));
}

#endif
