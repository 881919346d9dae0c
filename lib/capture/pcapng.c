/* Reads pcapng. */
#include <glib.h>

#include "lib/capture/erf.h"
#include "lib/capture/pcap_file.h"
#include "lib/capture/pcapng_clock.h"

/* Offsets from a block's start. A block ends with its size again. */
enum {
    TRAILER_SIZE = 4,
    SMALLEST_BLOCK = 12,
    SIMPLE_PACKET_DATA = 12,
    INTERFACE_OPTIONS = 16,
    STATISTICS_OPTIONS = 20,
    SECTION_OPTIONS = 24,
    AT_CAPTURED = 20,
    PACKET_DATA = 28,
    PACKET_OVERHEAD = PACKET_DATA + TRAILER_SIZE,
    OPTION_HEADER_SIZE = 4,
};

struct interface {
    struct ibs_pcapng_clock clock;
    uint16_t link_type;
    uint32_t snap_length;
    /* Two accounts of the same drops: running totals in statistics blocks, and gaps noted on packets. */
    uint64_t interface_drops;
    uint64_t system_drops;
    uint64_t gaps;
};

struct pcapng_state {
    bool started;
    bool big_endian;
    struct interface *interfaces; /* of this section */
    uint32_t interface_count;
    uint32_t interface_capacity;
    int64_t last_time_ns;
    struct ibs_drops earlier_drops; /* the count covers the sections before this one */
};

struct block {
    const uint8_t *bytes;
    uint32_t size;
    bool big_endian;
};

static uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

static struct ibs_drops drops(const void *opaque)
{
    const struct pcapng_state *state = opaque;
    struct ibs_drops total = state->earlier_drops;
    for (uint32_t i = 0; i < state->interface_count; i++) {
        const struct interface *interface = &state->interfaces[i];
        uint64_t stated = saturating_sum(interface->interface_drops, interface->system_drops);
        total.count = saturating_sum(total.count, MAX(stated, interface->gaps));
    }
    total.known |= total.count > 0;
    return total;
}

/* The value of the first option from `offset` on that has this code and size, or NULL. */
static const uint8_t *find_option(struct block block, uint32_t offset, enum ibs_pcapng_option code, uint32_t size)
{
    while (offset + OPTION_HEADER_SIZE + size + TRAILER_SIZE <= block.size) {
        uint16_t found_code = ibs_file16(block.bytes + offset, block.big_endian);
        uint32_t found_size = ibs_file16(block.bytes + offset + 2, block.big_endian);
        if (found_code == IBS_PCAPNG_END_OF_OPTIONS)
            break;
        if (found_code == code && found_size == size)
            return block.bytes + offset + OPTION_HEADER_SIZE;
        offset += OPTION_HEADER_SIZE + IBS_PCAPNG_PADDED(found_size);
    }
    return NULL;
}

/* Leaves `count` alone where the option is missing, or holds the ones that dumpcap writes for "unknown". */
static void read_drop_option(struct pcapng_state *state, struct block block, uint32_t offset,
                             enum ibs_pcapng_option code, uint64_t *count)
{
    const uint8_t *value = find_option(block, offset, code, sizeof *count);
    if (value && ibs_le64(value) != UINT64_MAX) {
        *count = ibs_file64(value, block.big_endian);
        state->earlier_drops.known = true;
    }
}

static bool fail_too_small(struct block block, struct ibs_error *error)
{
    return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: a block of %u bytes is too small for what it holds",
                    block.size);
}

static bool fail_no_interface(uint32_t index, struct ibs_error *error)
{
    return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: a packet names interface %u, which the file does not describe",
                    index);
}

static bool read_section(struct pcapng_state *state, struct block block, struct ibs_error *error)
{
    if (block.size < SECTION_OPTIONS + TRAILER_SIZE)
        return fail_too_small(block, error);
    uint16_t version = ibs_file16(block.bytes + 12, block.big_endian);
    if (version != IBS_PCAPNG_VERSION_MAJOR)
        return ibs_fail(error, state->started ? IBS_FAULT_DAMAGED : IBS_FAULT_UNUSABLE,
                        "pcapng version %u is not read; convert it with 'editcap -F pcap'", version);
    state->earlier_drops = drops(state);
    state->interface_count = 0;
    state->started = true;
    return true;
}

