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

/* For the inline functions below alone. */
void ibs_flight_measure(struct ibs_flow *flow);
void ibs_runs_note_size(struct ibs_flow *flow, const struct ibs_run *run);

IBS_INLINE void ibs_retired_note(struct ibs_retired *retired, const struct ibs_run *run)
{
    retired->end = ibs_run_end(run);
    retired->last_span = run->span;
    retired->last_kind = run->kind;
    retired->last_flags = run->flags;
}

/* A request of this many bytes follows all others. */
IBS_INLINE void ibs_flight_add(struct ibs_flow *flow, const struct ibs_digest *digest, uint32_t bytes)
{
    if (flow->acked >= flow->next && flow->flight.acked_ns)
        flow->flight.idle_ns += (uint64_t)ibs_elapsed_ns(flow->flight.acked_ns, digest->time_ns);
    flow->flight.bytes += bytes;
}

/* A reply is about to acknowledge more. */
IBS_INLINE void ibs_flight_note_reply(struct ibs_flow *flow, const struct ibs_digest *digest)
{
    flow->flight.acked_ns = digest->time_ns;
    if (G_UNLIKELY(flow->flight.bytes > flow->flight.most_bytes))
        ibs_flight_measure(flow);
}

IBS_INLINE void ibs_runs_drop_head(struct ibs_flow *flow)
{
    const struct ibs_run *run = ibs_runs_head(flow);
    if (G_UNLIKELY(run->bytes > flow->retired.largest_acked && flow->retired.largest_acked != UINT16_MAX))
        ibs_runs_note_size(flow, run);
    flow->flight.bytes = flow->run_count > 1 ? flow->flight.bytes - MIN(flow->flight.bytes, run->bytes) : 0;
    flow->run_head = --flow->run_count ? (uint16_t)(flow->run_head + 1) : 0;
}

/* For a head that is a whole message, with no hole before it and no fatal NAK. */
IBS_INLINE void ibs_runs_retire_whole_head(struct ibs_flow *flow)
{
    const struct ibs_run *run = ibs_runs_head(flow);
    ibs_tallies_add(&flow->retired.messages, run->kind, run->bytes);
    ibs_histogram_add(&flow->retired.sizes, run->bytes);
    ibs_retired_note(&flow->retired, run);
    ibs_runs_drop_head(flow);
}

void ibs_runs_retire_head(struct ibs_flow *flow);
/* Retires all, since the flow has ended, and frees their memory. */
void ibs_runs_settle(struct ibs_flow *flow);
/* The counts as they would be after ibs_runs_settle(). */
void ibs_runs_preview(const struct ibs_flow *flow, struct ibs_tally messages[IBS_MESSAGE_KINDS],
                      struct ibs_message_faults *faults);
/* The PSNs that the capture has missed, if none of them comes late. */
uint64_t ibs_runs_missed(const struct ibs_flow *flow);
/* True where this one packet lies in a hole that was retired, and so was acknowledged and never seen. It then counts.
 */
bool ibs_runs_fill_retired(struct ibs_flow *flow, const struct ibs_run *packet);

#endif
