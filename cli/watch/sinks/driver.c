/* Waiting that a cancellation cuts short. */
#include "cli/watch/sinks/driver.h"

#include <poll.h>

bool cli_driver_wait(const struct cli_driver_options *options, int descriptor, short events, int64_t timeout_ns)
{
    int64_t deadline_us = g_get_monotonic_time() + timeout_ns / 1000;
    while (poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, CLI_CANCEL_CHECK_MS) <= 0)
        if (atomic_load(&options->cancelled) || g_get_monotonic_time() >= deadline_us)
            return false;
    return true;
}
