/* The fast path for packets that are just what their flow expects, which is nearly all of them. Each case first checks
 * that the general analysis would have nothing to say, and leaves the flow untouched where it might. */
#include <stdatomic.h>

#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/runs.h"

enum {
    FEWEST_PREFETCHED = 256, /* flows; fewer stay in the cache */
    LATE_COUNTS = 64,
    LOOKAHEAD = 8,
    DIGEST_LOOKAHEAD = 40,
    HOT_LINES = 2,
    REQUESTER_LINES = 6
};

enum {
    UNSETTLING = IBS_FLOW_RECOVERING | IBS_FLOW_LATE | IBS_FLOW_CLOSED,
};

IBS_INLINE bool is_calm(const struct ibs_flow *flow, uint32_t wanted)
{
    return (flow->flags & (UNSETTLING | wanted)) == wanted;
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

/* An unpaired requester qualifies once the pairing knows that it has moved. */
IBS_INLINE bool is_next_request(const struct ibs_flow *flow, const struct ibs_digest *digest, bool last)
{
    return G_LIKELY(is_calm(flow, IBS_FLOW_REQUESTED) && flow->flags & (IBS_FLOW_ANSWERED | IBS_FLOW_CANDIDATE_STALE) &&
                    flow->flags >> IBS_FLOW_DSCP_SHIFT == digest->dscp && is_psn(digest, flow->next) &&
                    fits_mtu(flow, digest, last));
}

IBS_INLINE void advance(struct ibs_flow *flow, const struct ibs_digest *digest, uint32_t span, uint32_t bytes)
{
    ibs_flight_add(flow, digest, bytes);
    flow->following = flow->next += span;
    flow->payload_bytes += digest->payload_length;
    flow->request_ns = digest->time_ns;
}

IBS_INLINE bool start_run(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id, uint8_t flags,
                          uint32_t span, uint32_t bytes)
{
    struct ibs_run *run = flow->runs;
    if (flow->run_count && !(ibs_runs_tail(flow)->flags & IBS_RUN_ENDS))
        return false;
    if (flow->run_count)
        run = ibs_runs_append(flow);
    else
        flow->run_count = 1;
    run->first = flow->next;
    run->frame = id;
    run->time_ns = digest->time_ns;
    run->span = span;
    run->bytes = bytes;
    run->declared = flags & IBS_RUN_DECLARED ? digest->word : 0;
    run->kind = digest->message;
    run->flags = flags;
    advance(flow, digest, span, bytes);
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
    advance(flow, digest, 1, digest->payload_length);
    return true;
}

/* The peer's oldest message, where it is whole, no hole lies before it, and the peer has not leapt far beyond. */
IBS_INLINE const struct ibs_run *awaited_by_peer(const struct ibs_flow *responder)
{
    const struct ibs_flow *requester = responder->peer;
    if (G_UNLIKELY((responder->flags & (IBS_FLOW_RESPONDED | IBS_FLOW_CLOSED)) != IBS_FLOW_RESPONDED || !requester ||
                   !is_calm(requester, IBS_FLOW_REQUESTED | IBS_FLOW_ANSWERED) || !requester->run_count))
        return NULL;
    const struct ibs_run *run = ibs_runs_head(requester);
    bool is_whole = (run->flags & ~IBS_RUN_DECLARED) == IBS_RUN_WHOLE && run->first == requester->retired.end;
    return G_LIKELY(is_whole && requester->next - run->first < IBS_PSN_MASK / 2) ? run : NULL;
}

/* A latency's bucket is seldom in the cache, so it is fetched now and counted a few replies later. */
struct late_counts {
    size_t count;
    uint64_t *counters[LATE_COUNTS];
};

IBS_INLINE void settle(struct late_counts *late)
{
    while (late->count)
        ++*late->counters[--late->count];
}

IBS_INLINE void time_reply(struct ibs_flow *requester, const struct ibs_run *run, const struct ibs_digest *digest,
                           struct late_counts *late)
{
    uint64_t latency_ns = (uint64_t)ibs_elapsed_ns(run->time_ns, digest->time_ns);
    uint64_t *counter = ibs_histogram_counter(&requester->latencies, latency_ns);
    /* Without a counter the buckets may move. */
    if (late->count == LATE_COUNTS || (!counter && requester->latencies.buckets))
        settle(late);
    if (!counter) {
        ibs_histogram_add(&requester->latencies, latency_ns);
        return;
    }
    __builtin_prefetch(counter, 1);
    late->counters[late->count++] = counter;
}

IBS_INLINE bool acknowledge_oldest(struct ibs_flow *responder, const struct ibs_digest *digest,
                                   struct late_counts *late)
{
    struct ibs_flow *requester = responder->peer;
    const struct ibs_run *run = awaited_by_peer(responder);
    if (G_UNLIKELY(!run || run->kind == IBS_READ || !is_psn(digest, ibs_run_end(run) - 1) ||
                   ibs_run_end(run) <= requester->acked))
        return false;
    ibs_flight_note_reply(requester, digest);
    requester->acked = ibs_run_end(run);
    time_reply(requester, run, digest, late);
    ibs_runs_retire_whole_head(requester);
    return true;
}

IBS_INLINE bool answer_oldest_read(struct ibs_flow *responder, const struct ibs_digest *digest, bool last,
                                   struct late_counts *late)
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
    ibs_flight_note_reply(requester, digest);
    requester->acked++;
    if (answered == 0)
        time_reply(requester, run, digest, late);
    if (answered + 1 == run->span)
        ibs_runs_retire_whole_head(requester);
    return true;
}

