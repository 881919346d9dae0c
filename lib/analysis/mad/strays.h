/* Answers to no open request. Each is held for a moment, since a capture may record it before its request. */
#ifndef IBS_ANALYSIS_MAD_STRAYS_H
#define IBS_ANALYSIS_MAD_STRAYS_H

#include "lib/analysis/mad/summary.h"
#include "lib/events/stream.h"

struct ibs_strays {
    struct ibs_aging_table held;
    int64_t expected_until_ns; /* until then, each try of a request may still draw an answer of its own */
    struct ibs_mad_summary *summary;
    struct ibs_event_stream *events;
};

void ibs_strays_init(struct ibs_strays *strays, struct ibs_mad_summary *summary, struct ibs_event_stream *events);
void ibs_strays_clear(struct ibs_strays *strays);
void ibs_strays_hold(struct ibs_strays *strays, const struct ibs_mad_view *answer);
/* Whether the answer to this new request has come already. It then counts as answered. */
bool ibs_strays_claim(struct ibs_strays *strays, const struct ibs_mad_view *request);
/* Counts as stray those that have waited long enough, or with `ended` all. */
void ibs_strays_settle(struct ibs_strays *strays, bool ended);

#endif
