/* Bare ERF files, and the ERF record header. */
#include "lib/capture/erf.h"

#include <glib.h>
#include <string.h>

#include "lib/capture/pcap_file.h"

enum {
    FLAG_VARYING_LENGTH = 0x04,
    FLAG_RESERVED = 0x80,
    RECORDS_TO_JUDGE = 3,
    MOST_PADDING = 256,
    SECONDS_IN_A_YEAR = 365 * 24 * 3600,
};

static unsigned type_of(const uint8_t *header)
{
    return header[IBS_ERF_AT_TYPE] & (IBS_ERF_MORE_EXTENSIONS - 1U);
}

uint16_t ibs_erf_counted_loss(const uint8_t *header)
{
    switch (type_of(header)) {
    case IBS_ERF_COLOR_HDLC: /* these keep a classifier's colour where the counter would be */
    case IBS_ERF_COLOR_ETHERNET:
    case IBS_ERF_DSM_COLOR_HDLC:
    case IBS_ERF_DSM_COLOR_ETHERNET:
    case IBS_ERF_COLOR_MULTICHANNEL_HDLC:
    case IBS_ERF_COLOR_HASH_POS:
    case IBS_ERF_COLOR_HASH_ETHERNET:
        return 0;
    default:
        return ibs_be16(header + IBS_ERF_AT_LOSS);
    }
}

static uint16_t payload_link_type(const uint8_t *header)
{
    switch (type_of(header)) {
    case IBS_ERF_INFINIBAND:
        return IBS_LINK_INFINIBAND;
    case IBS_ERF_ETHERNET:
    case IBS_ERF_COLOR_ETHERNET:
    case IBS_ERF_DSM_COLOR_ETHERNET:
    case IBS_ERF_COLOR_HASH_ETHERNET:
        return IBS_LINK_ETHERNET;
    case IBS_ERF_IPV4:
    case IBS_ERF_IPV6:
        return IBS_LINK_RAW_IP;
    default:
        return IBS_LINK_NO_PACKET;
    }
}

/* Beyond `size` where the headers are not all there. */
static uint32_t payload_offset(const uint8_t *header, uint32_t size)
{
    uint32_t offset = IBS_ERF_FIXED_SIZE;
    for (bool more = header[IBS_ERF_AT_TYPE] & IBS_ERF_MORE_EXTENSIONS; more; offset += IBS_ERF_EXTENSION_SIZE)
        more = offset < size && header[offset] & IBS_ERF_MORE_EXTENSIONS;
    return offset + (payload_link_type(header) == IBS_LINK_ETHERNET ? IBS_ERF_ETHERNET_PAD_SIZE : 0);
}

struct ibs_frame ibs_erf_payload(const struct ibs_frame *frame)
{
    struct ibs_frame payload = *frame;
    if (frame->link_type != IBS_LINK_ERF)
        return payload;
    payload.link_type = IBS_LINK_NO_PACKET;
    if (frame->captured < IBS_ERF_FIXED_SIZE)
        return payload;
    uint32_t offset = payload_offset(frame->bytes, frame->captured);
    if (offset > frame->captured)
        return payload;
    payload.bytes += offset;
    payload.length = ibs_be16(frame->bytes + IBS_ERF_AT_WIRE_LENGTH);
    payload.captured = MIN(frame->captured - offset, payload.length);
    payload.link_type = payload_link_type(frame->bytes);
    return payload;
}

int64_t ibs_erf_time_ns(const uint8_t *header)
{
    const uint64_t half = UINT64_C(1) << 31;
    return ibs_le32(header + 4) * IBS_SECOND_NS + (int64_t)((ibs_le32(header) * (uint64_t)IBS_SECOND_NS + half) >> 32);
}

void ibs_erf_write_header(uint8_t header[IBS_ERF_FIXED_SIZE], const struct ibs_frame *frame)
{
    const uint64_t second = IBS_SECOND_NS;
    uint64_t time = (uint64_t)frame->time_ns;
    uint64_t stamp = GUINT64_TO_LE((time / second) << 32 | (((time % second) << 32) + second / 2) / second);
    uint16_t lengths[] = {IBS_HTON16((uint16_t)(frame->captured + IBS_ERF_FIXED_SIZE)), 0,
                          IBS_HTON16((uint16_t)frame->length)};
    memcpy(header, &stamp, sizeof stamp);
    header[IBS_ERF_AT_TYPE] = IBS_ERF_INFINIBAND;
    header[IBS_ERF_AT_FLAGS] = (uint8_t)(FLAG_VARYING_LENGTH | frame->interface % IBS_ERF_PORTS);
    memcpy(header + IBS_ERF_AT_RECORD_LENGTH, lengths, sizeof lengths);
}

