/* Says at the program's end how much processor time no other thread could have taken over. The linker's --wrap puts
 * these functions around the real ones. */
#include <stdatomic.h>
#include <time.h>

#include "lib/engine/read_ahead.h"

#define WRAPPED(type, name, ...) \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    type timed_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type timed_##name(__VA_ARGS__)

static int64_t shared_ns; /* of the first thread, in work that any thread can do, or waiting */
static _Atomic int64_t filling_ns;

static int64_t thread_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * IBS_SECOND_NS + now.tv_nsec;
}

WRAPPED(struct ibs_batch *, ibs_read_ahead_next, struct ibs_read_ahead *ahead)
{
    shared_ns -= thread_ns();
    struct ibs_batch *batch = real_ibs_read_ahead_next(ahead);
    shared_ns += thread_ns();
    return batch;
}

WRAPPED(struct ibs_batch *, ibs_read_ahead_peek, struct ibs_read_ahead *ahead, size_t distance)
{
    shared_ns -= thread_ns();
    struct ibs_batch *batch = real_ibs_read_ahead_peek(ahead, distance);
    shared_ns += thread_ns();
    return batch;
}

WRAPPED(void, ibs_read_ahead_share, struct ibs_read_ahead *ahead, void (*run)(void *, unsigned), void *context)
{
    shared_ns -= thread_ns();
    real_ibs_read_ahead_share(ahead, run, context);
    shared_ns += thread_ns();
}

WRAPPED(void, ibs_inputs_fill, struct ibs_inputs *inputs, struct ibs_batch *batch)
{
    int64_t start_ns = thread_ns();
    real_ibs_inputs_fill(inputs, batch);
    filling_ns += thread_ns() - start_ns;
}

__attribute__((destructor)) static void tell(void)
{
    g_printerr("{\"in_order_ns\": %" G_GINT64_FORMAT ", \"filling_ns\": %" G_GINT64_FORMAT "}\n",
               thread_ns() - shared_ns, (int64_t)filling_ns);
}
