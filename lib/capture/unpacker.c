/* Whole fills are kept and played back, so that blocks, drops and faults come just as they would have. */
#include "lib/capture/unpacker.h"

#include <glib.h>
#include <pthread.h>

#include "lib/capture/source_kind.h"
#include "lib/capture/text_input.h"

struct early_fill {
    struct early_fill *next;
    struct ibs_block block;
    enum ibs_fill outcome;
    struct ibs_error error;
    uint64_t bytes_done, drops;
    bool drops_known;
};

struct early_source {
    struct ibs_source base;
    struct ibs_unpacker *unpacker;
    struct ibs_source *file;
    struct early_fill *oldest, *newest;
    uint64_t drops;
    bool drops_known;
    bool is_busy, is_finished;
};

struct ibs_unpacker {
    const char *const *paths;
    uint32_t count, files_ahead;

    pthread_mutex_t lock;
    pthread_cond_t stepped;
    uint32_t first;                /* that has not been taken */
    struct early_source **sources; /* by number */
    struct early_fill *spares;     /* new memory costs about as much as zstd takes to fill it */
    size_t size;                   /* of the fills that wait */
};

static size_t size_of(const struct early_fill *early)
{
    return early->block.buffer_size + early->block.frame_count * sizeof *early->block.frames;
}

static void free_fills(struct early_fill *early)
{
    for (struct early_fill *next; early; early = next) {
        next = early->next;
        ibs_block_clear(&early->block);
        g_free(early);
    }
}

static enum ibs_fill fill_from_file(struct ibs_source *file, struct early_fill *early, struct ibs_block *block)
{
    early->outcome = ibs_source_fill(file, block, -1, &early->error);
    early->drops_known = ibs_source_drops(file, &early->drops);
    early->bytes_done = file->bytes_done;
    return early->outcome;
}

static void play_back(struct early_source *source, struct early_fill *told, struct ibs_block *block)
{
    struct ibs_unpacker *unpacker = source->unpacker;
    struct early_fill *early = source->oldest;
    *told = *early;
    source->oldest = early->next;
    early->block = *block;
    *block = told->block;
    if (early->block.buffer_size > IBS_BLOCK_SIZE)
        ibs_block_clear(&early->block);
    pthread_mutex_lock(&unpacker->lock);
    unpacker->size -= size_of(told);
    early->next = unpacker->spares;
    unpacker->spares = early;
    pthread_mutex_unlock(&unpacker->lock);
}

static enum ibs_fill fill(struct ibs_source *base, struct ibs_block *block, int64_t deadline G_GNUC_UNUSED,
                          struct ibs_error *error)
{
    struct early_source *source = (struct early_source *)base;
    struct early_fill told;
    if (source->oldest)
        play_back(source, &told, block);
    else
        fill_from_file(source->file, &told, block);
    base->bytes_done = told.bytes_done;
    source->drops = told.drops;
    source->drops_known = told.drops_known;
    if (told.outcome == IBS_FILL_FAILED)
        *error = told.error;
    return told.outcome;
}

static bool drops(struct ibs_source *base, uint64_t *count)
{
    const struct early_source *source = (struct early_source *)base;
    *count = source->drops;
    return source->drops_known;
}

/* Its fills go back to the budget, since a reader may leave a file before its end. */
static void close_source(struct ibs_source *base)
{
    struct early_source *source = (struct early_source *)base;
    for (struct early_fill told; source->oldest;) {
        struct ibs_block block = {0};
        play_back(source, &told, &block);
        ibs_block_clear(&block);
    }
    ibs_source_close(source->file);
    g_free(source);
}

static const struct ibs_source_kind early_kind = {.fill = fill, .drops = drops, .close = close_source};

