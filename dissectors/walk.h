/* The state of the walk over a frame's headers, and its bounds checks. Private to dissect.c, in which all of the walk
 * is inlined so that this state stays in registers. */
#ifndef IBS_DISSECTORS_WALK_H
#define IBS_DISSECTORS_WALK_H

#include "dissectors/plain.h"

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
    ETHERTYPE_SPECTRUM = 0x8949,
    ETHERTYPE_OLD_SERVICE_VLAN = 0x9100,
    ETHERTYPE_ARISTA = 0xD28B,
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
    uint32_t roce_port;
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

#endif
