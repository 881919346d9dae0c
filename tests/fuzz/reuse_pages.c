/* Keeps the huge pages of one run's analyses for the next. To map them anew would take most of a run's time. */
#include <stdbool.h>

#include "lib/base/memory.h"

void *real_alloc(size_t count, size_t size, size_t alignment) __asm__("__real_ibs_allocate_aligned");
void *reusing_alloc(size_t count, size_t size, size_t alignment) __asm__("__wrap_ibs_allocate_aligned");
void real_free(void *memory) __asm__("__real_ibs_free_aligned");
void reusing_free(void *memory) __asm__("__wrap_ibs_free_aligned");

static struct {
    void *memory;
    bool in_use;
} pages[16];

void *reusing_alloc(size_t count, size_t size, size_t alignment)
{
    for (size_t i = 0; count * size == IBS_HUGE_PAGE && i < G_N_ELEMENTS(pages); i++) {
        if (pages[i].in_use)
            continue;
        if (!pages[i].memory)
            pages[i].memory = real_alloc(1, IBS_HUGE_PAGE, IBS_HUGE_PAGE);
        pages[i].in_use = true;
        return pages[i].memory;
    }
    return real_alloc(count, size, alignment);
}

void reusing_free(void *memory)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        if (pages[i].memory == memory) {
            pages[i].in_use = false;
            return;
        }
    }
    real_free(memory);
}
