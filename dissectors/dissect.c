/* The walk from the link header to the payload. */
#include "dissectors/dissect.h"

#include <string.h>

#include "dissectors/iwarp.h"
#include "dissectors/link.h"
#include "dissectors/opcode.h"
#include "dissectors/walk_tunnels.h"

enum {
    IP_HOP_BY_HOP = 0,
    IP_ICMP = 1,
    IP_IPV4 = 4,
    IP_TCP = 6,
    IP_IPV6 = 41,
    IP_ROUTING = 43,
    IP_FRAGMENT = 44,
    IP_GRE = 47,
    IP_AUTHENTICATION = 51,
    IP_ICMPV6 = 58,
    IP_DESTINATION_OPTIONS = 60,
    IP_ETHERNET = 143
};
enum {
    EXTENSION_UNIT = 8,
    FRAGMENT_PLACE = 0xFFF9 /* its offset, and whether more follow */
};
enum {
    SLL_SIZE = 16,
    SLL_PROTOCOL = 14,
    SLL2_SIZE = 20,
    SLL2_INTERFACE = 4,
    SLL2_INTERFACE_SPREAD = 257 /* keeps clear of the frame's own small number */
};
enum {
    SWITCH_MIRROR_SIZE = 16,
    SWITCH_MIRROR_TYPE_OFFSET = 10,
    SWITCH_MIRROR_TYPE = 0x1123
};
enum {
    MAC_PAUSE = 0x0001,
    MAC_PFC = 0x0101
};

/* For a packet that claims to go on to `end`, past its frame. With no second length to confirm that, it must at least
 * be one that the opcode allows. */
static bool was_cut_by_mirror(struct walk walk, uint32_t end)
{
    const struct ibs_dissection *packet = walk.packet;
    if (walk.is_whole)
        return false;
    if (packet->udp != IBS_ABSENT)
        return ibs_udp_shows_mirror_cut(walk.bytes + packet->udp, end - packet->udp, walk.length);
    if (walk.length - packet->link < IBS_SHORTEST_MIRRORED || lacks(&walk, ibs_bth_size) || (end - walk.at) % 4)
        return false;
    const struct ibs_opcode *opcode = &ibs_opcodes[ibs_bth_opcode(walk.bytes + walk.at)];
    uint32_t most_payload = opcode->traits & IBS_OP_PAYLOAD || opcode->transport == IBS_DC ? IBS_LARGEST_MTU : 0;
    return end - walk.at <= ibs_bth_size + opcode->header_size + most_payload + IBS_ICRC_SIZE;
}

/* `start` to `end` is the packet by its own headers, and `trailer` the VCRC where the link has one. */
IBS_INLINE int walk_transport(struct walk *walk, uint32_t start, uint32_t end, uint32_t trailer)
{
    struct ibs_dissection *packet = walk->packet;
    if (__builtin_expect(end > walk->length, 0) && was_cut_by_mirror(*walk, end))
        walk->length = end + trailer;
    if (lacks(walk, ibs_bth_size))
        return why_lacking(walk, ibs_bth_size);
    /* A length too small for the BTH is itself the fault: what follows is still shown. */
    if (walk->at + ibs_bth_size > end) {
        packet->malformed = true;
        end = walk->at + ibs_bth_size;
    }

    const uint8_t *bth = take(walk, &packet->bth, ibs_bth_size);
    uint32_t payload = walk->at + ibs_opcodes[ibs_bth_opcode(bth)].header_size;
    if (__builtin_expect(ibs_opcodes[ibs_bth_opcode(bth)].transport == IBS_DC, 0))
        payload += ibs_dc_extra_size(bth, end - packet->bth);
    uint32_t overhead = payload + ibs_bth_pad_count(bth) + IBS_ICRC_SIZE;
    uint32_t sent = walk->length >= end + trailer ? end + trailer : least(end, walk->length);
    packet->payload = (uint16_t)payload;
    packet->payload_length = end > overhead ? end - overhead : 0;
    packet->end = end;
    packet->captured = least(walk->captured, sent);
    packet->wire_length = end - start + (trailer ? trailer : ibs_ethernet_size);
    packet->truncated = walk->captured < sent;
    packet->malformed |= end < overhead || end > walk->length;
    return IBS_CONTENT_RDMA;
}

