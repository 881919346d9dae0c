/* A request that never gets through: the peer is silent, or the packet is too large for some hop. */
#include "lib/analysis/qp/runs.h"
#include "lib/analysis/qp/setback.h"
#include "lib/base/text.h"

enum {
    MOST_SENDS = 8,          /* the first transmission, and the seven retries that a QP allows at most */
    ROUNDS_WITHOUT_END = 16, /* Soft-RoCE takes seven retries to mean no limit */
    SENDS_BEFORE_GIVING_UP = 3,
    WAITS_FOR_LAST_REPLY = 2,
    WAITS_FOR_NEXT_ROUND = 4, /* a requester may lengthen its wait from round to round */
    USUAL_ROCE_MTU = 1024     /* the largest that fits Ethernet's 1,500 bytes */
};

/* A receiver that is not ready draws resends without end too, and where replies are out of view looks the same. */
#define LONGEST_RNR_STALL_NS (10 * IBS_SECOND_NS)
/* A resend after a NAK says nothing of the requester's timeout. NCCL's is 4 s, and is often raised to 17 s. */
#define LONGEST_USUAL_TIMEOUT_NS (60 * IBS_SECOND_NS)

enum flag {
    NO_REPLIES = 1 << 0,
    HAS_REPLIES = 1 << 1
};

enum fact {
    PASSED_BYTES,
    LOST_BYTES
};

static void append_sends(GString *text, const struct ibs_evidence *evidence, const char *outcome)
{
    ibs_append_count(text, evidence->count, "send");
    ibs_append(text, evidence->sums[IBS_SUM_OWN] > 1 ? " in all, of one PSN on each," : " of one PSN");
    ibs_append(text, outcome);
    ibs_append_time_lost(text, evidence);
}

static void tell_silence(GString *text, const struct ibs_evidence *evidence)
{
    append_sends(text, evidence, " with no reply");
    ibs_append(text, "; the requester ends with \"retry exceeded\"");
    if (evidence->flags & NO_REPLIES)
        ibs_append(text,
                   ". Nothing of the peer is in the capture, so it is missing, or a mirror shows one direction only");
}

static void tell_black_hole(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_labelled(text, "packets with a payload of up to ", evidence->facts[PASSED_BYTES]);
    if (evidence->facts[LOST_BYTES])
        ibs_append_labelled(text, " bytes arrive, and those of ", evidence->facts[LOST_BYTES]);
    ibs_append(text, evidence->facts[LOST_BYTES] ? " bytes never do: " : " bytes arrive, and larger ones never do: ");
    append_sends(text, evidence, evidence->flags & HAS_REPLIES ? " in vain" : " with no reply");
}

