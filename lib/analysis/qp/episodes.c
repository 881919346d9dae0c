/* Names the cause of an episode of resending, once it is over: packets were lost, or the peer has fallen silent. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum {
    SENDS_THAT_PROVE_SILENCE = 8, /* the first transmission, and the seven retries that a QP allows at most */
    SENDS_WITHOUT_END = 16,       /* Soft-RoCE takes seven retries to mean no limit */
    WAITS_FOR_LAST_REPLY = 2,
    WAITS_FOR_NEXT_ROUND = 4 /* a requester may lengthen its wait from round to round */
};

#define LEAST_PATIENCE_NS IBS_SECOND_NS

enum {
    LOST_NS,
    RESENT,
    NAKS,
    AFTER_NAK,
    AFTER_TIMEOUT,
    AFTER_UNKNOWN,
    UNSEEN_REPLIES,
    STALLS
};

static void append_time_lost(GString *text, const struct ibs_evidence *evidence)
{
    if (!evidence->sums[LOST_NS])
        return;
    ibs_append_duration(g_string_append(text, ", "), (int64_t)MIN(evidence->sums[LOST_NS], (uint64_t)INT64_MAX));
    ibs_append(text, " lost");
}

static void tell_loss(GString *text, const struct ibs_evidence *evidence)
{
    const uint64_t *sums = evidence->sums;
    size_t start = text->len;
    ibs_list_count(text, start, sums[NAKS], "sequence NAK", "");
    ibs_list_count(text, start, sums[RESENT], "packet", " resent");
    if (sums[RESENT]) {
        start = g_string_append(text, " (")->len;
        ibs_list_count(text, start, sums[AFTER_NAK], "round", " after a NAK");
        ibs_list_count(text, start, sums[AFTER_TIMEOUT], "round", " after a timeout");
        ibs_list_count(text, start, sums[AFTER_UNKNOWN], "round", " with no cause in view");
        ibs_append(text, ")");
    }
    append_time_lost(text, evidence);
    if (sums[UNSEEN_REPLIES])
        ibs_append(text, "; with no replies in view, RNR NAKs cannot be ruled out");
}

static void tell_rnr(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "RNR NAK");
    ibs_append(text, " for want of a posted receive");
    append_time_lost(text, evidence);
}

static void tell_silence(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "send");
    ibs_append(text, evidence->sums[STALLS] > 1 ? " in all, of one PSN on each," : " of one PSN");
    ibs_append(text, " with no reply");
    append_time_lost(text, evidence);
    ibs_append(text, "; the requester ends with \"retry exceeded\"");
}

