/* Finds the requester that a reply answers, where no CM handshake tells. */
#ifndef IBS_ANALYSIS_QP_PAIRING_H
#define IBS_ANALYSIS_QP_PAIRING_H

#include "lib/analysis/qp/flow.h"

/* The unpaired requesters, ordered by path and PSN. A request only marks its flow stale, and the next search files it,
 * so that a capture with no replies pays nothing. */
struct ibs_candidates {
    GTree *tree;
    GPtrArray *stale;
};

void ibs_candidates_init(struct ibs_candidates *candidates);
void ibs_candidates_clear(struct ibs_candidates *candidates);

/* An unpaired requester's PSN has moved. */
IBS_INLINE void ibs_candidates_touch(struct ibs_candidates *candidates, struct ibs_flow *flow)
{
    if (!(flow->flags & IBS_FLOW_CANDIDATE_STALE)) {
        flow->flags |= IBS_FLOW_CANDIDATE_STALE;
        g_ptr_array_add(candidates->stale, flow);
    }
}

/* The flow is paired, closed or about to be freed. */
void ibs_candidates_withdraw(struct ibs_candidates *candidates, struct ibs_flow *flow);
/* The one requester that this reply fits, or NULL. */
struct ibs_flow *ibs_candidates_match(struct ibs_candidates *candidates, const struct ibs_flow *responder,
                                      const struct ibs_step *reply);
/* For a reply that paired nothing. Where it is its responder's first, it shows a requester out of view that is in step
 * with some in view. Gives one of those that a reply has just paired, perhaps wrongly; or NULL. */
struct ibs_flow *ibs_candidates_disproved(const struct ibs_flow *responder, const struct ibs_step *reply);

#endif
