/* What happened in a packet, in one line without its time and addresses. */
#ifndef IBS_RECORDS_SUMMARY_SUMMARY_H
#define IBS_RECORDS_SUMMARY_SUMMARY_H

#include "lib/base/text.h"
#include "lib/events/packet.h"

/* For any frame, RDMA or not. The text is valid UTF-8 without control characters. `files`, or NULL, names the
 * inputs. */
void ibs_append_summary(GString *text, const struct ibs_packet *packet, const char *const *files);

#endif
