/* What the files that judge setbacks share. */
#ifndef IBS_ANALYSIS_QP_SETBACK_H
#define IBS_ANALYSIS_QP_SETBACK_H

#include "lib/analysis/qp/diagnoses.h"

/* The sums of the evidence that a setback gives. */
enum {
    IBS_SUM_LOST_NS,
    IBS_SUM_RESENT,
    IBS_SUM_NAKS,
    IBS_SUM_AFTER_NAK,
    IBS_SUM_AFTER_READ_GAP,
    IBS_SUM_AFTER_TIMEOUT,
    IBS_SUM_AFTER_UNKNOWN,
    IBS_SUM_OWN /* the diagnosis says */
};

#define IBS_LEAST_PATIENCE_NS IBS_SECOND_NS

static inline bool ibs_message_takes_receive(enum ibs_message message)
{
    return message < IBS_WRITE || message == IBS_WRITE_IMM;
}

/* Those that no RNR NAK caused. */
static inline uint64_t ibs_setback_rounds(const struct ibs_setback *setback)
{
    const uint64_t *rounds = setback->rounds;
    return rounds[IBS_CAUSE_NAK] + rounds[IBS_CAUSE_READ_GAP] + rounds[IBS_CAUSE_TIMEOUT] + rounds[IBS_CAUSE_UNKNOWN];
}

/* Whether the requester has got past its PSN, as far as the capture shows. */
static inline bool ibs_setback_is_over(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    if (flow->flags & IBS_FLOW_ANSWERED)
        return ibs_psn_distance(setback->psn, flow->acked) < 0;
    return setback->next && flow->next > setback->next;
}

static inline bool ibs_replies_are_in_view(const struct ibs_flow *flow)
{
    const struct ibs_path *path = flow->path;
    return flow->flags & IBS_FLOW_ANSWERED || flow->paired_by == IBS_PAIRED_BY_CM ||
           (path->reverse->has_responses && path->is_ambiguous);
}

/* causes.c */
struct ibs_evidence ibs_setback_evidence(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                         const struct ibs_diagnosis *diagnosis);
/* "2 sequence NAKs, 9 packets resent (2 rounds after a NAK), 3 ms lost" */
void ibs_append_setback_sums(GString *text, const struct ibs_evidence *evidence);
void ibs_append_time_lost(GString *text, const struct ibs_evidence *evidence);
/* Whether no later packet could show another cause than loss. */
bool ibs_setback_is_plain_loss(const struct ibs_flow *flow, const struct ibs_setback *setback);
/* Whether a second answer may still come. */
bool ibs_setback_awaits_second_answer(const struct ibs_setback *setback, int64_t quiet_ns);
bool ibs_timeout_is_too_short(const struct ibs_flow *flow);
/* Its diagnosis is NULL where an RNR NAK explains the setback. */
struct ibs_evidence ibs_setback_judge(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                      const struct ibs_qp_context *context);

/* silence.c */
void ibs_stall_note_round(struct ibs_flow *flow, const struct ibs_step *step, bool may_be_answered);
enum ibs_stall_state {
    IBS_STALL_OPEN,
    IBS_STALL_PROVED,  /* the request never gets through */
    IBS_STALL_UNPROVED /* it is over or has no more time, and is an ordinary setback */
};
/* For a setback that is not over. */
enum ibs_stall_state ibs_stall_state(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                     const struct ibs_qp_context *context, bool ended);
/* For a setback that is not over: whether no packet of its size is known to get through. */
bool ibs_stall_may_be_black_hole(const struct ibs_flow *flow, const struct ibs_setback *setback);
/* Whether the setback is the stall that was told. At a black hole, the NAK may name another PSN than any resend. */
bool ibs_stall_explains(const struct ibs_flow *flow, const struct ibs_setback *setback);
/* Of one that is proved: what it has cost since it was last told. */
struct ibs_evidence ibs_stall_evidence(struct ibs_flow *flow, const struct ibs_setback *setback,
                                       const struct ibs_qp_context *context);

#endif
