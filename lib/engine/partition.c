#include "lib/engine/partition.h"

#include <stdatomic.h>

void ibs_partition_clear(struct ibs_partition *partition)
{
    g_free(partition->left);
    g_free(partition->rows);
    g_free(partition->indexes);
}

static void make_room(struct ibs_partition *partition, unsigned shards, size_t count)
{
    if (count + IBS_SHARD_PADDING > partition->capacity) {
        ibs_partition_clear(partition);
        partition->capacity = 2 * count + IBS_SHARD_PADDING;
        partition->left = g_malloc_n(partition->capacity / 64 + 1, sizeof *partition->left);
        partition->rows = g_new(struct ibs_plain_rows, partition->capacity);
        partition->indexes = g_new(uint32_t, partition->capacity * shards);
    }
    for (size_t i = 0; i <= count / 64; i++)
        atomic_init(&partition->left[i], 0);
}

/* The same in both directions. */
IBS_INLINE uint16_t host_pair_of(const struct ibs_flow_key *key)
{
    uint64_t reversed = key->hosts << 32 | key->hosts >> 32;
    uint64_t pair = MIN(key->hosts, reversed);
    return (uint16_t)(((pair ^ pair >> 29) * UINT64_C(0x9E3779B97F4A7C15)) >> 48);
}

void ibs_partition_make(struct ibs_partition *partition, unsigned shards, struct ibs_digest *digests, size_t count)
{
    make_room(partition, shards, count);
    uint32_t *ends[IBS_MOST_THREADS] = {partition->indexes};
    for (unsigned shard = 0; shard < shards; shard++)
        ends[shard] = partition->indexes + shard * partition->capacity;
    int64_t earliest_ns = digests->time_ns;
    int64_t latest_ns = earliest_ns;
    bool is_in_order = true;
    bool has_dissected = false;
    for (uint32_t i = 0; i < count; i++) {
        struct ibs_digest *digest = &digests[i];
        uint16_t pair = digest->host_pair = host_pair_of(&digest->key);
        *ends[pair * shards >> 16]++ = i;
        if (G_LIKELY(digest->shape && digest->time_ns >= latest_ns)) {
            latest_ns = digest->time_ns;
            continue;
        }
        is_in_order &= digest->time_ns >= latest_ns;
        earliest_ns = MIN(earliest_ns, digest->time_ns);
        latest_ns = MAX(latest_ns, digest->time_ns);
        has_dissected |= ibs_digest_needs_dissection(digest);
    }
    for (unsigned shard = 0; shard < shards; shard++) {
        partition->counts[shard] = (uint32_t)(ends[shard] - (partition->indexes + shard * partition->capacity));
        memset(ends[shard], 0, IBS_SHARD_PADDING * sizeof *ends[shard]);
    }
    partition->earliest_ns = earliest_ns;
    partition->latest_ns = latest_ns;
    partition->is_in_order = is_in_order;
    partition->has_dissected = has_dissected;
}

static size_t count_below(const uint32_t *indexes, size_t count, size_t limit)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (indexes[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

struct ibs_shard_frames ibs_partition_frames(const struct ibs_partition *partition, unsigned shard, size_t from,
                                             size_t to)
{
    const uint32_t *indexes = partition->indexes + shard * partition->capacity;
    size_t count = partition->counts[shard];
    size_t end = count && indexes[count - 1] >= to ? count_below(indexes, count, to) : count;
    size_t start = from ? count_below(indexes, end, from) : 0;
    return (struct ibs_shard_frames){indexes + start, end - start, partition->left};
}

size_t ibs_partition_find(const struct ibs_partition *partition, bool left, size_t from, size_t to)
{
    for (size_t at = from; at < to; at = (at | 63) + 1) {
        uint64_t word = atomic_load_explicit(&partition->left[at / 64], memory_order_relaxed);
        uint64_t found = (left ? word : ~word) >> at % 64;
        if (found)
            return MIN(at + (size_t)__builtin_ctzll(found), to);
    }
    return to;
}
