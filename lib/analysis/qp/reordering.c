/* Requests that fill a hole with no sign of a resend. What the sender does next tells whether they were overtaken. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

static void tell_reordering(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " came after a later one, with nothing lost");
}

static const struct ibs_diagnosis reordering = {IBS_FINDING_REORDERING, .tell = tell_reordering};

void ibs_late_note(struct ibs_flow *flow, const struct ibs_step *step, int64_t end)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (flow->flags & IBS_FLOW_LATE && (faults->late.next != flow->next || end <= faults->late.end))
        ibs_late_decide(flow, step->context, false);
    if (!faults->late.packets++) {
        faults->late.frame = step->id;
        faults->late.time_ns = step->digest->time_ns;
    }
    faults->late.end = end;
    faults->late.next = flow->next;
    faults->late.latest_ns = ibs_context_now_ns(step->context);
    flow->flags |= IBS_FLOW_LATE;
    step->verdict->marks |= IBS_MARK_REORDERED;
    ibs_flow_ask(flow, step, IBS_ASKS_IF_RESENT);
    ibs_flow_review_later(flow, step->context);
}

void ibs_late_decide(struct ibs_flow *flow, struct ibs_qp_context *context, bool were_resent)
{
    struct ibs_flow_faults *faults = flow->faults;
    struct ibs_revision answer = {.question = IBS_ASKS_IF_RESENT, .finding = IBS_FINDING_REORDERING};
    if (were_resent) {
        answer = (struct ibs_revision){0, IBS_ASKS_IF_RESENT, IBS_MARK_REORDERED, IBS_MARK_RETRANSMISSION,
                                       IBS_FINDING_KINDS};
        faults->counters.retransmitted_packets += faults->late.packets;
        faults->episode.stall.costs.packets += faults->late.packets;
    } else {
        struct ibs_evidence evidence = ibs_flow_evidence(flow, &reordering, faults->late.frame, faults->late.time_ns);
        faults->counters.reordered_packets += evidence.count = faults->late.packets;
        ibs_stream_tell_evidence(context->events, &evidence);
    }
    ibs_flow_answer(flow, context, answer);
    faults->late.packets = 0;
    flow->flags &= ~(uint32_t)IBS_FLOW_LATE;
}

bool ibs_late_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (flow->flags & IBS_FLOW_LATE && ibs_context_now_ns(context) - flow->faults->late.latest_ns >= IBS_SURE_TIMEOUT_NS)
        ibs_late_decide(flow, context, false);
    return flow->flags & IBS_FLOW_LATE;
}