static bool read_interface(struct pcapng_state *state, struct block block, struct ibs_error *error)
{
    if (block.size < INTERFACE_OPTIONS + TRAILER_SIZE)
        return fail_too_small(block, error);
    if (state->interface_count == IBS_MAX_INTERFACES)
        return ibs_fail(error, IBS_FAULT_DAMAGED, "a section has more than the limit of %d interfaces",
                        IBS_MAX_INTERFACES);
    struct interface interface = {.link_type = ibs_file16(block.bytes + 8, block.big_endian),
                                  .snap_length = ibs_file32(block.bytes + 12, block.big_endian)};
    const uint8_t *resolution = find_option(block, INTERFACE_OPTIONS, IBS_PCAPNG_IF_TSRESOL, 1);
    const uint8_t *offset = find_option(block, INTERFACE_OPTIONS, IBS_PCAPNG_IF_TSOFFSET, sizeof(int64_t));
    if (!ibs_pcapng_clock_init(&interface.clock, resolution ? *resolution : IBS_MICRO_DIGITS,
                               offset ? (int64_t)ibs_file64(offset, block.big_endian) : 0))
        return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: an interface has an impossible time resolution");

    if (state->interface_count == state->interface_capacity) {
        state->interface_capacity = MAX(1, 2 * state->interface_capacity);
        state->interfaces = g_renew(struct interface, state->interfaces, state->interface_capacity);
    }
    state->interfaces[state->interface_count++] = interface;
    return true;
}

static bool read_statistics(struct pcapng_state *state, struct block block, struct ibs_error *error)
{
    if (block.size < STATISTICS_OPTIONS + TRAILER_SIZE)
        return fail_too_small(block, error);
    uint32_t index = ibs_file32(block.bytes + 8, block.big_endian);
    if (index < state->interface_count) {
        struct interface *interface = &state->interfaces[index];
        read_drop_option(state, block, STATISTICS_OPTIONS, IBS_PCAPNG_ISB_IFDROP, &interface->interface_drops);
        read_drop_option(state, block, STATISTICS_OPTIONS, IBS_PCAPNG_ISB_OSDROP, &interface->system_drops);
    }
    return true;
}

/* Of a packet block that has been checked. */
IBS_INLINE void make_frame(const uint8_t *block, bool big_endian, struct interface *restrict interface, uint32_t index,
                           struct ibs_frame *restrict frame)
{
    uint64_t ticks = (uint64_t)ibs_file32(block + 12, big_endian) << 32 | ibs_file32(block + 16, big_endian);
    uint32_t captured = ibs_file32(block + AT_CAPTURED, big_endian);
    uint32_t length = ibs_file32(block + AT_CAPTURED + 4, big_endian);
    frame->time_ns = ibs_pcapng_time(&interface->clock, ticks);
    frame->bytes = block + PACKET_DATA;
    frame->captured = captured;
    frame->length = MAX(length, captured);
    frame->interface = index;
    frame->link_type = interface->link_type;
    frame->time_digits = interface->clock.digits;
    if (interface->link_type == IBS_LINK_ERF && captured >= IBS_ERF_FIXED_SIZE) {
        frame->interface += ibs_erf_port(block + PACKET_DATA) * IBS_MAX_INTERFACES;
        interface->gaps += ibs_erf_loss(block + PACKET_DATA);
    }
}

