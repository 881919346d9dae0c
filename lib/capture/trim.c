/* Frames made smaller for recording. */
#include "lib/capture/trim.h"

#include <glib.h>

#include "lib/capture/erf.h"

/* As ibdump's --decap has them. */
enum {
    AT_MIRROR_TYPE = 10,
    MIRROR_TYPE = 0x1123,
    MIRROR_HEADER_SIZE = 16,
    MIRROR_TRAILER_SIZE = 2,
    UNWRAPPED_ERF_PORT = 1,
};

struct ibs_frame ibs_frame_snap(const struct ibs_frame *frame, uint32_t snap_length)
{
    struct ibs_frame cut = *frame;
    struct ibs_frame packet = ibs_erf_payload(frame);
    if (packet.link_type != IBS_LINK_NO_PACKET && packet.captured > snap_length)
        cut.captured = (uint32_t)(packet.bytes - frame->bytes) + snap_length;
    return cut;
}

struct ibs_frame ibs_frame_unwrap_mirror(const struct ibs_frame *frame)
{
    struct ibs_frame packet = ibs_erf_payload(frame);
    if (packet.link_type != IBS_LINK_INFINIBAND || packet.captured < MIRROR_HEADER_SIZE ||
        packet.length < MIRROR_HEADER_SIZE + MIRROR_TRAILER_SIZE ||
        ibs_be16(packet.bytes + AT_MIRROR_TYPE) != MIRROR_TYPE)
        return *frame;
    packet.bytes += MIRROR_HEADER_SIZE;
    packet.length -= MIRROR_HEADER_SIZE + MIRROR_TRAILER_SIZE;
    packet.captured = MIN(packet.captured - MIRROR_HEADER_SIZE, packet.length);
    packet.interface = UNWRAPPED_ERF_PORT;
    return packet;
}
