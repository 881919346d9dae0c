/* Gathers what the capture shows of each setback, and has it judged once later packets can add nothing. The two
 * directions may be recorded out of step, so NAKs, rounds and replies meet by their PSNs, in any order. */
#include "lib/analysis/qp/runs.h"
#include "lib/analysis/qp/setback.h"

enum {
    LATEST_SEARCHED = 32,
    MOST_UNDECIDED = 1024
};

/* For what is recorded out of step, and for holes to prove the capture's. */
#define GRACE_NS (200 * IBS_MILLISECOND_NS)

static struct ibs_setback *setback_at(const struct ibs_flow *flow, guint index)
{
    return &g_array_index(flow->faults->setbacks, struct ibs_setback, index);
}

static guint count_of(const struct ibs_flow *flow)
{
    return flow->faults && flow->faults->setbacks ? flow->faults->setbacks->len : 0;
}

static struct ibs_setback *find(const struct ibs_flow *flow, uint32_t psn)
{
    guint count = count_of(flow);
    for (guint i = count; i-- > 0 && count - i <= LATEST_SEARCHED;)
        if (setback_at(flow, i)->psn == psn)
            return setback_at(flow, i);
    return NULL;
}

/* The flow whose packets it may have lost. */
static struct ibs_flow *loser_of(struct ibs_flow *flow, const struct ibs_setback *setback)
{
    return setback->signs & IBS_SIGN_COUNTS_ON_WAY_BACK ? flow->peer : flow;
}

static void answer_packets(struct ibs_flow *flow, struct ibs_qp_context *context, uint32_t psn,
                           struct ibs_revision answer)
{
    answer.question = IBS_ASKS_WHY;
    ibs_flow_answer(flow, context, answer, psn);
    if (flow->peer)
        ibs_flow_answer(flow->peer, context, answer, psn);
}

/* Its rounds turn out to have followed an RNR NAK that was recorded out of step, or not at all. */
static void count_as_rnr(struct ibs_flow *flow, const struct ibs_setback *setback, struct ibs_qp_context *context)
{
    struct ibs_qp_counters *counters = &flow->faults->counters;
    counters->retries_after_nak -= setback->rounds[IBS_CAUSE_NAK] + setback->rounds[IBS_CAUSE_READ_GAP];
    counters->retries_after_timeout -= setback->rounds[IBS_CAUSE_TIMEOUT];
    counters->retries_after_rnr += ibs_setback_rounds(setback);
    counters->retry_ns -= setback->retry_ns;
    ibs_rnr_note_wait(flow, setback->retry_ns);
    answer_packets(flow, context, setback->psn,
                   (struct ibs_revision){.marks_cleared = IBS_MARK_RETRY_AFTER_NAK | IBS_MARK_RETRY_AFTER_TIMEOUT,
                                         .marks_set = IBS_MARK_RETRY_AFTER_RNR,
                                         .finding = IBS_FINDING_KINDS});
}

static bool is_largest_so_far(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    return flow->path->rise.flow == flow->id && flow->path->rise.psn == setback->psn;
}

static void tell(struct ibs_flow *flow, struct ibs_setback *setback, struct ibs_qp_context *context,
                 const struct ibs_evidence *evidence)
{
    enum ibs_finding_kind kind = evidence->diagnosis ? evidence->diagnosis->kind : IBS_FINDING_KINDS;
    if (evidence->diagnosis) {
        ibs_stream_tell_evidence(context->events, evidence);
        answer_packets(flow, context, setback->psn, (struct ibs_revision){.finding = kind});
    } else {
        count_as_rnr(flow, setback, context);
    }
    flow->faults->history.sure_losses += kind == IBS_FINDING_PACKET_LOSS && setback->rounds[IBS_CAUSE_TIMEOUT];
    if (kind != IBS_FINDING_MTU_BLACK_HOLE && is_largest_so_far(flow, setback))
        flow->path->rise.is_in_doubt = false;
    struct ibs_flow *loser = loser_of(flow, setback);
    if (setback->signs & IBS_SIGN_COUNTS_ON_PATH && loser && kind == IBS_FINDING_PACKET_LOSS)
        ibs_path_note_proved_loss(loser, context);
    else if (setback->signs & IBS_SIGN_COUNTS_ON_PATH && loser && kind != IBS_FINDING_UNEXPLAINED_RESENDS)
        ibs_path_discount_loss(loser);
    setback->signs &= ~(uint32_t)IBS_SIGN_COUNTS_ON_PATH;
}

