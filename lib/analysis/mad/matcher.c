/* Matches answers to requests by requester, class and transaction ID, and judges the requests that get none. */
#include "lib/analysis/mad/matcher.h"

enum {
    MAX_OPEN = 1 << 16,
    MAX_OVERTAKERS = 1 << 14,
    /* Asking this often shows that the requester heard nothing, whatever the capture misses. */
    TELLING_TRIES = 3,
    /* CM's limit. A requester that goes on is judged in rounds of this many. */
    MAX_TRIES = 16,
};

/* Each is longer than the time between a requester's tries: up to 1 s for agents, and 4.3 s for Linux's CM. */
static const int64_t wait_ns[IBS_WAITS] = {
    [IBS_WAIT_FOR_AGENT] = 2 * IBS_SECOND_NS,
    [IBS_WAIT_FOR_REPRESS] = IBS_NOTICE_COPY_NS,
    [IBS_WAIT_FOR_SERVICE] = 20 * IBS_SECOND_NS,
};

/* Where the wait is cut short, a request younger than this may still get its answer. */
static const int64_t young_ns[IBS_WAITS] = {
    [IBS_WAIT_FOR_AGENT] = 250 * IBS_MILLISECOND_NS,
    [IBS_WAIT_FOR_REPRESS] = IBS_SECOND_NS,
    [IBS_WAIT_FOR_SERVICE] = IBS_SECOND_NS,
};

struct request_key {
    uint64_t transaction_id;
    struct ibs_mad_peer requester;
    uint8_t mgmt_class, exchange;
    uint32_t variant; /* 0, or the digest of a request whose ID another open request already has */
};

struct request {
    struct request_key key;
    ibs_frame_id frame;
    int64_t sent_ns;
    uint32_t digest;
    struct ibs_mad_topic topic;
    struct ibs_mad_peer responder;
    uint8_t tries;
    bool answer_optional;
    int16_t sl;
};

struct question {
    struct ibs_mad_topic topic;
    struct ibs_mad_peer responder;
    uint8_t unused[2];
};

struct overtaker {
    struct question question;
    ibs_frame_id frame;
};

void ibs_matcher_init(struct ibs_matcher *matcher)
{
    ibs_strays_init(&matcher->strays, matcher->summary, matcher->events);
    ibs_aging_init(&matcher->overtakers, sizeof(struct question), sizeof(struct overtaker), MAX_OVERTAKERS);
    for (size_t wait = 0; wait < IBS_WAITS; wait++)
        ibs_aging_init(&matcher->open[wait], sizeof(struct request_key), sizeof(struct request), MAX_OPEN);
}

void ibs_matcher_clear(struct ibs_matcher *matcher)
{
    ibs_strays_clear(&matcher->strays);
    ibs_aging_clear(&matcher->overtakers);
    for (size_t wait = 0; wait < IBS_WAITS; wait++)
        ibs_aging_clear(&matcher->open[wait]);
}

static enum ibs_wait wait_for(uint32_t mgmt_class, unsigned exchange)
{
    if (exchange == IBS_EXCHANGE_TRAP)
        return IBS_WAIT_FOR_REPRESS;
    return mgmt_class == IBS_CLASS_SA || mgmt_class == IBS_CLASS_CM ? IBS_WAIT_FOR_SERVICE : IBS_WAIT_FOR_AGENT;
}

static enum ibs_wait wait_of(const struct request_key *key)
{
    return wait_for(key->mgmt_class, key->exchange);
}

static struct request_key key_of(const struct ibs_mad_view *mad, const struct ibs_mad_peer *requester,
                                 unsigned exchange)
{
    return (struct request_key){.transaction_id = ibs_mad_transaction_id(mad->bytes),
                                .requester = *requester,
                                .mgmt_class = mad->topic.mgmt_class,
                                .exchange = (uint8_t)exchange};
}

