/* What happened in a packet, in one line without its time and addresses. */
#ifndef IBS_TEXT_SUMMARY_H
#define IBS_TEXT_SUMMARY_H

#include "lib/analysis/packet.h"
#include "lib/text/text.h"

/* For any frame, RDMA or not. The text is valid UTF-8 without control characters. */
void ibs_append_summary(GString *text, const struct ibs_packet *packet);

#endif
