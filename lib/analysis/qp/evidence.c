#include "lib/analysis/qp/evidence.h"

#include "lib/analysis/qp/sequence.h"
#include "lib/base/text.h"

/* Congestion control marks a few packets in a healthy fabric. */
enum {
    HEAVY_CONGESTION_SIGNALS = 100,
    HEAVY_CONGESTION_PERCENT = 5
};

/* Adds "3 things" to a list, unless there are none. */
static void list_count(GString *text, size_t start, uint64_t count, const char *noun, const char *rest)
{
    if (!count)
        return;
    ibs_append(text, text->len > start ? ", " : "");
    ibs_append_count(text, count, noun);
    ibs_append(text, rest);
}

static void list_time_lost(GString *text, uint64_t lost_ns)
{
    if (!lost_ns)
        return;
    ibs_append(text, ", ");
    ibs_append_duration(text, (int64_t)MIN(lost_ns, (uint64_t)INT64_MAX));
    ibs_append(text, " lost");
}

enum {
    RESENT,
    LOSS_NAKS,
    AFTER_NAK,
    AFTER_TIMEOUT,
    AFTER_UNKNOWN,
    RETRY_NS,
    UNSEEN_REPLIES
};

static void weigh_loss(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    const struct ibs_flow_faults *faults = flow->faults;
    /* Resends to a silent peer have a finding of their own. */
    const struct ibs_losses *losses = ibs_retry_is_unanswered(flow) ? &faults->stall.before : &faults->losses;
    evidence->count = losses->packets ? losses->packets : faults->loss_naks;
    evidence->sums[RESENT] = losses->packets;
    evidence->sums[UNSEEN_REPLIES] = losses->packets && !flow->path->reverse->has_responses;
    evidence->sums[LOSS_NAKS] = faults->loss_naks;
    evidence->sums[AFTER_NAK] = losses->rounds[IBS_CAUSE_NAK];
    evidence->sums[AFTER_TIMEOUT] = losses->rounds[IBS_CAUSE_TIMEOUT];
    evidence->sums[AFTER_UNKNOWN] = losses->rounds[IBS_CAUSE_UNKNOWN];
    evidence->sums[RETRY_NS] = losses->retry_ns;
}

static void tell_loss(GString *text, const struct ibs_evidence *evidence)
{
    const uint64_t *sums = evidence->sums;
    size_t start = text->len;
    list_count(text, start, sums[LOSS_NAKS], "sequence NAK", "");
    list_count(text, start, sums[RESENT], "packet", " resent");
    if (sums[RESENT]) {
        ibs_append(text, " (");
        start = text->len;
        list_count(text, start, sums[AFTER_NAK], "round", " after a NAK");
        list_count(text, start, sums[AFTER_TIMEOUT], "round", " after a timeout");
        list_count(text, start, sums[AFTER_UNKNOWN], "round", " with no cause in view");
        ibs_append(text, ")");
    }
    list_time_lost(text, sums[RETRY_NS]);
    if (sums[UNSEEN_REPLIES])
        ibs_append(text, "; with no replies in view, RNR NAKs cannot be ruled out");
}

static void weigh_capture_loss(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    struct ibs_retired retired;
    struct ibs_message_faults faults;
    ibs_runs_preview(flow, &retired, &faults);
    /* A requester that misses a response asks again. One that never did, and went on, got them all. */
    bool went_on = !flow->faults->retransmitted && flow->flags & IBS_FLOW_ANSWERED;
    evidence->sums[0] = faults.missed;
    evidence->sums[1] = went_on ? flow->faults->skipped_responses : 0;
    evidence->count = evidence->sums[0] + evidence->sums[1];
}

static void tell_capture_loss(GString *text, const struct ibs_evidence *evidence)
{
    size_t start = text->len;
    list_count(text, start, evidence->sums[0], "request PSN", " acknowledged but never captured");
    list_count(text, start, evidence->sums[1], "READ response", " missing and not asked for again");
}

static void weigh_rnr(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    evidence->count = flow->faults->rnr_naks_suffered;
    evidence->sums[0] = flow->faults->rnr_wait_ns;
}

static void tell_rnr(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "RNR NAK");
    ibs_append(text, " for want of a posted receive");
    list_time_lost(text, evidence->sums[0]);
}

static void weigh_refusal(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    evidence->count = flow->faults->first_frames[kind] ? flow->faults->refusals : 0;
    if (kind != IBS_FINDING_ATOMIC_REFUSED)
        return;
    bool disproved = flow->faults->refusal == IBS_REFUSAL_UNSUPPORTED && flow->path->reverse->answered_atomic;
    evidence->cause = disproved ? IBS_REFUSAL_OTHER : flow->faults->refusal;
}

static void tell_refusal(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, ", after which a QP is in the error state");
}

static void tell_atomic_refusal(GString *text, const struct ibs_evidence *evidence)
{
    static const char *const reasons[IBS_REFUSALS] = {
        [IBS_REFUSAL_UNSUPPORTED] = "the address is aligned, so the responder probably does not support atomics",
        [IBS_REFUSAL_MISALIGNED] = "the address is misaligned: it must be a multiple of 8",
        [IBS_REFUSAL_NO_RESOURCES] = "the responder connected with zero responder resources",
        [IBS_REFUSAL_OTHER] =
            "the responder answered other atomics, so this QP forbids them or has too many outstanding",
    };
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, "; ");
    ibs_append(text, reasons[evidence->cause]);
}