static void tell_stall(struct ibs_flow *flow, struct ibs_setback *setback, struct ibs_qp_context *context)
{
    struct ibs_evidence evidence = ibs_stall_evidence(flow, setback, context);
    tell(flow, setback, context, &evidence);
    setback->naks = setback->packets = setback->retry_ns = 0;
    memset(setback->rounds, 0, sizeof setback->rounds);
}

static void judge(struct ibs_flow *flow, struct ibs_setback *setback, struct ibs_qp_context *context)
{
    if (ibs_stall_explains(flow, setback)) {
        tell_stall(flow, setback, context);
    } else if (setback->frame) {
        struct ibs_evidence evidence = ibs_setback_judge(flow, setback, context);
        tell(flow, setback, context, &evidence);
    }
}

static void judge_and_remove(struct ibs_flow *flow, guint index, struct ibs_qp_context *context)
{
    judge(flow, setback_at(flow, index), context);
    g_array_remove_index(flow->faults->setbacks, index);
}

static struct ibs_setback *setback_for(struct ibs_flow *flow, uint32_t psn, struct ibs_qp_context *context)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    struct ibs_setback *setback = find(flow, psn);
    if (!setback) {
        if (!faults->setbacks)
            faults->setbacks = g_array_new(FALSE, TRUE, sizeof *setback);
        if (faults->setbacks->len == MOST_UNDECIDED)
            judge_and_remove(flow, 0, context);
        setback = setback_at(flow, g_array_set_size(faults->setbacks, faults->setbacks->len + 1)->len - 1);
        setback->psn = psn;
        setback->start_clock_ns = ibs_context_now_ns(context);
        if (!faults->counters.retry_rounds || ibs_psn_distance(psn, faults->round.next) >= 0)
            setback->signs = IBS_SIGN_SENT_ONCE;
    }
    setback->latest_clock_ns = ibs_context_now_ns(context);
    ibs_flow_review_later(flow, context);
    return setback;
}

static void await_cause(struct ibs_flow *flow, struct ibs_setback *setback, const struct ibs_step *step)
{
    ibs_flow_ask(flow, step, IBS_ASKS_WHY, setback->psn);
    if (setback->frame)
        return;
    setback->frame = step->id;
    setback->time_ns = step->digest->time_ns;
    flow->faults->history.setbacks++;
    bool lost_responses = setback->rounds[IBS_CAUSE_READ_GAP] && flow->peer;
    if (setback->signs & IBS_SIGN_OF_RESPONDER ||
        (setback->signs & IBS_SIGN_OF_READ && !setback->naks && !lost_responses))
        return;
    setback->signs |= IBS_SIGN_COUNTS_ON_PATH | (lost_responses ? IBS_SIGN_COUNTS_ON_WAY_BACK : 0);
    ibs_path_count_loss(loser_of(flow, setback), setback->frame, setback->time_ns);
}

/* Before any round has gone over the request again. */
static void describe_request(const struct ibs_flow *flow, struct ibs_setback *setback)
{
    int64_t psn = flow->next + ibs_psn_distance(setback->psn, flow->next);
    const struct ibs_run *run = ibs_runs_find(flow, psn);
    if (psn < flow->first_psn)
        setback->signs |= IBS_SIGN_PREDATES;
    else if (!run && psn >= flow->retired.end && psn < flow->next)
        setback->signs |= IBS_SIGN_IN_HOLE;
    if (run && !ibs_message_takes_receive(run->kind))
        setback->signs |= IBS_SIGN_TAKES_NO_RECEIVE;
    if (!(setback->signs & IBS_SIGN_IN_HOLE) && ibs_late_explains(flow, setback->psn))
        setback->signs |= IBS_SIGN_OVERTAKEN;
}

