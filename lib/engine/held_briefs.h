/* Passes briefs on in their order, each once it is known whether its packet was resent. */
#ifndef IBS_ENGINE_HELD_BRIEFS_H
#define IBS_ENGINE_HELD_BRIEFS_H

#include <glib.h>

#include "lib/events/brief.h"

/* Its owner sets `taker`. */
struct ibs_held_briefs {
    struct ibs_brief_taker taker;
    GArray *briefs; /* or NULL */
    guint oldest;
};

void ibs_held_briefs_clear(struct ibs_held_briefs *held);
/* These two are for the analysis. */
struct ibs_brief_taker ibs_held_briefs_taker(struct ibs_held_briefs *held);
struct ibs_reviser ibs_held_briefs_reviser(struct ibs_held_briefs *held);
/* Passes on those whose wait is over: all, where the input has `ended`. */
void ibs_held_briefs_release(struct ibs_held_briefs *held, bool ended);
/* The time of the oldest; `otherwise` where none is held. */
int64_t ibs_held_briefs_oldest_ns(const struct ibs_held_briefs *held, int64_t otherwise);

#endif