/* An enhanced packet block, or the obsolete kind, which differs only in the word that holds `index`. */
static bool read_packet(struct pcapng_state *state, struct block block, uint32_t index, struct ibs_frame *frame,
                        struct ibs_error *error)
{
    if (block.size < PACKET_OVERHEAD)
        return fail_too_small(block, error);
    uint32_t captured = ibs_file32(block.bytes + AT_CAPTURED, block.big_endian);
    if (captured > block.size - PACKET_OVERHEAD)
        return fail_too_small(block, error);
    if (captured > IBS_MAX_FRAME_SIZE)
        return ibs_fail_frame_size(error, captured);
    if (index >= state->interface_count)
        return fail_no_interface(index, error);

    struct interface *interface = &state->interfaces[index];
    make_frame(block.bytes, block.big_endian, interface, index, frame);
    state->last_time_ns = frame->time_ns;
    uint64_t gap = 0;
    read_drop_option(state, block, PACKET_DATA + IBS_PCAPNG_PADDED(captured), IBS_PCAPNG_EPB_DROPCOUNT, &gap);
    interface->gaps = saturating_sum(interface->gaps, gap);
    return true;
}

static bool read_obsolete_packet(struct pcapng_state *state, struct block block, struct ibs_frame *frame,
                                 struct ibs_error *error)
{
    uint16_t index = ibs_file16(block.bytes + 8, block.big_endian);
    uint16_t gap = ibs_file16(block.bytes + 10, block.big_endian);
    if (!read_packet(state, block, index, frame, error))
        return false;
    if (gap != UINT16_MAX) {
        state->interfaces[index].gaps += gap;
        state->earlier_drops.known = true;
    }
    return true;
}

/* It has no time of its own, so it gets that of the packet before. */
static bool read_simple_packet(const struct pcapng_state *state, struct block block, struct ibs_frame *frame,
                               struct ibs_error *error)
{
    if (block.size < SIMPLE_PACKET_DATA + TRAILER_SIZE)
        return fail_too_small(block, error);
    if (state->interface_count == 0)
        return fail_no_interface(0, error);
    const struct interface *interface = &state->interfaces[0];
    uint32_t length = ibs_file32(block.bytes + 8, block.big_endian);
    uint32_t captured = MIN(length, block.size - SIMPLE_PACKET_DATA - TRAILER_SIZE);
    if (interface->snap_length)
        captured = MIN(captured, interface->snap_length);
    *frame = (struct ibs_frame){.bytes = block.bytes + SIMPLE_PACKET_DATA,
                                .time_ns = state->last_time_ns,
                                .captured = captured,
                                .length = length,
                                .link_type = interface->link_type,
                                .time_digits = interface->clock.digits};
    return captured <= IBS_MAX_FRAME_SIZE || ibs_fail_frame_size(error, captured);
}

/* Returns the number of frames that it gave, or -1. */
static int read_contents(struct pcapng_state *state, struct block block, struct ibs_frame *frame,
                         struct ibs_error *error)
{
    switch (ibs_file32(block.bytes, block.big_endian)) {
    case IBS_PCAPNG_SECTION:
        return read_section(state, block, error) ? 0 : -1;
    case IBS_PCAPNG_INTERFACE:
        return read_interface(state, block, error) ? 0 : -1;
    case IBS_PCAPNG_STATISTICS:
        return read_statistics(state, block, error) ? 0 : -1;
    case IBS_PCAPNG_ENHANCED_PACKET:
        return read_packet(state, block, ibs_file32(block.bytes + 8, block.big_endian), frame, error) ? 1 : -1;
    case IBS_PCAPNG_OBSOLETE_PACKET:
        return read_obsolete_packet(state, block, frame, error) ? 1 : -1;
    case IBS_PCAPNG_SIMPLE_PACKET:
        return read_simple_packet(state, block, frame, error) ? 1 : -1;
    case IBS_PCAPNG_JOURNAL: /* Wireshark gives these a frame number, and ours must agree */
    case IBS_PCAPNG_CUSTOM:
    case IBS_PCAPNG_CUSTOM_NO_COPY:
        *frame = (struct ibs_frame){.bytes = block.bytes,
                                    .time_ns = state->last_time_ns,
                                    .link_type = IBS_LINK_NO_PACKET,
                                    .time_digits = IBS_NANO_DIGITS};
        return 1;
    default:
        return 0;
    }
}