void ibs_setback_note_nak(struct ibs_flow *flow, const struct ibs_step *step, bool of_responder)
{
    const struct ibs_digest *digest = step->digest;
    bool is_rnr = ibs_syndrome_kind(digest->word) == IBS_AETH_RNR_NAK;
    if (flow->faults && flow->flags & IBS_FLOW_LATE && flow->following >= flow->next &&
        !ibs_late_may_be_earlier_round(flow))
        ibs_late_decide(flow, step->context, false);
    struct ibs_setback *setback = setback_for(flow, digest->psn, step->context);
    bool starts_capture = !(flow->flags & IBS_FLOW_RESPONDED) || !flow->path->reverse->has_requests;
    if (of_responder)
        setback->signs |= IBS_SIGN_OF_RESPONDER | (starts_capture ? IBS_SIGN_PREDATES : 0);
    else if (!setback->next)
        describe_request(flow, setback);
    if (is_rnr) {
        setback->rnr_naks++;
        return;
    }
    flow->faults->history.sure_losses += !setback->naks++;
    setback->nak_ns = digest->time_ns;
    await_cause(flow, setback, step);
}

static bool heeds_nak_at_once(const struct ibs_flow *flow, const struct ibs_setback *setback, int64_t time_ns)
{
    int64_t rnr_wait_ns = flow->faults->rnr.shortest_wait_ns;
    int64_t limit_ns = rnr_wait_ns ? MIN(rnr_wait_ns / 2, IBS_SURE_TIMEOUT_NS) : IBS_SURE_TIMEOUT_NS;
    return setback->naks && time_ns - setback->nak_ns < limit_ns;
}

static uint16_t packet_size_at(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    if (digest->message != IBS_READ)
        return digest->payload_length;
    return (uint16_t)MIN(digest->word, flow->mtu ? flow->mtu : (uint32_t)IBS_LARGEST_MTU);
}

static void note_first_round(struct ibs_flow *flow, struct ibs_setback *setback, const struct ibs_step *step,
                             uint32_t signs)
{
    const struct ibs_digest *digest = step->digest;
    struct ibs_flow_faults *faults = flow->faults;
    setback->signs |= signs | (ibs_message_takes_receive(digest->message) ? 0 : IBS_SIGN_TAKES_NO_RECEIVE);
    setback->signs |= digest->message == IBS_READ ? IBS_SIGN_OF_READ : 0;
    bool follows_last_round =
        faults->counters.retry_rounds && ibs_psn_distance(setback->psn, faults->round.next) == 0 && !setback->naks;
    bool lacks_responses = signs & IBS_SIGN_RESPONSES_MISSING ||
                           (digest->message == IBS_READ && !(signs & IBS_SIGN_ASKS_FOR_ALL) && !follows_last_round);
    setback->signs |= lacks_responses ? IBS_SIGN_LACKS_RESPONSES : 0;
    if (!(signs & IBS_SIGN_IN_HOLE) && ibs_late_explains(flow, setback->psn))
        setback->signs |= IBS_SIGN_OVERTAKEN;
    if (flow->flags & IBS_FLOW_ANSWERED && ibs_psn_distance(setback->psn, flow->acked) < 0) {
        setback->signs |= IBS_SIGN_ACKED;
        flow->path->rise.is_in_doubt |= digest->message == IBS_READ && is_largest_so_far(flow, setback);
        faults->history.acked_before += !lacks_responses && faults->round.cause != IBS_CAUSE_RNR;
        faults->round.follows_ack = !lacks_responses && faults->round.cause != IBS_CAUSE_RNR;
    }
    faults->history.back_to_back += follows_last_round && flow->flags & IBS_FLOW_ANSWERED && !lacks_responses &&
                                    !(signs & IBS_SIGN_IN_HOLE) && faults->round.cause != IBS_CAUSE_RNR;
    faults->history.sure_losses += (faults->round.cause == IBS_CAUSE_READ_GAP && lacks_responses) ||
                                   (signs & IBS_SIGN_ASKS_FOR_REST && !ibs_timeout_is_too_short(flow));
    setback->payload = packet_size_at(flow, digest);
    setback->sent_ns = flow->request_ns;
    setback->resent_ns = digest->time_ns;
}

