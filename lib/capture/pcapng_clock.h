/* Turns a pcapng interface's timestamps into nanoseconds since 1970. */
#ifndef IBS_CAPTURE_PCAPNG_CLOCK_H
#define IBS_CAPTURE_PCAPNG_CLOCK_H

#include "lib/capture/format.h"

struct ibs_pcapng_clock {
    uint64_t simple_below; /* fewer ticks than this need only a multiplication and an addition */
    uint64_t tick_ns;
    uint64_t offset_ns;
    uint64_t ticks_per_second;
    int64_t offset_seconds;
    uint8_t digits;
};

/* From if_tsresol and if_tsoffset. False where a second has more ticks than 64 bits hold. */
bool ibs_pcapng_clock_init(struct ibs_pcapng_clock *clock, uint8_t resolution, int64_t offset_seconds);
int64_t ibs_pcapng_unusual_time(const struct ibs_pcapng_clock *clock, uint64_t ticks);

/* Held within the years that pcap can say, 1970 to 2106, so that sums of times cannot overflow. */
IBS_INLINE int64_t ibs_pcapng_time(const struct ibs_pcapng_clock *clock, uint64_t ticks)
{
    if (__builtin_expect(ticks < clock->simple_below, 1))
        return (int64_t)(ticks * clock->tick_ns + clock->offset_ns);
    return ibs_pcapng_unusual_time(clock, ticks);
}

#endif
