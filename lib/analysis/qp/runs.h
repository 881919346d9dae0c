/* A requester's unacknowledged runs, in PSN order, and the counting of messages as runs retire. */
#ifndef IBS_ANALYSIS_QP_RUNS_H
#define IBS_ANALYSIS_QP_RUNS_H

#include "lib/analysis/qp/flow.h"

/* Past these the oldest run is retired unacknowledged: it still counts, and only its latency and its holes are lost. */
enum {
    IBS_MOST_RUNS_ANSWERED = 8192,
    IBS_MOST_RUNS_UNANSWERED = 128,
    IBS_MOST_RUNS_UNRELIABLE = 16
};

IBS_INLINE struct ibs_run *ibs_runs_head(const struct ibs_flow *flow)
{
    return flow->runs + flow->run_head;
}

/* NULL where there is none. */
IBS_INLINE struct ibs_run *ibs_runs_tail(const struct ibs_flow *flow)
{
    return flow->run_count ? ibs_runs_head(flow) + flow->run_count - 1 : NULL;
}

IBS_INLINE int64_t ibs_run_end(const struct ibs_run *run)
{
    return run->first + run->span;
}

/* Adds the next packet of the run's message. */
IBS_INLINE void ibs_run_extend(struct ibs_run *run, const struct ibs_digest *digest, bool last, ibs_frame_id frame)
{
    run->span++;
    run->bytes += digest->payload_length;
    run->kind = digest->message;
    run->flags |= last ? IBS_RUN_ENDS : 0;
    run->frame = frame;
    run->time_ns = digest->time_ns;
}

/* The number of runs that start at or below `psn`. */
uint32_t ibs_runs_rank(const struct ibs_flow *flow, int64_t psn);
/* The run that covers `psn`, or NULL. */
struct ibs_run *ibs_runs_find(const struct ibs_flow *flow, int64_t psn);
/* Room for a run after all others, which the caller fills. It may retire the oldest. */
struct ibs_run *ibs_runs_append(struct ibs_flow *flow);
/* Puts a run into a hole, joined to its neighbours where they are of one message. */
void ibs_runs_fill(struct ibs_flow *flow, const struct ibs_run *run);

/* How many PSNs a READ covers. */
IBS_INLINE uint32_t ibs_read_span(uint32_t bytes, uint32_t mtu)
{
    return bytes ? ((bytes - 1) >> __builtin_ctz(mtu)) + 1 : 1;
}

/* How many it may cover while the MTU is unknown. */
uint32_t ibs_runs_longest_span(const struct ibs_flow *flow, const struct ibs_run *run);
/* The MTU is that of both directions. */
void ibs_runs_learn_mtu(struct ibs_flow *flow, uint32_t mtu);

IBS_INLINE void ibs_retired_note(struct ibs_retired *retired, const struct ibs_run *run)
{
    retired->end = ibs_run_end(run);
    retired->last_span = run->span;
    retired->last_kind = run->kind;
    retired->last_flags = run->flags;
}

IBS_INLINE void ibs_runs_drop_head(struct ibs_flow *flow)
{
    flow->run_head = --flow->run_count ? (uint16_t)(flow->run_head + 1) : 0;
}

/* For a head that is a whole message, with no hole before it and no fatal NAK. */
IBS_INLINE void ibs_runs_retire_whole_head(struct ibs_flow *flow)
{
    const struct ibs_run *run = ibs_runs_head(flow);
    flow->retired.messages[run->kind].count++;
    flow->retired.messages[run->kind].bytes += run->bytes;
    ibs_histogram_add(&flow->retired.sizes, run->bytes);
    ibs_retired_note(&flow->retired, run);
    ibs_runs_drop_head(flow);
}

void ibs_runs_retire_head(struct ibs_flow *flow);
/* Retires all, since the flow has ended, and frees their memory. */
void ibs_runs_settle(struct ibs_flow *flow);
/* What would be retired after ibs_runs_settle(), but for the sizes. */
void ibs_runs_preview(const struct ibs_flow *flow, struct ibs_retired *retired, struct ibs_message_faults *faults);

#endif