/* Its hole was filled once for each NAK, and now the request comes yet again, too soon for a timeout. */
static bool comes_once_too_often(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                 const struct ibs_digest *digest)
{
    return (setback->signs & (IBS_SIGN_IN_HOLE | IBS_SIGN_PREDATES)) && !(setback->signs & IBS_SIGN_OVERTAKEN) &&
           setback->naks && ibs_setback_rounds(setback) == setback->naks && !setback->rnr_naks &&
           !(flow->flags & IBS_FLOW_IDS_VARY) && ibs_elapsed_ns(setback->nak_ns, digest->time_ns) < IBS_SURE_TIMEOUT_NS;
}

bool ibs_setback_awaits_original(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    const struct ibs_setback *setback = find(flow, digest->psn);
    bool goes_back = ibs_psn_distance(digest->psn, flow->following) < 0;
    return setback && setback->next &&
           ((setback->signs & IBS_SIGN_IN_HOLE && ibs_late_sending_order(flow, digest) < 0) ||
            (goes_back && setback->packets > 1 && comes_once_too_often(flow, setback, digest)));
}

void ibs_setbacks_note_overtaken(struct ibs_flow *flow, struct ibs_psn_range psns)
{
    for (guint count = count_of(flow), i = count; i-- > 0 && count - i <= LATEST_SEARCHED;) {
        struct ibs_setback *setback = setback_at(flow, i);
        int64_t psn = flow->next + ibs_psn_distance(setback->psn, flow->next);
        if (psn < psns.first || psn >= psns.end || setback->signs & IBS_SIGN_OF_RESPONDER)
            continue;
        setback->signs |= IBS_SIGN_OVERTAKEN;
        flow->faults->overtaken.resent_end = MAX(flow->faults->overtaken.resent_end, setback->next);
    }
}

static void note_overtaken(struct ibs_flow *flow, struct ibs_setback *setback)
{
    int64_t psn = flow->next + ibs_psn_distance(setback->psn, flow->next);
    ibs_late_note_overtaken(flow, (struct ibs_psn_range){psn, psn + 1});
    flow->faults->overtaken.resent_end = flow->next;
}

static bool was_acked_long_before(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    return flow->flags & IBS_FLOW_ANSWERED && ibs_psn_distance(digest->psn, flow->acked) < 0 &&
           ibs_elapsed_ns(flow->flight.acked_ns, digest->time_ns) >= IBS_SURE_TIMEOUT_NS;
}

void ibs_setback_note_round(struct ibs_flow *flow, const struct ibs_step *step, uint32_t signs)
{
    struct ibs_flow_faults *faults = flow->faults;
    struct ibs_setback *setback = setback_for(flow, step->digest->psn, step->context);
    faults->round.follows_ack = false;
    if (!setback->next)
        note_first_round(flow, setback, step, signs);
    else if (setback->packets == 1 && comes_once_too_often(flow, setback, step->digest))
        note_overtaken(flow, setback);
    if (faults->round.cause != IBS_CAUSE_RNR && was_acked_long_before(flow, step->digest))
        setback->signs |= IBS_SIGN_ACKED_LONG_BEFORE;
    if (heeds_nak_at_once(flow, setback, step->digest->time_ns))
        setback->signs |= IBS_SIGN_HEEDED_AT_ONCE;
    if (setback->signs & IBS_SIGN_OVERTAKEN)
        faults->overtaken.resent_end = flow->next;
    if (!(setback->signs & IBS_SIGN_ANSWERED))
        setback->last_resent_ns = step->digest->time_ns;
    setback->next = flow->next;
    setback->rounds[faults->round.cause]++;
    flow->flags |= IBS_FLOW_AWAITS_REPLY;
    if (faults->round.cause != IBS_CAUSE_RNR)
        await_cause(flow, setback, step);
}

