/* Runs the fast path on several threads, each for its share of the pairs of hosts.
 *
 * A packet on the fast path changes only the state of its own pair. So the shards can run ahead through a stretch of
 * frames in which the clock does not tick and no MAD comes. Once a shard meets a packet that needs the general path, it
 * leaves that and all later ones of the pair. One thread then takes what is left, in order. All that has an order (ids,
 * events, verdicts) comes from there, so the output is that of one thread. */
#ifndef IBS_ENGINE_SHARDS_H
#define IBS_ENGINE_SHARDS_H

#include "lib/engine/read_ahead.h"

struct ibs_shards;

struct ibs_shards *ibs_shards_new(struct ibs_analysis *analysis, struct ibs_read_ahead *ahead, unsigned count);
void ibs_shards_free(struct ibs_shards *shards);
/* As ibs_analysis_feed_block(), for the frames from `at` on of the batch that was last handed out. */
bool ibs_shards_feed(struct ibs_shards *shards, struct ibs_batch *batch, size_t at, struct ibs_error *error);
/* Whether they have run on into the next batch. No result holds until that is fed too. */
bool ibs_shards_are_ahead(const struct ibs_shards *shards);

#endif
