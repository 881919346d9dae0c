/* Maps wiretap's encapsulations, times and interfaces back to what the capture file said. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/frame.h"

enum {
    NO_LINK_TYPE = UINT16_MAX,
    ERF_TYPE_BITS = 0x7F,
    ERF_PORTS = 4,
    NS_PER_SECOND = 1000000000,
    NS_DIGITS = 9
};

/* Wireshark does not install the header that has these. */
enum {
    ERF_TYPE_ETH = 2,
    ERF_TYPE_COLOR_ETH = 11,
    ERF_TYPE_DSM_COLOR_ETH = 16,
    ERF_TYPE_COLOR_HASH_ETH = 20,
    ERF_TYPE_INFINIBAND = 21,
    ERF_TYPE_IPV4 = 22,
    ERF_TYPE_IPV6 = 23
};

static uint16_t link_type_in_erf(unsigned type)
{
    switch (type) {
    case ERF_TYPE_INFINIBAND:
        return IBS_LINK_ERF;
    case ERF_TYPE_ETH:
    case ERF_TYPE_COLOR_ETH:
    case ERF_TYPE_DSM_COLOR_ETH:
    case ERF_TYPE_COLOR_HASH_ETH:
        return IBS_LINK_ETHERNET;
    case ERF_TYPE_IPV4:
    case ERF_TYPE_IPV6:
        return IBS_LINK_RAW_IP;
    default:
        return NO_LINK_TYPE;
    }
}

static uint16_t link_type_of(const wtap_packet_header *header)
{
    switch (header->pkt_encap) {
    case WTAP_ENCAP_ETHERNET:
        return IBS_LINK_ETHERNET;
    case WTAP_ENCAP_ERF:
        return link_type_in_erf(header->pseudo_header.erf.phdr.type & ERF_TYPE_BITS);
    case WTAP_ENCAP_INFINIBAND:
        return IBS_LINK_INFINIBAND;
    case WTAP_ENCAP_RAW_IP:
    case WTAP_ENCAP_RAW_IP4:
    case WTAP_ENCAP_RAW_IP6:
        return IBS_LINK_RAW_IP;
    case WTAP_ENCAP_SLL:
        return IBS_LINK_LINUX_SLL;
    case WTAP_ENCAP_SLL2:
        return IBS_LINK_LINUX_SLL2;
    case WTAP_ENCAP_IP_OVER_IB_PCAP:
        return IBS_LINK_IPOIB;
    default:
        return NO_LINK_TYPE;
    }
}

/* Wiretap strips the ERF header. Our dissector needs it, to see through an Ethernet frame labelled as InfiniBand. */
static void restore_erf_header(packet_info *pinfo, struct ibs_frame *frame)
{
    struct erf_phdr header = {.type = ERF_TYPE_INFINIBAND, .wlen = g_htons(pinfo->pseudo_header->erf.phdr.wlen)};
    uint8_t *bytes = wmem_alloc(pinfo->pool, sizeof header + frame->captured);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, frame->bytes, frame->captured);
    frame->bytes = bytes;
    frame->captured += (uint32_t)sizeof header;
    frame->length = MAX(frame->captured, frame->length + (uint32_t)sizeof header);
}

static int64_t time_ns_of(const nstime_t *time)
{
    int64_t seconds = CLAMP((int64_t)time->secs, 0, INT64_MAX / NS_PER_SECOND - 1);
    return seconds * NS_PER_SECOND + CLAMP(time->nsecs, 0, NS_PER_SECOND - 1);
}

static uint32_t interface_of(const wtap_rec *record)
{
    const wtap_packet_header *header = &record->rec_header.packet_header;
    uint32_t interface = record->presence_flags & WTAP_HAS_INTERFACE_ID ? header->interface_id : 0;
    if (header->pkt_encap == WTAP_ENCAP_ERF)
        return interface * ERF_PORTS + header->pseudo_header.erf.phdr.flags % ERF_PORTS;
    return interface;
}

bool plugin_frame_of(tvbuff_t *tvb, packet_info *pinfo, struct ibs_frame *frame)
{
    if (pinfo->rec->rec_type != REC_TYPE_PACKET)
        return false;
    const wtap_packet_header *header = &pinfo->rec->rec_header.packet_header;
    uint32_t captured = tvb_captured_length(tvb);
    *frame = (struct ibs_frame){
        .bytes = captured ? tvb_get_ptr(tvb, 0, (int)captured) : (const uint8_t *)"",
        .time_ns = pinfo->presence_flags & PINFO_HAS_TS ? time_ns_of(&pinfo->abs_ts) : 0,
        .captured = captured,
        .length = MAX(captured, header->len),
        .interface = interface_of(pinfo->rec),
        .link_type = link_type_of(header),
        .time_digits = (uint8_t)CLAMP(pinfo->rec->tsprec, 0, NS_DIGITS),
    };
    if (frame->link_type == IBS_LINK_ERF)
        restore_erf_header(pinfo, frame);
    return true;
}
