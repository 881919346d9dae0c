/* Hands out digested batches in order, while other threads prepare the next ones. */
#ifndef IBS_ENGINE_READ_AHEAD_H
#define IBS_ENGINE_READ_AHEAD_H

#include "lib/engine/inputs.h"

enum {
    IBS_PEEKED_FOR_EACH_THREAD = 2
};

struct ibs_read_ahead;

/* The cores that the process may use, up to the number that helps. */
unsigned ibs_usual_threads(void);

/* Until it is freed, only it may use the inputs. `threads` includes the caller's. Where they `take_shards`, each batch
 * has a partition with a shard for each. */
struct ibs_read_ahead *ibs_read_ahead_new(struct ibs_inputs *inputs, const struct ibs_digester *digester,
                                          unsigned threads, bool take_shards);
void ibs_read_ahead_free(struct ibs_read_ahead *ahead);
/* The batch is valid until the next call. Not to be called after IBS_FILL_END. */
struct ibs_batch *ibs_read_ahead_next(struct ibs_read_ahead *ahead);
/* The batch that comes this many after the one handed out, if none between has IBS_FILL_END. NULL where that is too
 * far.
 */
struct ibs_batch *ibs_read_ahead_peek(struct ibs_read_ahead *ahead, size_t distance);
/* Calls `run` once with each thread's number, on that thread if it is free, and returns when all calls have. */
void ibs_read_ahead_share(struct ibs_read_ahead *ahead, void (*run)(void *context, unsigned number), void *context);

#endif
