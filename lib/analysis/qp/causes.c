/* Names the cause of a setback that is no proved stall. Loss is what remains once the capture rules out all else. */
#include "lib/analysis/qp/runs.h"
#include "lib/analysis/qp/setback.h"
#include "lib/base/text.h"

enum {
    /* A receiver that lets this many late packets pass for each setback does not mind their order. */
    TOLERATED_FOR_EACH_SETBACK = 10,
    LEAST_RESENT_THOUGH_ACKED = 8,
    LEAST_STUBBORN_ROUNDS = 2,
    LEAST_NEEDLESS_ROUNDS = 3 /* fewer may be a reply that was held up, or a timer that was left running */
};

/* The flags of a loss. */
enum place {
    REQUESTS_BEFORE = 1 << 0,
    REQUESTS_BEYOND = 1 << 1,
    REPLIES_BEFORE = 1 << 2,
    REPLIES_BEYOND = 1 << 3,
    THERE_OR_BACK = 1 << 4
};

/* The flags of resends that are not explained: why not, and what else than loss it may be. */
enum doubt {
    NO_REPLIES = 1 << 0,
    STARTS_MIDWAY = 1 << 1,
    HAS_GAPS = 1 << 2,
    UNANSWERED = 1 << 3,
    UNPAIRED = 1 << 4,
    ENDS_TOO_SOON = 1 << 5,
    NAK_NOT_HEEDED = 1 << 6,
    WAS_NOT_READY = 1 << 7,
    ACKED_AND_RESENT = 1 << 8,
    NO_REQUESTS = 1 << 9,
    OUT_OF_STEP = 1 << 10,
    ANSWERED_TWICE = 1 << 11,
    NOT_OVER = 1 << 12,
    NEAR_OVERTAKEN = 1 << 13,
    RESENDS_ANYWAY = 1 << 14,

    MAYBE_RNR = 1 << 16,
    MAYBE_SHORT_TIMEOUT = 1 << 17,
    MAYBE_REORDERING = 1 << 18,
    MAYBE_SILENT_PEER = 1 << 19,
    MAYBE_BLACK_HOLE = 1 << 20
};

enum fact {
    WAIT_NS,
    REPLY_NS
};

void ibs_append_time_lost(GString *text, const struct ibs_evidence *evidence)
{
    uint64_t lost_ns = evidence->sums[IBS_SUM_LOST_NS];
    if (!lost_ns)
        return;
    ibs_append_duration(g_string_append(text, ", "), (int64_t)MIN(lost_ns, (uint64_t)INT64_MAX));
    ibs_append(text, " lost");
}

void ibs_append_setback_sums(GString *text, const struct ibs_evidence *evidence)
{
    const uint64_t *sums = evidence->sums;
    size_t start = text->len;
    ibs_list_count(text, start, sums[IBS_SUM_NAKS], "sequence NAK", "");
    ibs_list_count(text, start, sums[IBS_SUM_RESENT], "packet", " resent");
    if (sums[IBS_SUM_RESENT]) {
        start = g_string_append(text, " (")->len;
        ibs_list_count(text, start, sums[IBS_SUM_AFTER_NAK], "round", " after a NAK");
        ibs_list_count(text, start, sums[IBS_SUM_AFTER_READ_GAP], "round", " for READ responses that did not arrive");
        ibs_list_count(text, start, sums[IBS_SUM_AFTER_TIMEOUT], "round", " after a timeout");
        ibs_list_count(text, start, sums[IBS_SUM_AFTER_UNKNOWN], "round", " with no NAK in view");
        ibs_append(text, ")");
    }
    ibs_append_time_lost(text, evidence);
}

static void append_list(GString *text, const struct ibs_name *phrases, uint64_t flags, const char *conjunction)
{
    size_t start = text->len;
    for (; phrases->name; phrases++) {
        if (!(flags & phrases->value))
            continue;
        ibs_append(text, text->len > start ? conjunction : "");
        ibs_append(text, phrases->name);
    }
}

