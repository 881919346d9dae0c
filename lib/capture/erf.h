/* What a capture's reader, filter and writer need of the ERF record header. */
#ifndef IBS_CAPTURE_ERF_H
#define IBS_CAPTURE_ERF_H

#include "dissectors/erf.h"
#include "lib/capture/format.h"

/* The capture port that the record came from. */
IBS_INLINE uint32_t ibs_erf_port(const uint8_t *header)
{
    return header[IBS_ERF_AT_FLAGS] % (unsigned)IBS_ERF_PORTS;
}

int64_t ibs_erf_time_ns(const uint8_t *header);
uint16_t ibs_erf_counted_loss(const uint8_t *header);

/* Records lost just before this one. */
IBS_INLINE uint16_t ibs_erf_loss(const uint8_t *header)
{
    return __builtin_expect(ibs_be16(header + IBS_ERF_AT_LOSS) != 0, 0) ? ibs_erf_counted_loss(header) : 0;
}

/* The packet inside an ERF frame, or else any other frame itself. The link type is IBS_LINK_NO_PACKET where the record
 * holds no Ethernet, IP or InfiniBand. */
struct ibs_frame ibs_erf_payload(const struct ibs_frame *frame);

/* ibdump's header for a frame of link type 247, whose lengths must leave room for it in 16 bits. */
void ibs_erf_write_header(uint8_t header[IBS_ERF_FIXED_SIZE], const struct ibs_frame *frame);

enum ibs_likeness {
    IBS_UNLIKE,
    IBS_LIKE,
    IBS_TOO_EARLY_TO_TELL
};

/* A bare ERF file has no magic number: it is known by its first records. */
enum ibs_likeness ibs_erf_likeness(const uint8_t *bytes, size_t size);

#endif
