/* Rounds of resending: what set each off, and how long it took. */
#include "lib/analysis/qp/sequence.h"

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

static enum ibs_retry_cause cause_of_round(const struct ibs_flow *flow, const struct ibs_digest *digest, int64_t psn)
{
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
    if (flow->flags & IBS_FLOW_RESPONSE_GAP)
        return IBS_CAUSE_NAK;
    /* A READ is also asked again at once when its responses were lost beyond the point of capture. */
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

static void start_round(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    static const uint32_t marks[IBS_CAUSES] = {
        [IBS_CAUSE_NAK] = IBS_MARK_RETRY_AFTER_NAK,
        [IBS_CAUSE_RNR] = IBS_MARK_RETRY_AFTER_RNR,
        [IBS_CAUSE_TIMEOUT] = IBS_MARK_RETRY_AFTER_TIMEOUT,
    };
    struct ibs_flow_faults *faults = flow->faults;
    /* Requests that filled a hole were resent, not reordered, if the sender runs on from them over PSNs already seen. */
    bool runs_on = flow->transport != IBS_UC && psn >= faults->late.end && !ibs_retry_is_due(flow, step->digest);
    faults->cause = cause_of_round(flow, step->digest, psn);
    if (faults->cause == IBS_CAUSE_RNR && faults->rnr.resends_due)
        faults->rnr.resends_due--;
    step->verdict->marks |= marks[faults->cause];
    flow->flags &= ~(uint32_t)(IBS_FLOW_NAK_PENDING | IBS_FLOW_RESPONSE_GAP);
    faults->counters.retry_rounds++;
    faults->counters.retries_after_nak += faults->cause == IBS_CAUSE_NAK;
    faults->counters.retries_after_rnr += faults->cause == IBS_CAUSE_RNR;
    faults->counters.retries_after_timeout += faults->cause == IBS_CAUSE_TIMEOUT;
    if (flow->transport != IBS_UC)
        ibs_episode_note_round(flow, step, psn, may_have_stray_reply(flow, psn));
    if (flow->flags & IBS_FLOW_LATE)
        ibs_late_decide(flow, step->context, runs_on && faults->late.next == flow->next);
}

void ibs_retry_note_resent(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, bool is_misuse)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    bool starts_round = psn < flow->following;
    if (starts_round)
        start_round(flow, step, psn);
    faults->counters.retransmitted_packets++;
    step->verdict->marks |= IBS_MARK_RETRANSMISSION;
    uint64_t waited_ns = (uint64_t)ibs_elapsed_ns(flow->request_ns, step->digest->time_ns);
    if (faults->cause == IBS_CAUSE_RNR) {
        faults->counters.rnr_wait_ns += waited_ns;
        return;
    }
    faults->counters.retry_ns += waited_ns;
    if (!is_misuse && flow->transport != IBS_UC)
        ibs_episode_note_resent(flow, step, waited_ns, starts_round);
}
