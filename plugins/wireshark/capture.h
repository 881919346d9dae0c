/* The analysis of the capture that is open. It sees each frame once, however often Wireshark dissects it. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_CAPTURE_H
#define IBS_PLUGINS_WIRESHARK_CAPTURE_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/qp/row.h"
#include "plugins/wireshark/epan.h"

/* What later frames showed about one frame. On the first pass, only the findings that the frame itself decides. */
struct plugin_hindsight {
    uint32_t reply;                  /* the frame that acknowledges or answers it, or 0 */
    struct ibs_finding_set findings; /* beyond those of its verdict */
    const GSList *summaries; /* const struct ibs_finding *: those of the whole capture that start at this frame */
};

void plugin_capture_register(module_t *preferences);

/* From `frame` it fills in the rest of the packet. */
void plugin_capture_analyse(const packet_info *pinfo, struct ibs_packet *packet, struct plugin_hindsight *hindsight);
/* After that, for an sFlow datagram: makes the packet each of its samples in turn, `place` counting them from 0. */
bool plugin_capture_next_sample(const packet_info *pinfo, struct ibs_packet *packet, uint32_t place);
/* The last frame has been read. */
void plugin_capture_finish(void);

/* Why the analysis ended before this frame, or NULL. */
const char *plugin_capture_failure(uint32_t frame);
/* The QP that a verdict names, as far as it is known by now. */
bool plugin_capture_qp(uint32_t id, struct ibs_qp_row *row);
/* As in the verdict of that frame. */
uint32_t plugin_capture_speaker(uint32_t frame);
/* The index of a frame's connection as it stands now, or 0. A direction gives up its own when it is paired. */
uint32_t plugin_capture_connection(uint32_t frame);
/* As ibs_analysis_findings(). */
GPtrArray *plugin_capture_findings(void);

#endif
