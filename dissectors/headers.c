/* What a dissection holds, as headers and as words. */
#include "dissectors/dissect.h"

#include "dissectors/ib_types.h"
#include "dissectors/link.h"
#include "dissectors/mad/mad.h"
#include "dissectors/opcode.h"
#include "dissectors/sflow.h"
#include "dissectors/transport.h"
#include "dissectors/tunnel.h"

static const struct {
    const char *key, *label;
} contents[IBS_CONTENT_COUNT] = {
    [IBS_CONTENT_RDMA] = {"rdma", "RDMA"},
    [IBS_CONTENT_PAUSE] = {"pause", "Ethernet pause"},
    [IBS_CONTENT_PFC] = {"pfc", "PFC"},
    [IBS_CONTENT_ARP] = {"arp", "ARP"},
    [IBS_CONTENT_LLDP] = {"lldp", "LLDP"},
    [IBS_CONTENT_ICMP] = {"icmp", "ICMP"},
    [IBS_CONTENT_TCP] = {"tcp", "TCP"},
    [IBS_CONTENT_IWARP] = {"iwarp", "iWARP"},
    [IBS_CONTENT_UDP] = {"udp", "other UDP"},
    [IBS_CONTENT_IP_FRAGMENT] = {"ip_fragment", "IP fragment"},
    [IBS_CONTENT_OTHER_IP] = {"other_ip", "other IP"},
    [IBS_CONTENT_OTHER_ETHERNET] = {"other_ethernet", "other Ethernet"},
    [IBS_CONTENT_IPOIB] = {"ipoib", "IPoIB without its InfiniBand headers"},
    [IBS_CONTENT_IB_RAW] = {"infiniband_raw", "raw InfiniBand"},
    [IBS_CONTENT_IB_LINK] = {"infiniband_link", "InfiniBand flow control"},
    [IBS_CONTENT_OTHER_LINK] = {"other_link_type", "of another link type"},
    [IBS_CONTENT_DEEP_TUNNEL] = {"deep_tunnel", "in more than 8 tunnels"},
    [IBS_CONTENT_CUT] = {"cut_short", "cut before any BTH"},
    [IBS_CONTENT_DAMAGED] = {"damaged", "damaged"},
    [IBS_CONTENT_BARE_MAD] = {"bare_mad", "MAD without its headers"},
    [IBS_CONTENT_UNREAD_TUNNEL] = {"unread_tunnel", "in a tunnel that is not read"},
    [IBS_CONTENT_SFLOW] = {"sflow", "sFlow"},
    [IBS_CONTENT_PFC_COUNTERS] = {"pfc_counters", "PFC counters"},
};

static const struct ibs_layout *const network_layouts[] = {
    [IBS_NETWORK_GRH] = &ibs_grh_layout,
    [IBS_NETWORK_IPV4] = &ibs_ipv4_layout,
    [IBS_NETWORK_IPV6] = &ibs_ipv6_layout,
};

const char *ibs_content_key(enum ibs_content content)
{
    return contents[content].key;
}

const char *ibs_content_label(enum ibs_content content)
{
    return contents[content].label;
}

IBS_INLINE const uint8_t *captured_payload(const struct ibs_dissection *packet, uint32_t *size)
{
    *size = 0;
    if (packet->content != IBS_CONTENT_RDMA || packet->captured <= packet->payload || !packet->payload_length)
        return NULL;
    uint32_t captured = packet->captured - packet->payload;
    *size = captured < packet->payload_length ? captured : packet->payload_length;
    return packet->bytes + packet->payload;
}

const uint8_t *ibs_dissection_payload(const struct ibs_dissection *packet, uint32_t *size)
{
    return captured_payload(packet, size);
}

const uint8_t *ibs_dissection_mad(const struct ibs_dissection *packet, uint32_t *size)
{
    const uint8_t *payload = captured_payload(packet, size);
    if (packet->content == IBS_CONTENT_BARE_MAD) {
        *size = packet->captured;
        return packet->bytes;
    }
    if (!payload || ibs_dissection_opcode(packet)->transport != IBS_UD)
        return NULL;
    if (*size > IBS_MAD_BYTES)
        *size = IBS_MAD_BYTES;
    const uint8_t *bth = packet->bytes + packet->bth;
    if (ibs_bth_dest_qp(bth) <= IBS_NTOH32(IBS_QP1))
        return payload;
    /* A manager answers to whichever QP asked, so a MAD may also be known by its sender and key. */
    const uint8_t *deth = bth + ibs_dissection_opcode(packet)->offsets[IBS_DETH];
    bool from_manager =
        IBS_HTON32(ibs_deth_source_qp(deth)) == IBS_QP1 && IBS_HTON32(ibs_deth_q_key(deth)) == IBS_QP1_WELL_KNOWN_Q_KEY;
    return from_manager ? payload : NULL;
}