void ibs_setback_note_resent(struct ibs_flow *flow, uint64_t packets, uint64_t waited_ns)
{
    struct ibs_setback *setback = find(flow, flow->faults->round.psn);
    if (!setback)
        return;
    setback->packets += packets;
    setback->retry_ns += waited_ns;
}

/* The answers to an original and its copy are as far apart as those were, or they outnumber the packets resent. An ACK
 * that only brings new credits is neither. */
static void note_repeated_answer(struct ibs_flow *flow, struct ibs_setback *setback, const struct ibs_digest *digest)
{
    bool of_read = digest->message == IBS_READ;
    if (of_read ? digest->psn != setback->psn : digest->word != setback->syndrome)
        return;
    const uint32_t other_causes =
        IBS_SIGN_ACKED | IBS_SIGN_IN_HOLE | IBS_SIGN_RESPONSES_MISSING | IBS_SIGN_ANSWERED_TWICE;
    if (setback->signs & other_causes || setback->naks || setback->rnr_naks || setback->rounds[IBS_CAUSE_READ_GAP])
        return;
    int64_t wait_ns = setback->resent_ns - setback->sent_ns;
    bool spaced_alike = wait_ns > 0 && (digest->time_ns - setback->answered_ns) * 2 >= wait_ns;
    if (++setback->replies <= (of_read ? ibs_setback_rounds(setback) : setback->packets) && !spaced_alike)
        return;
    struct ibs_flow_faults *faults = flow->faults;
    setback->signs |= IBS_SIGN_ANSWERED_TWICE;
    if (setback->signs & IBS_SIGN_ASKS_FOR_REST)
        return;
    faults->history.answered_twice += ibs_setback_rounds(setback);
    faults->history.slowest_reply_ns = MAX(faults->history.slowest_reply_ns, setback->answered_ns - setback->sent_ns);
}

/* A READ response that was missing comes more often than it was asked for again: so one was the original. */
static void note_missing_response(struct ibs_flow *flow, struct ibs_setback *setback)
{
    const uint32_t wanted = IBS_SIGN_RESPONSES_MISSING | IBS_SIGN_SENT_ONCE;
    if ((setback->signs & (wanted | IBS_SIGN_OVERTAKEN)) == wanted && setback->rounds[IBS_CAUSE_READ_GAP] &&
        flow->faults->round.psn == setback->psn && ++setback->responses > ibs_setback_rounds(setback))
        note_overtaken(flow, setback);
}

void ibs_setback_note_reply(struct ibs_flow *flow, const struct ibs_step *step, bool is_repeat)
{
    const struct ibs_digest *digest = step->digest;
    bool is_ack = ibs_syndrome_kind(digest->word) == IBS_AETH_ACK;
    bool awaits_more = false;
    guint count = count_of(flow);
    flow->faults->stall.sends = 0;
    for (guint i = count; i-- > 0 && count - i <= LATEST_SEARCHED;) {
        struct ibs_setback *setback = setback_at(flow, i);
        bool covers = is_ack && setback->next && ibs_psn_distance(digest->psn, setback->psn) >= 0;
        if (covers && digest->message == IBS_READ && digest->psn == setback->psn)
            note_missing_response(flow, setback);
        if (covers && !(setback->signs & IBS_SIGN_ANSWERED)) {
            setback->signs |= IBS_SIGN_ANSWERED;
            if ((setback->signs & (IBS_SIGN_OF_READ | IBS_SIGN_ACKED)) == IBS_SIGN_OF_READ &&
                digest->psn != setback->psn)
                setback->signs |= IBS_SIGN_RESPONSES_MISSING;
            setback->answered_ns = digest->time_ns;
            setback->latest_clock_ns = ibs_context_now_ns(step->context);
            setback->replies = 1;
            setback->syndrome = digest->word;
        } else if (covers && is_repeat && ibs_psn_distance(digest->psn, setback->next) < 0) {
            note_repeated_answer(flow, setback, digest);
        }
        is_repeat &= !covers;
        awaits_more |= setback->next && !(setback->signs & IBS_SIGN_ANSWERED);
        if (covers && flow->following >= flow->next && ibs_setback_is_plain_loss(flow, setback))
            judge_and_remove(flow, i, step->context);
    }
    if (!awaits_more)
        flow->flags &= ~(uint32_t)IBS_FLOW_AWAITS_REPLY;
}

