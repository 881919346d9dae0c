/* A binary heap. Timers mostly come in order, and then adding one takes a single comparison. */
#include "lib/base/timers.h"

void ibs_timers_add(GArray *timers, const struct ibs_timer *timer)
{
    size_t at = timers->len;
    struct ibs_timer *heap = &g_array_index(g_array_set_size(timers, timers->len + 1), struct ibs_timer, 0);
    for (; at > 0 && timer->rings_ns < heap[(at - 1) / 2].rings_ns; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *timer;
}

struct ibs_timer ibs_timers_take_first(GArray *timers)
{
    struct ibs_timer *heap = &g_array_index(timers, struct ibs_timer, 0);
    struct ibs_timer first = heap[0];
    size_t last = timers->len - 1;
    size_t at = 0;
    for (size_t child = 1; child < last; at = child, child = 2 * at + 1) {
        child += child + 1 < last && heap[child + 1].rings_ns < heap[child].rings_ns;
        if (heap[child].rings_ns >= heap[last].rings_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[last];
    g_array_set_size(timers, timers->len - 1);
    return first;
}