static size_t add(struct ibs_header *headers, size_t count, const struct ibs_layout *layout, const uint8_t *bytes,
                  uint32_t offset)
{
    if (offset != IBS_ABSENT)
        headers[count++] = (struct ibs_header){.layout = layout, .bytes = bytes + offset, .size = layout->size};
    return count;
}

static size_t add_outer(struct ibs_header *headers, const struct ibs_outer_headers *outer, const uint8_t *bytes)
{
    size_t count = 0;
    if (outer->sflow)
        count = add(headers, count, ibs_sflow_layout(bytes + outer->sflow, outer->sflow_end - outer->sflow), bytes,
                    outer->sflow);
    if (outer->sample)
        count = add(headers, count, ibs_sample_layout(bytes + outer->sample), bytes, outer->sample);
    if (outer->pfc_counters)
        count = add(headers, count, &ibs_pfc_counters_layout, bytes, outer->pfc_counters);
    if (outer->srh)
        count = add(headers, count, &ibs_srh_layout, bytes, outer->srh);
    if (outer->gre) {
        count = add(headers, count, &ibs_gre_layout, bytes, outer->gre);
        headers[count - 1].size = ibs_gre_whole_size(bytes + outer->gre);
    }
    if (outer->erspan)
        count =
            add(headers, count, outer->is_erspan3 ? &ibs_erspan3_layout : &ibs_erspan2_layout, bytes, outer->erspan);
    if (outer->vxlan)
        count = add(headers, count, &ibs_vxlan_layout, bytes, outer->vxlan);
    if (outer->geneve)
        count = add(headers, count, &ibs_geneve_layout, bytes, outer->geneve);
    if (outer->arista)
        count = add(headers, count, ibs_arista_layout(bytes + outer->arista), bytes, outer->arista);
    return count;
}

size_t ibs_dissection_headers(const struct ibs_dissection *packet, struct ibs_header headers[IBS_MAX_HEADERS])
{
    const uint8_t *bytes = packet->bytes;
    size_t count = add_outer(headers, &packet->outer, bytes);
    count = add(headers, count, &ibs_ethernet_layout, bytes, packet->ethernet);
    count = add(headers, count, &ibs_vlan_layout, bytes, packet->vlan);
    count = add(headers, count, packet->content == IBS_CONTENT_PFC ? &ibs_pfc_layout : &ibs_pause_layout, bytes,
                packet->control);
    count = add(headers, count, &ibs_lrh_layout, bytes, packet->lrh);
    if (packet->network_kind != IBS_NETWORK_NONE)
        count = add(headers, count, network_layouts[packet->network_kind], bytes, packet->network);
    count = add(headers, count, &ibs_udp_layout, bytes, packet->udp);
    if (packet->content == IBS_CONTENT_BARE_MAD)
        return ibs_mad_headers(bytes, packet->captured, headers, IBS_MAX_HEADERS - 1);
    if (packet->content != IBS_CONTENT_RDMA)
        return count;

    count = add(headers, count, &ibs_bth_layout, bytes, packet->bth);
    for (enum ibs_extension extension = 0; extension < IBS_EXTENSIONS; extension++) {
        const uint8_t *header = ibs_dissection_extension(packet, extension);
        if (header)
            count = add(headers, count, ibs_extension_layout(extension), header, 0);
    }

    uint32_t size;
    const uint8_t *mad = ibs_dissection_mad(packet, &size);
    /* Room stays for the CRCs and for the analysis. */
    if (mad)
        count += ibs_mad_headers(mad, size, headers + count, IBS_MAX_HEADERS - 2 - count);
    if (!packet->malformed && packet->captured >= packet->end) {
        uint32_t icrc = packet->end - IBS_ICRC_SIZE;
        headers[count++] =
            (struct ibs_header){.layout = &ibs_crc_layout, .bytes = bytes + icrc, .size = packet->captured - icrc};
    }
    return count;
}

const struct ibs_layout *ibs_layout_at(size_t index)
{
    static const struct ibs_layout *const outer[] = {
        &ibs_ethernet_layout, &ibs_vlan_layout, &ibs_pause_layout, &ibs_pfc_layout, &ibs_lrh_layout, &ibs_grh_layout,
        &ibs_ipv4_layout,     &ibs_ipv6_layout, &ibs_udp_layout,   &ibs_bth_layout, &ibs_crc_layout,
    };
    if (index < IBS_COUNT(outer))
        return outer[index];
    index -= IBS_COUNT(outer);
    if (index < ibs_tunnel_layouts.count)
        return ibs_tunnel_layouts.layouts[index];
    index -= ibs_tunnel_layouts.count;
    if (index < ibs_sflow_layouts.count)
        return ibs_sflow_layouts.layouts[index];
    index -= ibs_sflow_layouts.count;
    return index < IBS_EXTENSIONS ? ibs_extension_layout((enum ibs_extension)index)
                                  : ibs_mad_layout_at(index - IBS_EXTENSIONS);
}
