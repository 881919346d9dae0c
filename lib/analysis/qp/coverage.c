/* What a flow shows about the capture itself: packets that it missed or holds twice, and a direction that it lacks. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/analysis/qp/runs.h"
#include "lib/base/text.h"

/* A request that has not been recorded this long after its ACK will not be. */
#define LATEST_REQUEST_NS (200 * IBS_MILLISECOND_NS)

enum {
    PACKETS_THAT_SHOW_ONE_DIRECTION = 4,
    /* In a sample, a gap follows most requests, and far more is missing than is there. */
    PACKETS_FOR_EACH_GAP = 4,
    TIMES_MORE_MISSING = 3,
    GAPS_THAT_SHOW_A_SAMPLE = 8,
    GAPS_THAT_SHOW_IT_EARLY = 64
};

enum {
    REQUESTS,
    RESPONSES
};

static void tell_missed(GString *text, const struct ibs_evidence *evidence)
{
    size_t start = text->len;
    ibs_list_count(text, start, evidence->sums[REQUESTS], "request PSN", " acknowledged but never captured");
    ibs_list_count(text, start, evidence->sums[RESPONSES], "READ response", " missing and not asked for again");
}

static void tell_copies(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " recorded again and counted once");
}

static void tell_one_direction(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with nothing of the other side, so its NAKs and latency are unknown");
    if (evidence->flags)
        ibs_append(text, ": a mirror shows one direction only, or the peer is missing");
}

static void tell_sample(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_labelled(text, "It holds about one packet in ", evidence->facts[0]);
    ibs_append(text, ", so it gives no message sizes and no latencies, and shows a fault only by chance");
}

static void tell_unpaired(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with no pair: several QPs between these hosts use the same PSNs at the same time, as NCCL's do, "
                     "and no CM handshake is in view, so a reply could be for any of them");
}

static const struct ibs_diagnosis missed = {IBS_FINDING_CAPTURE_LOSS, tell_missed, .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis sample = {IBS_FINDING_SAMPLED_CAPTURE, .tell = tell_sample};
static const struct ibs_diagnosis unpaired = {IBS_FINDING_UNPAIRED_QPS, tell_unpaired, .lists_bare_subjects = true,
                                              .is_told_once = true};
static const struct ibs_diagnosis copies = {IBS_FINDING_DUPLICATE_PACKETS, .tell = tell_copies};
static const struct ibs_diagnosis one_direction = {IBS_FINDING_ONE_DIRECTION_ONLY, tell_one_direction,
                                                   .is_told_once = true, .least_count = PACKETS_THAT_SHOW_ONE_DIRECTION,
                                                   .if_filtered = IBS_IF_FILTERED};

void ibs_coverage_note_copy(struct ibs_flow *flow, const struct ibs_step *step)
{
    step->verdict->marks |= IBS_MARK_DUPLICATE;
    if (ibs_flow_faults(flow)->copies.count++)
        return;
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &copies);
    ibs_step_tell(step, &evidence);
}

void ibs_coverage_note_missed(struct ibs_flow *flow, const struct ibs_step *step)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (!faults->missed.frame) {
        faults->missed.frame = step->id;
        faults->missed.time_ns = step->digest->time_ns;
    }
    faults->missed.clock_ns = ibs_context_now_ns(step->context);
    faults->missed.unsettled = true;
    ibs_flow_review_later(flow, step->context);
}

void ibs_coverage_note_gap(struct ibs_qp_context *context, int64_t psns)
{
    context->sample.gaps += psns > 0;
    context->sample.missing += psns;
}

static bool looks_sampled(const struct ibs_qp_context *context, uint64_t least_gaps)
{
    uint64_t packets = *context->sample.packets;
    return context->sample.gaps >= MAX(least_gaps, packets / PACKETS_FOR_EACH_GAP) &&
           context->sample.missing >= (int64_t)(TIMES_MORE_MISSING * packets);
}

bool ibs_coverage_is_sample(const struct ibs_qp_context *context)
{
    return context->sample.was_told || looks_sampled(context, GAPS_THAT_SHOW_A_SAMPLE);
}

