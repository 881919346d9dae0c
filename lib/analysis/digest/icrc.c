/* The ICRC is the CRC-32 of the packet, with ones in the fields that switches and routers may change. */
#include "lib/analysis/digest/crc.h"

#include <string.h>

#ifdef IBSCOPE_HAVE_ISAL
#include <isa-l/crc.h>
#define crc32_update crc32_gzip_refl
#else
#include <zlib.h>
#define crc32_update(crc, bytes, size) ((uint32_t)crc32(crc, bytes, size))
#endif

#include "dissectors/link.h"
#include "dissectors/transport.h"

enum {
    LONGEST_IPV4_HEADER = 60,
    BTH_VARIANT_BYTE = 4
};

static void mask_network(enum ibs_network kind, uint8_t *header)
{
    if (kind == IBS_NETWORK_IPV4) {
        ibs_ipv4_set_dscp(header, UINT32_MAX);
        ibs_ipv4_set_ecn(header, UINT32_MAX);
        ibs_ipv4_set_ttl(header, UINT32_MAX);
        ibs_ipv4_set_checksum(header, UINT32_MAX);
    } else {
        ibs_grh_set_traffic_class(header, UINT32_MAX);
        ibs_grh_set_flow_label(header, UINT32_MAX);
        ibs_grh_set_hop_limit(header, UINT32_MAX);
    }
}

uint32_t ibs_icrc(const struct ibs_dissection *packet)
{
    uint8_t masked[ibs_lrh_size + LONGEST_IPV4_HEADER + ibs_udp_size + ibs_bth_size];
    bool routed = packet->network_kind != IBS_NETWORK_NONE;
    uint32_t after_lrh = routed ? packet->network : packet->bth;
    uint32_t after_bth = packet->bth + (uint32_t)ibs_bth_size;
    uint8_t *rest = masked + ibs_lrh_size;
    memcpy(rest, packet->bytes + after_lrh, after_bth - after_lrh);

    if (routed) {
        /* RoCE has no LRH, and counts one of all ones too. */
        memset(masked, 0xFF, ibs_lrh_size);
        mask_network(packet->network_kind, rest);
    } else {
        memcpy(masked, packet->bytes + packet->lrh, ibs_lrh_size);
        ibs_lrh_set_vl(masked, UINT32_MAX);
    }
    if (packet->udp != IBS_ABSENT)
        ibs_udp_set_checksum(rest + (packet->udp - after_lrh), UINT32_MAX);
    rest[packet->bth - after_lrh + BTH_VARIANT_BYTE] = 0xFF;

    uint32_t crc = crc32_update(0, masked, ibs_lrh_size + after_bth - after_lrh);
    return crc32_update(crc, packet->bytes + after_bth, packet->end - IBS_ICRC_SIZE - after_bth);
}