/* A switch's port mirror wraps each packet in a raw one. It is what `ibdump --decap` unwraps. */
IBS_INLINE bool is_switch_mirror(const struct walk *walk)
{
    const uint8_t *lrh = walk->bytes + walk->at;
    return !lacks(walk, SWITCH_MIRROR_SIZE) && ibs_lrh_lnh(lrh) == IBS_LNH_RAW &&
           ibs_be16(lrh + SWITCH_MIRROR_TYPE_OFFSET) == SWITCH_MIRROR_TYPE;
}

IBS_INLINE int walk_infiniband(struct walk *walk)
{
    struct ibs_dissection *packet = walk->packet;
    if (is_switch_mirror(walk)) {
        packet->tunnel = IBS_TUNNEL_SWITCH_MIRROR;
        walk->at += SWITCH_MIRROR_SIZE;
    }
    if (lacks(walk, ibs_lrh_size))
        return why_lacking(walk, ibs_lrh_size);
    const uint8_t *lrh = take(walk, &packet->lrh, ibs_lrh_size);
    if (ibs_lrh_lnh(lrh) == IBS_LNH_GLOBAL) {
        if (lacks(walk, ibs_grh_size))
            return why_lacking(walk, ibs_grh_size);
        packet->network_kind = IBS_NETWORK_GRH;
        if (ibs_grh_next_header(take(walk, &packet->network, ibs_grh_size)) != IBS_NEXT_HEADER_BTH)
            return IBS_CONTENT_IB_RAW;
    } else if (ibs_lrh_lnh(lrh) != IBS_LNH_LOCAL) {
        return IBS_CONTENT_IB_RAW;
    }
    return walk_transport(walk, packet->lrh, packet->lrh + ibs_lrh_packet_length(lrh) * 4, IBS_VCRC_SIZE);
}

IBS_INLINE int walk_roce_v1(struct walk *walk)
{
    if (lacks(walk, ibs_grh_size))
        return why_lacking(walk, ibs_grh_size);
    walk->packet->network_kind = IBS_NETWORK_GRH;
    const uint8_t *grh = take(walk, &walk->packet->network, ibs_grh_size);
    if (ibs_grh_next_header(grh) != IBS_NEXT_HEADER_BTH)
        return IBS_CONTENT_DAMAGED;
    return walk_transport(walk, walk->packet->network, walk->at + ibs_grh_payload_length(grh), 0);
}

IBS_INLINE int walk_udp(struct walk *walk, uint32_t end)
{
    struct ibs_dissection *packet = walk->packet;
    if (lacks(walk, ibs_udp_size))
        return why_lacking(walk, ibs_udp_size);
    uint32_t port = ibs_udp_destination_port(take(walk, &packet->udp, ibs_udp_size));
    if (__builtin_expect(port == IBS_ROCE_PORT, 1) || (port && port == walk->roce_port))
        return walk_transport(walk, packet->network, end, 0);
    return walk_udp_payload(walk, port, end);
}

IBS_INLINE int walk_tcp(const struct walk *walk, uint32_t end)
{
    uint32_t readable = least(walk->captured, end);
    bool is_iwarp =
        walk->at < readable && ibs_tcp_holds_iwarp(walk->bytes + walk->at, readable - walk->at, end - walk->at);
    return is_iwarp ? IBS_CONTENT_IWARP : IBS_CONTENT_TCP;
}

IBS_INLINE int walk_ip_payload(struct walk *walk, uint32_t protocol, uint32_t end)
{
    if (__builtin_expect(protocol == IBS_IP_UDP, 1))
        return walk_udp(walk, end);
    switch (protocol) {
    case IP_GRE:
        return walk_gre(walk, end);
    case IP_TCP:
        return walk_tcp(walk, end);
    case IP_ICMP:
    case IP_ICMPV6:
        return IBS_CONTENT_ICMP;
    case IP_IPV4:
        return enter_tunnel(walk, IBS_TUNNEL_OVERLAY, end, IBS_ETHERTYPE_IPV4);
    case IP_IPV6:
        return enter_tunnel(walk, IBS_TUNNEL_OVERLAY, end, ETHERTYPE_IPV6);
    case IP_ETHERNET:
        return enter_tunnel(walk, IBS_TUNNEL_OVERLAY, end, ETHERTYPE_BRIDGED);
    default:
        return unread_or(walk, unread_by_protocol, protocol, IBS_CONTENT_OTHER_IP);
    }
}