static bool is_sound(const uint8_t *header)
{
    unsigned type = type_of(header);
    return ((type > 0 && type <= IBS_ERF_LAST_PUBLIC) || type == IBS_ERF_PAD) &&
           ibs_be16(header + IBS_ERF_AT_RECORD_LENGTH) >= IBS_ERF_FIXED_SIZE;
}

/* What a file must start with, to be taken for ERF. */
static bool is_typical(const uint8_t *header)
{
    uint8_t flags = header[IBS_ERF_AT_FLAGS];
    uint32_t size = ibs_be16(header + IBS_ERF_AT_RECORD_LENGTH);
    uint32_t wire_length = ibs_be16(header + IBS_ERF_AT_WIRE_LENGTH);
    if (!is_sound(header) || flags & FLAG_RESERVED)
        return false;
    if (type_of(header) == IBS_ERF_PAD)
        return ibs_be32(header + IBS_ERF_AT_LOSS) == 0;
    return wire_length > 0 && (!(flags & FLAG_VARYING_LENGTH) || size <= wire_length + MOST_PADDING);
}

/* In UTF-8 or UTF-16. A real header holds control characters, as its type and flags and in its lengths. */
static bool is_text(const uint8_t *header)
{
    for (size_t i = 0; i < IBS_ERF_FIXED_SIZE; i++)
        if (header[i] && g_ascii_iscntrl(header[i]) && !g_ascii_isspace(header[i]))
            return false;
    return ibs_be16(header + IBS_ERF_AT_LOSS) != 0;
}

enum ibs_likeness ibs_erf_likeness(const uint8_t *bytes, size_t size)
{
    if (size < IBS_ERF_FIXED_SIZE)
        return IBS_TOO_EARLY_TO_TELL;
    if (is_text(bytes))
        return IBS_UNLIKE;
    size_t offset = 0;
    int64_t last_second = -1;
    for (int i = 0; i < RECORDS_TO_JUDGE && offset + IBS_ERF_FIXED_SIZE <= size; i++) {
        const uint8_t *header = bytes + offset;
        if (!is_typical(header))
            return IBS_UNLIKE;
        if (type_of(header) != IBS_ERF_PAD) {
            int64_t second = ibs_le32(header + 4);
            if (last_second >= 0 && ABS(second - last_second) > SECONDS_IN_A_YEAR)
                return IBS_UNLIKE;
            last_second = second;
        }
        offset += ibs_be16(header + IBS_ERF_AT_RECORD_LENGTH);
    }
    /* A pipe's first packet must not wait for its second. */
    return size >= ibs_be16(bytes + IBS_ERF_AT_RECORD_LENGTH) ? IBS_LIKE : IBS_TOO_EARLY_TO_TELL;
}

static bool parse(void *state, struct ibs_cursor *cursor, struct ibs_error *error)
{
    uint64_t *lost = state;
    while (ibs_cursor_has(cursor, IBS_ERF_FIXED_SIZE)) {
        const uint8_t *header = cursor->at;
        ibs_prefetch_records(header);
        uint32_t size = ibs_be16(header + IBS_ERF_AT_RECORD_LENGTH);
        if (!is_sound(header))
            return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: an ERF record claims type %u and %u bytes",
                            type_of(header), size);
        if (!ibs_cursor_has(cursor, size))
            break;
        cursor->at += size;
        if (type_of(header) == IBS_ERF_PAD)
            continue;
        uint32_t length = payload_offset(header, size) + ibs_be16(header + IBS_ERF_AT_WIRE_LENGTH);
        *lost += ibs_erf_loss(header);
        *cursor->frame++ = (struct ibs_frame){.bytes = header,
                                              .time_ns = ibs_erf_time_ns(header),
                                              .captured = size,
                                              .length = MAX(length, size),
                                              .interface = ibs_erf_port(header),
                                              .link_type = IBS_LINK_ERF,
                                              .time_digits = IBS_NANO_DIGITS};
    }
    return true;
}

static struct ibs_drops drops(const void *state)
{
    return (struct ibs_drops){.count = *(const uint64_t *)state, .known = true};
}

const struct ibs_format ibs_format_erf = {.state_size = sizeof(uint64_t), .parse = parse, .drops = drops};
