/* Holds the requests that are open, until an answer comes or the wait is over. */
#ifndef IBS_ANALYSIS_MAD_MATCHER_H
#define IBS_ANALYSIS_MAD_MATCHER_H

#include "lib/analysis/fabric/learn.h"
#include "lib/analysis/mad/failures.h"
#include "lib/analysis/mad/strays.h"

/* Requests wait in one table for each length of wait. */
enum ibs_wait {
    IBS_WAIT_FOR_AGENT,
    IBS_WAIT_FOR_REPRESS,
    IBS_WAIT_FOR_SERVICE,
    IBS_WAITS
};

struct ibs_matcher {
    struct ibs_aging_table open[IBS_WAITS];
    struct ibs_aging_table
        overtakers; /* of each responder and topic, the latest request answered before an older one */
    struct ibs_strays strays;
    bool ids_were_shared;
    int64_t ticked_ns;
    int64_t leap_from_ns, leap_to_ns; /* the latest time that the clock passed a whole wait in one step */
    struct ibs_mad_summary *summary;
    struct ibs_event_stream *events;
    struct ibs_fabric *fabric;
};

enum ibs_match {
    IBS_MATCH_REQUEST,
    IBS_MATCH_RETRY,
    IBS_MATCH_ANSWER,
    IBS_MATCH_STRAY, /* an answer to no request that is open */
};

/* The caller sets the members from `summary` on. */
void ibs_matcher_init(struct ibs_matcher *matcher);
void ibs_matcher_clear(struct ibs_matcher *matcher);
/* Fills in the request's members of a view whose role opens one. */
void ibs_matcher_prepare(struct ibs_mad_view *mad);
/* As ibs_aging_expect(). */
void ibs_matcher_expect(struct ibs_matcher *matcher, const struct ibs_mad_view *mad);
/* Adds to the verdict. With `seen_before`, an answer that matches nothing is a repeat, and is not counted. */
enum ibs_match ibs_matcher_feed(struct ibs_matcher *matcher, const struct ibs_mad_view *mad, bool seen_before);
void ibs_matcher_tick(struct ibs_matcher *matcher);
void ibs_matcher_finish(struct ibs_matcher *matcher);

#endif