IBS_INLINE int walk_ipv4(struct walk *walk)
{
    if (lacks(walk, ibs_ipv4_size))
        return why_lacking(walk, ibs_ipv4_size);
    const uint8_t *ip = walk->bytes + walk->at;
    uint32_t size = ibs_ipv4_header_length(ip) * 4;
    if (ibs_ipv4_version(ip) != 4 || size < ibs_ipv4_size)
        return IBS_CONTENT_DAMAGED;
    walk->packet->network_kind = IBS_NETWORK_IPV4;
    take(walk, &walk->packet->network, size);
    if (ibs_ipv4_more_fragments(ip) | ibs_ipv4_fragment_offset(ip))
        return IBS_CONTENT_IP_FRAGMENT;
    return walk_ip_payload(walk, ibs_ipv4_protocol(ip), walk->packet->network + ibs_ipv4_total_length(ip));
}

IBS_INLINE bool is_extension(uint32_t protocol)
{
    return protocol == IP_HOP_BY_HOP || protocol == IP_ROUTING || protocol == IP_FRAGMENT ||
           protocol == IP_AUTHENTICATION || protocol == IP_DESTINATION_OPTIONS;
}

/* RFC 8200 and 4302. Each starts with the protocol that follows it. */
IBS_INLINE int walk_extension(struct walk *walk, uint32_t *protocol)
{
    if (lacks(walk, EXTENSION_UNIT))
        return why_lacking(walk, EXTENSION_UNIT);
    const uint8_t *header = walk->bytes + walk->at;
    if (*protocol == IP_FRAGMENT && ibs_be16(header + 2) & FRAGMENT_PLACE)
        return IBS_CONTENT_IP_FRAGMENT;
    uint32_t size = *protocol == IP_AUTHENTICATION ? 4 * (header[1] + 2U) : EXTENSION_UNIT * (header[1] + 1U);
    size = *protocol == IP_FRAGMENT ? EXTENSION_UNIT : size;
    if (lacks(walk, size))
        return why_lacking(walk, size);
    if (*protocol == IP_ROUTING && ibs_srh_routing_type(header) == IBS_ROUTING_SEGMENTS && size >= ibs_srh_size) {
        struct ibs_outer_headers *outer = &walk->packet->outer;
        outer->srh = (uint16_t)walk->at;
        outer->final_segment =
            ibs_srh_segments_left(header) ? (uint16_t)(ibs_srh_final_segment(header) - walk->bytes) : 0;
    }
    *protocol = header[0];
    walk->at += size;
    return ANOTHER_LAYER;
}

IBS_INLINE int walk_ipv6(struct walk *walk)
{
    if (lacks(walk, ibs_ipv6_size))
        return why_lacking(walk, ibs_ipv6_size);
    if (ibs_ipv6_version(walk->bytes + walk->at) != 6)
        return IBS_CONTENT_DAMAGED;
    walk->packet->network_kind = IBS_NETWORK_IPV6;
    const uint8_t *ip = take(walk, &walk->packet->network, ibs_ipv6_size);
    uint32_t end = walk->at + ibs_ipv6_payload_length(ip);
    uint32_t protocol = ibs_ipv6_next_header(ip);
    while (protocol != IBS_IP_UDP && is_extension(protocol)) {
        int content = walk_extension(walk, &protocol);
        if (content != ANOTHER_LAYER)
            return content;
    }
    return walk_ip_payload(walk, protocol, end);
}

IBS_INLINE int walk_mac_control(struct walk *walk)
{
    if (lacks(walk, ibs_pause_size))
        return why_lacking(walk, ibs_pause_size);
    uint32_t opcode = ibs_pause_opcode(walk->bytes + walk->at);
    if (opcode != MAC_PAUSE && opcode != MAC_PFC)
        return IBS_CONTENT_OTHER_ETHERNET;
    if (opcode == MAC_PFC && lacks(walk, ibs_pfc_size))
        return why_lacking(walk, ibs_pfc_size);
    walk->packet->control = (uint16_t)walk->at;
    return opcode == MAC_PFC ? IBS_CONTENT_PFC : IBS_CONTENT_PAUSE;
}

IBS_INLINE int walk_ethernet(struct walk *walk)
{
    if (lacks(walk, ibs_ethernet_size))
        return why_lacking(walk, ibs_ethernet_size);
    walk->next = ibs_ethernet_type(take(walk, &walk->packet->ethernet, ibs_ethernet_size));
    return ANOTHER_LAYER;
}

