/* Hands out digested batches in order, while a second thread prepares the next ones. */
#ifndef IBS_ENGINE_READ_AHEAD_H
#define IBS_ENGINE_READ_AHEAD_H

#include "lib/engine/inputs.h"

struct ibs_read_ahead;

/* Until it is freed, only it may use the inputs. A stream is read on the caller's thread, and never ahead, so that
 * stopping loses nothing. */
struct ibs_read_ahead *ibs_read_ahead_new(struct ibs_inputs *inputs, const struct ibs_digester *digester);
void ibs_read_ahead_free(struct ibs_read_ahead *ahead);
/* The batch is valid until the next call. Not to be called after IBS_FILL_END. */
struct ibs_batch *ibs_read_ahead_next(struct ibs_read_ahead *ahead);

#endif
