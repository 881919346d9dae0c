/* The steps of the walk through mirrors and tunnels. Private to dissect.c. */
#ifndef IBS_DISSECTORS_WALK_TUNNELS_H
#define IBS_DISSECTORS_WALK_TUNNELS_H

#include "dissectors/sflow.h"
#include "dissectors/tunnel.h"
#include "dissectors/walk.h"

enum {
    VXLAN_PORT = 4789,
    GENEVE_PORT = 6081,
    LINUX_VXLAN_PORT = 8472
};
enum {
    ERSPAN3_SUBHEADER_SIZE = 8,
    SPECTRUM_HEADER_SIZE = 22, /* its layout is not public */
    VIEW_SPREAD = 31           /* keeps a mirror's sessions clear of the frame's own small interface number */
};

/* Tunnels that are only named. */
static const struct ibs_name unread_by_ethertype[] = {
    {0x8847, "MPLS"},   {0x8848, "MPLS"},          {0x88E5, "MACsec"}, {0x88E7, "MAC in MAC"},
    {0x8926, "VN-Tag"}, {0x893F, "802.1BR E-Tag"}, {0x894F, "NSH"},    {0, NULL}};
static const struct ibs_name unread_by_protocol[] = {
    {50, "IPsec ESP"}, {97, "EtherIP"}, {115, "L2TPv3"}, {137, "MPLS in IP"}, {0, NULL}};
static const struct ibs_name unread_by_port[] = {{2152, "GTP-U"},     {4500, "IPsec in UDP"}, {4754, "GRE in UDP"},
                                                 {4790, "VXLAN-GPE"}, {6635, "MPLS in UDP"},  {0, NULL}};

IBS_INLINE int leave_unread(struct walk *walk, const char *name, uint32_t type)
{
    walk->packet->outer.unread = name;
    walk->packet->outer.unread_type = (uint16_t)type;
    return IBS_CONTENT_UNREAD_TUNNEL;
}

IBS_INLINE int unread_or(struct walk *walk, const struct ibs_name *tunnels, uint32_t number, int otherwise)
{
    const char *name = ibs_name_of(tunnels, number);
    return name ? leave_unread(walk, name, 0) : otherwise;
}

IBS_INLINE bool can_be_carried(uint32_t ethertype)
{
    return ethertype == ETHERTYPE_BRIDGED || ethertype == IBS_ETHERTYPE_IPV4 || ethertype == ETHERTYPE_IPV6 ||
           ethertype == IBS_ETHERTYPE_VLAN || ethertype == ETHERTYPE_ROCE || ethertype == ETHERTYPE_ARP ||
           ethertype == ETHERTYPE_ARISTA;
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
    packet->outer.final_segment = 0;
    walk->captured = least(walk->captured, end);
    walk->is_whole = tunnel == IBS_TUNNEL_OVERLAY && end <= walk->length;
    /* A mirror may cut the frame that it carries, as a snap length does. */
    walk->length = tunnel == IBS_TUNNEL_OVERLAY ? least(walk->length, end) : UINT32_MAX;
    walk->next = next;
    return ANOTHER_LAYER;
}

IBS_INLINE int walk_raw_ip(struct walk *walk)
{
    if (lacks(walk, 1))
        return why_lacking(walk, 1);
    walk->next = walk->bytes[walk->at] >> 4 == 6 ? ETHERTYPE_IPV6 : IBS_ETHERTYPE_IPV4;
    return ANOTHER_LAYER;
}

/* Each session and direction counts as an interface, so that a packet which two of them show is known for a copy. */
IBS_INLINE int walk_erspan(struct walk *walk, bool is_type3, uint32_t end)
{
    struct ibs_dissection *packet = walk->packet;
    uint32_t size = is_type3 ? ibs_erspan3_size : ibs_erspan2_size;
    if (lacks(walk, size))
        return why_lacking(walk, size);
    const uint8_t *erspan = take(walk, &packet->outer.erspan, size);
    packet->outer.is_erspan3 = is_type3;
    packet->interface ^= (2 * ibs_erspan_session(erspan) + (is_type3 && ibs_erspan_direction(erspan))) * VIEW_SPREAD;
    uint32_t frame_type = is_type3 ? ibs_erspan_frame_type(erspan) : IBS_ERSPAN_ETHERNET;
    if (frame_type != IBS_ERSPAN_ETHERNET && frame_type != IBS_ERSPAN_BARE_IP)
        return leave_unread(walk, "ERSPAN III", frame_type);
    walk->at += is_type3 && ibs_erspan_has_subheader(erspan) ? ERSPAN3_SUBHEADER_SIZE : 0;
    int content = enter_tunnel(walk, IBS_TUNNEL_MIRROR, end, ETHERTYPE_BRIDGED);
    return content == ANOTHER_LAYER && frame_type == IBS_ERSPAN_BARE_IP ? walk_raw_ip(walk) : content;
}

