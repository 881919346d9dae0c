/* Rounds of resending: what set each off, and how long it took. */
#include "lib/analysis/qp/sequence.h"
#include "lib/analysis/qp/setback.h"

/* Where the replies are in view and hold no NAK, this much silence is enough. */
#define LIKELY_TIMEOUT_NS (500 * IBS_MICROSECOND_NS)

/* An unpaired requester's replies cannot be told from its neighbours', but a NAK names the PSN to resend. */
static enum ibs_retry_cause nak_before(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    if (flow->flags & IBS_FLOW_NAK_PENDING)
        return flow->flags & IBS_FLOW_RNR_PENDING ? IBS_CAUSE_RNR : IBS_CAUSE_NAK;
    const struct ibs_path *back = flow->path->reverse;
    if (flow->peer || !back->stray.seen || back->stray.psn != digest->psn)
        return IBS_CAUSE_NONE;
    enum ibs_aeth_kind kind = ibs_syndrome_kind(back->stray.syndrome);
    if (kind == IBS_AETH_ACK)
        return IBS_CAUSE_NONE;
    return kind == IBS_AETH_RNR_NAK ? IBS_CAUSE_RNR : IBS_CAUSE_NAK;
}

bool ibs_retry_is_due(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    return flow->following < flow->next || nak_before(flow, digest) != IBS_CAUSE_NONE ||
           ibs_elapsed_ns(flow->request_ns, digest->time_ns) >= IBS_SURE_TIMEOUT_NS;
}

bool ibs_retry_is_needless(const struct ibs_flow *flow)
{
    return flow->faults && !(flow->flags & IBS_FLOW_NAK_PENDING) && ibs_timeout_is_too_short(flow);
}

static enum ibs_retry_cause cause_of_round(const struct ibs_flow *flow, const struct ibs_digest *digest,
                                           const struct ibs_resent *resent)
{
    int64_t psn = resent->psn;
    enum ibs_retry_cause cause = nak_before(flow, digest);
    if (cause == IBS_CAUSE_NONE && flow->faults->rnr.resends_due && psn <= flow->faults->rnr.psn)
        return IBS_CAUSE_RNR;
    int64_t last_ns = flow->peer ? MAX(flow->request_ns, flow->peer->last_ns) : flow->request_ns;
    int64_t silence_ns = ibs_elapsed_ns(last_ns, digest->time_ns);
    /* A sequence NAK is heeded at once, unless it too was lost. */
    if (silence_ns >= IBS_SURE_TIMEOUT_NS && cause != IBS_CAUSE_RNR)
        return IBS_CAUSE_TIMEOUT;
    if (cause != IBS_CAUSE_NONE)
        return cause;
    if (flow->flags & IBS_FLOW_RNR_PENDING)
        return IBS_CAUSE_RNR;
    /* A READ whose responses were seen, or that is asked for in part, lost some of them beyond the point of capture. */
    bool lacks_responses = digest->message == IBS_READ && (resent->signs & IBS_SIGN_ASKS_FOR_REST || psn < flow->acked);
    if (flow->flags & IBS_FLOW_RESPONSE_GAP || (lacks_responses && flow->peer && !ibs_retry_is_needless(flow)))
        return IBS_CAUSE_READ_GAP;
    bool awaits_ack = ibs_opcodes[digest->opcode].message < IBS_READ;
    int64_t waited_ns = ibs_elapsed_ns(flow->request_ns, digest->time_ns);
    if (waited_ns >= IBS_SURE_TIMEOUT_NS || (flow->peer && awaits_ack && silence_ns >= LIKELY_TIMEOUT_NS))
        return IBS_CAUSE_TIMEOUT;
    return IBS_CAUSE_UNKNOWN;
}

static bool may_have_stray_reply(const struct ibs_flow *flow, int64_t psn)
{
    const struct ibs_path *back = flow->path->reverse;
    int32_t distance = ibs_psn_distance(back->stray.psn, psn);
    return !flow->peer && back->stray.seen && back->stray.time_ns >= flow->request_ns && distance >= 0 &&
           psn + distance <= flow->next;
}

