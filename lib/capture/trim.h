/* Frames made smaller for recording. The results point into the frame given. */
#ifndef IBS_CAPTURE_TRIM_H
#define IBS_CAPTURE_TRIM_H

#include "dissectors/dissect.h"

/* The first `snap_length` bytes of the packet. An ERF header does not count. */
struct ibs_frame ibs_frame_snap(const struct ibs_frame *frame, uint32_t snap_length);
/* The packet that an InfiniBand switch has wrapped for its mirror port; any other frame stays as it is. */
struct ibs_frame ibs_frame_unwrap_mirror(const struct ibs_frame *frame, const struct ibs_dissection *dissection);

#endif
