/* A batch is preloaded, filled and digested, and only filling is serial. One thread does all three, while the bytes are
 * in its core's cache. The caller takes a turn at it whenever the batch that it needs is not ready. */
#include "lib/engine/read_ahead.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

/* A turn lasts tens of microseconds, which is less than sleeping and waking take. */
enum {
    BATCHES_EACH = 4,
    BATCHES = 2 * BATCHES_EACH,
    SPIN_MICROSECONDS = 100
};

/* A thread has batches of its own, and a stack of those that are free, so that it uses the warmest again. */
struct pool {
    struct ibs_batch *spares[BATCHES_EACH];
    size_t spare_count;
};

enum {
    CALLER,
    WORKER
};

struct ibs_read_ahead {
    struct ibs_inputs *inputs;
    const struct ibs_digester *digester;
    pthread_t worker;
    bool has_worker;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    uint64_t started, filled, taken;  /* batches, counted from the first */
    struct ibs_batch *ready[BATCHES]; /* by number */
    struct pool pools[2];
    struct ibs_batch *in_use;
    struct ibs_forecast forecast; /* of batch number `filled` */
    bool ended;

    struct ibs_batch batches[BATCHES];
};

static void give_back(struct ibs_read_ahead *ahead, struct ibs_batch *batch)
{
    struct pool *pool = &ahead->pools[(batch - ahead->batches) / BATCHES_EACH];
    pool->spares[pool->spare_count++] = batch;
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

/* With the lock held: prepares one batch if it can, and else waits until something changes. */
static void take_turn(struct ibs_read_ahead *ahead, struct pool *pool)
{
    if ((ahead->started > ahead->filled && !ahead->forecast.source) || ahead->ended || !pool->spare_count) {
        /* A worker that is all its batches ahead has time to sleep, and its core may be wanted for printing. */
        await_change(ahead, pool == &ahead->pools[WORKER] && !pool->spare_count ? 0 : SPIN_MICROSECONDS);
        return;
    }
    struct ibs_batch *batch = pool->spares[--pool->spare_count];
    uint64_t number = ahead->started++;
    if (ahead->forecast.source) {
        struct ibs_forecast forecast = ahead->forecast;
        forecast.offset += (number - ahead->filled) * IBS_READ_SPAN;
        pthread_mutex_unlock(&ahead->lock);
        ibs_block_preload(&batch->block, forecast);
        pthread_mutex_lock(&ahead->lock);
    }
    while (number > ahead->filled)
        await_change(ahead, SPIN_MICROSECONDS);
    pthread_mutex_unlock(&ahead->lock);
    ibs_inputs_fill(ahead->inputs, batch);

    pthread_mutex_lock(&ahead->lock);
    ahead->filled++;
    ahead->forecast = batch->next;
    ahead->ended |= batch->outcome == IBS_FILL_END;
    announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    ibs_batch_digest(batch, ahead->digester, pool == &ahead->pools[WORKER]);

    pthread_mutex_lock(&ahead->lock);
    ahead->ready[number % BATCHES] = batch;
    announce(ahead);
}

static void *work(void *context)
{
    struct ibs_read_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->ended)
        take_turn(ahead, &ahead->pools[WORKER]);
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

/* The scheduler likes to wake a thread on the core of its waker, where the two would only take turns. */
static bool keep_off_this_core(pthread_attr_t *attributes)
{
    cpu_set_t others;
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof others, &others) != 0)
        return true;
    CPU_CLR((size_t)here, &others);
    return CPU_COUNT(&others) > 0 && pthread_attr_setaffinity_np(attributes, sizeof others, &others) == 0;
}

/* False where there is no second core. Signals stay with the program's own threads. */
static bool start_worker(struct ibs_read_ahead *ahead)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    pthread_attr_init(&attributes);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = keep_off_this_core(&attributes) && pthread_create(&ahead->worker, &attributes, work, ahead) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

struct ibs_read_ahead *ibs_read_ahead_new(struct ibs_inputs *inputs, const struct ibs_digester *digester)
{
    struct ibs_read_ahead *ahead = g_new0(struct ibs_read_ahead, 1);
    ahead->inputs = inputs;
    ahead->digester = digester;
    pthread_mutexattr_t spinning;
    pthread_mutexattr_init(&spinning);
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
    pthread_mutexattr_settype(&spinning, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(&ahead->lock, &spinning);
    pthread_mutexattr_destroy(&spinning);
    pthread_cond_init(&ahead->changed, NULL);
    for (size_t i = 0; i < BATCHES; i++) {
        ibs_batch_init(&ahead->batches[i]);
        give_back(ahead, &ahead->batches[i]);
    }
    ahead->has_worker = !ibs_inputs_have_stream(inputs) && start_worker(ahead);
    return ahead;
}

void ibs_read_ahead_free(struct ibs_read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->ended = true;
    announce(ahead);
    pthread_mutex_unlock(&ahead->lock);
    if (ahead->has_worker)
        pthread_join(ahead->worker, NULL);
    for (size_t i = 0; i < BATCHES; i++)
        ibs_batch_clear(&ahead->batches[i]);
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
    struct ibs_batch **wanted = &ahead->ready[ahead->taken++ % BATCHES];
    while (!*wanted)
        take_turn(ahead, &ahead->pools[CALLER]);
    ahead->in_use = *wanted;
    *wanted = NULL;
    pthread_mutex_unlock(&ahead->lock);
    return ahead->in_use;
}
