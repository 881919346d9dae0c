/* Finds the headers of a frame, and checks each length once. Fields are read later, on demand. */
#ifndef IBS_DISSECTORS_DISSECT_H
#define IBS_DISSECTORS_DISSECT_H

#include "dissectors/field.h"
#include "dissectors/frame.h"

/* What a frame holds. */
enum ibs_content {
    IBS_CONTENT_RDMA, /* a whole BTH, at least */
    IBS_CONTENT_PAUSE,
    IBS_CONTENT_PFC,
    IBS_CONTENT_ARP,
    IBS_CONTENT_LLDP,
    IBS_CONTENT_ICMP,
    IBS_CONTENT_TCP,
    IBS_CONTENT_IWARP, /* the TCP segments that show it */
    IBS_CONTENT_UDP,
    IBS_CONTENT_IP_FRAGMENT,
    IBS_CONTENT_OTHER_IP,
    IBS_CONTENT_OTHER_ETHERNET,
    IBS_CONTENT_IPOIB,
    IBS_CONTENT_IB_RAW,
    IBS_CONTENT_IB_LINK,
    IBS_CONTENT_OTHER_LINK,
    IBS_CONTENT_DEEP_TUNNEL,
    IBS_CONTENT_CUT,
    IBS_CONTENT_DAMAGED,
    IBS_CONTENT_BARE_MAD, /* as a port hands it over, with none of the headers that carried it */
    IBS_CONTENT_UNREAD_TUNNEL,
    IBS_CONTENT_SFLOW, /* a datagram: see ibs_dissect_next_sample() */
    IBS_CONTENT_PFC_COUNTERS,
    IBS_CONTENT_COUNT
};

enum ibs_network {
    IBS_NETWORK_NONE,
    IBS_NETWORK_GRH,
    IBS_NETWORK_IPV4,
    IBS_NETWORK_IPV6
};
enum ibs_tunnel {
    IBS_TUNNEL_NONE,
    IBS_TUNNEL_OVERLAY, /* VXLAN, Geneve or IP in IP, which carry whole packets */
    IBS_TUNNEL_GRE,
    IBS_TUNNEL_MIRROR,       /* ERSPAN, or NVIDIA Spectrum's */
    IBS_TUNNEL_SWITCH_MIRROR /* on InfiniBand */
};
enum {
    IBS_ABSENT = UINT16_MAX,
    IBS_MAX_TUNNEL_DEPTH = 8,
    IBS_MAX_HEADERS = 28,
    IBS_ICRC_SIZE = 4,
    IBS_VCRC_SIZE = 2
};

/* What brought a packet to the capture. None of these headers can start a frame, so an offset of 0 is one that is
 * absent. */
struct ibs_outer_headers {
    const char *unread;   /* of IBS_CONTENT_UNREAD_TUNNEL: its name */
    uint16_t unread_type; /* and the protocol or type in it that is not read, or 0 */
    uint16_t gre, erspan, vxlan, geneve, srh, arista;
    uint16_t final_segment;  /* the address of a packet's real destination, while it is routed by segments */
    uint16_t mirror_network; /* with `is_mirrored`: the IP header in front of `gre` */
    uint16_t sflow, sflow_end, sample, pfc_counters;
    bool is_mirrored, is_erspan3;
};

/* A view over the caller's bytes. Offsets count from `bytes` and name the innermost header of their kind; one that is
 * not IBS_ABSENT was captured whole. From `bth` on, members hold for IBS_CONTENT_RDMA alone. */
struct ibs_dissection {
    const uint8_t *bytes;
    uint32_t interface; /* the frame's, or the one that a Linux cooked v2 header names */
    uint16_t link;      /* where the outermost link header starts: past an ERF header, else 0 */
    uint16_t ethernet, vlan, lrh, network, udp;
    uint16_t control;     /* the MAC control header of a pause or PFC frame */
    uint8_t content;      /* enum ibs_content */
    uint8_t network_kind; /* enum ibs_network */
    uint8_t tunnel;       /* enum ibs_tunnel: the innermost */

    bool truncated; /* cut by the capture, or by a mirror */
    bool malformed; /* too short on the wire for its own headers */
    uint16_t bth;
    uint16_t payload;        /* may lie past `captured` */
    uint32_t payload_length; /* as sent, without padding */
    uint32_t end;            /* just past the ICRC, as sent */
    uint32_t captured;       /* readable bytes, at most through the packet's last CRC */
    uint32_t wire_length;    /* LRH through VCRC, or an Ethernet header (14 bytes) through the ICRC */

    uint16_t source_lid, destination_lid; /* of IBS_CONTENT_BARE_MAD, which has these and `captured`; else 0 */
    struct ibs_outer_headers outer;
};

/* RoCE v2 is read on its own UDP port, and on `roce_port` unless that is 0. */
void ibs_dissect(const struct ibs_frame *frame, uint32_t roce_port, struct ibs_dissection *packet);
/* An sFlow datagram holds many packets. From its dissection, or that of one of its samples, this goes on to the next
 * sample. False, with no change, past the last and for any other frame. */
bool ibs_dissect_next_sample(const struct ibs_frame *frame, uint32_t roce_port, struct ibs_dissection *packet);
/* For a `frame` whose bytes are one MAD. */
void ibs_dissect_bare_mad(const struct ibs_frame *frame, uint32_t source_lid, uint32_t destination_lid,
                          struct ibs_dissection *packet);

/* A short key, such as "tcp", and words for people. */
const char *ibs_content_key(enum ibs_content content);
const char *ibs_content_label(enum ibs_content content);

/* The headers present, those of mirrors and tunnels first and then from the outermost, MAD layers and CRCs included. A
 * cut packet keeps those that are whole. */
size_t ibs_dissection_headers(const struct ibs_dissection *packet, struct ibs_header headers[IBS_MAX_HEADERS]);

/* The captured part of the payload; NULL where there is none. */
const uint8_t *ibs_dissection_payload(const struct ibs_dissection *packet, uint32_t *size);
/* The same, where the payload is a MAD: a datagram for QP 0 or QP 1, or a bare one. `size` may be less than a MAD
 * header. */
const uint8_t *ibs_dissection_mad(const struct ibs_dissection *packet, uint32_t *size);

/* Every layout that a header, or a field inside one, can have. NULL past the last. */
const struct ibs_layout *ibs_layout_at(size_t index);

#endif
