#include "lib/engine/shards.h"

enum {
    FEWEST_FRAMES = 256, /* fewer do not repay waking the threads */
    SHORT_STRETCHES_IN_A_BATCH = 3
};

struct piece {
    struct ibs_batch *batch;
    size_t from, to;
};

struct ibs_shards {
    struct ibs_analysis *analysis;
    struct ibs_read_ahead *ahead;
    unsigned count;
    struct piece pieces[IBS_MOST_THREADS * IBS_PEEKED_FOR_EACH_THREAD]; /* of the latest stretch */
    size_t piece_count, pieces_fed;
    uint64_t truncated; /* of the packets that the shards took, and that are not counted yet */
    struct ibs_shard *states;
};

struct ibs_shards *ibs_shards_new(struct ibs_analysis *analysis, struct ibs_read_ahead *ahead, unsigned count)
{
    struct ibs_shards *shards = g_new0(struct ibs_shards, 1);
    shards->analysis = analysis;
    shards->ahead = ahead;
    shards->count = count;
    shards->states = g_new(struct ibs_shard, count);
    return shards;
}

void ibs_shards_free(struct ibs_shards *shards)
{
    g_free(shards->states);
    g_free(shards);
}

static struct ibs_qp_block block_of(const struct ibs_shards *shards, const struct ibs_batch *batch)
{
    return (struct ibs_qp_block){batch->first, batch->block.frames, batch->digests, batch->block.frame_count,
                                 .rows = ibs_analysis_gives_briefs(shards->analysis) ? batch->partition.rows : NULL};
}

static void run_shard(void *context, unsigned number)
{
    struct ibs_shards *shards = context;
    struct ibs_shard *state = memset(&shards->states[number], 0, sizeof *state);
    for (const struct piece *piece = shards->pieces; piece < shards->pieces + shards->piece_count; piece++) {
        struct ibs_qp_block block = block_of(shards, piece->batch);
        ibs_qps_feed_shard(ibs_analysis_qps(shards->analysis), state, &block,
                           ibs_partition_frames(&piece->batch->partition, number, piece->from, piece->to));
    }
}

static size_t end_of_stretch(const struct ibs_batch *batch, size_t at, struct ibs_open_span open)
{
    const struct ibs_partition *partition = &batch->partition;
    if (!partition->has_dissected && ibs_span_holds(open, partition->earliest_ns) &&
        ibs_span_holds(open, partition->latest_ns))
        return batch->block.frame_count;
    for (const struct ibs_digest *digest = &batch->digests[at]; at < batch->block.frame_count; at++, digest++)
        if (ibs_digest_needs_dissection(digest) || !ibs_span_holds(open, digest->time_ns))
            break;
    return at;
}

/* Returns the number of its frames. */
static size_t find_stretch(struct ibs_shards *shards, struct ibs_batch *batch, size_t at)
{
    struct ibs_open_span open = ibs_analysis_span_for_shards(shards->analysis);
    size_t frames = 0;
    shards->piece_count = shards->pieces_fed = 0;
    for (; batch && batch->outcome == IBS_FILL_FRAMES; at = 0) {
        size_t end = end_of_stretch(batch, at, open);
        if (end == at || frames + (end - at) > IBS_MOST_FRAMES_AHEAD)
            break;
        shards->pieces[shards->piece_count++] = (struct piece){batch, at, end};
        frames += end - at;
        batch = end == batch->block.frame_count ? ibs_read_ahead_peek(shards->ahead, shards->piece_count) : NULL;
    }
    return frames;
}

static bool feed_in_order(const struct ibs_shards *shards, const struct ibs_batch *batch, size_t from, size_t to,
                          struct ibs_error *error)
{
    struct ibs_digested digested = {batch->digests + from, batch->mads + from, to - from};
    return ibs_analysis_feed_block(shards->analysis, batch->first + from, batch->block.frames + from, &digested, error);
}

static void count_taken(struct ibs_shards *shards, const struct ibs_batch *batch, size_t from, size_t to)
{
    struct ibs_fast_totals totals = {to - from, shards->truncated, batch->digests[to - 1].time_ns};
    for (size_t i = from; i < to && !batch->partition.is_in_order; i++)
        totals.last_ns = MAX(totals.last_ns, batch->digests[i].time_ns);
    struct ibs_qp_block block = block_of(shards, batch);
    ibs_analysis_count_fast_packets(shards->analysis, &block, to, totals);
    shards->truncated = 0;
}

/* Other cores hold them. */
static void expect_what_is_left(const struct piece *piece)
{
    const struct ibs_batch *batch = piece->batch;
    for (size_t at = piece->from; (at = ibs_partition_find(&batch->partition, true, at, piece->to)) < piece->to; at++) {
        __builtin_prefetch(&batch->digests[at]);
        __builtin_prefetch(&batch->digests[at - (at > 0)]);
        __builtin_prefetch(&batch->block.frames[at]);
    }
}

static bool feed_what_is_left(struct ibs_shards *shards, const struct piece *piece, struct ibs_error *error)
{
    const struct ibs_partition *partition = &piece->batch->partition;
    expect_what_is_left(piece);
    for (size_t at = piece->from; at < piece->to;) {
        size_t left = ibs_partition_find(partition, true, at, piece->to);
        if (left > at)
            count_taken(shards, piece->batch, at, left);
        at = ibs_partition_find(partition, false, left, piece->to);
        if (at > left && !feed_in_order(shards, piece->batch, left, at, error))
            return false;
    }
    return true;
}

static void run_ahead(struct ibs_shards *shards)
{
    ibs_read_ahead_share(shards->ahead, run_shard, shards);
    for (unsigned i = 0; i < shards->count; i++)
        shards->truncated += shards->states[i].truncated;
}

bool ibs_shards_feed(struct ibs_shards *shards, struct ibs_batch *batch, size_t at, struct ibs_error *error)
{
    size_t count = batch->block.frame_count;
    for (int short_stretches = 0; at < count;) {
        size_t frames = ibs_shards_are_ahead(shards) ? 0 : find_stretch(shards, batch, at);
        if (frames >= FEWEST_FRAMES) {
            run_ahead(shards);
        } else if (frames || !ibs_shards_are_ahead(shards)) {
            size_t end = ++short_stretches < SHORT_STRETCHES_IN_A_BATCH ? MIN(at + frames + 1, count) : count;
            shards->piece_count = 0;
            if (!feed_in_order(shards, batch, at, end, error))
                return false;
            at = end;
            continue;
        }
        const struct piece *piece = &shards->pieces[shards->pieces_fed++];
        if (!feed_what_is_left(shards, piece, error))
            return false;
        at = piece->to;
    }
    return true;
}

bool ibs_shards_are_ahead(const struct ibs_shards *shards)
{
    return shards->pieces_fed < shards->piece_count;
}
