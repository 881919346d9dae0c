/* Aligned memory, which GLib has only from 2.72. */
#include "lib/base/memory.h"

#include <stdlib.h>

void *ibs_allocate_aligned(size_t count, size_t size, size_t alignment)
{
    size_t bytes = 0;
    void *memory = NULL;
    if (!g_size_checked_mul(&bytes, count, size) || posix_memalign(&memory, alignment, bytes) != 0)
        g_error("failed to allocate %zu times %zu bytes", count, size);
    return memory;
}

void ibs_free_aligned(void *memory)
{
    free(memory);
}
