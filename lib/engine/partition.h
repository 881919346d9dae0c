/* A block's frames, sorted into shards by their pair of hosts. Any thread can make it. */
#ifndef IBS_ENGINE_PARTITION_H
#define IBS_ENGINE_PARTITION_H

#include "lib/analysis/qp/qps.h"
#include "lib/engine/scan.h"

/* Starts as all zeros. */
struct ibs_partition {
    uint32_t counts[IBS_MOST_THREADS];
    int64_t earliest_ns, latest_ns;
    bool is_in_order;            /* of time */
    bool has_dissected;          /* a frame for which ibs_digest_needs_dissection() */
    _Atomic uint64_t *left;      /* a bit for each frame that the shards left to the general path */
    struct ibs_plain_rows *rows; /* for the others, where briefs are wanted */
    uint32_t *indexes;
    size_t capacity;
};

void ibs_partition_clear(struct ibs_partition *partition);
/* It fills in each digest's `host_pair`. `shards` is the same in each call. */
void ibs_partition_make(struct ibs_partition *partition, unsigned shards, struct ibs_digest *digests, size_t count);
/* Those of the shard's frames that lie from `from` to before `to`. */
struct ibs_shard_frames ibs_partition_frames(const struct ibs_partition *partition, unsigned shard, size_t from,
                                             size_t to);
/* The first frame from `from` on that was left, or that was not; `to` where there is none before it. */
size_t ibs_partition_find(const struct ibs_partition *partition, bool left, size_t from, size_t to);

#endif