struct ibs_unpacker *ibs_unpacker_new(const char *const *paths, unsigned files_ahead)
{
    struct ibs_unpacker *unpacker = g_new0(struct ibs_unpacker, 1);
    unpacker->paths = paths;
    unpacker->count = g_strv_length((char **)paths);
    unpacker->files_ahead = MIN(files_ahead, (unsigned)IBS_MOST_FILES_AHEAD);
    unpacker->first = 1;
    unpacker->sources = g_new0(struct early_source *, unpacker->count);
    pthread_mutex_init(&unpacker->lock, NULL);
    pthread_cond_init(&unpacker->stepped, NULL);
    return unpacker;
}

void ibs_unpacker_free(struct ibs_unpacker *unpacker)
{
    for (uint32_t i = unpacker->first; i < unpacker->count; i++)
        ibs_source_close(ibs_unpacker_take(unpacker, i));
    free_fills(unpacker->spares);
    pthread_cond_destroy(&unpacker->stepped);
    pthread_mutex_destroy(&unpacker->lock);
    g_free(unpacker->sources);
    g_free(unpacker);
}

/* With the lock held: the nearest file that can use a thread, or 0. */
static uint32_t choose(struct ibs_unpacker *unpacker)
{
    if (unpacker->size >= (size_t)IBS_MOST_UNPACKED_MIB << 20)
        return 0;
    for (uint32_t i = unpacker->first; i < MIN(unpacker->count, unpacker->first + unpacker->files_ahead); i++) {
        if (!unpacker->sources[i])
            unpacker->sources[i] = g_memdup2(&(struct early_source){.base.kind = &early_kind, .unpacker = unpacker},
                                             sizeof(struct early_source));
        if (!unpacker->sources[i]->is_busy && !unpacker->sources[i]->is_finished)
            return i;
    }
    return 0;
}

/* Whatever does not start as a compressed capture is left for its turn, and told of then. */
static bool start(struct early_source *source, const char *path, struct early_fill *early)
{
    source->file = g_str_equal(path, "-") ? NULL : ibs_source_open_file(path, &early->error);
    if (source->file && fill_from_file(source->file, early, &early->block) == IBS_FILL_FRAMES &&
        ibs_source_text(source->file).is_compressed)
        source->base.bytes_total = source->file->bytes_total;
    else
        g_clear_pointer(&source->file, ibs_source_close);
    return source->file != NULL;
}

bool ibs_unpacker_step(struct ibs_unpacker *unpacker)
{
    pthread_mutex_lock(&unpacker->lock);
    uint32_t number = choose(unpacker);
    if (!number) {
        pthread_mutex_unlock(&unpacker->lock);
        return false;
    }
    struct early_source *source = unpacker->sources[number];
    source->is_busy = true;
    struct early_fill *early = unpacker->spares ? unpacker->spares : g_new0(struct early_fill, 1);
    unpacker->spares = g_steal_pointer(&early->next);
    pthread_mutex_unlock(&unpacker->lock);

    ibs_block_reserve(&early->block, IBS_BLOCK_SIZE);
    if (source->file)
        fill_from_file(source->file, early, &early->block);
    else if (!start(source, unpacker->paths[number], early))
        g_clear_pointer(&early, free_fills);

    pthread_mutex_lock(&unpacker->lock);
    source->is_busy = false;
    source->is_finished = !early || early->outcome == IBS_FILL_END || early->outcome == IBS_FILL_FAILED;
    if (early) {
        *(source->oldest ? &source->newest->next : &source->oldest) = early;
        source->newest = early;
        unpacker->size += size_of(early);
    }
    pthread_cond_broadcast(&unpacker->stepped);
    pthread_mutex_unlock(&unpacker->lock);
    return true;
}

struct ibs_source *ibs_unpacker_take(struct ibs_unpacker *unpacker, uint32_t number)
{
    pthread_mutex_lock(&unpacker->lock);
    unpacker->first = number + 1;
    struct early_source *source = g_steal_pointer(&unpacker->sources[number]);
    while (source && source->is_busy)
        pthread_cond_wait(&unpacker->stepped, &unpacker->lock);
    pthread_mutex_unlock(&unpacker->lock);
    if (source && !source->file)
        g_clear_pointer(&source, g_free);
    return source ? &source->base : NULL;
}
