/* What each kind of source provides, and what the kinds share. */
#ifndef IBS_CAPTURE_SOURCE_KIND_H
#define IBS_CAPTURE_SOURCE_KIND_H

#include "lib/capture/source.h"

struct ibs_source_kind {
    /* The block comes empty. `deadline` is one of lib/capture/wait.h. */
    enum ibs_fill (*fill)(struct ibs_source *source, struct ibs_block *block, int64_t deadline,
                          struct ibs_error *error);
    bool (*drops)(struct ibs_source *source, uint64_t *drops);
    struct ibs_forecast (*forecast)(const struct ibs_source *source); /* or NULL */
    void (*close)(struct ibs_source *source);
};

/* The first member of each kind's own structure. */
struct ibs_source {
    const struct ibs_source_kind *kind;
    bool is_stream;
    uint64_t bytes_done;
    uint64_t bytes_total;
};

/* A block has room for a frame in every so many bytes of its buffer, so record loops need not count. */
enum {
    IBS_SMALLEST_RECORD = 12
};

/* Keeps the buffer's bytes, but may move them: the block must hold no frames. */
void ibs_block_reserve(struct ibs_block *block, size_t buffer_size);

#endif
