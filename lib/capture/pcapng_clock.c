/* Turns a pcapng interface's timestamps into nanoseconds since 1970. */
#include "lib/capture/pcapng_clock.h"

#include <glib.h>

#include "lib/capture/pcap_file.h"

#define LAST_SECOND ((int64_t)UINT32_MAX)

enum {
    BINARY_RESOLUTION = 0x80
};

bool ibs_pcapng_clock_init(struct ibs_pcapng_clock *clock, uint8_t resolution, int64_t offset_seconds)
{
    const uint64_t second = IBS_SECOND_NS;
    *clock = (struct ibs_pcapng_clock){.ticks_per_second = 1, .offset_seconds = offset_seconds};
    uint64_t base = resolution & BINARY_RESOLUTION ? 2 : 10;
    for (int i = 0; i < (resolution & (BINARY_RESOLUTION - 1)); i++)
        if (__builtin_mul_overflow(clock->ticks_per_second, base, &clock->ticks_per_second))
            return false;
    for (uint64_t shown = 1; shown < clock->ticks_per_second && clock->digits < IBS_NANO_DIGITS; shown *= 10)
        clock->digits++;

    if (second % clock->ticks_per_second == 0 && offset_seconds >= 0 && offset_seconds <= LAST_SECOND) {
        clock->tick_ns = second / clock->ticks_per_second;
        clock->offset_ns = (uint64_t)offset_seconds * second;
        clock->simple_below = (uint64_t)(LAST_SECOND - offset_seconds) * clock->ticks_per_second;
    }
    return true;
}

static int64_t fraction_ns(uint64_t ticks, uint64_t ticks_per_second)
{
    const uint64_t second = IBS_SECOND_NS;
    if (ticks_per_second % second == 0)
        return (int64_t)(ticks / (ticks_per_second / second));
    for (; ticks_per_second > UINT64_MAX / second; ticks_per_second /= 2)
        ticks /= 2;
    return (int64_t)(ticks * second / ticks_per_second);
}

int64_t ibs_pcapng_unusual_time(const struct ibs_pcapng_clock *clock, uint64_t ticks)
{
    uint64_t whole = ticks / clock->ticks_per_second;
    int64_t seconds = 0;
    if (__builtin_add_overflow(whole, clock->offset_seconds, &seconds) || seconds > LAST_SECOND)
        return LAST_SECOND * IBS_SECOND_NS;
    if (seconds < 0)
        return 0;
    return seconds * IBS_SECOND_NS + fraction_ns(ticks % clock->ticks_per_second, clock->ticks_per_second);
}
