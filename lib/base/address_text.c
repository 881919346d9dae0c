/* Addresses to and from text. */
#include <arpa/inet.h>

#include "lib/base/text.h"

enum {
    GID_SIZE = 16,
    MAC_SIZE = 6,
    IPV4_SIZE = 4
};

G_GNUC_NO_INLINE void ibs_append_gid(GString *text, const uint8_t *bytes)
{
    char form[INET6_ADDRSTRLEN] = "";
    inet_ntop(AF_INET6, bytes, form, sizeof form);
    ibs_append(text, form);
}

G_GNUC_NO_INLINE void ibs_append_ipv4(GString *text, const uint8_t *bytes)
{
    char *at = ibs_put_decimal(ibs_text_reserve(text, sizeof "255.255.255." + IBS_DECIMAL_ROOM), bytes[0]);
    for (size_t i = 1; i < IPV4_SIZE; i++)
        at = ibs_put_decimal(ibs_put(at, "."), bytes[i]);
    ibs_text_commit(text, at);
}

G_GNUC_NO_INLINE void ibs_append_mac(GString *text, const uint8_t *bytes)
{
    for (size_t i = 0; i < MAC_SIZE; i++) {
        if (i > 0)
            ibs_append_char(text, ':');
        ibs_append_hex_bytes(text, bytes + i, 1);
    }
}

void ibs_append_address(GString *text, const struct ibs_address *address)
{
    switch (address->kind) {
    case IBS_ADDRESS_LID:
        ibs_append_labelled(text, "lid:", ibs_be16(address->bytes));
        break;
    case IBS_ADDRESS_IPV4:
        ibs_append_ipv4(text, address->bytes);
        break;
    case IBS_ADDRESS_GID:
        ibs_append_gid(text, address->bytes);
        break;
    case IBS_ADDRESS_MAC:
        ibs_append_mac(text, address->bytes);
        break;
    default:
        ibs_append_char(text, '?');
    }
}

/* Exactly `size` bytes of two digits each, with one of `separators` allowed between them. */
static bool parse_bytes(const char *text, const char *separators, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++, text += 2) {
        if (i > 0 && *text && strchr(separators, *text))
            text++;
        if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
            return false;
        bytes[i] = (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    }
    return *text == '\0';
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

bool ibs_parse_address(const char *text, struct ibs_address *address)
{
    uint8_t bytes[GID_SIZE];
    uint64_t lid = 0;
    *address = (struct ibs_address){0};
    if (inet_pton(AF_INET, text, bytes) == 1) {
        address->kind = IBS_ADDRESS_IPV4;
        memcpy(address->bytes, bytes, IPV4_SIZE);
    } else if (inet_pton(AF_INET6, text, bytes) == 1 || parse_bytes(after_prefix(text, "0x"), ":", bytes, GID_SIZE)) {
        address->kind = IBS_ADDRESS_GID;
        memcpy(address->bytes, bytes, GID_SIZE);
    } else if (strpbrk(text, ":-") && parse_bytes(text, ":-", bytes, MAC_SIZE)) {
        address->kind = IBS_ADDRESS_MAC;
        memcpy(address->bytes, bytes, MAC_SIZE);
    } else if (ibs_parse_number(after_prefix(text, "lid:"), UINT16_MAX, &lid)) {
        address->kind = IBS_ADDRESS_LID;
        ibs_write_bits(address->bytes, 0, 16, lid);
    }
    return address->kind != IBS_ADDRESS_NONE;
}

static bool is_mapping_of(const struct ibs_address *gid, const struct ibs_address *ipv4)
{
    static const uint8_t prefix[GID_SIZE - IPV4_SIZE] = {[10] = 0xFF, 0xFF};
    return gid->kind == IBS_ADDRESS_GID && ipv4->kind == IBS_ADDRESS_IPV4 &&
           memcmp(gid->bytes, prefix, sizeof prefix) == 0 &&
           memcmp(gid->bytes + sizeof prefix, ipv4->bytes, IPV4_SIZE) == 0;
}

bool ibs_same_host(const struct ibs_address *a, const struct ibs_address *b)
{
    return memcmp(a, b, sizeof *a) == 0 || is_mapping_of(a, b) || is_mapping_of(b, a);
}
