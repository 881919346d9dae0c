/* The capture file formats: each cuts bytes into frames. */
#ifndef IBS_CAPTURE_FORMAT_H
#define IBS_CAPTURE_FORMAT_H

#include "dissectors/bytes.h"
#include "lib/base/clock.h"
#include "lib/capture/source.h"

/* A parser moves `at` past the whole records, and `frame` past the frames that it made of them. */
struct ibs_cursor {
    const uint8_t *at;
    const uint8_t *end;
    struct ibs_frame *frame;
    size_t wanted; /* the bytes from `at` on that it needs to get further: more than there are */
};

/* What a capture says that it dropped. */
struct ibs_drops {
    uint64_t count;
    bool known;
};

struct ibs_format {
    size_t state_size; /* the state starts as zeros */
    /* False at a bad record, which `at` is left on. The error's message is a clause, without the file's name. */
    bool (*parse)(void *state, struct ibs_cursor *cursor, struct ibs_error *error);
    struct ibs_drops (*drops)(const void *state);
    void (*clear)(void *state); /* or NULL */
};

extern const struct ibs_format ibs_format_pcap, ibs_format_pcapng, ibs_format_erf;

/* Whether `size` bytes are there. If not, the cursor asks for them. */
IBS_INLINE bool ibs_cursor_has(struct ibs_cursor *cursor, size_t size)
{
    if (__builtin_expect((size_t)(cursor->end - cursor->at) >= size, 1))
        return true;
    cursor->wanted = size;
    return false;
}

/* Each record's place depends on the length of the one before, so the processor cannot load ahead by itself. */
IBS_INLINE void ibs_prefetch_records(const uint8_t *at)
{
    enum {
        AHEAD = 1024,
        CACHE_LINE = 64
    };
    __builtin_prefetch(at + AHEAD);
    __builtin_prefetch(at + AHEAD + CACHE_LINE);
}

IBS_INLINE uint16_t ibs_file16(const uint8_t *at, bool big_endian)
{
    return big_endian ? ibs_be16(at) : ibs_le16(at);
}

IBS_INLINE uint32_t ibs_file32(const uint8_t *at, bool big_endian)
{
    return big_endian ? ibs_be32(at) : ibs_le32(at);
}

IBS_INLINE uint64_t ibs_file64(const uint8_t *at, bool big_endian)
{
    return big_endian ? ibs_be64(at) : ibs_le64(at);
}

static inline bool ibs_fail_frame_size(struct ibs_error *error, uint32_t captured)
{
    return ibs_fail(error, IBS_FAULT_DAMAGED, "damaged: a record claims %u bytes, and the limit is %d", captured,
                    IBS_MAX_FRAME_SIZE);
}

#endif
