/* The walk from the link header to the payload. */
#include "dissectors/dissect.h"

#include "dissectors/iwarp.h"
#include "dissectors/link.h"
#include "dissectors/opcode.h"
#include "dissectors/plain.h"
#include "dissectors/transport.h"

enum ethertype {
    ETHERTYPE_ARP = 0x0806,
    ETHERTYPE_ERSPAN3 = 0x22EB,
    ETHERTYPE_BRIDGED = 0x6558,
    ETHERTYPE_IPV6 = 0x86DD,
    ETHERTYPE_MAC_CONTROL = 0x8808,
    ETHERTYPE_SERVICE_VLAN = 0x88A8,
    ETHERTYPE_ERSPAN = 0x88BE,
    ETHERTYPE_LLDP = 0x88CC,
    ETHERTYPE_ROCE = 0x8915,
    ETHERTYPE_OLD_SERVICE_VLAN = 0x9100,
};
enum {
    IP_ICMP = 1,
    IP_TCP = 6,
    IP_FRAGMENT = 44,
    IP_GRE = 47,
    IP_ICMPV6 = 58
};
enum {
    VXLAN_PORT = 4789,
    LINUX_VXLAN_PORT = 8472,
    VXLAN_SIZE = 8
};
enum {
    GRE_SIZE = 4,
    GRE_CHECKSUM = 0x8000,
    GRE_KEY = 0x2000,
    GRE_SEQUENCE = 0x1000,
    GRE_NOT_READ = 0x4007
};
enum {
    ERSPAN2_SIZE = 8,
    ERSPAN3_SIZE = 12,
    ERSPAN3_SUBHEADER_SIZE = 8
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

/* A step returns the frame's content, or that another layer follows, whose EtherType is then in `next`. */
enum {
    ANOTHER_LAYER = IBS_CONTENT_COUNT
};
/* Keeps every offset, the payload's too, below IBS_ABSENT. */
enum {
    MAX_HEADERS_END = 0xFF00
};

struct walk {
    struct ibs_dissection *packet;
    const uint8_t *bytes;
    uint32_t at;
    uint32_t captured;
    uint32_t length; /* where the enclosing layer ends on the wire */
    uint32_t next;
    uint32_t tunnels;
    bool is_whole; /* a tunnel's own length shows that nothing was cut off */
};

IBS_INLINE uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

IBS_INLINE bool lacks(const struct walk *walk, uint32_t size)
{
    return __builtin_expect(walk->at + size > least(walk->captured, MAX_HEADERS_END), 0);
}

IBS_INLINE int why_lacking(const struct walk *walk, uint32_t size)
{
    return walk->at + size > least(walk->length, MAX_HEADERS_END) ? IBS_CONTENT_DAMAGED : IBS_CONTENT_CUT;
}

IBS_INLINE const uint8_t *take(struct walk *walk, uint16_t *offset, uint32_t size)
{
    const uint8_t *header = walk->bytes + walk->at;
    *offset = (uint16_t)walk->at;
    walk->at += size;
    return header;
}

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

/* The innermost addresses count, so the outer headers are forgotten. */
IBS_INLINE int enter_tunnel(struct walk *walk, enum ibs_tunnel tunnel, uint32_t end, uint32_t next)
{
    struct ibs_dissection *packet = walk->packet;
    if (++walk->tunnels > IBS_MAX_TUNNEL_DEPTH)
        return IBS_CONTENT_DEEP_TUNNEL;
    packet->tunnel = (uint8_t)tunnel;
    packet->ethernet = packet->vlan = packet->network = packet->udp = IBS_ABSENT;
    packet->network_kind = IBS_NETWORK_NONE;
    walk->captured = least(walk->captured, end);
    walk->is_whole = tunnel == IBS_TUNNEL_VXLAN && end <= walk->length;
    /* A mirror may cut the frame that it carries, as a snap length does. */
    walk->length = tunnel == IBS_TUNNEL_VXLAN ? least(walk->length, end) : UINT32_MAX;
    walk->next = next;
    return ANOTHER_LAYER;
}

IBS_INLINE int walk_gre(struct walk *walk, uint32_t end)
{
    if (lacks(walk, GRE_SIZE))
        return why_lacking(walk, GRE_SIZE);
    uint32_t flags = ibs_be16(walk->bytes + walk->at);
    uint32_t protocol = ibs_be16(walk->bytes + walk->at + 2);
    if (flags & GRE_NOT_READ)
        return IBS_CONTENT_OTHER_IP;
    walk->at += GRE_SIZE + 4 * (uint32_t)__builtin_popcount(flags & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE));