IBS_INLINE bool take_expected(struct ibs_flow *flow, const struct ibs_digest *digest, ibs_frame_id id,
                              struct late_counts *late)
{
    switch (digest->shape) {
    case IBS_SHAPE_FIRST:
        return start_message(flow, digest, id, false);
    case IBS_SHAPE_MIDDLE:
        return continue_message(flow, digest, id, false);
    case IBS_SHAPE_LAST:
        return continue_message(flow, digest, id, true);
    case IBS_SHAPE_ONLY:
        return start_message(flow, digest, id, true);
    case IBS_SHAPE_READ:
        return start_read(flow, digest, id);
    case IBS_SHAPE_ACK:
        return acknowledge_oldest(flow, digest, late);
    case IBS_SHAPE_READ_DATA:
        return answer_oldest_read(flow, digest, false, late);
    case IBS_SHAPE_READ_END:
        return answer_oldest_read(flow, digest, true, late);
    default:
        return false;
    }
}

IBS_INLINE bool is_plainly_its_flow(const struct ibs_flow *flow, const struct ibs_digest *digest,
                                    const struct ibs_frame *frame)
{
    if (G_UNLIKELY(!flow || memcmp(&flow->key, &digest->key, sizeof flow->key) != 0 || flow->transport != IBS_RC ||
                   ibs_copies_suspect(flow, digest)))
        return false;
    if (G_LIKELY(!digest->gids))
        return true;
    const uint8_t *gids = frame->bytes + digest->gids;
    return flow->path && ibs_flow_has_gids(flow, gids, gids + IBS_GID_SIZE); /* a guess may have expired since */
}

IBS_INLINE bool take_packet(struct ibs_flow *flow, const struct ibs_qp_block *block, size_t at,
                            struct late_counts *late)
{
    const struct ibs_digest *digest = &block->digests[at];
    if (G_UNLIKELY(!is_plainly_its_flow(flow, digest, &block->frames[at]) ||
                   !take_expected(flow, digest, block->first + at, late)))
        return false;
    flow->fingerprint = digest->fingerprint;
    ibs_flow_count_packet(flow, digest);
    if (block->rows)
        block->rows[at] =
            (struct ibs_plain_rows){flow->id, (ibs_shape_is_reply(digest->shape) ? flow->peer : flow)->id};
    return true;
}

/* By its hash alone; or NULL. */
IBS_INLINE struct ibs_flow *likely_flow(const struct ibs_flow_table *table, const struct ibs_digest *digest)
{
    const struct ibs_flow_slot *slot = &table->slots[digest->hash & table->slot_mask];
    while (G_UNLIKELY(slot->hash != digest->hash) && slot->flow)
        slot = &table->slots[(size_t)(slot + 1 - table->slots) & table->slot_mask];
    return slot->flow;
}

/* The flow that the key probably names, or NULL, on its way into the cache. */
IBS_INLINE struct ibs_flow *guess_flow(const struct ibs_flow_table *table, const struct ibs_digest *digest)
{
    struct ibs_flow *flow = likely_flow(table, digest);
#pragma GCC unroll 8
    for (uintptr_t line = 0; line < HOT_LINES; line++)
        __builtin_prefetch((const void *)((uintptr_t)flow + line * IBS_CACHE_LINE), 1);
    /* A message's first packet also fetches what its ACK will update. */
    size_t stride = (1U << digest->shape) & (1U << IBS_SHAPE_FIRST | 1U << IBS_SHAPE_ONLY | 1U << IBS_SHAPE_READ)
                        ? IBS_CACHE_LINE
                        : 0;
#pragma GCC unroll 8
    for (uintptr_t line = HOT_LINES; line < REQUESTER_LINES; line++)
        __builtin_prefetch((const void *)((uintptr_t)flow + line * stride), 1);
    return flow;
}

void ibs_qps_expect(const struct ibs_qps *qps, const struct ibs_digest *next, size_t count)
{
    const struct ibs_flow_table *table = &qps->table;
    if (count <= 2 * IBS_TURNS_AHEAD)
        return;
    if (ibs_copies_are_sought(&qps->copies))
        ibs_copies_expect(&qps->copies, likely_flow(table, &next[IBS_TURNS_AHEAD - 1]), &next[IBS_TURNS_AHEAD - 1]);
    if (table->used_slots < FEWEST_PREFETCHED)
        return;
    __builtin_prefetch(&table->slots[next[2 * IBS_TURNS_AHEAD].hash & table->slot_mask]);
    uintptr_t flow = (uintptr_t)likely_flow(table, &next[IBS_TURNS_AHEAD]);
#pragma GCC unroll 8
    for (size_t offset = 0; offset < sizeof(struct ibs_flow); offset += IBS_CACHE_LINE)
        ibs_prefetch(flow + offset);
}