static const struct ibs_diagnosis loss = {IBS_FINDING_PACKET_LOSS, tell_loss, .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis not_ready = {IBS_FINDING_RNR_STALL, .tell = tell_rnr};
static const struct ibs_diagnosis never_answered = {IBS_FINDING_PEER_NEVER_ANSWERED, tell_silence,
                                                    .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis stopped_answering = {IBS_FINDING_PEER_STOPPED_ANSWERING, tell_silence,
                                                       .if_filtered = IBS_IF_FILTERED};

static void move_costs(struct ibs_resend_costs *into, struct ibs_resend_costs *from)
{
    into->naks += from->naks;
    for (size_t cause = 0; cause < IBS_CAUSES; cause++)
        into->rounds[cause] += from->rounds[cause];
    into->packets += from->packets;
    into->retry_ns += from->retry_ns;
    if (!into->frame) {
        into->frame = from->frame;
        into->time_ns = from->time_ns;
    }
    *from = (struct ibs_resend_costs){0};
}

static void explain_packets(struct ibs_flow *flow, struct ibs_qp_context *context, enum ibs_finding_kind kind,
                            ibs_frame_id before)
{
    ibs_flow_answer(flow, context, (struct ibs_revision){before, IBS_ASKS_WHY, .finding = kind});
}

/* All but the stall, which may yet prove a silence. */
static void judge_costs(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_episode *episode = &flow->faults->episode;
    const struct ibs_resend_costs *costs = &episode->costs;
    struct ibs_evidence evidence = ibs_flow_evidence(flow, &loss, costs->frame, costs->time_ns);
    evidence.count = costs->packets ? costs->packets : costs->naks;
    evidence.sums[LOST_NS] = costs->retry_ns;
    evidence.sums[RESENT] = costs->packets;
    evidence.sums[NAKS] = costs->naks;
    evidence.sums[AFTER_NAK] = costs->rounds[IBS_CAUSE_NAK];
    evidence.sums[AFTER_TIMEOUT] = costs->rounds[IBS_CAUSE_TIMEOUT];
    evidence.sums[AFTER_UNKNOWN] = costs->rounds[IBS_CAUSE_UNKNOWN];
    evidence.sums[UNSEEN_REPLIES] = costs->packets && !flow->path->reverse->has_responses;
    if (evidence.count)
        ibs_stream_tell_evidence(context->events, &evidence);
    explain_packets(flow, context, evidence.count ? IBS_FINDING_PACKET_LOSS : IBS_FINDING_KINDS,
                    episode->stall.costs.frame);
    episode->costs = (struct ibs_resend_costs){0};
    episode->start_ns = ibs_context_now_ns(context);
}

/* Tells what the stall has cost since it was last told. */
static void judge_silence(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_episode *episode = &flow->faults->episode;
    bool is_news = !episode->stall.silence;
    if (is_news) {
        judge_costs(flow, context);
        /* A requester that has moved past its first PSN was answered, whether or not the capture shows it. */
        bool was_answered = flow->flags & IBS_FLOW_ANSWERED || episode->stall.psn > flow->first_psn;
        episode->stall.silence = was_answered ? &stopped_answering : &never_answered;
        flow->faults->was_silent = true;
    }
    struct ibs_evidence evidence =
        ibs_flow_evidence(flow, episode->stall.silence, episode->stall.frame, episode->stall.time_ns);
    evidence.role = is_news ? IBS_NEWS : IBS_ADDENDUM;
    evidence.count = episode->stall.sends;
    evidence.sums[LOST_NS] = episode->stall.costs.retry_ns;
    evidence.sums[STALLS] = is_news;
    ibs_stream_tell_evidence(context->events, &evidence);
    explain_packets(flow, context, episode->stall.silence->kind, 0);
    episode->stall.sends = 0;
    episode->stall.costs = (struct ibs_resend_costs){0};
}

static void collect_stall(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_episode *episode = &flow->faults->episode;
    if (episode->stall.silence)
        judge_silence(flow, context);
    move_costs(&episode->costs, &episode->stall.costs);
}

static void end_stall(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    collect_stall(flow, context);
    flow->faults->episode.stall.silence = NULL;
    flow->flags &= ~(uint32_t)IBS_FLOW_STALLED;
}

static void end_episode(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    collect_stall(flow, context);
    judge_costs(flow, context);
    flow->flags &= ~(uint32_t)IBS_FLOW_IN_EPISODE;
}

static struct ibs_episode *join_episode(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    struct ibs_episode *episode = &ibs_flow_faults(flow)->episode;
    episode->latest_ns = ibs_context_now_ns(step->context);
    if (!(flow->flags & IBS_FLOW_IN_EPISODE))
        episode->start_ns = episode->latest_ns;
    episode->psn = psn;
    flow->flags |= IBS_FLOW_IN_EPISODE;
    ibs_flow_review_later(flow, step->context);
    return episode;
}

static void await_cause(struct ibs_flow *flow, const struct ibs_step *step, struct ibs_resend_costs *costs)
{
    if (!costs->frame) {
        costs->frame = step->id;
        costs->time_ns = step->digest->time_ns;
    }
    ibs_flow_ask(flow, step, IBS_ASKS_WHY);
}

void ibs_episode_note_rnr_nak(struct ibs_flow *flow, const struct ibs_step *step)
{
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &not_ready);
    ibs_flow_faults(flow)->rnr.was_told = true;
    ibs_step_tell(step, &evidence);
}

void ibs_episode_note_nak(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn)
{
    struct ibs_episode *episode = join_episode(flow, step, psn);
    if (psn != INT64_MAX)
        end_stall(flow, step->context);
    episode->costs.naks++;
    await_cause(flow, step, &episode->costs);
}

void ibs_episode_note_round(struct ibs_flow *flow, const struct ibs_step *step, int64_t psn, bool is_answered)
{
    enum ibs_retry_cause cause = flow->faults->cause;
    struct ibs_episode *episode = join_episode(flow, step, psn);
    int64_t wait_ns = MIN(ibs_elapsed_ns(flow->request_ns, step->digest->time_ns), IBS_LONGEST_ACK_TIMEOUT_NS);
    if (!(flow->flags & IBS_FLOW_STALLED) || episode->stall.psn != psn || is_answered) {
        end_stall(flow, step->context);
        flow->flags |= IBS_FLOW_STALLED;
        episode->stall.psn = psn;
        /* The send before this one was answered, if a NAK caused this one. */
        episode->stall.sends = cause == IBS_CAUSE_NAK || cause == IBS_CAUSE_RNR ? 0 : 1;
        episode->stall.steady_sends = 0;
        episode->stall.start_ns = episode->latest_ns;
        episode->stall.frame = step->id;
        episode->stall.time_ns = step->digest->time_ns;
    }
    episode->stall.next = flow->next;
    episode->stall.sends++;
    episode->stall.steady_sends += wait_ns <= episode->stall.wait_ns + episode->stall.wait_ns / 2;
    episode->stall.wait_ns = wait_ns;
    episode->stall.costs.rounds[cause]++;
}

void ibs_episode_note_resent(struct ibs_flow *flow, const struct ibs_step *step, uint64_t waited_ns, bool starts_round)
{
    struct ibs_episode *episode = join_episode(flow, step, flow->faults->episode.psn);
    struct ibs_resend_costs *costs = flow->flags & IBS_FLOW_STALLED ? &episode->stall.costs : &episode->costs;
    costs->packets++;
    costs->retry_ns += waited_ns;
    if (starts_round)
        await_cause(flow, step, costs);
}

void ibs_episode_end_if_recovered(struct ibs_flow *flow, const struct ibs_step *step)
{
    const uint32_t state = IBS_FLOW_IN_EPISODE | IBS_FLOW_STALLED | IBS_FLOW_NAK_PENDING;
    if ((flow->flags & state) == IBS_FLOW_IN_EPISODE && flow->acked > flow->faults->episode.psn &&
        flow->following >= flow->next)
        end_episode(flow, step->context);
}

void ibs_episode_note_reply(struct ibs_flow *flow, const struct ibs_step *step)
{
    if (flow->flags & IBS_FLOW_STALLED)
        end_stall(flow, step->context);
    ibs_episode_end_if_recovered(flow, step);
}

void ibs_episode_blame_rnr(struct ibs_flow *flow, const struct ibs_step *step)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    struct ibs_resend_costs *costs = &faults->episode.costs;
    struct ibs_qp_counters *counters = &faults->counters;
    end_stall(flow, step->context);
    counters->retries_after_nak -= costs->rounds[IBS_CAUSE_NAK];
    counters->retries_after_timeout -= costs->rounds[IBS_CAUSE_TIMEOUT];
    counters->retries_after_rnr +=
        costs->rounds[IBS_CAUSE_NAK] + costs->rounds[IBS_CAUSE_TIMEOUT] + costs->rounds[IBS_CAUSE_UNKNOWN];
    counters->retry_ns -= costs->retry_ns;
    counters->rnr_wait_ns += costs->retry_ns;
    *costs = (struct ibs_resend_costs){0};
    faults->cause = IBS_CAUSE_RNR;
    ibs_flow_answer(flow, step->context,
                    (struct ibs_revision){0, IBS_ASKS_WHY, IBS_MARK_RETRY_AFTER_NAK | IBS_MARK_RETRY_AFTER_TIMEOUT,
                                          IBS_MARK_RETRY_AFTER_RNR, IBS_FINDING_KINDS});
}

