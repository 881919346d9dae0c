/* What a flow shows about the capture itself: packets that it missed or holds twice, and a direction that it lacks. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/analysis/qp/runs.h"
#include "lib/base/text.h"

/* A request that has not been recorded this long after its ACK will not be. */
#define LATEST_REQUEST_NS (200 * IBS_MILLISECOND_NS)

enum {
    PACKETS_THAT_SHOW_ONE_DIRECTION = 4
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
}

static const struct ibs_diagnosis missed = {IBS_FINDING_CAPTURE_LOSS, tell_missed, .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis copies = {IBS_FINDING_DUPLICATE_PACKETS, .tell = tell_copies};
static const struct ibs_diagnosis one_direction = {IBS_FINDING_ONE_DIRECTION_ONLY, tell_one_direction,
                                                   .is_told_once = true, .least_count = PACKETS_THAT_SHOW_ONE_DIRECTION,
                                                   .if_filtered = IBS_IF_FILTERED};

void ibs_coverage_note_copy(struct ibs_flow *flow, const struct ibs_step *step)
{
    step->verdict->marks |= IBS_MARK_DUPLICATE;
    if (ibs_flow_faults(flow)->copies++)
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
    faults->missed.latest_ns = ibs_context_now_ns(step->context);
    faults->missed.unsettled = true;
    ibs_flow_review_later(flow, step->context);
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
    if (evidence.count)
        ibs_stream_tell_evidence(context->events, &evidence);
}

static uint64_t missed_if_none_comes_late(const struct ibs_flow *flow)
{
    struct ibs_retired retired;
    struct ibs_message_faults messages;
    ibs_runs_preview(flow, &retired, &messages);
    return messages.missed;
}

bool ibs_coverage_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_flow_faults *faults = flow->faults;
    if (!faults->missed.unsettled)
        return false;
    faults->missed.unsettled = ibs_context_now_ns(context) - faults->missed.latest_ns < LATEST_REQUEST_NS;
    tell_newly_missed(flow, context,
                      faults->missed.unsettled ? faults->messages.missed : missed_if_none_comes_late(flow), 0);
    return faults->missed.unsettled;
}

static bool lacks_other_direction(const struct ibs_flow *flow)
{
    const struct ibs_path *back = flow->path->reverse;
    return ibs_is_reliable_connection(flow->transport) && flow->flags & (IBS_FLOW_REQUESTED | IBS_FLOW_RESPONDED) &&
           !(flow->faults && flow->faults->was_silent) && !back->has_requests && !back->has_responses;
}

void ibs_coverage_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    const struct ibs_flow_faults *faults = flow->faults;
    if (lacks_other_direction(flow)) {
        struct ibs_evidence evidence = ibs_flow_evidence(flow, &one_direction, flow->first_frame, flow->first_ns);
        evidence.count = flow->packets;
        ibs_stream_tell_evidence(context->events, &evidence);
    }
    if (!faults)
        return;
    if (faults->copies > 1)
        ibs_flow_tell_addendum(flow, context, &copies, faults->copies - 1, 0);
    /* A requester that misses a response asks again. One that never did, and went on, got them all. */
    bool went_on = !faults->counters.retransmitted_packets && flow->flags & IBS_FLOW_ANSWERED;
    tell_newly_missed(flow, context, missed_if_none_comes_late(flow), went_on ? faults->missed.skipped_responses : 0);
}
