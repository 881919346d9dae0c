/* Recognises IPv4, IPv6 and ARP behind IPoIB's four-byte header. */
#include "lib/records/summary/ipoib.h"

#include <net/if_arp.h>
#include <netinet/if_ether.h>
#include <netinet/in.h>

#include "dissectors/link.h"
#include "dissectors/opcode.h"

enum {
    ENCAPSULATION_SIZE = 4,
    PORTS_SIZE = 4,
    /* ARP: hardware type, protocol, the two address sizes, operation; then a link and an IPv4 address, twice. */
    ARP_FIXED_SIZE = 8,
    LINK_ADDRESS_SIZE = 20,
    IPV4_ADDRESS_SIZE = 4,
    ARP_SENDER = ARP_FIXED_SIZE + LINK_ADDRESS_SIZE,
    ARP_TARGET = ARP_SENDER + IPV4_ADDRESS_SIZE + LINK_ADDRESS_SIZE,
    ARP_SIZE = ARP_TARGET + IPV4_ADDRESS_SIZE,
};

struct inner {
    const uint8_t *bytes;
    uint32_t captured;
    uint32_t length; /* as sent in this packet */
    bool continues;  /* in the message's later packets */
};

static bool length_agrees(const struct inner *inner, uint32_t claimed)
{
    return inner->continues ? claimed > inner->length : claimed == inner->length;
}

static void append_flow(GString *text, enum ibs_address_kind kind, const uint8_t *source, const uint8_t *destination)
{
    struct ibs_address ends[] = {ibs_address_of(kind, source), ibs_address_of(kind, destination)};
    ibs_append(text, ": IPoIB ");
    ibs_append_address(text, &ends[0]);
    ibs_append(text, " > ");
    ibs_append_address(text, &ends[1]);
}

static void append_protocol(GString *text, uint32_t protocol, const uint8_t *ports)
{
    static const struct ibs_name names[] = {{IPPROTO_ICMP, " ICMP"}, {IPPROTO_IGMP, " IGMP"},     {IPPROTO_TCP, " TCP"},
                                            {IPPROTO_UDP, " UDP"},   {IPPROTO_ICMPV6, " ICMPv6"}, {0, NULL}};
    const char *name = ibs_name_of(names, protocol);
    ibs_append(text, name ? name : " protocol ");
    if (!name)
        ibs_append_decimal(text, protocol);
    if (ports && (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP)) {
        ibs_append_char(text, ' ');
        ibs_append_decimal(text, ibs_udp_source_port(ports));
        ibs_append(text, " > ");
        ibs_append_decimal(text, ibs_udp_destination_port(ports));
    }
}

static const uint8_t *ports_at(const struct inner *inner, uint32_t offset)
{
    return offset + PORTS_SIZE <= inner->captured ? inner->bytes + offset : NULL;
}

static void append_ipv4(GString *text, const struct inner *inner)
{
    const uint8_t *ip = inner->bytes;
    if (inner->captured < ibs_ipv4_size || ibs_ipv4_version(ip) != 4 ||
        ibs_ipv4_header_length(ip) * 4 < ibs_ipv4_size || !length_agrees(inner, ibs_ipv4_total_length(ip)))
        return;
    append_flow(text, IBS_ADDRESS_IPV4, ibs_ipv4_source(ip), ibs_ipv4_destination(ip));
    append_protocol(text, ibs_ipv4_protocol(ip),
                    ibs_ipv4_fragment_offset(ip) ? NULL : ports_at(inner, ibs_ipv4_header_length(ip) * 4));
}

static void append_ipv6(GString *text, const struct inner *inner)
{
    const uint8_t *ip = inner->bytes;
    if (inner->captured < ibs_ipv6_size || ibs_ipv6_version(ip) != 6 ||
        !length_agrees(inner, ibs_ipv6_size + ibs_ipv6_payload_length(ip)))
        return;
    append_flow(text, IBS_ADDRESS_GID, ibs_ipv6_source(ip), ibs_ipv6_destination(ip));
    append_protocol(text, ibs_ipv6_next_header(ip), ports_at(inner, ibs_ipv6_size));
}

static void append_arp(GString *text, const struct inner *inner)
{
    const uint8_t *arp = inner->bytes;
    if (inner->captured < ARP_SIZE || ibs_be16(arp) != ARPHRD_INFINIBAND || ibs_be16(arp + 2) != ETHERTYPE_IP ||
        arp[4] != LINK_ADDRESS_SIZE || arp[5] != IPV4_ADDRESS_SIZE)
        return;
    append_flow(text, IBS_ADDRESS_IPV4, arp + ARP_SENDER, arp + ARP_TARGET);
    ibs_append(text, " ARP");
    if (ibs_be16(arp + 6) == ARPOP_REQUEST)
        ibs_append(text, " request");
    else if (ibs_be16(arp + 6) == ARPOP_REPLY)
        ibs_append(text, " reply");
}

void ibs_append_ipoib_summary(GString *text, const struct ibs_dissection *packet)
{
    const struct ibs_opcode *opcode = ibs_dissection_opcode(packet);
    if (opcode->message != IBS_SEND || !(opcode->traits & IBS_OP_FIRST))
        return;
    uint32_t size = 0;
    const uint8_t *payload = ibs_dissection_payload(packet, &size);
    if (!payload || size < ENCAPSULATION_SIZE || ibs_be16(payload + 2) != 0)
        return;
    struct inner inner = {payload + ENCAPSULATION_SIZE, size - ENCAPSULATION_SIZE,
                          packet->payload_length - ENCAPSULATION_SIZE, !(opcode->traits & IBS_OP_LAST)};
    if (ibs_be16(payload) == ETHERTYPE_IP)
        append_ipv4(text, &inner);
    else if (ibs_be16(payload) == ETHERTYPE_IPV6)
        append_ipv6(text, &inner);
    else if (ibs_be16(payload) == ETHERTYPE_ARP)
        append_arp(text, &inner);
}
