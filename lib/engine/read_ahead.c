/* A batch is preloaded, filled and digested, and only filling is serial. One thread does all three, while the bytes are
 * in its core's cache. The caller takes a turn at it whenever what it needs is not ready. */
#include "lib/engine/read_ahead.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

/* A turn lasts tens of microseconds, which is less than sleeping and waking take. */
enum {
    BATCHES_EACH = 2 * IBS_PEEKED_FOR_EACH_THREAD,
    MOST_BATCHES = BATCHES_EACH * IBS_MOST_THREADS,
    SPIN_MICROSECONDS = 100,
    MOST_USUAL_THREADS = 8
};

/* A thread has batches of its own, and a stack of those that are free, so that it uses the warmest again. */
struct member {
    struct ibs_read_ahead *ahead;
    pthread_t thread;
    bool has_thread;
    struct ibs_batch *spares[BATCHES_EACH];
    size_t spare_count;
    struct ibs_batch batches[BATCHES_EACH];
};

struct ibs_read_ahead {
    struct ibs_inputs *inputs;
    const struct ibs_digester *digester;
    unsigned threads;
    bool takes_shards;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    uint64_t started, filled, taken;       /* batches, counted from the first */
    struct ibs_batch *ready[MOST_BATCHES]; /* by number */
    struct ibs_batch *in_use;
    struct ibs_forecast forecast; /* of batch number `filled` */
    uint64_t files_forecast;      /* how often its source has changed */
    unsigned preloading, preloading_last_file;
    bool has_read_all, is_closing;
    struct {
        void (*run)(void *context, unsigned number);
        void *context;
        uint64_t unstarted; /* a bit for each number */
        unsigned unfinished;
    } shared;

    struct member members[]; /* the caller first */
};

static void give_back(struct ibs_read_ahead *ahead, struct ibs_batch *batch)
{
    struct member *owner = &ahead->members[(size_t)((char *)batch - (char *)ahead->members) / sizeof *owner];
    owner->spares[owner->spare_count++] = batch;
}

static void announce(struct ibs_read_ahead *ahead)
{
    atomic_fetch_add_explicit(&ahead->changes, 1, memory_order_relaxed);
    pthread_cond_broadcast(&ahead->changed);
}

static void await_change(struct ibs_read_ahead *ahead, int64_t spin_us)
{
    unsigned seen = atomic_load_explicit(&ahead->changes, memory_order_relaxed);
    pthread_mutex_unlock(&ahead->lock);
    int64_t until = g_get_monotonic_time() + spin_us;
    while (atomic_load_explicit(&ahead->changes, memory_order_relaxed) == seen && g_get_monotonic_time() < until)
        sched_yield();
    pthread_mutex_lock(&ahead->lock);
    while (atomic_load_explicit(&ahead->changes, memory_order_relaxed) == seen)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
}

/* The functions from here to work() are called with the lock held. A bool says that there was something to do. */

static void preload(struct ibs_read_ahead *ahead, struct ibs_batch *batch, uint64_t number)
{
    struct ibs_forecast forecast = ahead->forecast;
    uint64_t file = ahead->files_forecast;
    forecast.offset += (number - ahead->filled) * IBS_READ_SPAN;
    ahead->preloading++;
    pthread_mutex_unlock(&ahead->lock);
    ibs_block_preload(&batch->block, forecast);
    pthread_mutex_lock(&ahead->lock);
    ahead->preloading--;
    if (file != ahead->files_forecast && !--ahead->preloading_last_file)
        announce(ahead);
}

static bool prepare_batch(struct ibs_read_ahead *ahead, struct member *owner)
{
    if ((ahead->started > ahead->filled && !ahead->forecast.source) || ahead->has_read_all || !owner->spare_count)
        return false;
    struct ibs_batch *batch = owner->spares[--owner->spare_count];
    uint64_t number = ahead->started++;
    uint64_t file = ahead->files_forecast;
    if (ahead->forecast.source)
        preload(ahead, batch, number);
    /* A fill closes the file that the one before left. */
    while (number > ahead->filled || ahead->preloading_last_file)
        await_change(ahead, SPIN_MICROSECONDS);
    if (file != ahead->files_forecast)
        batch->block.preloaded.source = NULL;
    pthread_mutex_unlock(&ahead->lock);
    ibs_inputs_fill(ahead->inputs, batch);

    pthread_mutex_lock(&ahead->lock);
    ahead->filled++;
    if (batch->next.source != ahead->forecast.source) {
        ahead->files_forecast++;
        ahead->preloading_last_file = ahead->preloading;
    }
    ahead->forecast = batch->next;
    ahead->has_read_all |= batch->outcome == IBS_FILL_END;
    announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    ibs_batch_digest(batch, ahead->digester);
    if (ahead->takes_shards && batch->outcome == IBS_FILL_FRAMES)
        ibs_partition_make(&batch->partition, ahead->threads, batch->digests, batch->block.frame_count);

    pthread_mutex_lock(&ahead->lock);
    ahead->ready[number % MOST_BATCHES] = batch;
    announce(ahead);
    return true;
}

static bool run_share(struct ibs_read_ahead *ahead, unsigned number)
{
    if (!(ahead->shared.unstarted >> number & 1))
        return false;
    ahead->shared.unstarted ^= UINT64_C(1) << number;
    pthread_mutex_unlock(&ahead->lock);
    ahead->shared.run(ahead->shared.context, number);
    pthread_mutex_lock(&ahead->lock);
    if (!--ahead->shared.unfinished)
        announce(ahead);
    return true;
}