static void count_round(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_retry_cause cause)
{
    struct ibs_flow_faults *faults = flow->faults;
    faults->counters.retry_rounds++;
    if (cause == IBS_CAUSE_NAK || cause == IBS_CAUSE_READ_GAP) {
        faults->counters.retries_after_nak++;
        step->verdict->marks |= IBS_MARK_RETRY_AFTER_NAK;
    } else if (cause == IBS_CAUSE_TIMEOUT) {
        faults->counters.retries_after_timeout++;
        step->verdict->marks |= IBS_MARK_RETRY_AFTER_TIMEOUT;
    } else if (cause == IBS_CAUSE_RNR) {
        faults->counters.retries_after_rnr++;
        step->verdict->marks |= IBS_MARK_RETRY_AFTER_RNR;
        faults->rnr.resends_due -= faults->rnr.resends_due > 0;
        int64_t wait_ns = ibs_elapsed_ns(faults->rnr.time_ns, step->digest->time_ns) + 1;
        faults->rnr.shortest_wait_ns =
            faults->rnr.shortest_wait_ns ? MIN(faults->rnr.shortest_wait_ns, wait_ns) : wait_ns;
    }
}

/* Requests that filled a hole were resent, not reordered, if the sender runs on from them over PSNs already seen, with
 * no reason to start just here. */
static bool continues_late_requests(const struct ibs_flow *flow, const struct ibs_digest *digest, int64_t psn)
{
    const struct ibs_flow_faults *faults = flow->faults;
    if (flow->transport == IBS_UC || faults->late.next != flow->next || faults->late.is_sure)
        return false;
    bool nak_names_another =
        flow->flags & IBS_FLOW_NAK_PENDING && (faults->nak_psn < faults->late.first || faults->nak_psn > psn);
    return ibs_late_may_be_earlier_round(flow) ||
           (psn >= faults->late.end && (nak_names_another || !ibs_retry_is_due(flow, digest)));
}

static void start_round(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_resent *resent)
{
    struct ibs_flow_faults *faults = flow->faults;
    const struct ibs_digest *digest = step->digest;
    /* A requester that misses a response goes back to it, and no further. */
    if (resent->psn < faults->missed.first_skipped)
        flow->flags &= ~(uint32_t)IBS_FLOW_RESPONSE_GAP;
    uint32_t signs = resent->signs | (flow->flags & IBS_FLOW_RESPONSE_GAP ? IBS_SIGN_RESPONSES_MISSING : 0);
    uint64_t late_packets = 0;
    if (flow->flags & IBS_FLOW_LATE) {
        bool runs_on = continues_late_requests(flow, digest, resent->psn);
        late_packets = runs_on ? faults->late.packets : 0;
        if (runs_on)
            signs |= faults->late.first < faults->predating_end ? IBS_SIGN_PREDATES : IBS_SIGN_IN_HOLE;
        ibs_late_decide(flow, step->context, runs_on);
    }
    faults->round.cause = cause_of_round(flow, digest, resent);
    faults->round.psn = digest->psn;
    flow->flags &= ~(uint32_t)(IBS_FLOW_NAK_PENDING | IBS_FLOW_RESPONSE_GAP);
    if (flow->transport != IBS_UC && !resent->is_misuse) {
        ibs_stall_note_round(flow, step, may_have_stray_reply(flow, resent->psn));
        ibs_setback_note_round(flow, step, signs);
        ibs_setback_note_resent(flow, late_packets, 0);
    }
    count_round(flow, step, faults->round.cause);
    faults->round.next = flow->next;
}

/* An adapter that repeats selectively sends just the packet that a NAK names, and may skip many to get there. */
static bool starts_round(const struct ibs_flow *flow, int64_t psn)
{
    return psn < flow->following ||
           (psn > flow->following && flow->flags & IBS_FLOW_NAK_PENDING && psn == flow->faults->nak_psn);
}

void ibs_retry_note_resent(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_resent *resent)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (starts_round(flow, resent->psn))
        start_round(flow, step, resent);
    faults->counters.retransmitted_packets++;
    step->verdict->marks |= IBS_MARK_RETRANSMISSION;
    uint64_t waited_ns = (uint64_t)ibs_elapsed_ns(flow->request_ns, step->digest->time_ns);
    if (faults->round.cause == IBS_CAUSE_RNR) {
        ibs_rnr_note_wait(flow, waited_ns);
        return;
    }
    faults->counters.retry_ns += waited_ns;
    faults->history.messages_acked_before += faults->round.follows_ack && resent->psn < flow->acked &&
                                             ibs_opcodes[step->digest->opcode].traits & IBS_OP_LAST;
    if (!resent->is_misuse)
        ibs_setback_note_resent(flow, 1, waited_ns);
}