IBS_INLINE int walk_layer(struct walk *walk)
{
    if (walk->next == IBS_ETHERTYPE_IPV4)
        return walk_ipv4(walk);
    switch (walk->next) {
    case ETHERTYPE_IPV6:
        return walk_ipv6(walk);
    case ETHERTYPE_BRIDGED:
        return walk_ethernet(walk);
    case IBS_ETHERTYPE_VLAN:
    case ETHERTYPE_SERVICE_VLAN:
    case ETHERTYPE_OLD_SERVICE_VLAN:
        if (lacks(walk, ibs_vlan_size))
            return why_lacking(walk, ibs_vlan_size);
        walk->next = ibs_vlan_type(take(walk, &walk->packet->vlan, ibs_vlan_size));
        return ANOTHER_LAYER;
    case ETHERTYPE_ROCE:
        return walk_roce_v1(walk);
    case ETHERTYPE_MAC_CONTROL:
        return walk_mac_control(walk);
    case ETHERTYPE_ARP:
        return IBS_CONTENT_ARP;
    case ETHERTYPE_LLDP:
        return IBS_CONTENT_LLDP;
    case ETHERTYPE_ARISTA:
        return walk_arista(walk);
    default:
        return unread_or(walk, unread_by_ethertype, walk->next, IBS_CONTENT_OTHER_ETHERNET);
    }
}

IBS_INLINE int walk_cooked(struct walk *walk, uint32_t size, uint32_t protocol_offset)
{
    if (lacks(walk, size))
        return why_lacking(walk, size);
    if (size == SLL2_SIZE)
        walk->packet->interface ^= ibs_be32(walk->bytes + SLL2_INTERFACE) * SLL2_INTERFACE_SPREAD;
    walk->next = ibs_be16(walk->bytes + protocol_offset);
    walk->at = size;
    return ANOTHER_LAYER;
}

/* `ibdump --erf 1` labels the frames of an Ethernet port as InfiniBand. */
IBS_INLINE bool is_mislabelled_ethernet(const struct walk *walk)
{
    if (lacks(walk, ibs_ethernet_size))
        return false;
    const uint8_t *start = walk->bytes + walk->at;
    uint32_t lrh_end = walk->at + ibs_lrh_packet_length(start) * 4;
    if (walk->length == lrh_end + IBS_VCRC_SIZE || walk->length == lrh_end)
        return false;
    uint32_t type = ibs_ethernet_type(start);
    return type == IBS_ETHERTYPE_IPV4 || type == ETHERTYPE_IPV6 || type == ETHERTYPE_ROCE ||
           type == IBS_ETHERTYPE_VLAN || type == ETHERTYPE_ARP || type == ETHERTYPE_MAC_CONTROL;
}

IBS_INLINE int walk_erf(struct walk *walk)
{
    if (lacks(walk, IBS_ERF_FIXED_SIZE))
        return why_lacking(walk, IBS_ERF_FIXED_SIZE);
    uint32_t type = walk->bytes[IBS_ERF_AT_TYPE] & (IBS_ERF_MORE_EXTENSIONS - 1);
    walk->at = IBS_ERF_FIXED_SIZE;
    for (uint8_t more = walk->bytes[IBS_ERF_AT_TYPE]; more & IBS_ERF_MORE_EXTENSIONS;
         walk->at += IBS_ERF_EXTENSION_SIZE) {
        if (lacks(walk, IBS_ERF_EXTENSION_SIZE))
            return why_lacking(walk, IBS_ERF_EXTENSION_SIZE);
        more = walk->bytes[walk->at];
    }
    bool is_ethernet = type == IBS_ERF_ETHERNET || type == IBS_ERF_COLOR_ETHERNET ||
                       type == IBS_ERF_DSM_COLOR_ETHERNET || type == IBS_ERF_COLOR_HASH_ETHERNET;
    walk->at += is_ethernet ? IBS_ERF_ETHERNET_PAD_SIZE : 0;
    walk->packet->link = (uint16_t)walk->at;

    /* The record's own length counts padding, so the wire length decides. */
    uint32_t wire_length = ibs_be16(walk->bytes + IBS_ERF_AT_WIRE_LENGTH);
    if (wire_length) {
        walk->length = walk->at + wire_length;
        walk->captured = least(walk->captured, walk->length);
    }
    if (type == IBS_ERF_INFINIBAND && !is_mislabelled_ethernet(walk))
        return walk_infiniband(walk);
    if (type == IBS_ERF_INFINIBAND || is_ethernet)
        return walk_ethernet(walk);
    if (type == IBS_ERF_IPV4 || type == IBS_ERF_IPV6)
        return walk_raw_ip(walk);
    return type == IBS_ERF_INFINIBAND_LINK ? IBS_CONTENT_IB_LINK : IBS_CONTENT_OTHER_LINK;
}