static bool fail_block_size(uint32_t size, struct ibs_error *error)
{
    if (size > IBS_MAX_PCAPNG_BLOCK_SIZE)
        return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: a block claims %u bytes, and the limit is %d", size,
                        IBS_MAX_PCAPNG_BLOCK_SIZE);
    return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: a block claims %u bytes, and does not end there", size);
}

static bool read_byte_order(struct pcapng_state *state, const uint8_t *section, struct ibs_error *error)
{
    state->big_endian = ibs_be32(section + 8) == IBS_PCAPNG_BYTE_ORDER_MAGIC;
    return state->big_endian || ibs_le32(section + 8) == IBS_PCAPNG_BYTE_ORDER_MAGIC ||
           ibs_fail(error, state->started ? IBS_FAULT_DAMAGED : IBS_FAULT_UNUSABLE,
                    "damaged: a pcapng section header has no byte-order mark; if the file was copied as text, copy it "
                    "again as binary");
}

/* Nearly every block is a sound enhanced packet without options. This takes a run of those, and leaves all else. */
IBS_INLINE void read_plain_packets(struct pcapng_state *state, struct ibs_cursor *cursor, bool big_endian)
{
    struct interface *interfaces = state->interfaces;
    const uint32_t interface_count = state->interface_count;
    const uint8_t *at = cursor->at;
    const uint8_t *end = cursor->end;
    struct ibs_frame *frame = cursor->frame;
    while (end - at >= PACKET_OVERHEAD && ibs_file32(at, big_endian) == IBS_PCAPNG_ENHANCED_PACKET) {
        ibs_prefetch_records(at);
        uint32_t size = ibs_file32(at + 4, big_endian);
        uint32_t index = ibs_file32(at + 8, big_endian);
        uint32_t captured = ibs_file32(at + AT_CAPTURED, big_endian);
        if (captured > IBS_MAX_FRAME_SIZE || size != PACKET_OVERHEAD + IBS_PCAPNG_PADDED(captured) ||
            size > (size_t)(end - at) || index >= interface_count ||
            ibs_file32(at + size - TRAILER_SIZE, big_endian) != size)
            break;
        make_frame(at, big_endian, &interfaces[index], index, frame++);
        at += size;
    }
    if (frame != cursor->frame)
        state->last_time_ns = frame[-1].time_ns;
    cursor->at = at;
    cursor->frame = frame;
}

static bool parse(void *opaque, struct ibs_cursor *cursor, struct ibs_error *error)
{
    struct pcapng_state *state = opaque;
    for (;;) {
        if (state->big_endian) /* a constant in each copy */
            read_plain_packets(state, cursor, true);
        else
            read_plain_packets(state, cursor, false);
        if (!ibs_cursor_has(cursor, SMALLEST_BLOCK))
            return true;
        if (ibs_le32(cursor->at) == IBS_PCAPNG_SECTION && !read_byte_order(state, cursor->at, error))
            return false;
        struct block block = {cursor->at, ibs_file32(cursor->at + 4, state->big_endian), state->big_endian};
        if (block.size < SMALLEST_BLOCK || block.size > IBS_MAX_PCAPNG_BLOCK_SIZE || block.size % 4)
            return fail_block_size(block.size, error);
        if (!ibs_cursor_has(cursor, block.size))
            return true;
        if (ibs_file32(block.bytes + block.size - TRAILER_SIZE, block.big_endian) != block.size)
            return fail_block_size(block.size, error);
        int frames = read_contents(state, block, cursor->frame, error);
        if (frames < 0)
            return false;
        cursor->frame += frames;
        cursor->at += block.size;
    }
}

static void clear(void *opaque)
{
    g_free(((struct pcapng_state *)opaque)->interfaces);
}

const struct ibs_format ibs_format_pcapng = {
    .state_size = sizeof(struct pcapng_state), .parse = parse, .drops = drops, .clear = clear};
