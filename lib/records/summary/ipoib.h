/* IP over InfiniBand (RFC 4391) inside a SEND. */
#ifndef IBS_RECORDS_SUMMARY_IPOIB_H
#define IBS_RECORDS_SUMMARY_IPOIB_H

#include "lib/base/text.h"

/* Appends ": IPoIB" and the inner addresses, or nothing. No header marks a payload as IPoIB, so it must agree with
 * itself: the encapsulation, the inner header, and a length that fits the packet. */
void ibs_append_ipoib_summary(GString *text, const struct ibs_dissection *packet);

#endif
