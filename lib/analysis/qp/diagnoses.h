/* The findings of the transport, by the file that decides them.
 *
 * Each `review` function is called about ten times a second for a flow that asked for it, and returns whether something
 * is still undecided. Each `conclude` function is called once, when the flow is forgotten or the input ends. Both kinds
 * need the flow's `faults`. */
#ifndef IBS_ANALYSIS_QP_DIAGNOSES_H
#define IBS_ANALYSIS_QP_DIAGNOSES_H

#include "lib/analysis/qp/flow.h"

/* episodes.c: loss, a receiver that is not ready, and a silent peer. The flow is the requester where that is known. */
void ibs_episode_note_rnr_nak(struct ibs_flow *flow, const struct ibs_step *step);
/* `psn` is the requester's; INT64_MAX for a NAK whose requester is unknown. */
void ibs_episode_note_nak(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn);
/* The flow's `cause` is that of the round. `is_answered`: a reply may have come since the round before. */
void ibs_episode_note_round(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, bool is_answered);
void ibs_episode_note_resent(struct ibs_flow *flow, const struct ibs_step *step, uint64_t waited_ns, bool starts_round);
void ibs_episode_note_reply(struct ibs_flow *flow, const struct ibs_step *step);
void ibs_episode_end_if_recovered(struct ibs_flow *flow, const struct ibs_step *step);
/* All that is undecided proves to have followed an RNR NAK from before the capture. */
void ibs_episode_blame_rnr(struct ibs_flow *flow, const struct ibs_step *step);
bool ibs_episode_review(struct ibs_flow *flow, struct ibs_qp_context *context);
void ibs_episode_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* reordering.c */
void ibs_late_note(struct ibs_flow *flow, const struct ibs_step *step, int64_t end);
/* With IBS_FLOW_LATE: those requests were resent, or else reordered. */
void ibs_late_decide(struct ibs_flow *flow, struct ibs_qp_context *context, bool were_resent);
bool ibs_late_review(struct ibs_flow *flow, struct ibs_qp_context *context);

/* refusals.c: fatal NAKs, and atomics that were answered. `request` may be NULL. */
void ibs_refusal_note(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *request,
                      enum ibs_nak_code code);
void ibs_atomic_note_answered(struct ibs_flow *responder, const struct ibs_step *step);
void ibs_atomic_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* congestion.c */
void ibs_congestion_note(struct ibs_flow *flow, const struct ibs_step *step);
bool ibs_congestion_review(struct ibs_flow *flow, struct ibs_qp_context *context);
void ibs_congestion_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* bad_packets.c: wrong CRCs, and what breaks the protocol. */
void ibs_bad_crc_note(struct ibs_flow *flow, const struct ibs_step *step);
void ibs_bad_crc_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);
void ibs_flow_violate(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_violation violation);

/* coverage.c: what the capture missed, or holds twice. */
void ibs_coverage_note_copy(struct ibs_flow *flow, const struct ibs_step *step);
void ibs_coverage_note_missed(struct ibs_flow *flow, const struct ibs_step *step);
bool ibs_coverage_review(struct ibs_flow *flow, struct ibs_qp_context *context);
/* This one is for every flow, also without `faults`. */
void ibs_coverage_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* questions.c: verdicts that wait for later packets. */
void ibs_flow_ask(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_question question);
/* Answers the question for each packet before the frame that `answer` names, or with 0 for all. */
void ibs_flow_answer(struct ibs_flow *flow, struct ibs_qp_context *context, struct ibs_revision answer);

#endif
