/* The findings of the transport, by the file that decides them.
 *
 * Each `review` function is called about ten times a second for a flow that asked for it, and returns whether something
 * is still undecided. Each `conclude` function is called once, when the flow is forgotten or the input ends. Both kinds
 * need the flow's `faults`. */
#ifndef IBS_ANALYSIS_QP_DIAGNOSES_H
#define IBS_ANALYSIS_QP_DIAGNOSES_H

#include "lib/analysis/qp/flow.h"

/* setbacks.c: NAKs and rounds of resending. The flow is the requester, or for a NAK the responder where that is
 * unknown. */
void ibs_setback_note_nak(struct ibs_flow *flow, const struct ibs_step *step, bool of_responder);
/* The flow's `round` is this one. `signs` are those that the request's place in the sequence gives. */
void ibs_setback_note_round(struct ibs_flow *flow, const struct ibs_step *step, uint32_t signs);
/* Whether this request may be an original that even its own resend has overtaken. */
bool ibs_setback_awaits_original(const struct ibs_flow *flow, const struct ibs_digest *digest);
/* A NAK can pass the point of capture before the request that it missed. */
void ibs_setbacks_note_overtaken(struct ibs_flow *flow, struct ibs_psn_range psns);
void ibs_setback_note_resent(struct ibs_flow *flow, uint64_t packets, uint64_t waited_ns);
/* `is_repeat`: the reply acknowledges nothing new. */
void ibs_setback_note_reply(struct ibs_flow *flow, const struct ibs_step *step, bool is_repeat);
/* The two have just been paired. */
void ibs_setbacks_take_over(struct ibs_flow *requester, struct ibs_flow *responder, struct ibs_qp_context *context);
bool ibs_setbacks_review(struct ibs_flow *flow, struct ibs_qp_context *context);
/* Before the runs are settled, since they show which packets vanish. */
void ibs_setbacks_conclude_stall(struct ibs_flow *flow, struct ibs_qp_context *context);
void ibs_setbacks_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* rnr.c: a receiver that is not ready, and page faults. `request` may be NULL. */
void ibs_rnr_note_nak(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *request,
                      bool of_responder);
void ibs_rnr_note_wait(struct ibs_flow *flow, uint64_t waited_ns);
void ibs_rnr_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* bad_path.c. The flow is the one whose packets may have been lost. */
void ibs_path_count_loss(struct ibs_flow *flow, ibs_frame_id frame, int64_t time_ns);
void ibs_path_discount_loss(struct ibs_flow *flow);
void ibs_path_note_proved_loss(struct ibs_flow *flow, struct ibs_qp_context *context);
void ibs_path_conclude(struct ibs_path *path, struct ibs_qp_context *context);

/* dscp.c: for a request whose DSCP is not that of the one before. */
void ibs_dscp_note_change(struct ibs_flow *flow, const struct ibs_step *step);

/* reordering.c */
void ibs_late_note_gap(struct ibs_flow *flow, const struct ibs_step *step);
/* For a request that fills a hole: below 0 where it left its sender before the packets that overtook it, above 0 where
 * it left after them, and 0 where its IPv4 identification does not tell. */
int ibs_late_sending_order(const struct ibs_flow *flow, const struct ibs_digest *digest);
void ibs_late_note(struct ibs_flow *flow, const struct ibs_step *step, struct ibs_psn_range psns);
/* Of requests, or of the responses to them. */
void ibs_late_note_overtaken(struct ibs_flow *flow, struct ibs_psn_range psns);
/* Whether a NAK for this PSN, or a round from it, follows from packets that were overtaken. */
bool ibs_late_explains(const struct ibs_flow *flow, uint32_t psn);
/* The warning, for a setback that they brought. */
extern const struct ibs_diagnosis ibs_reordering;
/* With IBS_FLOW_LATE: they start before the capture's first PSN, like a round whose cause was not captured. */
bool ibs_late_may_be_earlier_round(const struct ibs_flow *flow);
/* With IBS_FLOW_LATE: those requests were resent, or else reordered. */
void ibs_late_decide(struct ibs_flow *flow, struct ibs_qp_context *context, bool were_resent);
bool ibs_late_review(struct ibs_flow *flow, struct ibs_qp_context *context);

/* refusals.c: fatal NAKs, and atomics that were answered. `request` may be NULL. */
void ibs_refusal_note(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *request,
                      enum ibs_nak_code code);
/* For a packet that has no sequence to go by: counts it if it is a NAK, and notes one that is fatal. */
void ibs_refusal_count_alone(struct ibs_flow *responder, const struct ibs_step *step);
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
/* The flow has skipped this many PSNs, or with a negative number shown them after all. */
void ibs_coverage_note_gap(struct ibs_qp_context *context, int64_t psns);
/* Whether the capture is known to have missed packets between the flow's hosts. */
bool ibs_coverage_has_gaps(const struct ibs_flow *flow, const struct ibs_qp_context *context);
bool ibs_coverage_is_sample(const struct ibs_qp_context *context);
void ibs_coverage_review_sample(struct ibs_qp_context *context, bool ended);
bool ibs_coverage_review(struct ibs_flow *flow, struct ibs_qp_context *context);
/* This one is for every flow, also without `faults`. */
void ibs_coverage_conclude(struct ibs_flow *flow, struct ibs_qp_context *context);

/* samples.c: what sFlow sampled, in place of any sequence. */
void ibs_sample_note(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_sampling *how);

/* questions.c: verdicts that wait for later packets. */
void ibs_flow_ask(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_question question, uint32_t topic);
/* For each packet that asked it on this topic. */
void ibs_flow_answer(struct ibs_flow *flow, struct ibs_qp_context *context, struct ibs_revision answer, uint32_t topic);

#endif
