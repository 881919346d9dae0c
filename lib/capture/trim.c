/* Frames made smaller for recording. */
#include "lib/capture/trim.h"

#include <glib.h>

#include "lib/capture/erf.h"

enum {
    UNWRAPPED_ERF_PORT = 1 /* how ibdump marks them */
};

struct ibs_frame ibs_frame_snap(const struct ibs_frame *frame, uint32_t snap_length)
{
    struct ibs_frame cut = *frame;
    struct ibs_frame packet = ibs_erf_payload(frame);
    if (packet.link_type != IBS_LINK_NO_PACKET && packet.captured > snap_length)
        cut.captured = (uint32_t)(packet.bytes - frame->bytes) + snap_length;
    return cut;
}

struct ibs_frame ibs_frame_unwrap_mirror(const struct ibs_frame *frame, const struct ibs_dissection *dissection)
{
    struct ibs_frame packet = ibs_erf_payload(frame);
    if (dissection->tunnel != IBS_TUNNEL_SWITCH_MIRROR || dissection->lrh == IBS_ABSENT || dissection->outer.sample)
        return *frame;
    uint32_t wrapping = (uint32_t)(dissection->lrh - dissection->link);
    if (packet.captured < wrapping + IBS_VCRC_SIZE)
        return *frame;
    packet.bytes += wrapping;
    packet.length -= wrapping + IBS_VCRC_SIZE;
    packet.captured = MIN(packet.captured - wrapping, packet.length);
    packet.interface = UNWRAPPED_ERF_PORT;
    return packet;
}
