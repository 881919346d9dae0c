/* The headers of mirrors and tunnels. */
#ifndef IBS_DISSECTORS_TUNNEL_H
#define IBS_DISSECTORS_TUNNEL_H

#include "dissectors/address.h"

enum {
    IBS_ERSPAN_ETHERNET = 0,
    IBS_ERSPAN_BARE_IP = 2,
    IBS_ROUTING_SEGMENTS = 4 /* the type of routing header that SRv6 uses */
};

/* clang-format off */
/* RFC 2784 and 2890. Each word after the first is there only with its flag. */
#define IBS_GRE_FIELDS(WIRE, DERIVED) \
    WIRE(gre, has_checksum, IBS_BITS(0, 0, 1),  BIT,    "Has a checksum") \
    WIRE(gre, has_routing,  IBS_BITS(0, 1, 1),  BIT,    "Has a source route") \
    WIRE(gre, has_key,      IBS_BITS(0, 2, 1),  BIT,    "Has a key") \
    WIRE(gre, has_sequence, IBS_BITS(0, 3, 1),  BIT,    "Has a sequence number") \
    WIRE(gre, version,      IBS_BITS(1, 5, 3),  NUMBER, "Version") \
    WIRE(gre, protocol,     IBS_BYTES(2, 2),    HEX,    "Protocol") \
    DERIVED(gre, key,       IBS_NOWHERE,        HEX,    "Key", .compute = read_key) \
    DERIVED(gre, sequence,  IBS_NOWHERE,        NUMBER, "Sequence number", .compute = read_sequence)

#define IBS_ERSPAN_FIELDS(WIRE) \
    WIRE(erspan, version,   IBS_BITS(0, 0, 4),  NUMBER, "Version: 1 for type II, 2 for type III") \
    WIRE(erspan, vlan,      IBS_BITS(0, 4, 12), NUMBER, "VLAN of the mirrored frame") \
    WIRE(erspan, cos,       IBS_BITS(2, 0, 3),  NUMBER, "Class of service of the mirrored frame") \
    WIRE(erspan, truncated, IBS_BITS(2, 5, 1),  BIT,    "The mirror cut the frame") \
    WIRE(erspan, session,   IBS_BITS(2, 6, 10), NUMBER, "Session")
#define IBS_ERSPAN2_FIELDS(WIRE, DERIVED) \
    IBS_ERSPAN_FIELDS(WIRE) \
    WIRE(erspan, port_index, IBS_BITS(5, 4, 20), NUMBER, "Port index")
