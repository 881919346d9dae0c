/* One MAD, with what every part of the management analysis wants to know of it. */
#ifndef IBS_ANALYSIS_MANAGEMENT_MAD_VIEW_H
#define IBS_ANALYSIS_MANAGEMENT_MAD_VIEW_H

#include "dissectors/mad/mad.h"
#include "lib/analysis/hash.h"
#include "lib/analysis/management/transactions.h"
#include "lib/analysis/packet.h"

#define IBS_MILLISECOND_NS INT64_C(1000000)
#define IBS_SECOND_NS (1000 * IBS_MILLISECOND_NS)
/* For this long after a Trap, the same notice again can be a copy of it. */
#define IBS_NOTICE_COPY_NS (5 * IBS_SECOND_NS)

struct ibs_mad_view {
    struct ibs_packet *packet;
    const uint8_t *bytes;
    uint32_t size; /* the common header at least */
    struct ibs_mad_peer source, destination;
    struct ibs_mad_topic topic; /* here with the response bit */
    int64_t time_ns;            /* the frame's */
    int64_t now_ns;             /* the capture's clock, which never runs back */
    bool has_notice;
    struct ibs_header notice;
    uint32_t notice_digest; /* the same for a notice and its copies */
};

/* For comparison functions: the lesser first. */
static inline int ibs_order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

#endif
