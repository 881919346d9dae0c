/* Blocks, and the calls that every kind of source answers. */
#include <glib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/capture/source_kind.h"
#include "lib/capture/wait.h"

enum {
    PAGE_ALIGNMENT = 4096
};

void ibs_block_init(struct ibs_block *block, size_t buffer_size)
{
    *block = (struct ibs_block){0};
    ibs_block_reserve(block, buffer_size);
}

void ibs_block_reserve(struct ibs_block *block, size_t buffer_size)
{
    if (buffer_size <= block->buffer_size)
        return;
    /* The kernel copies fastest where both sides start on a page. */
    uint8_t *buffer = ibs_allocate_aligned(1, buffer_size, PAGE_ALIGNMENT);
    if (block->buffer)
        memcpy(buffer, block->buffer, block->buffer_size);
    ibs_free_aligned(block->buffer);
    block->buffer = buffer;
    block->buffer_size = buffer_size;
    block->frame_capacity = buffer_size / IBS_SMALLEST_RECORD + 1;
    g_free(block->frames);
    block->frames = g_new(struct ibs_frame, block->frame_capacity);
}

void ibs_block_clear(struct ibs_block *block)
{
    ibs_free_aligned(block->buffer);
    g_free(block->frames);
    *block = (struct ibs_block){0};
}

void ibs_source_close(struct ibs_source *source)
{
    if (source)
        source->kind->close(source);
}

enum ibs_fill ibs_source_fill(struct ibs_source *source, struct ibs_block *block, int timeout_ms,
                              struct ibs_error *error)
{
    block->frame_count = 0;
    return source->kind->fill(source, block, ibs_deadline_after(source->is_stream ? timeout_ms : -1), error);
}

struct ibs_forecast ibs_source_forecast(const struct ibs_source *source)
{
    return source->kind->forecast ? source->kind->forecast(source) : (struct ibs_forecast){0};
}

bool ibs_source_is_stream(const struct ibs_source *source)
{
    return source->is_stream;
}

bool ibs_source_drops(struct ibs_source *source, uint64_t *drops)
{
    return source->kind->drops(source, drops);
}

bool ibs_source_progress(const struct ibs_source *source, uint64_t *done, uint64_t *total)
{
    *done = source->bytes_done;
    *total = MAX(source->bytes_total, source->bytes_done); /* a file may grow while it is read */
    return !source->is_stream;
}
