/* The short way for packets that are just what their flow expects, which is nearly all of them. Each lane first checks
 * that the general analysis would have nothing to say, and leaves the flow untouched where it might. */
#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/runs.h"

enum {
    LOOKAHEAD = 16,
    CACHE_LINE = 64,
    HOT_LINES = 4
};

enum {
    UNSETTLING = IBS_FLOW_NAK_PENDING | IBS_FLOW_RNR_PENDING | IBS_FLOW_STALLED | IBS_FLOW_CLOSED,
    CALM_REQUESTER = IBS_FLOW_REQUESTED | IBS_FLOW_ANSWERED,
};

IBS_INLINE bool is_calm_requester(const struct ibs_flow *flow)
{
    return (flow->flags & (UNSETTLING | CALM_REQUESTER)) == CALM_REQUESTER;
}

IBS_INLINE bool is_psn(const struct ibs_digest *digest, int64_t psn)
{
    return digest->psn == ((uint32_t)psn & IBS_PSN_MASK);
}

/* Only a LAST or ONLY packet can be shorter than the MTU, and a flow that has sent no other does not know it. */
IBS_INLINE bool fits_mtu(const struct ibs_flow *flow, const struct ibs_digest *digest, bool last)
{
    return last ? digest->payload_length <= (uint16_t)(flow->mtu - 1) + 1U : digest->payload_length == flow->mtu;
}

IBS_INLINE bool is_next_request(const struct ibs_flow *flow, const struct ibs_digest *digest, bool last)
{
    return G_LIKELY(is_calm_requester(flow) && is_psn(digest, flow->next) && fits_mtu(flow, digest, last));
}

IBS_INLINE void advance(struct ibs_flow *flow, const struct ibs_digest *digest, uint32_t span)
{
    flow->following = flow->next += span;
    flow->payload_bytes += digest->payload_length;
    flow->request_ns = digest->time_ns;
}

IBS_INLINE bool start_run(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id, uint8_t flags,
                          uint32_t span, uint32_t bytes)
{
    struct ibs_run *run = flow->runs;
    if (flow->run_count) {
        run += flow->run_head + flow->run_count;
        if (!(run[-1].flags & IBS_RUN_ENDS) || flow->run_count >= IBS_MOST_RUNS_ANSWERED ||
            run == flow->runs + flow->run_capacity)
            return false;
    }
    run->first = flow->next;
    run->frame = id;
    run->time_ns = digest->time_ns;
    run->span = span;
    run->bytes = bytes;
    run->declared = flags & IBS_RUN_DECLARED ? digest->word : 0;
    run->kind = digest->message;
    run->flags = flags;
    flow->run_count++;
    advance(flow, digest, span);
    return true;
}

IBS_INLINE bool start_message(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id, bool last)
{
    bool is_write = digest->message >= IBS_WRITE;
    if (!is_next_request(flow, digest, last) || (last && is_write && digest->word != digest->payload_length))
        return false;
    uint8_t flags = (uint8_t)((last ? IBS_RUN_WHOLE : IBS_RUN_STARTS) | (is_write ? IBS_RUN_DECLARED : 0));
    return start_run(flow, digest, id, flags, 1, digest->payload_length);
}

IBS_INLINE bool start_read(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id)
{
    if (!is_next_request(flow, digest, true) || (!flow->mtu && digest->word > flow->least_mtu))
        return false;
    return start_run(flow, digest, id, IBS_RUN_WHOLE, flow->mtu ? ibs_read_span(digest->word, flow->mtu) : 1,
                     digest->word);
}

IBS_INLINE bool continue_message(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id, bool last)
{
    if (G_UNLIKELY(!is_next_request(flow, digest, last) || !flow->run_count))
        return false;
    struct ibs_run *run = ibs_runs_head(flow) + flow->run_count - 1;
    if (G_UNLIKELY(run->flags & IBS_RUN_ENDS ||
                   run->kind != (last ? ibs_message_family(digest->message) : digest->message)))
        return false;
    if (G_UNLIKELY(last && run->flags & IBS_RUN_DECLARED && run->bytes + digest->payload_length != run->declared))
        return false;
    ibs_run_extend(run, digest, last, id);
    advance(flow, digest, 1);
    return true;
}

/* The peer's oldest message, where it is whole and no hole lies before it. */
IBS_INLINE const struct ibs_run *awaited_by_peer(const struct ibs_flow *responder)
{
    const struct ibs_flow *requester = responder->peer;
    if (G_UNLIKELY((responder->flags & (IBS_FLOW_RESPONDED | IBS_FLOW_CLOSED)) != IBS_FLOW_RESPONDED || !requester ||
                   !is_calm_requester(requester) || !requester->run_count))
        return NULL;
    const struct ibs_run *run = ibs_runs_head(requester);
    return G_LIKELY((run->flags & ~IBS_RUN_DECLARED) == IBS_RUN_WHOLE && run->first == requester->ledger.retired)
               ? run
               : NULL;
}

IBS_INLINE void time_reply(struct ibs_flow *requester, const struct ibs_run *run, const struct ibs_digest *digest)
{
    ibs_histogram_add(&requester->latencies, (uint64_t)ibs_elapsed_ns(run->time_ns, digest->time_ns));
}