static void weigh_violations(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    evidence->count = flow->faults->violations;
    evidence->cause = flow->faults->first_violation;
}

static void tell_violations(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, evidence->count > 1 ? "; in the first, " : " in which ");
    ibs_append(text, ibs_violation_text((enum ibs_violation)evidence->cause));
}

static void weigh_silence(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    if (!ibs_retry_is_unanswered(flow) || ibs_retry_silence_kind(flow) != kind)
        return;
    evidence->count = flow->faults->stall.sends;
    evidence->frame = flow->faults->stall.frame;
    evidence->sums[0] = flow->faults->losses.retry_ns - flow->faults->stall.before.retry_ns;
    evidence->sums[1] = 1;
}

static void tell_silence(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "send");
    ibs_append(text,
               evidence->sums[1] > 1 ? " in all, of one PSN on each, with no reply" : " of one PSN with no reply");
    list_time_lost(text, evidence->sums[0]);
    ibs_append(text, "; the requester ends with \"retry exceeded\"");
}

static void weigh_congestion(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    const struct ibs_flow_faults *faults = flow->faults;
    *evidence = (struct ibs_evidence){.count = faults->ecn + faults->cnps + faults->fecn + faults->becn,
                                      .sums = {faults->ecn, faults->cnps, faults->fecn, faults->becn, flow->packets}};
    uint64_t marks = faults->ecn + faults->fecn;
    evidence->is_heavy = marks >= HEAVY_CONGESTION_SIGNALS && marks * 100 >= flow->packets * HEAVY_CONGESTION_PERCENT;
}

static void tell_congestion(GString *text, const struct ibs_evidence *evidence)
{
    size_t start = text->len;
    list_count(text, start, evidence->sums[0], "ECN mark", "");
    list_count(text, start, evidence->sums[1], "CNP", "");
    list_count(text, start, evidence->sums[2], "FECN", "");
    list_count(text, start, evidence->sums[3], "BECN", "");
    ibs_append(text, " in ");
    ibs_append_count(text, evidence->sums[4], "packet");
}

static void weigh_plain(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    const struct ibs_flow_faults *faults = flow->faults;
    evidence->sums[0] = flow->packets;
    if (kind == IBS_FINDING_REORDERING)
        evidence->count = faults->reordered;
    else if (kind == IBS_FINDING_DUPLICATE_PACKETS)
        evidence->count = faults->copies;
    else if (kind == IBS_FINDING_BAD_CRC)
        evidence->count = faults->bad_crc;
    else
        evidence->count = faults->atomics_answered;
}

static void tell_reordering(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " came after a later one, with nothing lost");
}

static void tell_copies(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " recorded again and counted once");
}

static void tell_bad_crc(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with a wrong ICRC or VCRC, of ");
    ibs_append_decimal(text, evidence->sums[0]);
}

static void tell_atomics(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " answered an atomic operation");
}

static void weigh_one_direction(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct ibs_evidence *evidence)
{
    (void)kind;
    const struct ibs_path *back = flow->path->reverse;
    bool expects_traffic = flow->flags & (IBS_FLOW_REQUESTED | IBS_FLOW_RESPONDED) && !ibs_retry_is_unanswered(flow);
    if (ibs_is_reliable_connection(flow->transport) && expects_traffic && !back->has_requests && !back->has_responses)
        *evidence = (struct ibs_evidence){.count = flow->packets, .frame = flow->first_frame};
}

static void tell_one_direction(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with nothing of the other side, so its NAKs and latency are unknown");
}

const struct ibs_diagnosis ibs_diagnoses[IBS_DIAGNOSES] = {
    {IBS_FINDING_PACKET_LOSS, weigh_loss, tell_loss},
    {IBS_FINDING_CAPTURE_LOSS, weigh_capture_loss, tell_capture_loss},
    {IBS_FINDING_RNR_STALL, weigh_rnr, tell_rnr},
    {IBS_FINDING_REMOTE_ACCESS_ERROR, weigh_refusal, tell_refusal},
    {IBS_FINDING_REMOTE_OPERATIONAL_ERROR, weigh_refusal, tell_refusal},
    {IBS_FINDING_INVALID_REQUEST, weigh_refusal, tell_refusal},
    {IBS_FINDING_ATOMIC_REFUSED, weigh_refusal, tell_atomic_refusal},
    {IBS_FINDING_PROTOCOL_VIOLATION, weigh_violations, tell_violations},
    {IBS_FINDING_PEER_NEVER_ANSWERED, weigh_silence, tell_silence},
    {IBS_FINDING_PEER_STOPPED_ANSWERING, weigh_silence, tell_silence},
    {IBS_FINDING_CONGESTION, weigh_congestion, tell_congestion},
    {IBS_FINDING_REORDERING, weigh_plain, tell_reordering},
    {IBS_FINDING_DUPLICATE_PACKETS, weigh_plain, tell_copies},
    {IBS_FINDING_BAD_CRC, weigh_plain, tell_bad_crc},
    {IBS_FINDING_ATOMICS_SUPPORTED, weigh_plain, tell_atomics},
    {IBS_FINDING_ONE_DIRECTION_ONLY, weigh_one_direction, tell_one_direction},
};
