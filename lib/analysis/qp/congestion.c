/* Congestion marks and notifications, and when they are more than a healthy fabric has. */
#include "lib/analysis/qp/congestion.h"

#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

/* Congestion control marks a few packets in a healthy fabric. */
enum {
    HEAVY_MARKS = 100,
    HEAVY_PERCENT = 5
};

#define SHORTEST_SPELL_NS IBS_SECOND_NS

enum {
    PACKETS_SEEN,
    ECN,
    CNPS,
    FECN,
    BECN
};

static void tell_congestion(GString *text, const struct ibs_evidence *evidence)
{
    size_t start = text->len;
    if (evidence->role == IBS_ESCALATION)
        ibs_append_count(text, evidence->count, "congestion mark");
    ibs_list_count(text, start, evidence->sums[ECN], "ECN mark", "");
    ibs_list_count(text, start, evidence->sums[CNPS], "CNP", "");
    ibs_list_count(text, start, evidence->sums[FECN], "FECN", "");
    ibs_list_count(text, start, evidence->sums[BECN], "BECN", "");
    if (evidence->sums[PACKETS_SEEN])
        ibs_append_count(g_string_append(text, " in "), evidence->sums[PACKETS_SEEN], "packet");
}

static const struct ibs_diagnosis congestion = {IBS_FINDING_CONGESTION, .tell = tell_congestion};

static void count_mark(struct ibs_flow *flow, const struct ibs_step *step)
{
    struct ibs_flow_faults *faults = flow->faults;
    step->verdict->marks |= IBS_MARK_CONGESTED;
    if (!faults->marking.marks++) {
        faults->marking.packets_before = flow->packets;
        faults->marking.frame = step->id;
        faults->marking.time_ns = step->digest->time_ns;
        faults->marking.start_clock_ns = ibs_context_now_ns(step->context);
    }
    if (faults->marking.marks >= HEAVY_MARKS)
        ibs_flow_review_later(flow, step->context);
}

void ibs_congestion_note(struct ibs_flow *flow, const struct ibs_step *step)
{
    uint16_t flags = step->digest->flags;
    struct ibs_qp_counters *counters = &ibs_flow_faults(flow)->counters;
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &congestion);
    uint64_t *sums = evidence.sums;
    counters->cnps_sent += sums[CNPS] = (ibs_opcodes[step->digest->opcode].traits & IBS_OP_CNP) != 0;
    counters->ecn_marked_packets += sums[ECN] = (flags & IBS_DIGEST_ECN) != 0;
    counters->fecn_packets += sums[FECN] = (flags & IBS_DIGEST_FECN) != 0;
    counters->becn_packets += sums[BECN] = flags & IBS_DIGEST_BECN && !sums[CNPS];
    evidence.count = sums[ECN] + sums[CNPS] + sums[FECN] + sums[BECN];
    step->verdict->marks |= sums[CNPS] ? IBS_MARK_CNP : 0U;
    if (sums[ECN] || sums[FECN])
        count_mark(flow, step);
    ibs_step_tell(step, &evidence);
}

bool ibs_is_heavily_marked(uint64_t marks, uint64_t packets)
{
    return marks >= HEAVY_MARKS && marks * 100 >= packets * HEAVY_PERCENT;
}

static void escalate_if_heavy(struct ibs_flow *flow, struct ibs_qp_context *context, uint64_t marks, uint64_t packets)
{
    if (!ibs_is_heavily_marked(marks, packets))
        return;
    struct ibs_flow_faults *faults = flow->faults;
    struct ibs_evidence evidence = ibs_flow_evidence(flow, &congestion, faults->marking.frame, faults->marking.time_ns);
    evidence.role = IBS_ESCALATION;
    evidence.severity = IBS_WARNING;
    evidence.count = marks;
    evidence.sums[PACKETS_SEEN] = packets;
    faults->marking.was_heavy = true;
    ibs_stream_tell_evidence(context->events, &evidence);
}

/* Spell by spell, so that hours of health do not hide it. */
bool ibs_congestion_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_flow_faults *faults = flow->faults;
    if (faults->marking.marks < HEAVY_MARKS)
        return false;
    if (ibs_context_now_ns(context) - faults->marking.start_clock_ns < SHORTEST_SPELL_NS)
        return true;
    escalate_if_heavy(flow, context, faults->marking.marks, flow->packets - faults->marking.packets_before);
    faults->marking.marks = 0;
    return false;
}

void ibs_congestion_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    const struct ibs_qp_counters *counters = &flow->faults->counters;
    uint64_t marks = counters->ecn_marked_packets + counters->fecn_packets;
    if (marks || counters->cnps_sent || counters->becn_packets)
        ibs_flow_tell_addendum(flow, context, &congestion, 0, flow->packets);
    if (!flow->faults->marking.was_heavy)
        escalate_if_heavy(flow, context, marks, flow->packets);
}
