/* The headers in front of the BTH. */
#ifndef IBS_DISSECTORS_LINK_H
#define IBS_DISSECTORS_LINK_H

#include "dissectors/field.h"

enum {
    IBS_LNH_RAW,
    IBS_LNH_IPV6,
    IBS_LNH_LOCAL,
    IBS_LNH_GLOBAL
};
enum {
    IBS_ECN_CONGESTED = 3,
    IBS_NEXT_HEADER_BTH = 0x1B,
    IBS_ROCE_PORT = 4791,
    IBS_PERMISSIVE_LID = 0xFFFF
};
enum {
    IBS_PRIORITIES = 8
};

/* clang-format off */
#define IBS_LRH_FIELDS(WIRE, DERIVED) \
    WIRE(lrh, vl,            IBS_BITS(0, 0, 4),  NUMBER, "Virtual lane") \
    WIRE(lrh, link_version,  IBS_BITS(0, 4, 4),  NUMBER, "Link version") \
    WIRE(lrh, sl,            IBS_BITS(1, 0, 4),  NUMBER, "Service level") \
    WIRE(lrh, lnh,           IBS_BITS(1, 6, 2),  ENUM,   "Link next header", .names = next_header_names) \
    WIRE(lrh, dlid,          IBS_BYTES(2, 2),    NUMBER, "Destination LID") \
    WIRE(lrh, packet_length, IBS_BITS(4, 5, 11), NUMBER, "Packet length", .traits = IBS_TRAIT_WORDS) \
    WIRE(lrh, slid,          IBS_BYTES(6, 2),    NUMBER, "Source LID")
IBS_DECLARE_LAYOUT(lrh, 8, IBS_LRH_FIELDS);

#define IBS_GRH_FIELDS(WIRE, DERIVED) \
    WIRE(grh, ip_version,     IBS_BITS(0, 0, 4),  NUMBER, "IP version") \
    WIRE(grh, traffic_class,  IBS_BITS(0, 4, 8),  NUMBER, "Traffic class") \
    WIRE(grh, flow_label,     IBS_BITS(1, 4, 20), HEX,    "Flow label") \
    WIRE(grh, payload_length, IBS_BYTES(4, 2),    NUMBER, "Payload length") \
    WIRE(grh, next_header,    IBS_BYTES(6, 1),    HEX,    "Next header") \
    WIRE(grh, hop_limit,      IBS_BYTES(7, 1),    NUMBER, "Hop limit") \
    WIRE(grh, sgid,           IBS_BYTES(8, 16),   GID,    "Source GID") \
    WIRE(grh, dgid,           IBS_BYTES(24, 16),  GID,    "Destination GID")
IBS_DECLARE_LAYOUT(grh, 40, IBS_GRH_FIELDS);

#define IBS_ETHERNET_FIELDS(WIRE, DERIVED) \
    WIRE(ethernet, destination, IBS_BYTES(0, 6),  MAC, "Destination MAC address") \
    WIRE(ethernet, source,      IBS_BYTES(6, 6),  MAC, "Source MAC address") \
    WIRE(ethernet, type,        IBS_BYTES(12, 2), HEX, "EtherType")
IBS_DECLARE_LAYOUT(ethernet, 14, IBS_ETHERNET_FIELDS);

#define IBS_VLAN_FIELDS(WIRE, DERIVED) \
    WIRE(vlan, priority,      IBS_BITS(0, 0, 3),  NUMBER, "Priority") \
    WIRE(vlan, drop_eligible, IBS_BITS(0, 3, 1),  BIT,    "Drop eligible") \
    WIRE(vlan, id,            IBS_BITS(0, 4, 12), NUMBER, "VLAN ID") \
    WIRE(vlan, type,          IBS_BYTES(2, 2),    HEX,    "EtherType")
IBS_DECLARE_LAYOUT(vlan, 4, IBS_VLAN_FIELDS);

#define IBS_IPV4_FIELDS(WIRE, DERIVED) \
    WIRE(ipv4, version,         IBS_BITS(0, 0, 4),  NUMBER, "Version") \
    WIRE(ipv4, header_length,   IBS_BITS(0, 4, 4),  NUMBER, "Header length", .traits = IBS_TRAIT_WORDS) \
    WIRE(ipv4, dscp,            IBS_BITS(1, 0, 6),  NUMBER, "DSCP") \
    WIRE(ipv4, ecn,             IBS_BITS(1, 6, 2),  ENUM,   "ECN", .names = ecn_names) \
    WIRE(ipv4, total_length,    IBS_BYTES(2, 2),    NUMBER, "Total length") \
    WIRE(ipv4, identification,  IBS_BYTES(4, 2),    HEX,    "Identification") \
    WIRE(ipv4, dont_fragment,   IBS_BITS(6, 1, 1),  BIT,    "Don't fragment") \
    WIRE(ipv4, more_fragments,  IBS_BITS(6, 2, 1),  BIT,    "More fragments") \
    WIRE(ipv4, fragment_offset, IBS_BITS(6, 3, 13), NUMBER, "Fragment offset") \
    WIRE(ipv4, ttl,             IBS_BYTES(8, 1),    NUMBER, "Time to live") \
    WIRE(ipv4, protocol,        IBS_BYTES(9, 1),    NUMBER, "Protocol") \
    WIRE(ipv4, checksum,        IBS_BYTES(10, 2),   HEX,    "Header checksum") \
    WIRE(ipv4, source,          IBS_BYTES(12, 4),   IPV4,   "Source address") \
    WIRE(ipv4, destination,     IBS_BYTES(16, 4),   IPV4,   "Destination address")