    if (protocol == ETHERTYPE_ERSPAN) {
        /* Type I has neither a sequence number nor a header. */
        walk->at += flags & GRE_SEQUENCE ? ERSPAN2_SIZE : 0;
        return enter_tunnel(walk, IBS_TUNNEL_ERSPAN, end, ETHERTYPE_BRIDGED);
    }
    if (protocol == ETHERTYPE_ERSPAN3) {
        if (lacks(walk, ERSPAN3_SIZE))
            return why_lacking(walk, ERSPAN3_SIZE);
        bool has_subheader = walk->bytes[walk->at + ERSPAN3_SIZE - 1] & 1;
        walk->at += has_subheader ? ERSPAN3_SIZE + ERSPAN3_SUBHEADER_SIZE : ERSPAN3_SIZE;
        return enter_tunnel(walk, IBS_TUNNEL_ERSPAN, end, ETHERTYPE_BRIDGED);
    }
    return enter_tunnel(walk, IBS_TUNNEL_GRE, end, protocol);
}

IBS_INLINE int walk_udp(struct walk *walk, uint32_t end)
{
    struct ibs_dissection *packet = walk->packet;
    if (lacks(walk, ibs_udp_size))
        return why_lacking(walk, ibs_udp_size);
    uint32_t port = ibs_udp_destination_port(take(walk, &packet->udp, ibs_udp_size));
    if (port == IBS_ROCE_PORT)
        return walk_transport(walk, packet->network, end, 0);
    if (port != VXLAN_PORT && port != LINUX_VXLAN_PORT)
        return IBS_CONTENT_UDP;
    walk->at += VXLAN_SIZE;
    return enter_tunnel(walk, IBS_TUNNEL_VXLAN, end, ETHERTYPE_BRIDGED);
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
    case IP_FRAGMENT:
        return IBS_CONTENT_IP_FRAGMENT;
    default:
        return IBS_CONTENT_OTHER_IP;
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

IBS_INLINE int walk_ipv6(struct walk *walk)
{
    if (lacks(walk, ibs_ipv6_size))
        return why_lacking(walk, ibs_ipv6_size);
    if (ibs_ipv6_version(walk->bytes + walk->at) != 6)
        return IBS_CONTENT_DAMAGED;
    walk->packet->network_kind = IBS_NETWORK_IPV6;
    const uint8_t *ip = take(walk, &walk->packet->network, ibs_ipv6_size);
    return walk_ip_payload(walk, ibs_ipv6_next_header(ip), walk->at + ibs_ipv6_payload_length(ip));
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
    default:
        return IBS_CONTENT_OTHER_ETHERNET;
    }
}

IBS_INLINE int walk_raw_ip(struct walk *walk)
{
    if (lacks(walk, 1))
        return why_lacking(walk, 1);
    walk->next = walk->bytes[walk->at] >> 4 == 6 ? ETHERTYPE_IPV6 : IBS_ETHERTYPE_IPV4;
    return ANOTHER_LAYER;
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
    *packet = (struct ibs_dissection){
        .bytes = frame->bytes,
        .interface = frame->interface,
        .ethernet = IBS_ABSENT,
        .vlan = IBS_ABSENT,
        .lrh = IBS_ABSENT,
        .network = IBS_ABSENT,
        .udp = IBS_ABSENT,
        .control = IBS_ABSENT,
    };
    return (struct walk){.packet = packet, .bytes = frame->bytes, .captured = frame->captured, .length = frame->length};
}

__attribute__((noinline)) static void dissect_any(const struct ibs_frame *frame, struct ibs_dissection *packet)
{
    struct walk walk = start_walk(frame, packet);
    int content = walk_link(&walk, frame->link_type);
    while (content == ANOTHER_LAYER)
        content = walk_layer(&walk);
    packet->content = (uint8_t)content;
}

void ibs_dissect(const struct ibs_frame *frame, struct ibs_dissection *packet)
{
    const uint32_t lrh = IBS_ERF_FIXED_SIZE;
    uint32_t size = ibs_is_plain_infiniband(frame) ? ibs_lrh_packet_length(frame->bytes + lrh) * 4 : 0;
    if (size < ibs_lrh_size + ibs_bth_size) {
        dissect_any(frame, packet);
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

void ibs_dissect_bare_mad(const struct ibs_frame *frame, uint32_t source_lid, uint32_t destination_lid,
                          struct ibs_dissection *packet)
{
    start_walk(frame, packet);
    packet->content = IBS_CONTENT_BARE_MAD;
    packet->captured = frame->captured;
    packet->source_lid = (uint16_t)source_lid;
    packet->destination_lid = (uint16_t)destination_lid;
}
