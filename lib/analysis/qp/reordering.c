/* Requests that fill a hole with no sign of a resend. What the sender does next tells whether they were overtaken. */
#include "lib/analysis/qp/setback.h"
#include "lib/base/text.h"

/* How far the IPv4 identification can move within a reordering, and within a round trip. */
enum {
    IDS_OVERTAKING = 1024,
    IDS_IN_ROUND_TRIP = 8192
};

static void tell_reordering(GString *text, const struct ibs_evidence *evidence)
{
    if (evidence->count)
        ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, evidence->count ? " came after a later one" : "packets were overtaken");
    if (!evidence->sums[IBS_SUM_NAKS] && !evidence->sums[IBS_SUM_RESENT]) {
        ibs_append(text, ", with nothing lost");
        return;
    }
    ibs_append_setback_sums(g_string_append(text, "; each arrived, but that drew "), evidence);
}

const struct ibs_diagnosis ibs_reordering = {IBS_FINDING_REORDERING, .tell = tell_reordering};

void ibs_late_note_gap(struct ibs_flow *flow, const struct ibs_step *step)
{
    ibs_flow_faults(flow)->overtaken.gap_id = (uint16_t)step->digest->fingerprint;
}

int ibs_late_sending_order(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    if (!(flow->flags & IBS_FLOW_IDS_VARY) || !flow->faults || !flow->faults->overtaken.gap_id)
        return 0;
    int distance = (int16_t)((uint16_t)digest->fingerprint - flow->faults->overtaken.gap_id);
    return distance >= -IDS_OVERTAKING && distance <= IDS_IN_ROUND_TRIP ? distance : 0;
}

void ibs_late_note_overtaken(struct ibs_flow *flow, struct ibs_psn_range psns)
{
    struct ibs_flow_faults *faults = flow->faults;
    faults->overtaken.latest[faults->overtaken.count++ % IBS_OVERTAKEN_RANGES] = psns;
    ibs_setbacks_note_overtaken(flow, psns);
}

/* The responder NAKs the packet that was overtaken, and then the one after it, which it had thrown away. Later rounds
 * over what was outstanding follow from those. */
bool ibs_late_explains(const struct ibs_flow *flow, uint32_t psn)
{
    const struct ibs_flow_faults *faults = flow->faults;
    int64_t extended = flow->next + ibs_psn_distance(psn, flow->next);
    for (size_t i = 0; i < MIN(faults->overtaken.count, (uint64_t)IBS_OVERTAKEN_RANGES); i++) {
        const struct ibs_psn_range *late = &faults->overtaken.latest[i];
        if (extended >= late->first && extended <= MAX(late->end, faults->overtaken.resent_end - 1))
            return true;
    }
    return false;
}

void ibs_late_note(struct ibs_flow *flow, const struct ibs_step *step, struct ibs_psn_range psns)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (flow->flags & IBS_FLOW_LATE && (faults->late.next != flow->next || psns.end <= faults->late.end))
        ibs_late_decide(flow, step->context, false);
    if (!faults->late.packets++) {
        faults->late.first = psns.first;
        faults->late.frame = step->id;
        faults->late.time_ns = step->digest->time_ns;
    }
    faults->late.is_sure = ibs_late_sending_order(flow, step->digest) < 0;
    faults->late.end = psns.end;
    faults->late.next = flow->next;
    faults->late.clock_ns = ibs_context_now_ns(step->context);
    flow->flags |= IBS_FLOW_LATE;
    step->verdict->marks |= IBS_MARK_REORDERED;
    ibs_flow_ask(flow, step, IBS_ASKS_IF_RESENT, 0);
    ibs_flow_review_later(flow, step->context);
}

bool ibs_late_may_be_earlier_round(const struct ibs_flow *flow)
{
    return flow->faults->late.packets > 1 && flow->faults->late.first < flow->faults->predating_end &&
           flow->faults->late.first <= flow->first_psn;
}

void ibs_late_decide(struct ibs_flow *flow, struct ibs_qp_context *context, bool were_resent)
{
    struct ibs_flow_faults *faults = flow->faults;
    struct ibs_revision answer = {.question = IBS_ASKS_IF_RESENT, .finding = IBS_FINDING_REORDERING};
    if (were_resent) {
        answer = (struct ibs_revision){0, IBS_ASKS_IF_RESENT, IBS_MARK_REORDERED, IBS_MARK_RETRANSMISSION,
                                       IBS_FINDING_KINDS};
        faults->counters.retransmitted_packets += faults->late.packets;
    } else {
        struct ibs_evidence evidence =
            ibs_flow_evidence(flow, &ibs_reordering, faults->late.frame, faults->late.time_ns);
        faults->counters.reordered_packets += evidence.count = faults->late.packets;
        ibs_stream_tell_evidence(context->events, &evidence);
        ibs_late_note_overtaken(flow, (struct ibs_psn_range){faults->late.first, faults->late.end});
    }
    ibs_flow_answer(flow, context, answer, 0);
    faults->late.packets = 0;
    flow->flags &= ~(uint32_t)IBS_FLOW_LATE;
}

bool ibs_late_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (flow->flags & IBS_FLOW_LATE && ibs_context_now_ns(context) - flow->faults->late.clock_ns >= IBS_SURE_TIMEOUT_NS)
        ibs_late_decide(flow, context, false);
    return flow->flags & IBS_FLOW_LATE;
}