IBS_INLINE bool acknowledge_oldest(struct ibs_flow *responder, const struct ibs_digest *digest)
{
    struct ibs_flow *requester = responder->peer;
    const struct ibs_run *run = awaited_by_peer(responder);
    if (G_UNLIKELY(!run || run->kind == IBS_READ || !is_psn(digest, ibs_run_end(run) - 1) ||
                   ibs_run_end(run) <= requester->acked))
        return false;
    requester->acked = ibs_run_end(run);
    time_reply(requester, run, digest);
    ibs_runs_retire_whole_head(requester);
    return true;
}

IBS_INLINE bool answer_oldest_read(struct ibs_flow *responder, const struct ibs_digest *digest, bool last)
{
    struct ibs_flow *requester = responder->peer;
    const struct ibs_run *run = awaited_by_peer(responder);
    if (G_UNLIKELY(!run || run->kind != IBS_READ || !is_psn(digest, requester->acked) ||
                   !fits_mtu(responder, digest, last)))
        return false;
    uint64_t answered = (uint64_t)(requester->acked - run->first);
    uint64_t through = answered * requester->mtu + digest->payload_length;
    if (G_UNLIKELY(answered >= run->span || (last ? through != run->bytes : through >= run->bytes)))
        return false;
    responder->payload_bytes += digest->payload_length;
    requester->acked++;
    if (answered == 0)
        time_reply(requester, run, digest);
    if (answered + 1 == run->span)
        ibs_runs_retire_whole_head(requester);
    return true;
}

IBS_INLINE bool take_lane(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id)
{
    switch (digest->lane) {
    case IBS_LANE_FIRST:
        return start_message(flow, digest, id, false);
    case IBS_LANE_MIDDLE:
        return continue_message(flow, digest, id, false);
    case IBS_LANE_LAST:
        return continue_message(flow, digest, id, true);
    case IBS_LANE_ONLY:
        return start_message(flow, digest, id, true);
    case IBS_LANE_READ:
        return start_read(flow, digest, id);
    case IBS_LANE_ACK:
        return acknowledge_oldest(flow, digest);
    case IBS_LANE_READ_DATA:
        return answer_oldest_read(flow, digest, false);
    case IBS_LANE_READ_END:
        return answer_oldest_read(flow, digest, true);
    default:
        return false;
    }
}

IBS_INLINE bool is_plainly_its_flow(const struct ibs_flow *flow, const struct ibs_digest *digest,
                                    const struct ibs_skim *skim)
{
    if (G_UNLIKELY(!flow || memcmp(&flow->key, &digest->key, sizeof flow->key) != 0 || flow->transport != IBS_RC ||
                   ibs_copies_suspect(flow, digest)))
        return false;
    if (G_LIKELY(!digest->gids))
        return true;
    const uint8_t *gids = skim->frames[digest - skim->digests].bytes + digest->gids;
    return ibs_flow_has_gids(flow, gids, gids + IBS_GID_SIZE);
}

/* The flow that the key probably names, or NULL, on its way into the cache. */
IBS_INLINE struct ibs_flow *guess_flow(const struct ibs_flow_table *table, const struct ibs_digest *digest)
{
    const struct ibs_flow_slot *slot = &table->slots[digest->hash & table->slot_mask];
    while (G_UNLIKELY(slot->hash != digest->hash) && slot->flow)
        slot = &table->slots[(size_t)(slot + 1 - table->slots) & table->slot_mask];
#pragma GCC unroll 8
    for (uintptr_t line = 0; line < HOT_LINES; line++)
        __builtin_prefetch((const void *)((uintptr_t)slot->flow + line * CACHE_LINE), 1);
    return slot->flow;
}

/* Goes on until a packet takes no lane, and returns its index. `guesses` holds the flows of the next LOOKAHEAD. */
G_GNUC_NO_INLINE static size_t take_lanes(const struct ibs_flow_table *restrict table, struct ibs_skim *restrict skim,
                                          size_t at, struct ibs_flow **restrict guesses)
{
    for (; at < skim->count; at++) {
        const struct ibs_digest *digest = &skim->digests[at];
        struct ibs_flow *flow = guesses[at % LOOKAHEAD];
        __builtin_prefetch((const void *)((uintptr_t)digest + 3 * LOOKAHEAD * sizeof *digest));
        if (G_LIKELY(at + LOOKAHEAD < skim->count))
            guesses[at % LOOKAHEAD] = guess_flow(table, digest + LOOKAHEAD);
        if (G_UNLIKELY((uint64_t)(digest->time_ns - skim->open_from_ns) >= skim->open_for_ns ||
                       !is_plainly_its_flow(flow, digest, skim) || !take_lane(flow, digest, skim->first + at)))
            break;
        flow->fingerprint = digest->fingerprint;
        ibs_flow_count_packet(flow, digest);
        skim->totals.truncated += digest->flags & IBS_DIGEST_TRUNCATED;
        skim->totals.last_ns = MAX(skim->totals.last_ns, digest->time_ns);
    }
    return at;
}

bool ibs_qps_skim(struct ibs_qps *qps, struct ibs_skim *skim)
{
    struct ibs_flow *guesses[LOOKAHEAD] = {0};
    for (size_t i = 0; i < MIN(skim->count, (size_t)LOOKAHEAD); i++)
        guesses[i] = guess_flow(&qps->table, &skim->digests[i]);
    for (size_t at = 0; at < skim->count; at++) {
        if (qps->copies.packets_to_remember)
            skim->open_for_ns = 0;
        size_t stop = take_lanes(&qps->table, skim, at, guesses);
        skim->totals.packets += stop - at;
        at = stop;
        if (at < skim->count && !skim->feed(skim, at))
            return false;
    }
    return true;
}
