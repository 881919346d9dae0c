/* Reads classic pcap. */
#include <glib.h>

#include "lib/capture/erf.h"
#include "lib/capture/pcap_file.h"

enum {
    FILE_HEADER_SIZE = 24,
    RECORD_HEADER_SIZE = 16,
    ERF_TWO_MILLISECONDS = UINT32_MAX / 500
};

struct pcap_state {
    bool started;
    bool big_endian;
    bool nanoseconds;
    bool fractions_are_wrong; /* one was a second or more */
    uint16_t link_type;
    uint64_t lost;
};

static bool is_magic(uint32_t word)
{
    return word == IBS_PCAP_MAGIC_MICRO || word == IBS_PCAP_MAGIC_NANO;
}

static bool read_file_header(struct pcap_state *state, const uint8_t *header, struct ibs_error *error)
{
    bool big_endian = is_magic(ibs_be32(header));
    uint16_t version = ibs_file16(header + 4, big_endian);
    if (version != IBS_PCAP_VERSION_MAJOR)
        return ibs_fail(error, state->started ? IBS_FAULT_DAMAGED : IBS_FAULT_UNUSABLE,
                        "pcap version %u is not read; convert it with 'editcap -F pcapng'", version);
    state->started = true;
    state->big_endian = big_endian;
    state->nanoseconds = ibs_file32(header, big_endian) == IBS_PCAP_MAGIC_NANO;
    state->fractions_are_wrong = false;
    state->link_type = (uint16_t)ibs_file32(header + 20, big_endian); /* the top half describes the FCS */
    return true;
}

/* A file header, which `cat` also leaves between records. Its time zone, always 0, lies where their length does. */
IBS_INLINE bool is_file_header(const uint8_t *record)
{
    return is_magic(ibs_le32(record)) || is_magic(ibs_be32(record));
}

IBS_INLINE bool is_zeros(const uint8_t *record)
{
    return (ibs_le64(record) | ibs_le64(record + 8)) == 0;
}

/* Some writers put nanoseconds under the magic for microseconds. In a second's first millisecond those look possible,
 * and only the ERF header's own time gives them away. */
G_GNUC_NO_INLINE static void weigh_erf_time(struct pcap_state *state, struct ibs_frame *frame, int64_t fraction,
                                            int64_t tick_ns)
{
    int64_t erf_ns = ibs_erf_time_ns(frame->bytes);
    int64_t as_nanoseconds = frame->time_ns - fraction * tick_ns + fraction;
    state->fractions_are_wrong |= fraction * tick_ns >= IBS_SECOND_NS;
    if (erf_ns && (state->fractions_are_wrong || (!state->nanoseconds && ABS(erf_ns - as_nanoseconds) < fraction))) {
        frame->time_ns = erf_ns;
        frame->time_digits = IBS_NANO_DIGITS;
    }
}

/* Stops for want of bytes, which gives true, or at what is no good record. The flags are constants in each copy. */
IBS_INLINE bool read_records(struct pcap_state *state, struct ibs_cursor *shared, bool big_endian, bool erf)
{
    struct ibs_cursor cursor = *shared;
    const int64_t tick_ns = state->nanoseconds ? 1 : 1000;
    const uint8_t digits = state->nanoseconds ? IBS_NANO_DIGITS : IBS_MICRO_DIGITS;
    const uint16_t link_type = state->link_type;
    bool good = true;
    while (ibs_cursor_has(&cursor, RECORD_HEADER_SIZE)) {
        const uint8_t *record = cursor.at;
        ibs_prefetch_records(record);
        uint32_t captured = ibs_file32(record + 8, big_endian);
        if (G_UNLIKELY(captured - 1 >= IBS_MAX_FRAME_SIZE) &&
            (captured || is_file_header(record) || is_zeros(record))) {
            good = false;
            break;
        }
        if (!ibs_cursor_has(&cursor, (size_t)captured + RECORD_HEADER_SIZE))
            break;
        struct ibs_frame *frame = cursor.frame++;
        uint32_t length = ibs_file32(record + 12, big_endian);
        int64_t fraction = ibs_file32(record + 4, big_endian);
        frame->time_ns = ibs_file32(record, big_endian) * IBS_SECOND_NS + fraction * tick_ns;
        frame->bytes = record + RECORD_HEADER_SIZE;
        frame->captured = captured;
        frame->length = MAX(length, captured);
        frame->interface = 0;
        frame->link_type = link_type;
        frame->time_digits = digits;
        if (erf && captured >= IBS_ERF_FIXED_SIZE) {
            frame->interface = ibs_erf_port(record + RECORD_HEADER_SIZE);
            state->lost += ibs_erf_loss(record + RECORD_HEADER_SIZE);
            if (G_UNLIKELY(fraction * tick_ns >= IBS_SECOND_NS || state->fractions_are_wrong ||
                           ibs_le32(frame->bytes) < ERF_TWO_MILLISECONDS))
                weigh_erf_time(state, frame, fraction, tick_ns);
        }
        cursor.at = record + RECORD_HEADER_SIZE + captured;
    }
    *shared = cursor;
    return good;
}

static bool read_any_records(struct pcap_state *state, struct ibs_cursor *cursor)
{
    bool erf = state->link_type == IBS_LINK_ERF;
    if (state->big_endian)
        return read_records(state, cursor, true, erf);
    return erf ? read_records(state, cursor, false, true) : read_records(state, cursor, false, false);
}

static bool parse(void *opaque, struct ibs_cursor *cursor, struct ibs_error *error)
{
    struct pcap_state *state = opaque;
    while (!state->started || !read_any_records(state, cursor)) {
        if (!is_file_header(cursor->at))
            return is_zeros(cursor->at)
                       ? ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: zeros stand where a record should")
                       : ibs_fail_frame_size(error, ibs_file32(cursor->at + 8, state->big_endian));
        if (!ibs_cursor_has(cursor, FILE_HEADER_SIZE))
            break;
        if (!read_file_header(state, cursor->at, error))
            return false;
        cursor->at += FILE_HEADER_SIZE;
    }
    return true;
}

/* pcap has no count of its own, and ibdump leaves ERF's at 0 whatever it lost. */
static struct ibs_drops drops(const void *opaque)
{
    const struct pcap_state *state = opaque;
    return (struct ibs_drops){.count = state->lost, .known = state->lost > 0};
}

const struct ibs_format ibs_format_pcap = {.state_size = sizeof(struct pcap_state), .parse = parse, .drops = drops};
