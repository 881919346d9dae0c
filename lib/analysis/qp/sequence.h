/* The PSN sequence of a connected QP: its requests, and the replies to them. */
#ifndef IBS_ANALYSIS_QP_SEQUENCE_H
#define IBS_ANALYSIS_QP_SEQUENCE_H

#include "lib/analysis/qp/diagnoses.h"
#include "lib/analysis/qp/runs.h"

/* requests.c */
void ibs_sequence_request(struct ibs_flow *flow, const struct ibs_step *step);
/* Whether a request that is out of sequence shows that a new connection has taken the QPN. */
bool ibs_sequence_is_new_connection(const struct ibs_flow *flow, const struct ibs_step *step);

/* responses.c */
void ibs_sequence_response(struct ibs_flow *responder, const struct ibs_step *step);
/* Whether a reply of a paired responder is unlikely to be for its peer. */
bool ibs_sequence_is_foreign_reply(const struct ibs_flow *responder, const struct ibs_digest *digest);

/* retries.c: for requests below the highest PSN requested. */
bool ibs_retry_is_due(const struct ibs_flow *flow, const struct ibs_digest *digest);
/* Whether the originals are known to arrive, so that a reply is timed from the first send. */
bool ibs_retry_is_needless(const struct ibs_flow *flow);
struct ibs_resent {
    int64_t psn;
    uint32_t signs; /* enum ibs_setback_sign */
    bool is_misuse; /* another operation took the PSN */
};
void ibs_retry_note_resent(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_resent *resent);

/* A FIRST or MIDDLE packet teaches the MTU; after that, every payload must agree with it. */
IBS_INLINE void ibs_sequence_check_mtu(struct ibs_flow *flow, const struct ibs_step *step,
                                       const struct ibs_opcode *opcode)
{
    uint32_t payload = step->digest->payload_length;
    bool last = opcode->traits & IBS_OP_LAST;
    if (G_LIKELY((payload == flow->mtu) | (last & (payload < flow->mtu))) || step->digest->violation)
        return;
    if (flow->mtu)
        ibs_flow_violate(flow, step, last ? IBS_VIOLATION_OVER_MTU : IBS_VIOLATION_NOT_MTU);
    else if (!last)
        ibs_runs_learn_mtu(flow, payload);
}

#endif