static const struct ibs_diagnosis never_answered = {IBS_FINDING_PEER_NEVER_ANSWERED, tell_silence,
                                                    .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis never_answered_large = {
    IBS_FINDING_PEER_NEVER_ANSWERED, tell_silence, .if_filtered = IBS_IF_FILTERED,
    .advice = "Its packets are large: check that the MTU of every hop lets them through. Then check the GID index and "
              "RoCE version at both ends, the peer's QPN and P_Key, that its QP reached RTR, and the route back."};
static const struct ibs_diagnosis stopped_answering = {IBS_FINDING_PEER_STOPPED_ANSWERING, tell_silence,
                                                       .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis black_hole = {IBS_FINDING_MTU_BLACK_HOLE, tell_black_hole,
                                                .if_filtered = IBS_IF_FILTERED};

void ibs_stall_note_round(struct ibs_flow *flow, const struct ibs_step *step, bool may_be_answered)
{
    struct ibs_stall *stall = &flow->faults->stall;
    enum ibs_retry_cause cause = flow->faults->round.cause;
    uint32_t psn = step->digest->psn;
    int64_t wait_ns = MIN(ibs_elapsed_ns(flow->request_ns, step->digest->time_ns), IBS_LONGEST_ACK_TIMEOUT_NS);
    if ((!stall->sends && !stall->told) || stall->psn != psn || may_be_answered) {
        flow->faults->history.went_on |= stall->start_clock_ns && ibs_psn_distance(psn, stall->psn) > 0;
        /* The send before this one was answered, if a NAK caused this one. */
        *stall = (struct ibs_stall){.psn = psn,
                                    .sends = cause == IBS_CAUSE_TIMEOUT || cause == IBS_CAUSE_UNKNOWN,
                                    .wait_ns = -1,
                                    .start_clock_ns = ibs_context_now_ns(step->context),
                                    .told = stall->psn == psn ? stall->told : NULL};
    } else {
        stall->total_wait_ns = MIN(stall->total_wait_ns + wait_ns, IBS_CLOCK_LATEST_NS);
    }
    if (ABS(wait_ns - stall->wait_ns) <= stall->wait_ns / 3) {
        stall->steady_rounds++;
        stall->steady_wait_ns = wait_ns;
    }
    stall->sends++;
    stall->wait_ns = wait_ns;
}

static uint64_t most_sends(const struct ibs_flow *flow)
{
    return flow->most_sends ? flow->most_sends : MOST_SENDS;
}

/* At a steady pace, the time shows the sends that the capture missed. An adapter that lengthens its waits is bound by
 * the time that they add up to, and by no count. */
static bool has_used_its_retries(const struct ibs_flow *flow)
{
    const struct ibs_stall *stall = &flow->faults->stall;
    uint64_t most = most_sends(flow);
    int64_t pace_ns = stall->steady_wait_ns;
    uint64_t by_time = pace_ns ? 2 + (uint64_t)((stall->total_wait_ns + pace_ns / 2) / pace_ns) : 0;
    return MAX(stall->sends, by_time) >= most && stall->steady_rounds + 3 >= MIN(most, 5);
}

/* The responder has asked for the oldest request, and not had it since. */
static bool is_refused_by_nak(const struct ibs_flow *flow)
{
    const struct ibs_flow_faults *of_peer = flow->peer ? flow->peer->faults : NULL;
    return of_peer && of_peer->counters.naks_sent[IBS_NAK_SEQUENCE] && flow->faults->nak_psn == flow->acked;
}

/* 0 where the packets never come this far, and the path's MTU is unknown. */
static uint32_t vanishing_size(const struct ibs_flow *flow, const struct ibs_setback *setback, bool *is_missing_here)
{
    int64_t psn = flow->next + ibs_psn_distance(setback->psn, flow->next);
    const struct ibs_run *run = ibs_runs_find(flow, psn);
    *is_missing_here = flow->flags & IBS_FLOW_ANSWERED && run && run->first == psn && psn > flow->acked &&
                       (!(run->flags & IBS_RUN_STARTS) || is_refused_by_nak(flow)) && !ibs_runs_find(flow, psn - 1);
    return *is_missing_here ? flow->mtu : setback->payload;
}

/* Before a black hole the responses to a READ are all in view, and only that it is asked again shows their fate. */
static bool is_first_large_read(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    const uint32_t signs = setback->signs & (IBS_SIGN_OF_READ | IBS_SIGN_ACKED | IBS_SIGN_RESPONSES_MISSING);
    return signs == (IBS_SIGN_OF_READ | IBS_SIGN_ACKED) && flow->path->rise.is_in_doubt && setback->next == flow->next;
}

static uint32_t passed_size(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    return is_first_large_read(flow, setback) ? flow->path->rise.before : flow->path->largest_passed;
}

/* Packets of every size that was acknowledged between the two hosts are smaller, and some MTU lies between. */
static bool is_too_large(const struct ibs_flow *flow, const struct ibs_setback *setback, uint32_t *lost_size)
{
    bool is_missing_here;
    uint32_t passed = passed_size(flow, setback);
    const struct ibs_run *oldest = ibs_runs_head(flow);
    *lost_size = vanishing_size(flow, setback, &is_missing_here);
    if (!passed || (flow->run_count && oldest->first < flow->acked && oldest->span > 1))
        return false;
    return (is_missing_here && !*lost_size) || *lost_size > MAX(passed, (uint32_t)IBS_SMALLEST_MTU);
}

bool ibs_stall_may_be_black_hole(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    uint32_t size;
    bool is_large = !setback->payload || setback->payload > IBS_SMALLEST_MTU;
    bool was_resent_unseen =
        is_refused_by_nak(flow) && !(flow->flags & IBS_FLOW_NAK_PENDING) && !ibs_runs_find(flow, flow->acked);
    bool is_largest_read = setback->signs & IBS_SIGN_OF_READ && flow->path->rise.flow == flow->id &&
                           ibs_psn_distance(flow->path->rise.psn, setback->psn) >= 0 &&
                           flow->path->largest_passed > IBS_SMALLEST_MTU;
    return was_resent_unseen || is_largest_read ||
           (passed_size(flow, setback) ? is_too_large(flow, setback, &size) : is_large && setback->next);
}

static bool may_be_rnr_out_of_view(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    return !ibs_replies_are_in_view(flow) && !(setback->signs & IBS_SIGN_TAKES_NO_RECEIVE);
}

static bool has_given_up(const struct ibs_stall *stall, int64_t quiet_ns, bool awaits_first_timeout)
{
    return quiet_ns >= MAX(WAITS_FOR_NEXT_ROUND * stall->wait_ns,
                           awaits_first_timeout ? LONGEST_USUAL_TIMEOUT_NS : IBS_LEAST_PATIENCE_NS);
}

static enum ibs_stall_state judge_silence(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                          const struct ibs_qp_context *context, bool ended)
{
    const struct ibs_stall *stall = &flow->faults->stall;
    int64_t now_ns = ibs_context_now_ns(context);
    int64_t quiet_ns = now_ns - setback->latest_clock_ns;
    bool may_be_rnr = may_be_rnr_out_of_view(flow, setback);
    bool gave_up = has_given_up(stall, quiet_ns, stall->sends == 1 && is_refused_by_nak(flow));
    bool is_endless = stall->steady_rounds >= ROUNDS_WITHOUT_END &&
                      now_ns - stall->start_clock_ns >= (may_be_rnr ? LONGEST_RNR_STALL_NS : IBS_LEAST_PATIENCE_NS);
    bool is_late = quiet_ns >= MAX(WAITS_FOR_LAST_REPLY * stall->wait_ns, IBS_LEAST_PATIENCE_NS);
    /* A requester that got on without a reply in view shows that the capture has one direction only. */
    bool is_one_way =
        may_be_rnr && (flow->faults->history.went_on || ibs_psn_distance(stall->psn, flow->first_psn) > 0);
    /* RNR NAKs allow more sends than timeouts do. */
    bool ends_with_last_retry = ended && (!may_be_rnr || stall->sends <= most_sends(flow));
    if (!is_one_way && (is_endless || ((ends_with_last_retry || is_late) && has_used_its_retries(flow))))
        return IBS_STALL_PROVED;
    if (gave_up && stall->sends >= SENDS_BEFORE_GIVING_UP && ibs_replies_are_in_view(flow) &&
        !ibs_coverage_has_gaps(flow, context))
        return IBS_STALL_PROVED;
    return ended || gave_up || is_endless ? IBS_STALL_UNPROVED : IBS_STALL_OPEN;
}

static enum ibs_stall_state judge_large_read(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                             const struct ibs_qp_context *context, bool ended)
{
    const struct ibs_stall *stall = &flow->faults->stall;
    int64_t quiet_ns = ibs_context_now_ns(context) - setback->latest_clock_ns;
    uint64_t sends = ibs_setback_rounds(setback) + 1;
    bool gave_up = ended || has_given_up(stall, quiet_ns, !setback->rounds[IBS_CAUSE_TIMEOUT]);
    if (stall->told || sends > ROUNDS_WITHOUT_END ||
        (gave_up && sends >= MAX(most_sends(flow), SENDS_BEFORE_GIVING_UP)))
        return IBS_STALL_PROVED;
    return gave_up ? IBS_STALL_UNPROVED : IBS_STALL_OPEN;
}

enum ibs_stall_state ibs_stall_state(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                     const struct ibs_qp_context *context, bool ended)
{
    const struct ibs_stall *stall = &flow->faults->stall;
    bool is_current = stall->psn == setback->psn && setback->next;
    bool is_over = ibs_setback_is_over(flow, setback);
    uint32_t size;
    if (is_current && !stall->sends && is_first_large_read(flow, setback) && is_too_large(flow, setback, &size) &&
        !ibs_coverage_is_sample(context))
        return judge_large_read(flow, setback, context, ended);
    /* Where the ACK passed the point of capture and was lost later, the setback is over here and not for the sender. */
    if (is_current && stall->sends && (!is_over || flow->flags & IBS_FLOW_ANSWERED))
        return stall->told ? IBS_STALL_PROVED : judge_silence(flow, setback, context, ended);
    if (is_over || (setback->next && !is_current && !(flow->flags & IBS_FLOW_ANSWERED)))
        return IBS_STALL_UNPROVED;
    if (is_current && stall->told)
        return IBS_STALL_PROVED;
    /* The small last packet of each round can draw a NAK for the large one before it. */
    if (is_current && setback->naks && ibs_setback_rounds(setback) + 1 >= most_sends(flow) &&
        is_too_large(flow, setback, &size))
        return IBS_STALL_PROVED;
    int64_t quiet_ns = ibs_context_now_ns(context) - setback->latest_clock_ns;
    bool sender_is_still_trying = stall->sends && ibs_psn_distance(stall->psn, setback->psn) > 0 && !stall->told;
    int64_t patience_ns = MAX(LONGEST_USUAL_TIMEOUT_NS, (MOST_SENDS + WAITS_FOR_LAST_REPLY) * stall->wait_ns);
    bool may_go_on = quiet_ns < (sender_is_still_trying ? patience_ns : IBS_LEAST_PATIENCE_NS);
    return !ended && may_go_on && setback->naks < ROUNDS_WITHOUT_END ? IBS_STALL_OPEN : IBS_STALL_UNPROVED;
}

bool ibs_stall_explains(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    const struct ibs_stall *stall = &flow->faults->stall;
    if (stall->told == &black_hole && stall->psn != setback->psn)
        return !(setback->signs & IBS_SIGN_OF_RESPONDER) && !ibs_setback_is_over(flow, setback);
    return stall->told && stall->psn == setback->psn;
}

static const struct ibs_diagnosis *diagnosis_of(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                                bool is_black_hole)
{
    if (is_black_hole)
        return &black_hole;
    /* A requester that has moved past its first PSN was answered, whether or not the capture shows it. */
    if (flow->flags & IBS_FLOW_ANSWERED || ibs_psn_distance(setback->psn, flow->first_psn) > 0)
        return &stopped_answering;
    uint32_t safe_size = flow->udp_source_port == IBS_UNKNOWN ? IBS_SMALLEST_MTU : USUAL_ROCE_MTU;
    return setback->payload > safe_size ? &never_answered_large : &never_answered;
}

struct ibs_evidence ibs_stall_evidence(struct ibs_flow *flow, const struct ibs_setback *setback,
                                       const struct ibs_qp_context *context)
{
    struct ibs_stall *stall = &flow->faults->stall;
    uint32_t lost_size;
    bool is_news = !stall->told;
    bool is_black_hole = is_too_large(flow, setback, &lost_size) && !ibs_coverage_is_sample(context);
    if (is_news)
        stall->told = diagnosis_of(flow, setback, is_black_hole);
    flow->faults->history.was_silent = true;
    struct ibs_evidence evidence = ibs_flow_evidence(flow, stall->told, setback->frame, setback->time_ns);
    evidence.role = is_news ? IBS_NEWS : IBS_ADDENDUM;
    evidence.count = ibs_setback_rounds(setback) + is_news;
    evidence.sums[IBS_SUM_LOST_NS] = setback->retry_ns;
    evidence.sums[IBS_SUM_OWN] = is_news;
    evidence.flags = (flow->path->reverse->flows ? 0U : NO_REPLIES) |
                     (setback->naks || is_first_large_read(flow, setback) ? HAS_REPLIES : 0U);
    evidence.facts[PASSED_BYTES] = passed_size(flow, setback);
    evidence.facts[LOST_BYTES] = lost_size;
    return evidence;
}
