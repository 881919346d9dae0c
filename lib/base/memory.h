/* Aligned memory, and memory that is visited all over, so that huge pages save a TLB miss on most visits. */
#ifndef IBS_BASE_MEMORY_H
#define IBS_BASE_MEMORY_H

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/base/room.h"

enum {
    IBS_CACHE_LINE = 64,
    IBS_HUGE_PAGE = IBS_ROOM(2 << 20, 4 << 10)
};

/* The address is a number, since it need not be that of an object. */
static inline void ibs_prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address);
    /* GCC takes a function that only prefetches for one without effect, and drops its calls. */
    __asm__ volatile("");
}

/* In pieces, since GCC clears a larger structure with an instruction that is slow to start. */
static inline void ibs_clear_small(void *memory, size_t size)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += IBS_CACHE_LINE)
        memset((char *)memory + at, 0, MIN(size - at, (size_t)IBS_CACHE_LINE));
}

/* Not cleared. Like g_malloc_n(), it ends the program where there is no memory. */
void *ibs_allocate_aligned(size_t count, size_t size, size_t alignment);
void ibs_free_aligned(void *memory);

/* Not cleared. Free it with ibs_free_aligned(). */
static inline void *ibs_allocate_large(size_t size)
{
    size_t pages = (size + IBS_HUGE_PAGE - 1) / IBS_HUGE_PAGE;
    void *memory = ibs_allocate_aligned(pages, IBS_HUGE_PAGE, IBS_HUGE_PAGE);
    madvise(memory, pages * IBS_HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

#endif
