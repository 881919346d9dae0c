/* An estimate of the interrupts that each host's receive completions would raise under each profile of Linux's
 * rdma_dim. It takes all of a host's QPs to share one completion queue that is always armed. */
#ifndef IBS_ANALYSIS_SERIES_MODERATION_H
#define IBS_ANALYSIS_SERIES_MODERATION_H

#include <glib.h>

#include "dissectors/address.h"
#include "lib/events/packet.h"

enum {
    IBS_MODERATION_PROFILES = 9,
    IBS_MAX_MODERATED_HOSTS = 1 << 16
};

/* An interrupt comes when this many completions wait, or this long after the first of them. */
struct ibs_moderation_profile {
    uint32_t microseconds, completions;
};
extern const struct ibs_moderation_profile ibs_moderation_profiles[IBS_MODERATION_PROFILES];

struct ibs_moderated_queue {
    uint64_t interrupts;
    uint64_t delay_ns; /* of all completions together */
    uint64_t max_delay_ns;
    uint32_t waiting;
    uint64_t oldest_ns, arrivals_ns; /* the time of the first that waits; the sum of the others' times since then */
};

struct ibs_moderated_host {
    struct ibs_address address;
    uint64_t completions;
    uint64_t peak_completions; /* in one millisecond of the clock */
    uint64_t active_ns;        /* from its first completion to its last */
    int64_t last_ns;
    uint64_t in_last_millisecond;
    struct ibs_moderated_queue queues[IBS_MODERATION_PROFILES];
};

struct ibs_moderation;

struct ibs_moderation *ibs_moderation_new(void);
void ibs_moderation_free(struct ibs_moderation *moderation);
/* Takes any frame. MADs do not count: the kernel receives them on queues of its own. */
void ibs_moderation_feed(struct ibs_moderation *moderation, const struct ibs_packet *packet);
/* Lets the timers run out. Gives its own array of struct ibs_moderated_host *, the busiest first. */
const GPtrArray *ibs_moderation_finish(struct ibs_moderation *moderation);
/* Completions at hosts past IBS_MAX_MODERATED_HOSTS. */
uint64_t ibs_moderation_unlisted(const struct ibs_moderation *moderation);

#endif
