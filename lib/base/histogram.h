/* A distribution in bounded memory. Exact while it has met at most four values; after that a percentile is within
 * 3.2% of the truth. The count and the maximum are always exact. All zeros is an empty one. */
#ifndef IBS_BASE_HISTOGRAM_H
#define IBS_BASE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dissectors/bytes.h"

enum {
    IBS_HISTOGRAM_EXACT_VALUES = 4,
    IBS_HISTOGRAM_FINE_BITS = 4
};

struct ibs_histogram {
    uint64_t max;
    uint64_t *buckets; /* NULL while it is exact */
    union {
        struct {
            uint32_t values[IBS_HISTOGRAM_EXACT_VALUES], counts[IBS_HISTOGRAM_EXACT_VALUES];
        } exact;
        struct {
            uint32_t first, count;
        } range;
    };
};

/* A bucket is centred on its value, so that round sizes such as 4096 come out as themselves. */
IBS_INLINE uint32_t ibs_histogram_bucket(uint64_t value)
{
    if (value < 2U << IBS_HISTOGRAM_FINE_BITS)
        return (uint32_t)value;
    value = value < INT64_MAX ? value : INT64_MAX;
    uint32_t shift = (uint32_t)(63 - IBS_HISTOGRAM_FINE_BITS - __builtin_clzll(value));
    return (shift << IBS_HISTOGRAM_FINE_BITS) + (uint32_t)(((value >> (shift - 1)) + 1) >> 1);
}

void ibs_histogram_add_many(struct ibs_histogram *histogram, uint64_t value, uint64_t count);

/* The count to add 1 to for this value, where it has a bucket already and is no new maximum; else NULL. */
IBS_INLINE uint64_t *ibs_histogram_counter(struct ibs_histogram *histogram, uint64_t value)
{
    if (!histogram->buckets)
        return NULL;
    uint32_t index = ibs_histogram_bucket(value) - histogram->range.first;
    return index < histogram->range.count && value <= histogram->max ? &histogram->buckets[index] : NULL;
}

/* Inline for a value that has its place already. */
IBS_INLINE void ibs_histogram_add(struct ibs_histogram *histogram, uint64_t value)
{
    uint64_t *counter = ibs_histogram_counter(histogram, value);
    if (counter) {
        ++*counter;
        return;
    }
    for (size_t i = 0; !histogram->buckets && i < IBS_HISTOGRAM_EXACT_VALUES; i++) {
        if (histogram->exact.values[i] == value && histogram->exact.counts[i] != UINT32_MAX) {
            histogram->exact.counts[i]++;
            return;
        }
    }
    ibs_histogram_add_many(histogram, value, 1);
}

void ibs_histogram_merge(struct ibs_histogram *into, const struct ibs_histogram *from);
void ibs_histogram_clear(struct ibs_histogram *histogram);
uint64_t ibs_histogram_count(const struct ibs_histogram *histogram);
/* The least value that `percent` of the samples do not exceed; 0 where there are none. */
uint64_t ibs_histogram_percentile(const struct ibs_histogram *histogram, unsigned percent);
/* Walks the bins in use, in rising order. `cursor` starts at 0. */
bool ibs_histogram_next(const struct ibs_histogram *histogram, size_t *cursor, uint64_t *value, uint64_t *count);

#endif