/* What a request has in common with its retries and, as a rule, with its answer. Never 0. */
static uint32_t digest_of(const struct ibs_mad_view *mad, const struct ibs_mad_peer *responder)
{
    uint64_t asked = (uint64_t)mad->topic.attribute_id << 32 | ibs_mad_attribute_modifier(mad->bytes);
    if (mad->topic.mgmt_class == IBS_CLASS_CM)
        asked = 0;
    else if (mad->has_notice)
        asked = mad->notice.digest;
    return (uint32_t)(ibs_hash_bytes(ibs_hash_word(0, asked), responder, sizeof *responder) >> 32) | 1;
}

void ibs_matcher_prepare(struct ibs_mad_view *mad)
{
    struct request_key key = key_of(mad, &mad->source, mad->role.opens);
    mad->request_digest = digest_of(mad, &mad->destination);
    mad->request_hash = ibs_aging_hash(&key, sizeof key);
}

void ibs_matcher_expect(struct ibs_matcher *matcher, const struct ibs_mad_view *mad)
{
    if (mad->role.opens)
        ibs_aging_expect(&matcher->open[wait_for(mad->topic.mgmt_class, mad->role.opens)], mad->request_hash);
}

/* Some senders give every request the same ID, so the digest has to agree too. `namesake` is one whose ID alone does.
 */
static struct request *find(const struct ibs_matcher *matcher, const struct request_key *key, uint32_t hash,
                            uint32_t digest, struct request **namesake)
{
    const struct ibs_aging_table *open = &matcher->open[wait_of(key)];
    *namesake = ibs_aging_find_hashed(open, key, hash);
    if (*namesake && (*namesake)->digest == digest)
        return *namesake;
    if (!matcher->ids_were_shared)
        return NULL;
    struct request_key variant = *key;
    variant.variant = digest;
    return ibs_aging_find(open, &variant);
}

/* A capture of one direction shows no answer, however well the fabric works. CM may be seen on a mirror of many hosts,
 * each with its own luck; the other classes are seen at one port. */
static bool answer_would_show(const struct ibs_matcher *matcher, const struct request *request)
{
    if (request->topic.mgmt_class == IBS_CLASS_CM)
        return ibs_summary_was_ever_answered(matcher->summary, &request->key.requester, &request->topic);
    return matcher->summary->totals.answered > 0;
}

static void note_overtaker(struct ibs_matcher *matcher, const struct request *answered)
{
    struct question question = {.topic = answered->topic, .responder = answered->responder};
    struct overtaker *overtaker = ibs_aging_find(&matcher->overtakers, &question);
    if (!overtaker && ibs_aging_is_full(&matcher->overtakers))
        ibs_aging_remove(&matcher->overtakers, ibs_aging_oldest(&matcher->overtakers));
    if (!overtaker)
        overtaker = ibs_aging_add(&matcher->overtakers, &question, 0);
    ibs_aging_keep(&matcher->overtakers, overtaker);
    overtaker->frame = MAX(overtaker->frame, answered->frame);
}

/* The capture misses packets; or the requester did not try again, and went on with an agent that answers such requests.
 */
static bool answer_may_be_missed(const struct ibs_matcher *matcher, const struct request *request)
{
    if (ibs_aging_time(request) < matcher->events->lossy_until_ns)
        return true;
    struct question question = {.topic = request->topic, .responder = request->responder};
    const struct overtaker *overtaker = ibs_aging_find(&matcher->overtakers, &question);
    return request->tries == 1 && overtaker && overtaker->frame > request->frame;
}

static bool waited_in_vain(const struct ibs_matcher *matcher, const struct request *request)
{
    /* Where Traps have no ID, one that is raised again looks like a retry. */
    bool is_unnumbered = request->key.exchange == IBS_EXCHANGE_TRAP && !request->key.transaction_id;
    if (request->tries >= TELLING_TRIES && !is_unnumbered)
        return true;
    return !request->answer_optional &&
           matcher->events->clock.now_ns - ibs_aging_time(request) >= young_ns[wait_of(&request->key)] &&
           answer_would_show(matcher, request) && !answer_may_be_missed(matcher, request);
}

