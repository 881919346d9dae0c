/* Wireshark's frame, as our dissectors take it. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_FRAME_H
#define IBS_PLUGINS_WIRESHARK_FRAME_H

#include "dissectors/frame.h"
#include "plugins/wireshark/epan.h"

/* The frame's bytes end with those of `tvb`, and hold as long as `pinfo`. False for a record that is no packet. */
bool plugin_frame_of(tvbuff_t *tvb, packet_info *pinfo, struct ibs_frame *frame);

#endif
