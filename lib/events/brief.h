/* What a series over time needs of a frame. It costs far less than a packet with its dissection and its verdict. */
#ifndef IBS_EVENTS_BRIEF_H
#define IBS_EVENTS_BRIEF_H

#include "lib/events/packet.h"

struct ibs_brief {
    ibs_frame_id frame;
    int64_t time_ns;
    uint32_t qp, requester; /* as in the verdict */
    uint32_t marks;         /* the same, but for those that any packet may have, such as IBS_MARK_TRUNCATED */
    uint32_t wire_length, new_bytes;
    uint32_t psn;    /* of an RDMA packet */
    uint8_t content; /* enum ibs_content */
    bool is_request;
    bool may_be_resent; /* IBS_ASKS_IF_RESENT is open */
};

/* Is given every frame, once and in order. */
struct ibs_brief_taker {
    void (*take)(void *context, const struct ibs_brief *briefs, size_t count); /* NULL: nobody wants them */
    void *context;
};

struct ibs_brief ibs_brief_of(const struct ibs_packet *packet);

#endif