static void give_up(struct ibs_matcher *matcher, struct request *request)
{
    if (waited_in_vain(matcher, request)) {
        struct ibs_unanswered unanswered = {.topic = request->topic,
                                            .requester = request->key.requester,
                                            .responder = request->responder,
                                            .frame = request->frame,
                                            .sent_ns = request->sent_ns,
                                            .time_ns = matcher->events->clock.current.time_ns,
                                            .transaction_id = request->key.transaction_id,
                                            .tries = request->tries,
                                            .sl = request->sl};
        ibs_summary_unanswered(matcher->summary, &unanswered);
        ibs_tell_unanswered(matcher->events, &unanswered);
        ibs_fabric_note_silence(matcher->fabric, &unanswered);
    }
    ibs_aging_remove(&matcher->open[wait_of(&request->key)], request);
}

static bool can_be_retried(const struct request *request, const struct ibs_mad_view *mad)
{
    if (request->key.exchange == IBS_EXCHANGE_TRAP)
        return ABS(mad->time_ns - request->sent_ns) < IBS_NOTICE_COPY_NS;
    return request->tries < MAX_TRIES;
}

static void take_retry(struct ibs_matcher *matcher, struct request *request, const struct ibs_mad_view *mad)
{
    struct ibs_verdict *verdict = &mad->packet->verdict;
    if (!verdict->request) {
        verdict->marks |= IBS_MARK_MAD_RETRY;
        verdict->request = request->frame;
        verdict->latency_ns = MAX(mad->time_ns - request->sent_ns, 0);
    }
    request->tries = (uint8_t)MIN(request->tries + 1, UINT8_MAX);
    /* A Trap's wait runs from its first try, so that one that is never repressed counts as a notice again. */
    if (request->key.exchange != IBS_EXCHANGE_TRAP)
        ibs_aging_touch(&matcher->open[wait_of(&request->key)], request, mad->now_ns);
}

static int16_t sl_of(const struct ibs_mad_view *mad)
{
    const struct ibs_dissection *packet = &mad->packet->dissection;
    return (int16_t)(packet->lrh == IBS_ABSENT ? -1 : (int)ibs_lrh_sl(packet->bytes + packet->lrh));
}

/* One that a leap of the clock has spared gets no answer if the same is asked anew, as in a poll. */
static void give_up_if_asked_anew(struct ibs_matcher *matcher, enum ibs_wait wait, const struct ibs_mad_view *mad)
{
    if (mad->now_ns - matcher->leap_to_ns >= young_ns[wait])
        return;
    struct request *spared = ibs_aging_expired(&matcher->open[wait], mad->now_ns, wait_ns[wait]);
    if (spared && spared->digest == mad->request_digest)
        give_up(matcher, spared);
}

static enum ibs_match take_request(struct ibs_matcher *matcher, const struct ibs_mad_view *mad)
{
    struct request_key key = key_of(mad, &mad->source, mad->role.opens);
    uint32_t hash = mad->request_hash;
    uint32_t digest = mad->request_digest;
    give_up_if_asked_anew(matcher, wait_of(&key), mad);
    struct request *namesake;
    struct request *request = find(matcher, &key, hash, digest, &namesake);
    if (request && can_be_retried(request, mad)) {
        take_retry(matcher, request, mad);
        ibs_summary_request(matcher->summary, mad, true);
        return IBS_MATCH_RETRY;
    }
    ibs_summary_request(matcher->summary, mad, false);
    if (ibs_strays_claim(&matcher->strays, mad))
        return IBS_MATCH_REQUEST;
    if (namesake && namesake != request) {
        key.variant = digest;
        hash = ibs_aging_hash(&key, sizeof key);
        matcher->ids_were_shared = true;
    }
    struct ibs_aging_table *open = &matcher->open[wait_of(&key)];
    if (request || ibs_aging_is_full(open))
        give_up(matcher, request ? request : ibs_aging_oldest(open));
    *(struct request *)ibs_aging_add_hashed(open, &key, hash, mad->now_ns) =
        (struct request){key, mad->packet->id,           mad->time_ns, digest, mad->topic, mad->destination,
                         1,   mad->role.answer_optional, sl_of(mad)};
    return IBS_MATCH_REQUEST;
}

