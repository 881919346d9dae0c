#include "dissectors/tunnel.h"

enum {
    ARISTA_TIMESTAMP = 1,
    ARISTA_VARIANTS = 0x101, /* UTC in place of TAI, and a later chip */
    ARISTA_64_BITS = 0x10,
    ARISTA_48_BITS = 0x20
};

static const struct ibs_name frame_type_names[] = {
    {IBS_ERSPAN_ETHERNET, "Ethernet"}, {IBS_ERSPAN_BARE_IP, "IP"}, {0, NULL}};
static const struct ibs_name direction_names[] = {
    {IBS_MIRROR_INGRESS, "ingress"}, {IBS_MIRROR_EGRESS, "egress"}, {0, NULL}};
static const struct ibs_name time_unit_names[] = {
    {0, "100 us"}, {1, "100 ns"}, {2, "IEEE 1588"}, {3, "the platform's own"}, {0, NULL}};

static uint32_t key_offset(const uint8_t *gre)
{
    return ibs_gre_size + 4 * ibs_gre_has_checksum(gre);
}

uint32_t ibs_gre_key(const uint8_t *gre)
{
    return ibs_gre_has_key(gre) ? ibs_be32(gre + key_offset(gre)) : 0;
}

uint32_t ibs_gre_sequence(const uint8_t *gre)
{
    return ibs_gre_has_sequence(gre) ? ibs_be32(gre + ibs_gre_whole_size(gre) - 4) : 0;
}

static bool read_word(const struct ibs_header *header, uint32_t offset, struct ibs_value *value)
{
    if (offset + 4 > header->size)
        return false;
    *value = (struct ibs_value){ibs_be32(header->bytes + offset), header->bytes + offset, 4};
    return true;
}

static bool read_key(const struct ibs_header *header, struct ibs_value *value)
{
    return header->size && ibs_gre_has_key(header->bytes) && read_word(header, key_offset(header->bytes), value);
}

static bool read_sequence(const struct ibs_header *header, struct ibs_value *value)
{
    return header->size && ibs_gre_has_sequence(header->bytes) &&
           read_word(header, ibs_gre_whole_size(header->bytes) - 4, value);
}

IBS_DEFINE_LAYOUTS(tunnel, IBS_TUNNEL_LAYOUTS);

const struct ibs_layout *ibs_arista_layout(const uint8_t *arista)
{
    uint32_t form = ibs_arista_version(arista) & ~(uint32_t)ARISTA_VARIANTS;
    if (ibs_arista_subtype(arista) != ARISTA_TIMESTAMP || (form != ARISTA_64_BITS && form != ARISTA_48_BITS))
        return NULL;
    return form == ARISTA_64_BITS ? &ibs_arista64_layout : &ibs_arista48_layout;
}

struct ibs_mirror_view ibs_mirror_view_of(const struct ibs_dissection *packet)
{
    const uint8_t *erspan = packet->bytes + packet->outer.erspan;
    struct ibs_mirror_view view = {.direction = IBS_MIRROR_EITHER};
    if (packet->outer.erspan)
        view.session = (uint16_t)ibs_erspan_session(erspan);
    if (packet->outer.erspan && packet->outer.is_erspan3) {
        view.direction = (uint8_t)ibs_erspan_direction(erspan);
        view.engine = (uint8_t)ibs_erspan_hardware_id(erspan);
    }
    return view;
}

struct ibs_address ibs_mirror_sender(const struct ibs_dissection *packet)
{
    const uint8_t *ip = packet->bytes + packet->outer.mirror_network;
    return ibs_ipv4_version(ip) == 4 ? ibs_address_of(IBS_ADDRESS_IPV4, ibs_ipv4_source(ip))
                                     : ibs_address_of(IBS_ADDRESS_GID, ibs_ipv6_source(ip));
}
