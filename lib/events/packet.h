/* One frame with all that is known of it. */
#ifndef IBS_EVENTS_PACKET_H
#define IBS_EVENTS_PACKET_H

#include "lib/events/verdict.h"

struct ibs_packet {
    ibs_frame_id id;
    struct ibs_frame frame;
    struct ibs_dissection dissection;
    struct ibs_verdict verdict;
};

/* The bytes that it points to. */
static inline size_t ibs_packet_size(const struct ibs_packet *packet)
{
    return (size_t)packet->frame.captured + packet->verdict.reassembled_size;
}

/* The copy points into `bytes`, which has room for ibs_packet_size(). */
void ibs_packet_copy(struct ibs_packet *copy, uint8_t *bytes, const struct ibs_packet *packet);

/* The dissection's headers, then "analysis". On the last segment of an RMPP transfer, the attribute or the table is
 * that of the whole transfer, and its bytes lie in `verdict.reassembled`. */
size_t ibs_packet_headers(const struct ibs_packet *packet, struct ibs_header headers[IBS_MAX_HEADERS]);

/* ibs_layout_at(), then the verdict's layout. NULL past the last. */
const struct ibs_layout *ibs_packet_layout_at(size_t index);

#endif