static void tell_loss(GString *text, const struct ibs_evidence *evidence)
{
    static const struct ibs_name places[] = {
        {REQUESTS_BEFORE, "requests were lost before the capture point"},
        {REQUESTS_BEYOND, "requests were lost beyond the capture point"},
        {REPLIES_BEFORE, "replies were lost before the capture point"},
        {REPLIES_BEYOND, "replies were lost beyond the capture point"},
        {0, NULL},
    };
    ibs_append_setback_sums(text, evidence);
    if (evidence->flags & ~(uint64_t)THERE_OR_BACK)
        append_list(g_string_append(text, "; "), places, evidence->flags, ", and ");
    else if (evidence->flags)
        ibs_append(text, "; the loss lies between the capture point and the responder, on the way there or back");
}

static void tell_unexplained(GString *text, const struct ibs_evidence *evidence)
{
    static const struct ibs_name reasons[] = {
        {NO_REPLIES, "no replies are in view"},
        {NO_REQUESTS, "no requests are in view"},
        {OUT_OF_STEP, "the two directions are recorded out of step"},
        {STARTS_MIDWAY, "the capture starts in the middle of it"},
        {HAS_GAPS, "the capture misses packets"},
        {UNANSWERED, "the last resends have no reply in the capture"},
        {UNPAIRED, "the replies cannot be told from those of other QPs"},
        {ENDS_TOO_SOON, "the capture ends before a second answer could come"},
        {NAK_NOT_HEEDED, "the requester waited after a NAK"},
        {WAS_NOT_READY, "the receiver was not ready at other times"},
        {ACKED_AND_RESENT, "they were acknowledged already"},
        {ANSWERED_TWICE, "some were answered twice"},
        {NEAR_OVERTAKEN, "packets just before were overtaken"},
        {RESENDS_ANYWAY, "its other resends were needless"},
        {NOT_OVER, "the QP is not seen to get past it"},
        {0, NULL},
    };
    static const struct ibs_name causes[] = {
        {UINT64_MAX, "loss"},
        {MAYBE_RNR, "a receiver that was not ready"},
        {MAYBE_SHORT_TIMEOUT, "a timeout that is too short"},
        {MAYBE_REORDERING, "reordering"},
        {MAYBE_SILENT_PEER, "a peer that is missing or has stopped"},
        {MAYBE_BLACK_HOLE, "packets too large for some hop"},
        {0, NULL},
    };
    ibs_append_setback_sums(text, evidence);
    append_list(g_string_append(text, "; "), reasons, evidence->flags, ", and ");
    append_list(g_string_append(text, ", so the cause may be "), causes, evidence->flags, ", or ");
}

static void tell_short_timeout(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->sums[IBS_SUM_RESENT], "packet");
    ibs_append(text, " resent needlessly, since the originals were answered too");
    if (!evidence->facts[REPLY_NS])
        return;
    ibs_append_duration(g_string_append(text, ": the first after "), (int64_t)evidence->facts[WAIT_NS]);
    ibs_append_duration(g_string_append(text, ", where replies take up to "), (int64_t)evidence->facts[REPLY_NS]);
}

static void tell_needless(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->sums[IBS_SUM_RESENT], "packet");
    ibs_append(text, " resent though the originals were answered too, and too seldom to blame the timeout");
}

static const struct ibs_diagnosis needless = {IBS_FINDING_UNEXPLAINED_RESENDS, .tell = tell_needless,
                                              .advice = "Nothing was lost. Act only if it happens often."};
