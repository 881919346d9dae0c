/* One MAD, with what every part of the management analysis wants to know of it. */
#ifndef IBS_ANALYSIS_MAD_MAD_VIEW_H
#define IBS_ANALYSIS_MAD_MAD_VIEW_H

#include "dissectors/mad/mad.h"
#include "lib/analysis/mad/role.h"
#include "lib/base/clock.h"
#include "lib/base/hash.h"
#include "lib/base/order.h"
#include "lib/events/notice.h"
#include "lib/events/packet.h"

/* For this long after a Trap, the same notice again can be a copy of it. */
#define IBS_NOTICE_COPY_NS (5 * IBS_SECOND_NS)
/* Clocks that disagree and queues that are emptied in turn move a frame by less. */
#define IBS_MAD_DISORDER_NS (10 * IBS_MILLISECOND_NS)

struct ibs_mad_view {
    const uint8_t *bytes;
    uint32_t size; /* where it is less than the common header, it has no role, no notice, and nothing else */
    struct ibs_mad_peer source, destination;
    struct ibs_mad_topic topic; /* here with the response bit */
    struct ibs_role role;
    /* Where it opens a request: the hash of that request's key, and what it has in common with its retries. */
    uint32_t request_hash, request_digest;
    int64_t time_ns; /* the frame's */
    bool has_notice; /* and its method is one that announces notices or confirms them */
    struct ibs_notice_view notice;

    /* Known only when its turn comes. */
    struct ibs_packet *packet;
    int64_t now_ns; /* of the struct ibs_clock */
};

/* Needs no state, so any thread can. `bytes` and `size` are what ibs_dissection_mad() gives. */
void ibs_mad_view_of(const struct ibs_dissection *packet, const uint8_t *bytes, uint32_t size, int64_t time_ns,
                     struct ibs_mad_view *mad);

/* NULL unless it is a Trap or a Report. */
static inline const struct ibs_notice_view *ibs_mad_announced(const struct ibs_mad_view *mad)
{
    return mad->has_notice && mad->role.opens ? &mad->notice : NULL;
}

#endif