void ibs_setbacks_take_over(struct ibs_flow *requester, struct ibs_flow *responder, struct ibs_qp_context *context)
{
    for (guint i = count_of(responder); i-- > 0;) {
        struct ibs_setback sent = *setback_at(responder, i);
        if (!(sent.signs & IBS_SIGN_OF_RESPONDER))
            continue;
        g_array_remove_index(responder->faults->setbacks, i);
        struct ibs_setback *setback = setback_for(requester, sent.psn, context);
        setback->signs |= sent.signs & IBS_SIGN_PREDATES;
        setback->naks += sent.naks;
        setback->rnr_naks += sent.rnr_naks;
        setback->nak_ns = sent.nak_ns;
        if (sent.frame && (!setback->frame || sent.frame < setback->frame)) {
            setback->frame = sent.frame;
            setback->time_ns = sent.time_ns;
        }
    }
}

/* A setback whose request never gets through is told as soon as that is proved, and stays while it goes on. */
static bool is_decided(struct ibs_flow *flow, struct ibs_setback *setback, struct ibs_qp_context *context, bool ended)
{
    int64_t quiet_ns = ibs_context_now_ns(context) - setback->latest_clock_ns;
    if (setback->signs & IBS_SIGN_OF_RESPONDER)
        return ended || quiet_ns >= IBS_LEAST_PATIENCE_NS;
    enum ibs_stall_state stall = ibs_stall_state(flow, setback, context, ended);
    if (stall == IBS_STALL_PROVED)
        tell_stall(flow, setback, context);
    if (ended)
        return true;
    if (stall != IBS_STALL_UNPROVED)
        return stall == IBS_STALL_PROVED && quiet_ns >= MAX(4 * flow->faults->stall.wait_ns, IBS_LEAST_PATIENCE_NS);
    return quiet_ns >= GRACE_NS && !ibs_setback_awaits_second_answer(setback, quiet_ns);
}

static bool judge_decided(struct ibs_flow *flow, struct ibs_qp_context *context, bool ended)
{
    guint kept = 0;
    for (guint i = 0; i < count_of(flow); i++) {
        if (is_decided(flow, setback_at(flow, i), context, ended))
            judge(flow, setback_at(flow, i), context);
        else
            *setback_at(flow, kept++) = *setback_at(flow, i);
    }
    if (count_of(flow))
        g_array_set_size(flow->faults->setbacks, kept);
    if (!kept)
        flow->flags &= ~(uint32_t)IBS_FLOW_AWAITS_REPLY;
    return kept;
}

/* It goes before the other setbacks, since it may explain them. */
static void review_stall(struct ibs_flow *flow, struct ibs_qp_context *context, bool ended)
{
    struct ibs_setback *stalled = flow->faults ? find(flow, flow->faults->stall.psn) : NULL;
    if (stalled && !flow->faults->stall.told)
        is_decided(flow, stalled, context, ended);
}

bool ibs_setbacks_review(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    review_stall(flow, context, false);
    return judge_decided(flow, context, false);
}

void ibs_setbacks_conclude_stall(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    review_stall(flow, context, true);
}

void ibs_setbacks_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    judge_decided(flow, context, true);
}