static const struct ibs_diagnosis loss = {IBS_FINDING_PACKET_LOSS, tell_loss, .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis unexplained = {IBS_FINDING_UNEXPLAINED_RESENDS, tell_unexplained,
                                                 .if_filtered = IBS_IF_FILTERED};
static const struct ibs_diagnosis short_timeout = {IBS_FINDING_TIMEOUT_TOO_SHORT, .tell = tell_short_timeout};

struct ibs_evidence ibs_setback_evidence(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                         const struct ibs_diagnosis *diagnosis)
{
    struct ibs_evidence evidence = ibs_flow_evidence(flow, diagnosis, setback->frame, setback->time_ns);
    evidence.count = setback->packets ? setback->packets : setback->naks;
    evidence.sums[IBS_SUM_LOST_NS] = setback->retry_ns;
    evidence.sums[IBS_SUM_RESENT] = setback->packets;
    evidence.sums[IBS_SUM_NAKS] = setback->naks;
    evidence.sums[IBS_SUM_AFTER_NAK] = setback->rounds[IBS_CAUSE_NAK];
    evidence.sums[IBS_SUM_AFTER_READ_GAP] = setback->rounds[IBS_CAUSE_READ_GAP];
    evidence.sums[IBS_SUM_AFTER_TIMEOUT] = setback->rounds[IBS_CAUSE_TIMEOUT];
    evidence.sums[IBS_SUM_AFTER_UNKNOWN] = setback->rounds[IBS_CAUSE_UNKNOWN];
    return evidence;
}

/* A setback with all that its flow and its path add. */
struct scene {
    const struct ibs_flow *flow;
    const struct ibs_setback *setback;
    uint32_t signs;
    bool has_nak, has_rnr_nak, was_ever_not_ready, has_gaps, misses_many;
};

static void add_stray_naks(struct scene *scene)
{
    const struct ibs_path *back = scene->flow->path->reverse;
    uint32_t syndrome = ibs_path_stray_nak(back, scene->setback->psn);
    scene->was_ever_not_ready |= back->has_stray_rnr_nak;
    if (syndrome)
        *(ibs_syndrome_kind(syndrome) == IBS_AETH_RNR_NAK ? &scene->has_rnr_nak : &scene->has_nak) = true;
}

static struct scene scene_of(const struct ibs_flow *flow, const struct ibs_setback *setback,
                             const struct ibs_qp_context *context)
{
    const struct ibs_flow_faults *of_peer = flow->peer ? flow->peer->faults : NULL;
    uint64_t rnr_naks = of_peer ? of_peer->counters.rnr_naks_sent : 0;
    struct scene scene = {
        .flow = flow,
        .setback = setback,
        .signs = setback->signs,
        .has_nak = setback->naks || setback->rounds[IBS_CAUSE_NAK],
        .has_rnr_nak = setback->rnr_naks,
        .was_ever_not_ready = setback->signs & IBS_SIGN_OF_RESPONDER ? flow->faults->counters.rnr_naks_sent : rnr_naks,
        .has_gaps = ibs_coverage_has_gaps(flow, context),
    };
    scene.misses_many = scene.has_gaps && (ibs_coverage_is_sample(context) || context->capture_dropped ||
                                           ibs_runs_missed(flow) * 100 >= flow->packets);
    bool has_own_cause = setback->signs & IBS_SIGN_IN_HOLE && (setback->naks || setback->rounds[IBS_CAUSE_TIMEOUT]);
    if (!has_own_cause && ibs_late_explains(flow, setback->psn))
        scene.signs |= IBS_SIGN_OVERTAKEN;
    if (flow->faults->predating_end &&
        flow->next + ibs_psn_distance(setback->psn, flow->next) < flow->faults->predating_end)
        scene.signs |= IBS_SIGN_PREDATES;
    if (!(setback->signs & IBS_SIGN_OF_RESPONDER) && !flow->peer)
        add_stray_naks(&scene);
    return scene;
}

static bool follows_rnr_nak(const struct scene *scene)
{
    const struct ibs_flow_faults *faults = scene->flow->faults;
    /* An adapter drops the requests that come during a page fault. */
    bool in_page_fault = faults->rnr.told_page_fault && !scene->has_nak &&
                         ibs_psn_distance(scene->setback->psn, faults->rnr.page_fault_end) < 0;
    return (scene->has_rnr_nak || in_page_fault) && !(scene->signs & IBS_SIGN_ACKED_LONG_BEFORE);
}

static bool minds_order(const struct ibs_flow *flow)
{
    return flow->faults->overtaken.count < TOLERATED_FOR_EACH_SETBACK * flow->faults->history.setbacks;
}

static uint64_t messages_of(const struct ibs_flow *flow)
{
    uint64_t count = 0;
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        count += ibs_tally_of(&flow->retired.messages, kind).count;
    return count;
}

/* Near the responder, the ACK of the original passes before the copy comes. No fabric loses half of the ACKs, and
 * nothing else. */
static bool resends_what_is_acked(const struct ibs_flow *flow, uint64_t one_in)
{
    uint64_t rounds = flow->faults->history.acked_before;
    uint64_t count = MAX(rounds, rounds >= LEAST_NEEDLESS_ROUNDS ? flow->faults->history.messages_acked_before : 0);
    return !flow->faults->history.sure_losses && count * one_in >= 2 * LEAST_RESENT_THOUGH_ACKED &&
           count * one_in >= messages_of(flow);
}

/* A requester whose timer always runs out first starts each round at the first request that it has not yet resent. Loss
 * hits just that one only by chance. */
static bool resends_everything(const struct ibs_flow *flow, uint64_t least_setbacks)
{
    uint64_t count = flow->faults->history.back_to_back;
    return count + 1 >= least_setbacks && count >= flow->faults->history.sure_losses &&
           2 * count >= flow->faults->history.setbacks && !flow->faults->rnr.time_ns;
}

bool ibs_timeout_is_too_short(const struct ibs_flow *flow)
{
    uint64_t rounds = flow->faults->history.answered_twice;
    return (rounds >= LEAST_NEEDLESS_ROUNDS && rounds > flow->faults->history.sure_losses) ||
           resends_what_is_acked(flow, 2) || resends_everything(flow, LEAST_NEEDLESS_ROUNDS);
}

/* A reply that passed the point of capture was lost further on, or is still on its way as the timer runs out. Only
 * its age tells, or a QP that gets most of its messages through at once. */
static bool may_have_crossed_reply(const struct scene *scene)
{
    const struct ibs_flow_faults *faults = scene->flow->faults;
    if (!(scene->signs & IBS_SIGN_ACKED) || scene->signs & IBS_SIGN_LACKS_RESPONSES || faults->history.sure_losses)
        return false;
    uint64_t resent = faults->history.messages_acked_before;
    bool is_common = 2 * resent >= messages_of(scene->flow);
    return scene->setback->rounds[IBS_CAUSE_UNKNOWN] ||
           (is_common && (resent >= LEAST_NEEDLESS_ROUNDS || !(scene->signs & IBS_SIGN_ACKED_LONG_BEFORE)));
}

static bool is_told_by_peer(const struct scene *scene)
{
    bool may_have_timed_out = (scene->signs & IBS_SIGN_ASKS_FOR_ALL && resends_what_is_acked(scene->flow, 4)) ||
                              resends_everything(scene->flow, 2) || may_have_crossed_reply(scene);
    return scene->has_nak || (scene->setback->rounds[IBS_CAUSE_READ_GAP] && !may_have_timed_out) ||
           scene->signs & IBS_SIGN_RESPONSES_MISSING;
}

/* An answer that follows the copy as closely as this was not the original's, but for a coincidence. */
static bool is_answered_promptly(const struct ibs_setback *setback)
{
    int64_t wait_ns = (setback->last_resent_ns - setback->sent_ns) / (int64_t)MAX(ibs_setback_rounds(setback), 1);
    return (setback->answered_ns - setback->last_resent_ns) * 4 < wait_ns;
}

static bool follows_short_timeout(const struct scene *scene)
{
    const struct ibs_setback *setback = scene->setback;
    if (is_told_by_peer(scene) || !ibs_timeout_is_too_short(scene->flow))
        return false;
    int64_t slowest_ns = scene->flow->faults->history.slowest_reply_ns;
    return scene->signs & (IBS_SIGN_ANSWERED_TWICE | IBS_SIGN_ACKED) ||
           (slowest_ns ? setback->resent_ns - setback->sent_ns <= slowest_ns
                       : !(scene->signs & IBS_SIGN_ANSWERED && is_answered_promptly(setback)));
}

static bool uses_receives(const struct ibs_flow *flow)
{
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        if (ibs_message_takes_receive(kind) && ibs_tally_of(&flow->retired.messages, kind).count)
            return true;
    return false;
}

/* Why an RNR NAK that is out of view cannot be ruled out, or 0. */
static unsigned doubt_of_rnr(const struct scene *scene)
{
    const struct ibs_flow *flow = scene->flow;
    /* Where packets are missed, a round may have begun before the first that is seen of it. */
    bool may_draw_one = !(scene->signs & IBS_SIGN_TAKES_NO_RECEIVE) || flow->faults->rnr.told_page_fault ||
                        (scene->has_gaps && !scene->has_nak && uses_receives(flow));
    bool is_prompt = scene->signs & IBS_SIGN_HEEDED_AT_ONCE;
    bool is_missing = scene->signs & IBS_SIGN_IN_HOLE && !scene->has_gaps;
    if (!may_draw_one || (scene->signs & IBS_SIGN_ACKED_LONG_BEFORE && !scene->has_gaps))
        return 0;
    if (scene->signs & IBS_SIGN_PREDATES)
        return STARTS_MIDWAY;
    if (scene->has_gaps && (scene->misses_many || !is_prompt || scene->was_ever_not_ready))
        return HAS_GAPS;
    if (scene->was_ever_not_ready && !is_prompt)
        return WAS_NOT_READY;
    /* The sequence NAK may follow an RNR NAK that the capture missed; or be lost, on a QP that loses packets. */
    bool was_ignored = scene->setback->naks && scene->setback->next && !is_prompt && !is_missing;
    return was_ignored && flow->faults->history.sure_losses <= 1 ? NAK_NOT_HEEDED : 0;
}

bool ibs_setback_awaits_second_answer(const struct ibs_setback *setback, int64_t quiet_ns)
{
    const uint32_t settled = IBS_SIGN_ANSWERED_TWICE | IBS_SIGN_ACKED | IBS_SIGN_IN_HOLE;
    return (setback->signs & (IBS_SIGN_ANSWERED | settled)) == IBS_SIGN_ANSWERED && !setback->naks &&
           !is_answered_promptly(setback) && quiet_ns < 2 * (setback->resent_ns - setback->sent_ns);
}

/* For a round that no NAK caused: why the timeout may have been too short, or the peer silent; or 0. */
static unsigned doubt_of_timeout(const struct scene *scene, const struct ibs_qp_context *context)
{
    const struct ibs_flow *flow = scene->flow;
    const struct ibs_setback *setback = scene->setback;
    if (!ibs_replies_are_in_view(flow))
        return (flow->path->reverse->has_responses ? UNPAIRED : NO_REPLIES) | MAYBE_SHORT_TIMEOUT |
               (ibs_setback_is_over(flow, setback) ? 0 : MAYBE_SILENT_PEER);
    if (!flow->peer && !ibs_setback_is_over(flow, setback))
        return UNPAIRED | MAYBE_SHORT_TIMEOUT | MAYBE_SILENT_PEER;
    if (!flow->peer)
        return setback->resent_ns - setback->sent_ns < IBS_SURE_TIMEOUT_NS ? UNPAIRED | MAYBE_SHORT_TIMEOUT : 0;
    if (!(scene->signs & IBS_SIGN_ANSWERED) && !(scene->signs & IBS_SIGN_ACKED_LONG_BEFORE))
        return UNANSWERED | MAYBE_SHORT_TIMEOUT | MAYBE_SILENT_PEER;
    if (scene->misses_many)
        return HAS_GAPS | MAYBE_SHORT_TIMEOUT;
    if (scene->signs & IBS_SIGN_ACKED)
        return resends_what_is_acked(flow, 4) || resends_everything(flow, 2) || may_have_crossed_reply(scene)
                   ? ACKED_AND_RESENT | MAYBE_SHORT_TIMEOUT
                   : 0;
    if (scene->signs & IBS_SIGN_ANSWERED_TWICE)
        return ANSWERED_TWICE | MAYBE_SHORT_TIMEOUT;
    if (is_answered_promptly(setback) || (scene->signs & IBS_SIGN_IN_HOLE && !scene->has_gaps))
        return 0;
    if (scene->signs & IBS_SIGN_PREDATES)
        return STARTS_MIDWAY | MAYBE_SHORT_TIMEOUT;
    if (scene->has_gaps)
        return HAS_GAPS | MAYBE_SHORT_TIMEOUT;
    int64_t quiet_ns = ibs_context_now_ns(context) - setback->latest_clock_ns;
    return ibs_setback_awaits_second_answer(setback, quiet_ns) ? ENDS_TOO_SOON | MAYBE_SHORT_TIMEOUT : 0;
}

/* Loss strikes by chance, and is got over. What lasts to the end of the capture may be for good. */
static unsigned doubt_of_stall(const struct scene *scene)
{
    const struct ibs_flow *flow = scene->flow;
    const struct ibs_setback *setback = scene->setback;
    bool is_over = ibs_setback_is_over(flow, setback);
    /* The answers to a READ can be in view, and never reach it. */
    bool keeps_asking = scene->signs & IBS_SIGN_OF_READ && setback->next == flow->next &&
                        ibs_setback_rounds(setback) >= LEAST_STUBBORN_ROUNDS;
    if (!(flow->flags & IBS_FLOW_ANSWERED) || scene->signs & IBS_SIGN_OF_RESPONDER || (is_over && !keeps_asking))
        return 0;
    unsigned causes = ibs_stall_may_be_black_hole(flow, setback) ? MAYBE_BLACK_HOLE : 0;
    if (!is_over && setback->rounds[IBS_CAUSE_TIMEOUT] >= LEAST_STUBBORN_ROUNDS)
        causes |= MAYBE_SILENT_PEER;
    return causes ? NOT_OVER | causes : 0;
}

static bool often_resends_needlessly(const struct ibs_flow *flow)
{
    uint64_t rounds = flow->faults->history.answered_twice;
    return ibs_timeout_is_too_short(flow) ||
           (rounds > flow->faults->history.sure_losses && 2 * rounds >= flow->faults->history.setbacks);
}

static unsigned doubts_of(const struct scene *scene, const struct ibs_qp_context *context)
{
    const struct ibs_flow *flow = scene->flow;
    if (scene->signs & IBS_SIGN_OF_RESPONDER && !flow->path->reverse->has_requests && !ibs_coverage_is_sample(context))
        return NO_REQUESTS | MAYBE_REORDERING | (doubt_of_rnr(scene) ? MAYBE_RNR : 0);
    unsigned doubts = is_told_by_peer(scene) ? 0 : doubt_of_timeout(scene, context);
    doubts |= doubt_of_stall(scene) & ~(doubts & UNANSWERED ? (unsigned)NOT_OVER : 0);
    if (!doubts && !scene->has_nak && often_resends_needlessly(flow))
        doubts = RESENDS_ANYWAY | MAYBE_SHORT_TIMEOUT;
    unsigned rnr = doubt_of_rnr(scene);
    if (rnr || (doubts & (NO_REPLIES | UNPAIRED) && !(scene->signs & IBS_SIGN_TAKES_NO_RECEIVE)))
        doubts |= rnr | MAYBE_RNR;
    /* The packets that were overtaken may be among those that the capture lacks. */
    if (!flow->faults->overtaken.count || !minds_order(flow))
        return doubts;
    if (scene->signs & IBS_SIGN_PREDATES)
        return doubts | STARTS_MIDWAY | MAYBE_REORDERING;
    if (scene->has_gaps)
        return doubts | HAS_GAPS | MAYBE_REORDERING;
    if (!(scene->signs & IBS_SIGN_SENT_ONCE) && ibs_late_explains(flow, scene->setback->psn))
        return doubts | NEAR_OVERTAKEN | MAYBE_REORDERING;
    return flow->path->replies_lead ? doubts | OUT_OF_STEP | MAYBE_REORDERING : doubts;
}

/* It shows only where the request was sent once before, and the capture is whole. */
static unsigned place_of(const struct scene *scene)
{
    const struct ibs_setback *setback = scene->setback;
    if (scene->has_gaps || scene->flow->path->replies_lead ||
        scene->signs & (IBS_SIGN_PREDATES | IBS_SIGN_OF_RESPONDER) || !(scene->signs & IBS_SIGN_SENT_ONCE))
        return 0;
    if (scene->signs & IBS_SIGN_RESPONSES_MISSING)
        return REPLIES_BEFORE;
    if (scene->signs & IBS_SIGN_IN_HOLE)
        return REQUESTS_BEFORE;
    if (scene->has_nak)
        return REQUESTS_BEYOND;
    if (scene->signs & IBS_SIGN_ACKED)
        return REPLIES_BEYOND;
    return setback->rounds[IBS_CAUSE_READ_GAP] || !scene->flow->peer ? 0 : THERE_OR_BACK;
}

bool ibs_setback_is_plain_loss(const struct ibs_flow *flow, const struct ibs_setback *setback)
{
    const uint32_t unsure = IBS_SIGN_IN_HOLE | IBS_SIGN_OVERTAKEN | IBS_SIGN_PREDATES;
    return setback->naks && setback->rounds[IBS_CAUSE_NAK] &&
           (setback->signs & (unsure | IBS_SIGN_TAKES_NO_RECEIVE)) == IBS_SIGN_TAKES_NO_RECEIVE &&
           !flow->faults->overtaken.count && !flow->faults->predating_end && !flow->faults->rnr.told_page_fault &&
           !flow->faults->stall.told;
}

struct ibs_evidence ibs_setback_judge(const struct ibs_flow *flow, const struct ibs_setback *setback,
                                      const struct ibs_qp_context *context)
{
    struct scene scene = scene_of(flow, setback, context);
    struct ibs_evidence evidence = {0};
    unsigned doubts;
    if (follows_rnr_nak(&scene))
        return evidence;
    if (scene.signs & IBS_SIGN_OVERTAKEN && minds_order(flow) && !scene.has_gaps) {
        evidence = ibs_setback_evidence(flow, setback, &ibs_reordering);
        evidence.severity = IBS_WARNING;
        evidence.count = 0;
    } else if (follows_short_timeout(&scene)) {
        evidence = ibs_setback_evidence(flow, setback, &short_timeout);
        evidence.facts[WAIT_NS] = (uint64_t)ibs_elapsed_ns(setback->sent_ns, setback->resent_ns);
        evidence.facts[REPLY_NS] = (uint64_t)flow->faults->history.slowest_reply_ns;
    } else if ((scene.signs & (IBS_SIGN_ANSWERED_TWICE | IBS_SIGN_OF_READ)) == IBS_SIGN_ANSWERED_TWICE &&
               !scene.has_nak) {
        evidence = ibs_setback_evidence(flow, setback, &needless);
        evidence.severity = IBS_INFO;
    } else if ((doubts = doubts_of(&scene, context))) {
        evidence = ibs_setback_evidence(flow, setback, &unexplained);
        evidence.flags = doubts;
    } else {
        evidence = ibs_setback_evidence(flow, setback, &loss);
        evidence.flags = place_of(&scene);
    }
    return evidence;
}