static bool is_unanswered(const struct ibs_flow *flow)
{
    const struct ibs_episode *episode = &flow->faults->episode;
    /* With no replies in view, new requests after the last round show that it got through. */
    return flow->flags & IBS_FLOW_STALLED && episode->stall.sends >= SENDS_THAT_PROVE_SILENCE &&
           (flow->flags & IBS_FLOW_ANSWERED || flow->next == episode->stall.next);
}

static bool has_waited(const struct ibs_episode *episode, int64_t now_ns, int64_t waits)
{
    return now_ns - episode->latest_ns >= MAX(waits * episode->stall.wait_ns, LEAST_PATIENCE_NS);
}

bool ibs_episode_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_episode *episode = &flow->faults->episode;
    int64_t now_ns = ibs_context_now_ns(context);
    if (!(flow->flags & IBS_FLOW_IN_EPISODE))
        return false;
    bool is_endless =
        episode->stall.steady_sends >= SENDS_WITHOUT_END && now_ns - episode->stall.start_ns >= LEAST_PATIENCE_NS;
    if (episode->stall.silence ||
        (is_unanswered(flow) && (is_endless || has_waited(episode, now_ns, WAITS_FOR_LAST_REPLY))))
        judge_silence(flow, context);
    if (has_waited(episode, now_ns, WAITS_FOR_NEXT_ROUND))
        end_episode(flow, context);
    else if (now_ns - episode->start_ns >= LEAST_PATIENCE_NS)
        judge_costs(flow, context);
    return flow->flags & IBS_FLOW_IN_EPISODE;
}

void ibs_episode_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (is_unanswered(flow))
        judge_silence(flow, context);
    end_episode(flow, context);
    if (flow->faults->rnr.was_told)
        ibs_flow_tell_addendum(flow, context, &not_ready, 0, flow->faults->counters.rnr_wait_ns);
}
