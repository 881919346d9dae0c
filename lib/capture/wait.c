/* Waiting for input until a deadline. */
#include "lib/capture/wait.h"

#include <glib.h>
#include <poll.h>

#define NEVER INT64_MAX

int64_t ibs_deadline_after(int timeout_ms)
{
    return timeout_ms < 0 ? NEVER : g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
}

bool ibs_deadline_passed(int64_t deadline)
{
    return deadline != NEVER && g_get_monotonic_time() >= deadline;
}

bool ibs_wait_readable(int fd, int64_t deadline)
{
    int timeout_ms = -1;
    if (deadline != NEVER) {
        int64_t left = deadline - g_get_monotonic_time();
        timeout_ms = left > 0 ? (int)((left + G_TIME_SPAN_MILLISECOND - 1) / G_TIME_SPAN_MILLISECOND) : 0;
    }
    struct pollfd input = {.fd = fd, .events = POLLIN};
    return poll(&input, 1, timeout_ms) > 0;
}