#define IBS_ERSPAN3_FIELDS(WIRE, DERIVED) \
    IBS_ERSPAN_FIELDS(WIRE##_AGAIN) \
    WIRE(erspan, timestamp,     IBS_BYTES(4, 4),    NUMBER, "The switch's timestamp, in the time unit") \
    WIRE(erspan, frame_type,    IBS_BITS(10, 1, 5), ENUM,   "Frame type", .names = frame_type_names) \
    WIRE(erspan, hardware_id,   IBS_BITS(10, 6, 6), NUMBER, "Mirroring engine") \
    WIRE(erspan, direction,     IBS_BITS(11, 4, 1), ENUM,   "Direction", .names = direction_names) \
    WIRE(erspan, time_unit,     IBS_BITS(11, 5, 2), ENUM,   "Time unit", .names = time_unit_names) \
    WIRE(erspan, has_subheader, IBS_BITS(11, 7, 1), BIT,    "A platform's own header follows")

#define IBS_VXLAN_FIELDS(WIRE, DERIVED) \
    WIRE(vxlan, vni, IBS_BYTES(4, 3), NUMBER, "Virtual network")

/* RFC 8926. */
#define IBS_GENEVE_FIELDS(WIRE, DERIVED) \
    WIRE(geneve, version,        IBS_BITS(0, 0, 2), NUMBER, "Version") \
    WIRE(geneve, options_length, IBS_BITS(0, 2, 6), NUMBER, "Length of the options", .traits = IBS_TRAIT_WORDS) \
    WIRE(geneve, protocol,       IBS_BYTES(2, 2),   HEX,    "Protocol") \
    WIRE(geneve, vni,            IBS_BYTES(4, 3),   NUMBER, "Virtual network")

/* RFC 8754. The segments are listed from the last to the first. */
#define IBS_SRH_FIELDS(WIRE, DERIVED) \
    WIRE(srh, routing_type,  IBS_BYTES(2, 1),  NUMBER, "Routing type") \
    WIRE(srh, segments_left, IBS_BYTES(3, 1),  NUMBER, "Segments left") \
    WIRE(srh, final_segment, IBS_BYTES(8, 16), GID,    "Final segment")

/* The frame's own EtherType follows. */
#define IBS_ARISTA_FIELDS(WIRE) \
    WIRE(arista, subtype, IBS_BYTES(0, 2), NUMBER, "Subtype") \
    WIRE(arista, version, IBS_BYTES(2, 2), HEX,    "Version: 0x100 is set for UTC, and clear for TAI")
#define IBS_ARISTA64_FIELDS(WIRE, DERIVED) \
    IBS_ARISTA_FIELDS(WIRE) \
    WIRE(arista64, seconds,     IBS_BYTES(4, 4), NUMBER, "The switch's time: seconds") \
    WIRE(arista64, nanoseconds, IBS_BYTES(8, 4), NUMBER, "The switch's time: nanoseconds")
#define IBS_ARISTA48_FIELDS(WIRE, DERIVED) \
    IBS_ARISTA_FIELDS(WIRE##_AGAIN) \
    WIRE(arista48, seconds,     IBS_BYTES(4, 2), NUMBER, "The switch's time: seconds") \
    WIRE(arista48, nanoseconds, IBS_BYTES(6, 4), NUMBER, "The switch's time: nanoseconds")

#define IBS_TUNNEL_LAYOUTS(LAYOUT) \
    LAYOUT(gre,      4,  "gre",    "GRE",                      IBS_GRE_FIELDS) \
    LAYOUT(erspan2,  8,  "erspan", "ERSPAN type II",           IBS_ERSPAN2_FIELDS) \
    LAYOUT(erspan3,  12, "erspan", "ERSPAN type III",          IBS_ERSPAN3_FIELDS) \
    LAYOUT(vxlan,    8,  "vxlan",  "VXLAN",                    IBS_VXLAN_FIELDS) \
    LAYOUT(geneve,   8,  "geneve", "Geneve",                   IBS_GENEVE_FIELDS) \
    LAYOUT(srh,      24, "srh",    "Segment routing header",   IBS_SRH_FIELDS) \
    LAYOUT(arista64, 12, "arista", "Arista timestamp",         IBS_ARISTA64_FIELDS) \
    LAYOUT(arista48, 10, "arista", "Arista timestamp, 48-bit", IBS_ARISTA48_FIELDS)
IBS_DECLARE_LAYOUTS(tunnel, IBS_TUNNEL_LAYOUTS);
/* clang-format on */

/* With its optional words. */
IBS_INLINE uint32_t ibs_gre_whole_size(const uint8_t *gre)
{
    return ibs_gre_size + 4 * (ibs_gre_has_checksum(gre) + ibs_gre_has_key(gre) + ibs_gre_has_sequence(gre));
}

/* Each is 0 where the header has none. */
uint32_t ibs_gre_key(const uint8_t *gre);
uint32_t ibs_gre_sequence(const uint8_t *gre);

IBS_INLINE bool ibs_is_numbered_by_mirror(const struct ibs_dissection *packet)
{
    return packet->outer.is_mirrored && !packet->outer.sample &&
           ibs_gre_has_sequence(packet->bytes + packet->outer.gre);
}

/* NULL for a subtype or a version that is no timestamp. */
const struct ibs_layout *ibs_arista_layout(const uint8_t *arista);

enum ibs_mirror_direction {
    IBS_MIRROR_INGRESS,
    IBS_MIRROR_EGRESS,
    IBS_MIRROR_EITHER /* its header does not say */
};

/* Which of a switch's mirrors sent a frame. */
struct ibs_mirror_view {
    uint16_t session; /* 0 without an ERSPAN header */
    uint8_t direction, engine;
};

struct ibs_mirror_view ibs_mirror_view_of(const struct ibs_dissection *packet);
/* Of a packet with `outer.is_mirrored`. */
struct ibs_address ibs_mirror_sender(const struct ibs_dissection *packet);

#endif
