/* A requester's unacknowledged runs, in PSN order, and the counting of messages as runs retire. */
#ifndef IBS_ANALYSIS_QP_RUNS_H
#define IBS_ANALYSIS_QP_RUNS_H

#include "lib/analysis/qp/flow.h"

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

/* The packets of one message differ in kind, since only the last tells of immediate data. */
IBS_INLINE enum ibs_message ibs_message_family(enum ibs_message kind)
{
    if (kind <= IBS_SEND_INV)
        return IBS_SEND;
    return kind == IBS_WRITE_IMM ? IBS_WRITE : kind;
}

/* The number of runs that start at or below `psn`. */
uint32_t ibs_runs_rank(const struct ibs_flow *flow, int64_t psn);
/* The run that covers `psn`, or NULL. */
struct ibs_run *ibs_runs_find(const struct ibs_flow *flow, int64_t psn);
/* Room for a run after all others, which the caller fills. It may retire the oldest. */
struct ibs_run *ibs_runs_append(struct ibs_flow *flow);
/* Puts a run into a hole, joined to its neighbours where they are of one message. */
void ibs_runs_fill(struct ibs_flow *flow, const struct ibs_run *run);

/* How many PSNs a READ covers, and how many it may cover at most while the MTU is unknown. */
uint32_t ibs_read_span(uint32_t bytes, uint32_t mtu);
uint32_t ibs_runs_longest_span(const struct ibs_flow *flow, const struct ibs_run *run);
/* The MTU is that of both directions. */
void ibs_runs_learn_mtu(struct ibs_flow *flow, uint32_t mtu);

void ibs_runs_retire_head(struct ibs_flow *flow);
/* Retires all, since the flow has ended, and frees their memory. */
void ibs_runs_settle(struct ibs_flow *flow);
/* What the ledger would hold after ibs_runs_settle(), but for the sizes. */
void ibs_runs_preview(const struct ibs_flow *flow, struct ibs_ledger *ledger, struct ibs_ledger_faults *faults);

#endif