static struct request *find_answered(const struct ibs_matcher *matcher, const struct ibs_mad_view *mad,
                                     unsigned exchanges)
{
    uint32_t digest = digest_of(mad, &mad->source);
    for (; exchanges; exchanges &= exchanges - 1) {
        struct request *namesake;
        struct request_key key = key_of(mad, &mad->destination, exchanges & -exchanges);
        struct request *request = find(matcher, &key, ibs_aging_hash(&key, sizeof key), digest, &namesake);
        if (request || namesake)
            return request ? request : namesake;
    }
    return NULL;
}

static bool take_answer(struct ibs_matcher *matcher, const struct ibs_mad_view *mad)
{
    struct request *request = find_answered(matcher, mad, mad->role.answers);
    if (!request)
        return false;
    struct ibs_verdict *verdict = &mad->packet->verdict;
    verdict->request = request->frame;
    verdict->latency_ns = MAX(mad->time_ns - request->sent_ns, 0);
    struct ibs_aging_table *open = &matcher->open[wait_of(&request->key)];
    if (mad->role.only_delays) {
        request->answer_optional = true;
        request->tries = 1;
        ibs_aging_touch(open, request, mad->now_ns);
        return true;
    }
    if (request->tries > 1)
        matcher->strays.expected_until_ns = mad->now_ns + wait_ns[wait_of(&request->key)];
    if (wait_of(&request->key) == IBS_WAIT_FOR_AGENT && request != ibs_aging_oldest(open))
        note_overtaker(matcher, request);
    ibs_summary_answer(matcher->summary, &request->topic, &mad->destination, ibs_mad_status(mad->bytes),
                       verdict->latency_ns);
    ibs_tell_error_status(matcher->events, &request->topic, mad);
    ibs_aging_remove(open, request);
    return true;
}

enum ibs_match ibs_matcher_feed(struct ibs_matcher *matcher, const struct ibs_mad_view *mad, bool seen_before)
{
    struct ibs_role role = mad->role;
    bool answered = role.answers && take_answer(matcher, mad);
    if (role.answers && !answered && !seen_before)
        ibs_strays_hold(&matcher->strays, mad);
    if (role.opens)
        return take_request(matcher, mad);
    if (!role.answers) {
        ibs_summary_request(matcher->summary, mad, false);
        return IBS_MATCH_REQUEST;
    }
    if (answered)
        return IBS_MATCH_ANSWER;
    if (!seen_before) {
        struct ibs_mad_topic asked = ibs_topic_asked(&mad->topic);
        ibs_tell_error_status(matcher->events, &asked, mad);
    }
    return IBS_MATCH_STRAY;
}

/* A clock that was set forward looks like a long silence, until the answers follow at once. */
static bool may_have_been_leapt(const struct ibs_matcher *matcher, const struct request *request)
{
    int64_t youth_ns = young_ns[wait_of(&request->key)];
    return request->tries < TELLING_TRIES && matcher->leap_from_ns - ibs_aging_time(request) < youth_ns &&
           matcher->events->clock.now_ns - matcher->leap_to_ns < youth_ns;
}

void ibs_matcher_tick(struct ibs_matcher *matcher)
{
    int64_t now_ns = matcher->events->clock.now_ns;
    if (now_ns - matcher->ticked_ns >= wait_ns[IBS_WAIT_FOR_AGENT]) {
        matcher->leap_from_ns = matcher->ticked_ns;
        matcher->leap_to_ns = now_ns;
    }
    matcher->ticked_ns = now_ns;
    ibs_strays_settle(&matcher->strays, false);
    for (size_t wait = 0; wait < IBS_WAITS; wait++)
        for (struct request *request; (request = ibs_aging_expired(&matcher->open[wait], now_ns, wait_ns[wait])) &&
                                      !may_have_been_leapt(matcher, request);)
            give_up(matcher, request);
}

void ibs_matcher_finish(struct ibs_matcher *matcher)
{
    ibs_strays_settle(&matcher->strays, true);
    for (size_t wait = 0; wait < IBS_WAITS; wait++)
        for (struct request *request; (request = ibs_aging_oldest(&matcher->open[wait]));)
            give_up(matcher, request);
}
