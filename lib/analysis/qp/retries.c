/* Why requests were sent again, what it cost, and whether anybody still answers. */
#include "lib/analysis/qp/sequence.h"

/* The first transmission and the seven retries that a QP allows at most. */
enum {
    SENDS_THAT_PROVE_SILENCE = 8
};

/* Longer than any reordering, and shorter than the ACK timeouts in use. */
#define SURE_TIMEOUT_NS (20 * IBS_MILLISECOND_NS)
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
           ibs_elapsed_ns(flow->request_ns, digest->time_ns) >= SURE_TIMEOUT_NS;
}

static enum ibs_retry_cause cause_of_round(const struct ibs_flow *flow, const struct ibs_digest *digest, int64_t psn)
{
    enum ibs_retry_cause cause = nak_before(flow, digest);
    if (cause == IBS_CAUSE_NONE && flow->faults->rnr.resends_due && psn <= flow->faults->rnr.psn)
        return IBS_CAUSE_RNR;
    int64_t last_ns = flow->peer ? MAX(flow->request_ns, flow->peer->last_ns) : flow->request_ns;
    int64_t silence_ns = ibs_elapsed_ns(last_ns, digest->time_ns);
    /* A sequence NAK is heeded at once, unless it too was lost. */
    if (silence_ns >= SURE_TIMEOUT_NS && cause != IBS_CAUSE_RNR)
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
    if (waited_ns >= SURE_TIMEOUT_NS || (flow->peer && awaits_ack && silence_ns >= LIKELY_TIMEOUT_NS))
        return IBS_CAUSE_TIMEOUT;
    return IBS_CAUSE_UNKNOWN;
}

enum ibs_finding_kind ibs_retry_silence_kind(const struct ibs_flow *flow)
{
    /* A requester that has moved past its first PSN was answered, whether or not the capture shows it. */
    bool was_answered = flow->flags & IBS_FLOW_ANSWERED || flow->faults->stall.psn > flow->first_psn;
    return was_answered ? IBS_FINDING_PEER_STOPPED_ANSWERING : IBS_FINDING_PEER_NEVER_ANSWERED;
}

bool ibs_retry_is_unanswered(const struct ibs_flow *flow)
{
    if (!(flow->flags & IBS_FLOW_STALLED) || flow->faults->stall.sends < SENDS_THAT_PROVE_SILENCE)
        return false;
    /* With no replies in view, new requests after the last round show that it got through. */
    return flow->flags & IBS_FLOW_ANSWERED || flow->next == flow->faults->stall.next;
}

static bool may_have_stray_reply(const struct ibs_flow *flow, int64_t psn)
{
    const struct ibs_path *back = flow->path->reverse;
    int32_t distance = ibs_psn_distance(back->stray.psn, psn);
    return !flow->peer && back->stray.seen && back->stray.time_ns >= flow->request_ns && distance >= 0 &&
           psn + distance <= flow->next;
}

static void watch_for_silence(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    struct ibs_flow_faults *faults = flow->faults;
    if (!(flow->flags & IBS_FLOW_STALLED) || faults->stall.psn != psn || may_have_stray_reply(flow, psn)) {
        flow->flags |= IBS_FLOW_STALLED;
        faults->stall.psn = psn;
        /* The send before this one was answered, if a NAK caused this one. */
        faults->stall.sends = faults->cause == IBS_CAUSE_NAK || faults->cause == IBS_CAUSE_RNR ? 0 : 1;
        faults->stall.before = faults->losses;
        faults->stall.frame = step->id;
    }
    faults->stall.next = flow->next;
    if (++faults->stall.sends == SENDS_THAT_PROVE_SILENCE)
        ibs_flow_sight(flow, step, ibs_retry_silence_kind(flow), "one PSN was sent eight times with no reply");
}

/* Requests that filled a hole were resent, not reordered, if the sender runs on from them over PSNs already seen. */
static void reconsider_late(struct ibs_flow *flow, const struct ibs_digest *digest, int64_t psn)
{
    struct ibs_flow_faults *faults = flow->faults;
    if (flow->transport != IBS_UC && faults->late.next == flow->next && psn >= faults->late.end &&
        !ibs_retry_is_due(flow, digest)) {
        faults->reordered -= faults->late.packets;
        faults->retransmitted += faults->late.packets;
        faults->losses.packets += faults->late.packets;
        if (!faults->reordered)
            faults->first_frames[IBS_FINDING_REORDERING] = 0;
    }
    faults->late.packets = 0;
}

static void start_round(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    static const uint32_t marks[IBS_CAUSES] = {
        [IBS_CAUSE_NAK] = IBS_MARK_RETRY_AFTER_NAK,
        [IBS_CAUSE_RNR] = IBS_MARK_RETRY_AFTER_RNR,
        [IBS_CAUSE_TIMEOUT] = IBS_MARK_RETRY_AFTER_TIMEOUT,
    };
    struct ibs_flow_faults *faults = flow->faults;
    faults->cause = cause_of_round(flow, step->digest, psn);
    if (faults->cause == IBS_CAUSE_RNR && faults->rnr.resends_due)
        faults->rnr.resends_due--;
    reconsider_late(flow, step->digest, psn);
    step->verdict->marks |= marks[faults->cause];
    flow->flags &= (uint16_t) ~(IBS_FLOW_NAK_PENDING | IBS_FLOW_RESPONSE_GAP);
    if (flow->transport != IBS_UC)
        watch_for_silence(flow, step, psn);
    faults->losses.rounds[faults->cause]++;
}

void ibs_retry_note_resent(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, bool is_misuse)
{
    static const char *const details[IBS_CAUSES] = {
        [IBS_CAUSE_NAK] = "requests were sent again after a NAK",
        [IBS_CAUSE_TIMEOUT] = "requests were sent again after a timeout",
        [IBS_CAUSE_UNKNOWN] = "requests were sent again",
    };
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    bool starts_round = psn < flow->following;
    if (starts_round)
        start_round(flow, step, psn);
    faults->retransmitted++;
    step->verdict->marks |= IBS_MARK_RETRANSMISSION;

    uint64_t waited_ns = (uint64_t)ibs_elapsed_ns(flow->request_ns, step->digest->time_ns);
    if (faults->cause == IBS_CAUSE_RNR) {
        faults->rnr_wait_ns += waited_ns;
        return;
    }
    faults->losses.retry_ns += waited_ns;
    if (is_misuse || flow->transport == IBS_UC)
        return;
    faults->losses.packets++;
    if (starts_round)
        ibs_flow_sight(flow, step, IBS_FINDING_PACKET_LOSS, details[faults->cause]);
}

void ibs_retry_blame_rnr(struct ibs_flow *flow)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    struct ibs_losses blamed = {0};
    for (size_t cause = 0; cause < IBS_CAUSES; cause++)
        blamed.rounds[IBS_CAUSE_RNR] += faults->losses.rounds[cause];
    faults->rnr_wait_ns += faults->losses.retry_ns;
    faults->losses = blamed;
    faults->cause = IBS_CAUSE_RNR;
    flow->flags &= (uint16_t)~IBS_FLOW_STALLED;
}

void ibs_retry_note_reordered(struct ibs_flow *flow, const struct ibs_step *step, int64_t end)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    bool follows_on = faults->late.next == flow->next && end > faults->late.end;
    faults->reordered++;
    faults->late.packets = follows_on ? faults->late.packets + 1 : 1;
    faults->late.end = end;
    faults->late.next = flow->next;
    step->verdict->marks |= IBS_MARK_REORDERED;
    ibs_flow_sight(flow, step, IBS_FINDING_REORDERING, "a request arrived after a later one");
}
