/* The handler of SIGINT and SIGTERM. */
#include "cli/input/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum {
    /* timeout(1) and process groups deliver one request twice. */
    REPEAT_MS = 1000
};

static atomic_long requested_at_ms;

static void on_signal(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long now_ms = (long)((unsigned long)now.tv_sec * 1000 + (unsigned long)now.tv_nsec / 1000000) | 1;
    long first_ms = 0;
    if (!atomic_compare_exchange_strong(&requested_at_ms, &first_ms, now_ms) && now_ms - first_ms >= REPEAT_MS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void cli_catch_stop_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool cli_stop_requested(void)
{
    return atomic_load(&requested_at_ms) != 0;
}