void ibs_coverage_review_sample(struct ibs_qp_context *context, bool ended)
{
    if (context->sample.was_told || !looks_sampled(context, ended ? GAPS_THAT_SHOW_A_SAMPLE : GAPS_THAT_SHOW_IT_EARLY))
        return;
    context->sample.was_told = true;
    struct ibs_evidence evidence = ibs_evidence_of(&sample, &(struct ibs_subject){.kind = IBS_ABOUT_CAPTURE}, 0,
                                                   context->events->clock.current.time_ns);
    evidence.count = *context->sample.packets;
    evidence.facts[0] = 1 + (uint64_t)context->sample.missing / context->sample.gaps;
    ibs_stream_tell_evidence(context->events, &evidence);
}

bool ibs_coverage_has_gaps(const struct ibs_flow *flow, const struct ibs_qp_context *context)
{
    return context->capture_dropped || flow->path->has_gaps || flow->path->reverse->has_gaps ||
           ibs_coverage_is_sample(context) || (flow->faults->missed.frame && ibs_runs_missed(flow));
}

/* `requests` is all that the flow has missed so far. */
static void tell_newly_missed(struct ibs_flow *flow, struct ibs_qp_context *context, uint64_t requests,
                              uint64_t responses)
{
    struct ibs_flow_faults *faults = flow->faults;
    struct ibs_evidence evidence = ibs_flow_evidence(flow, &missed, faults->missed.frame, faults->missed.time_ns);
    faults->missed.told += evidence.sums[REQUESTS] = requests - MIN(faults->missed.told, requests);
    evidence.sums[RESPONSES] = responses;
    evidence.count = evidence.sums[REQUESTS] + responses;
    flow->path->has_gaps |= evidence.count != 0;
    if (evidence.count && !ibs_coverage_is_sample(context))
        ibs_stream_tell_evidence(context->events, &evidence);
}

bool ibs_coverage_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_flow_faults *faults = flow->faults;
    if (!faults->missed.unsettled)
        return false;
    faults->missed.unsettled = ibs_context_now_ns(context) - faults->missed.clock_ns < LATEST_REQUEST_NS;
    tell_newly_missed(flow, context, faults->missed.unsettled ? faults->messages.missed : ibs_runs_missed(flow), 0);
    return faults->missed.unsettled;
}

static bool lacks_other_direction(const struct ibs_flow *flow)
{
    const struct ibs_path *back = flow->path->reverse;
    return ibs_is_reliable_connection(flow->transport) && flow->flags & (IBS_FLOW_REQUESTED | IBS_FLOW_RESPONDED) &&
           !(flow->faults && flow->faults->history.was_silent) && !back->has_requests && !back->has_responses;
}

void ibs_coverage_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    const struct ibs_flow_faults *faults = flow->faults;
    if (lacks_other_direction(flow)) {
        struct ibs_evidence evidence = ibs_flow_evidence(flow, &one_direction, flow->first_frame, flow->first_ns);
        evidence.count = flow->packets;
        evidence.flags = (flow->flags & IBS_FLOW_REQUESTED) != 0;
        ibs_stream_tell_evidence(context->events, &evidence);
    } else if (!flow->peer && flow->flags & IBS_FLOW_REQUESTED && flow->path->is_ambiguous &&
               ibs_is_reliable_connection(flow->transport) && !ibs_coverage_is_sample(context)) {
        struct ibs_evidence evidence = ibs_flow_evidence(flow, &unpaired, flow->first_frame, flow->first_ns);
        evidence.count = flow->packets;
        ibs_stream_tell_evidence(context->events, &evidence);
    }
    if (!faults)
        return;
    if (faults->copies.count > 1)
        ibs_flow_tell_addendum(flow, context, &copies, faults->copies.count - 1, 0);
    /* A requester that misses a response asks again. One that never did, and went on, got them all. */
    bool went_on = !faults->counters.retransmitted_packets && flow->flags & IBS_FLOW_ANSWERED;
    tell_newly_missed(flow, context, ibs_runs_missed(flow), went_on ? faults->missed.skipped_responses : 0);
}