IBS_INLINE int walk_link(struct walk *walk, uint32_t link_type)
{
    if (link_type == IBS_LINK_ETHERNET)
        return walk_ethernet(walk);
    switch (link_type) {
    case IBS_LINK_ERF:
        return walk_erf(walk);
    case IBS_LINK_INFINIBAND:
        return walk_infiniband(walk);
    case IBS_LINK_RAW_IP:
    case IBS_LINK_IPV4:
    case IBS_LINK_IPV6:
        return walk_raw_ip(walk);
    case IBS_LINK_LINUX_SLL:
        return walk_cooked(walk, SLL_SIZE, SLL_PROTOCOL);
    case IBS_LINK_LINUX_SLL2:
        return walk_cooked(walk, SLL2_SIZE, 0);
    case IBS_LINK_IPOIB:
        return IBS_CONTENT_IPOIB;
    default:
        return IBS_CONTENT_OTHER_LINK;
    }
}

IBS_INLINE struct walk start_walk(const struct ibs_frame *frame, struct ibs_dissection *packet)
{
    /* Copied, because GCC clears a structure of this size with an instruction that is slow to start. */
    static const struct ibs_dissection blank = {
        .ethernet = IBS_ABSENT,
        .vlan = IBS_ABSENT,
        .lrh = IBS_ABSENT,
        .network = IBS_ABSENT,
        .udp = IBS_ABSENT,
        .control = IBS_ABSENT,
    };
    memcpy(packet, &blank, sizeof blank);
    packet->bytes = frame->bytes;
    packet->interface = frame->interface;
    return (struct walk){.packet = packet, .bytes = frame->bytes, .captured = frame->captured, .length = frame->length};
}

IBS_INLINE void finish_walk(struct walk *walk, uint32_t link_type)
{
    int content = walk_link(walk, link_type);
    while (content == ANOTHER_LAYER)
        content = walk_layer(walk);
    walk->packet->content = (uint8_t)content;
}

__attribute__((noinline)) static void dissect_any(const struct ibs_frame *frame, uint32_t roce_port,
                                                  struct ibs_dissection *packet)
{
    struct walk walk = start_walk(frame, packet);
    walk.roce_port = roce_port;
    finish_walk(&walk, frame->link_type);
}

void ibs_dissect(const struct ibs_frame *frame, uint32_t roce_port, struct ibs_dissection *packet)
{
    const uint32_t lrh = IBS_ERF_FIXED_SIZE;
    uint32_t size = ibs_is_plain_infiniband(frame) ? ibs_lrh_packet_length(frame->bytes + lrh) * 4 : 0;
    if (size < ibs_lrh_size + ibs_bth_size) {
        dissect_any(frame, roce_port, packet);
        return;
    }
    /* Every MAD comes this way, and constant offsets halve the work. */
    struct walk walk = start_walk(frame, packet);
    packet->link = packet->lrh = (uint16_t)lrh;
    walk.at = lrh + ibs_lrh_size;
    walk.length = lrh + size + IBS_VCRC_SIZE;
    walk.captured = least(walk.captured, walk.length);
    packet->content = (uint8_t)walk_transport(&walk, lrh, lrh + size, IBS_VCRC_SIZE);
}

bool ibs_dissect_next_sample(const struct ibs_frame *frame, uint32_t roce_port, struct ibs_dissection *packet)
{
    struct ibs_outer_headers outer = {
        .sflow = packet->outer.sflow, .sflow_end = packet->outer.sflow_end, .sample = packet->outer.sample};
    struct ibs_sampled_header header;
    if (!outer.sflow || !ibs_sflow_next(frame->bytes, &outer, &header))
        return false;
    uint16_t link = packet->link;
    struct walk walk = start_walk(frame, packet);
    packet->link = link;
    packet->outer = outer;
    if (outer.pfc_counters) {
        packet->content = IBS_CONTENT_PFC_COUNTERS;
        return true;
    }
    walk.roce_port = roce_port;
    walk.at = header.start;
    walk.captured = header.end;
    walk.length = UINT32_MAX;
    finish_walk(&walk, header.link_type);
    return true;
}

void ibs_dissect_bare_mad(const struct ibs_frame *frame, uint32_t source_lid, uint32_t destination_lid,
                          struct ibs_dissection *packet)
{
    start_walk(frame, packet);
    packet->content = IBS_CONTENT_BARE_MAD;
    packet->captured = frame->captured;
    packet->source_lid = (uint16_t)source_lid;
    packet->destination_lid = (uint16_t)destination_lid;
}