uint32_t ibs_qps_likely_row(const struct ibs_qps *qps, const struct ibs_digest *digest)
{
    const struct ibs_flow *flow = likely_flow(&qps->table, digest);
    return flow ? flow->id : 0;
}

struct position {
    size_t digest;
    struct ibs_flow *guesses[LOOKAHEAD]; /* for the digests from here on */
};

/* Goes on until a digest needs the general path. The guess for the one LOOKAHEAD after that is made. */
G_GNUC_NO_INLINE static void take_fast_path(const struct ibs_flow_table *restrict table,
                                            struct ibs_qp_block *restrict block, struct position *restrict position)
{
    size_t at = position->digest;
    struct late_counts late;
    late.count = 0;
    for (; at < block->count; at++) {
        const struct ibs_digest *digest = &block->digests[at];
        struct ibs_flow *flow = position->guesses[at % LOOKAHEAD];
        __builtin_prefetch((const void *)((uintptr_t)digest + DIGEST_LOOKAHEAD * sizeof *digest));
        if (G_LIKELY(at + 2 * LOOKAHEAD < block->count))
            __builtin_prefetch(&table->slots[digest[2 * LOOKAHEAD].hash & table->slot_mask]);
        if (G_LIKELY(at + LOOKAHEAD < block->count))
            position->guesses[at % LOOKAHEAD] = guess_flow(table, digest + LOOKAHEAD);
        if (G_UNLIKELY(!ibs_span_holds(block->open, digest->time_ns) || !take_packet(flow, block, at, &late)))
            break;
        block->totals.truncated += digest->flags & IBS_DIGEST_TRUNCATED;
        block->totals.last_ns = MAX(block->totals.last_ns, digest->time_ns);
    }
    settle(&late);
    block->totals.packets += at - position->digest;
    position->digest = at;
}

bool ibs_qps_feed_block(struct ibs_qps *qps, struct ibs_qp_block *block)
{
    struct position position = {0};
    for (size_t i = 0; i < MIN(block->count, (size_t)DIGEST_LOOKAHEAD); i++)
        __builtin_prefetch(&block->digests[i]);
    for (size_t i = 0; i < MIN(block->count, (size_t)LOOKAHEAD); i++)
        position.guesses[i] = guess_flow(&qps->table, &block->digests[i]);
    while (position.digest < block->count) {
        if (ibs_copies_are_sought(&qps->copies))
            block->open.length_ns = 0;
        take_fast_path(&qps->table, block, &position);
        if (position.digest < block->count && !block->feed(block, position.digest++))
            return false;
    }
    return true;
}

bool ibs_qps_allow_shards(const struct ibs_qps *qps)
{
    return !ibs_copies_are_sought(&qps->copies) && qps->table.last_id <= IBS_MAX_FLOWS - IBS_MOST_FRAMES_AHEAD;
}

void ibs_qps_feed_shard(const struct ibs_qps *qps, struct ibs_shard *restrict shard,
                        const struct ibs_qp_block *restrict block, struct ibs_shard_frames frames)
{
    const struct ibs_flow_table *table = &qps->table;
    const struct ibs_digest *digests = block->digests;
    struct ibs_flow *guesses[LOOKAHEAD];
    struct late_counts late;
    late.count = 0;
    uint64_t truncated = 0;
    for (size_t i = 0; i < IBS_SHARD_PADDING; i++)
        __builtin_prefetch(&digests[frames.indexes[i]]);
    for (size_t i = 0; i < LOOKAHEAD; i++)
        guesses[i] = guess_flow(table, &digests[frames.indexes[i]]);
    for (size_t i = 0; i < frames.count; i++) {
        const uint32_t *index = &frames.indexes[i];
        struct ibs_flow *flow = guesses[i % LOOKAHEAD];
        __builtin_prefetch(&digests[index[IBS_SHARD_PADDING]]);
        __builtin_prefetch(&table->slots[digests[index[2 * LOOKAHEAD]].hash & table->slot_mask]);
        guesses[i % LOOKAHEAD] = guess_flow(table, &digests[index[LOOKAHEAD]]);
        bool *waits = &shard->waits[digests[*index].host_pair % IBS_HOST_PAIR_BINS];
        if (G_LIKELY(!*waits && take_packet(flow, block, *index, &late))) {
            truncated += digests[*index].flags & IBS_DIGEST_TRUNCATED;
            continue;
        }
        *waits = true;
        atomic_fetch_or_explicit(&frames.left[*index / 64], UINT64_C(1) << *index % 64, memory_order_relaxed);
    }
    settle(&late);
    shard->truncated += truncated;
}