/* A plain file keeps every thread busy. A change meanwhile counts as work, so that nobody sleeps through it. */
static bool unpack_later_file(struct ibs_read_ahead *ahead)
{
    if (ahead->forecast.source)
        return false;
    unsigned seen = atomic_load_explicit(&ahead->changes, memory_order_relaxed);
    pthread_mutex_unlock(&ahead->lock);
    bool has_worked = ibs_inputs_unpack(ahead->inputs);
    pthread_mutex_lock(&ahead->lock);
    return has_worked || atomic_load_explicit(&ahead->changes, memory_order_relaxed) != seen;
}

/* Another's share is a late choice, since its QPs lie in another core's cache. */
static void take_turn(struct ibs_read_ahead *ahead, unsigned number)
{
    struct member *member = &ahead->members[number];
    uint64_t unstarted = ahead->shared.unstarted;
    if (run_share(ahead, number) || prepare_batch(ahead, member) ||
        (unstarted && run_share(ahead, (unsigned)__builtin_ctzll(unstarted))) || unpack_later_file(ahead))
        return;
    /* A worker that is all its batches ahead has time to sleep, and its core may be wanted for printing. */
    await_change(ahead, number && !member->spare_count && !ahead->takes_shards ? 0 : SPIN_MICROSECONDS);
}

static void *work(void *context)
{
    struct member *member = context;
    struct ibs_read_ahead *ahead = member->ahead;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_closing)
        take_turn(ahead, (unsigned)(member - ahead->members));
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

unsigned ibs_usual_threads(void)
{
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return MIN(is_known ? (unsigned)CPU_COUNT(&allowed) : g_get_num_processors(), (unsigned)MOST_USUAL_THREADS);
}

/* The scheduler likes to wake a thread on the core of its waker, where the two would only take turns. */
static void keep_off_this_core(pthread_attr_t *attributes, unsigned threads)
{
    cpu_set_t others;
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof others, &others) != 0 || (unsigned)CPU_COUNT(&others) < threads)
        return;
    CPU_CLR((size_t)here, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

/* Signals stay with the program's own threads. The work of one that does not start is done by the others. */
static void start_workers(struct ibs_read_ahead *ahead)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    pthread_attr_init(&attributes);
    keep_off_this_core(&attributes, ahead->threads);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (struct member *member = ahead->members + 1; member < ahead->members + ahead->threads; member++)
        member->has_thread = pthread_create(&member->thread, &attributes, work, member) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

struct ibs_read_ahead *ibs_read_ahead_new(struct ibs_inputs *inputs, const struct ibs_digester *digester,
                                          unsigned threads, bool take_shards)
{
    struct ibs_read_ahead *ahead = g_malloc0(sizeof *ahead + threads * sizeof *ahead->members);
    ahead->inputs = inputs;
    ahead->digester = digester;
    ahead->threads = threads;
    ahead->takes_shards = take_shards;
    pthread_mutexattr_t spinning;
    pthread_mutexattr_init(&spinning);
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
    pthread_mutexattr_settype(&spinning, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(&ahead->lock, &spinning);
    pthread_mutexattr_destroy(&spinning);
    pthread_cond_init(&ahead->changed, NULL);
    for (struct member *member = ahead->members; member < ahead->members + threads; member++) {
        member->ahead = ahead;
        for (size_t i = 0; i < BATCHES_EACH; i++) {
            ibs_batch_init(&member->batches[i]);
            give_back(ahead, &member->batches[i]);
        }
    }
    start_workers(ahead);
    return ahead;
}

void ibs_read_ahead_free(struct ibs_read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->is_closing = true;
    announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    for (struct member *member = ahead->members; member < ahead->members + ahead->threads; member++) {
        if (member->has_thread)
            pthread_join(member->thread, NULL);
        for (size_t i = 0; i < BATCHES_EACH; i++)
            ibs_batch_clear(&member->batches[i]);
    }
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    g_free(ahead);
}

struct ibs_batch *ibs_read_ahead_next(struct ibs_read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->in_use) {
        give_back(ahead, ahead->in_use);
        announce(ahead);
    }
    struct ibs_batch **wanted = &ahead->ready[ahead->taken++ % MOST_BATCHES];
    while (!*wanted)
        take_turn(ahead, 0);
    ahead->in_use = g_steal_pointer(wanted);
    pthread_mutex_unlock(&ahead->lock);
    return ahead->in_use;
}

struct ibs_batch *ibs_read_ahead_peek(struct ibs_read_ahead *ahead, size_t distance)
{
    if (distance >= (size_t)IBS_PEEKED_FOR_EACH_THREAD * ahead->threads)
        return NULL;
    pthread_mutex_lock(&ahead->lock);
    uint64_t number = ahead->taken - 1 + distance;
    struct ibs_batch **wanted = &ahead->ready[number % MOST_BATCHES];
    while (!*wanted && (number < ahead->started || ahead->members->spare_count))
        take_turn(ahead, 0);
    struct ibs_batch *batch = *wanted;
    pthread_mutex_unlock(&ahead->lock);
    return batch;
}

void ibs_read_ahead_share(struct ibs_read_ahead *ahead, void (*run)(void *context, unsigned number), void *context)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->shared.run = run;
    ahead->shared.context = context;
    ahead->shared.unstarted = UINT64_MAX >> (64 - ahead->threads);
    ahead->shared.unfinished = ahead->threads;
    announce(ahead);
    while (ahead->shared.unfinished)
        take_turn(ahead, 0);
    pthread_mutex_unlock(&ahead->lock);
}