IBS_DECLARE_LAYOUT(ipv4, 20, IBS_IPV4_FIELDS);

#define IBS_IPV6_FIELDS(WIRE, DERIVED) \
    WIRE(ipv6, version,        IBS_BITS(0, 0, 4),  NUMBER, "Version") \
    WIRE(ipv6, dscp,           IBS_BITS(0, 4, 6),  NUMBER, "DSCP") \
    WIRE(ipv6, ecn,            IBS_BITS(1, 2, 2),  ENUM,   "ECN", .names = ecn_names) \
    WIRE(ipv6, flow_label,     IBS_BITS(1, 4, 20), HEX,    "Flow label") \
    WIRE(ipv6, payload_length, IBS_BYTES(4, 2),    NUMBER, "Payload length") \
    WIRE(ipv6, next_header,    IBS_BYTES(6, 1),    NUMBER, "Next header") \
    WIRE(ipv6, hop_limit,      IBS_BYTES(7, 1),    NUMBER, "Hop limit") \
    WIRE(ipv6, source,         IBS_BYTES(8, 16),   GID,    "Source address") \
    WIRE(ipv6, destination,    IBS_BYTES(24, 16),  GID,    "Destination address")
IBS_DECLARE_LAYOUT(ipv6, 40, IBS_IPV6_FIELDS);

#define IBS_UDP_FIELDS(WIRE, DERIVED) \
    WIRE(udp, source_port,      IBS_BYTES(0, 2), NUMBER, "Source port") \
    WIRE(udp, destination_port, IBS_BYTES(2, 2), NUMBER, "Destination port") \
    WIRE(udp, length,           IBS_BYTES(4, 2), NUMBER, "Length") \
    WIRE(udp, checksum,         IBS_BYTES(6, 2), HEX,    "Checksum")
IBS_DECLARE_LAYOUT(udp, 8, IBS_UDP_FIELDS);

/* IEEE 802.3 annex 31B and 802.1Qbb. A quantum is 512 bit times. */
#define IBS_PAUSE_FIELDS(WIRE, DERIVED) \
    WIRE(pause, opcode, IBS_BYTES(0, 2), HEX,    "MAC control opcode") \
    WIRE(pause, quanta, IBS_BYTES(2, 2), NUMBER, "Pause time, in units of 512 bit times")
IBS_DECLARE_LAYOUT(pause, 4, IBS_PAUSE_FIELDS);

#define IBS_PFC_FIELDS(WIRE, DERIVED) \
    WIRE(pfc, opcode,     IBS_BYTES(0, 2),  HEX,    "MAC control opcode") \
    WIRE(pfc, priorities, IBS_BYTES(3, 1),  FLAGS,  "Priorities whose time applies", .names = priority_names) \
    WIRE(pfc, quanta0,    IBS_BYTES(4, 2),  NUMBER, "Pause time of priority 0") \
    WIRE(pfc, quanta1,    IBS_BYTES(6, 2),  NUMBER, "Pause time of priority 1") \
    WIRE(pfc, quanta2,    IBS_BYTES(8, 2),  NUMBER, "Pause time of priority 2") \
    WIRE(pfc, quanta3,    IBS_BYTES(10, 2), NUMBER, "Pause time of priority 3") \
    WIRE(pfc, quanta4,    IBS_BYTES(12, 2), NUMBER, "Pause time of priority 4") \
    WIRE(pfc, quanta5,    IBS_BYTES(14, 2), NUMBER, "Pause time of priority 5") \
    WIRE(pfc, quanta6,    IBS_BYTES(16, 2), NUMBER, "Pause time of priority 6") \
    WIRE(pfc, quanta7,    IBS_BYTES(18, 2), NUMBER, "Pause time of priority 7")
IBS_DECLARE_LAYOUT(pfc, 20, IBS_PFC_FIELDS);
/* clang-format on */

static inline uint32_t ibs_pfc_quanta(const uint8_t *pfc, uint32_t priority)
{
    return ibs_pfc_quanta0(pfc + (size_t)priority * 2);
}

#endif