IBS_INLINE int walk_gre(struct walk *walk, uint32_t end)
{
    struct ibs_outer_headers *outer = &walk->packet->outer;
    uint32_t size = lacks(walk, ibs_gre_size) ? ibs_gre_size : ibs_gre_whole_size(walk->bytes + walk->at);
    if (lacks(walk, size))
        return why_lacking(walk, size);
    uint16_t start;
    const uint8_t *gre = take(walk, &start, size);
    uint32_t protocol = ibs_gre_protocol(gre);
    bool is_mirror = protocol == ETHERTYPE_ERSPAN || protocol == ETHERTYPE_ERSPAN3 || protocol == ETHERTYPE_SPECTRUM;
    if (ibs_gre_has_routing(gre) || ibs_gre_version(gre) || !(is_mirror || can_be_carried(protocol)))
        return leave_unread(walk, "GRE", protocol);
    /* A mirror's header says more than that of a tunnel which it shows. */
    if (is_mirror || !outer->is_mirrored)
        outer->gre = start;
    if (!is_mirror)
        return enter_tunnel(walk, IBS_TUNNEL_GRE, end, protocol);

    outer->is_mirrored = true;
    outer->mirror_network = walk->packet->network;
    outer->erspan = 0;
    /* ERSPAN type I has neither a sequence number nor a header. */
    if (protocol == ETHERTYPE_ERSPAN3 || (protocol == ETHERTYPE_ERSPAN && ibs_gre_has_sequence(gre)))
        return walk_erspan(walk, protocol == ETHERTYPE_ERSPAN3, end);
    walk->at += protocol == ETHERTYPE_SPECTRUM ? SPECTRUM_HEADER_SIZE : 0;
    return enter_tunnel(walk, IBS_TUNNEL_MIRROR, end, ETHERTYPE_BRIDGED);
}

IBS_INLINE int walk_vxlan(struct walk *walk, uint32_t end)
{
    if (lacks(walk, ibs_vxlan_size))
        return why_lacking(walk, ibs_vxlan_size);
    take(walk, &walk->packet->outer.vxlan, ibs_vxlan_size);
    return enter_tunnel(walk, IBS_TUNNEL_OVERLAY, end, ETHERTYPE_BRIDGED);
}

IBS_INLINE int walk_geneve(struct walk *walk, uint32_t end)
{
    if (lacks(walk, ibs_geneve_size))
        return why_lacking(walk, ibs_geneve_size);
    const uint8_t *geneve = take(walk, &walk->packet->outer.geneve, ibs_geneve_size);
    if (ibs_geneve_version(geneve) || !can_be_carried(ibs_geneve_protocol(geneve)))
        return leave_unread(walk, "Geneve", ibs_geneve_protocol(geneve));
    walk->at += 4 * ibs_geneve_options_length(geneve);
    return enter_tunnel(walk, IBS_TUNNEL_OVERLAY, end, ibs_geneve_protocol(geneve));
}

IBS_INLINE int walk_arista(struct walk *walk)
{
    const uint32_t least_size = ibs_arista48_size + sizeof(uint16_t);
    if (lacks(walk, least_size))
        return why_lacking(walk, least_size);
    const struct ibs_layout *layout = ibs_arista_layout(walk->bytes + walk->at);
    if (!layout)
        return leave_unread(walk, "Arista's header", ibs_arista_subtype(walk->bytes + walk->at));
    uint32_t size = layout->size + (uint32_t)sizeof(uint16_t);
    if (lacks(walk, size))
        return why_lacking(walk, size);
    walk->next = ibs_be16(take(walk, &walk->packet->outer.arista, size) + layout->size);
    return ANOTHER_LAYER;
}

/* A datagram that is itself sampled is not opened, since its samples would stand for nothing. */
IBS_INLINE bool is_sflow(const struct walk *walk, uint32_t port, uint32_t end)
{
    if (walk->packet->outer.sample || end < walk->at)
        return false;
    const uint8_t *datagram = walk->bytes + walk->at;
    uint32_t readable = least(least(walk->captured, MAX_HEADERS_END), end) - walk->at;
    return port == IBS_SFLOW_PORT ? ibs_sflow_layout(datagram, readable) != NULL
                                  : readable == end - walk->at && ibs_sflow_is_exact(datagram, readable);
}

/* For any port but RoCE's. */
IBS_INLINE int walk_udp_payload(struct walk *walk, uint32_t port, uint32_t end)
{
    if (port == VXLAN_PORT || port == LINUX_VXLAN_PORT)
        return walk_vxlan(walk, end);
    if (port == GENEVE_PORT)
        return walk_geneve(walk, end);
    if (is_sflow(walk, port, end)) {
        walk->packet->outer.sflow = (uint16_t)walk->at;
        walk->packet->outer.sflow_end = (uint16_t)least(least(walk->captured, MAX_HEADERS_END), end);
        return IBS_CONTENT_SFLOW;
    }
    if (port == IBS_SFLOW_PORT && walk->captured < least(least(end, walk->length), walk->at + ibs_sflow6_size))
        return IBS_CONTENT_CUT;
    return unread_or(walk, unread_by_port, port, IBS_CONTENT_UDP);
}

#endif
