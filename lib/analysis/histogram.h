/* A distribution in bounded memory. Exact while it has met at most four values; after that a percentile is within
 * 3.2% of the truth. The count and the maximum are always exact. All zeros is an empty one. */
#ifndef IBS_ANALYSIS_HISTOGRAM_H
#define IBS_ANALYSIS_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    IBS_HISTOGRAM_EXACT_VALUES = 4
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

void ibs_histogram_add(struct ibs_histogram *histogram, uint64_t value);
void ibs_histogram_merge(struct ibs_histogram *into, const struct ibs_histogram *from);
void ibs_histogram_clear(struct ibs_histogram *histogram);
uint64_t ibs_histogram_count(const struct ibs_histogram *histogram);
/* The least value that `percent` of the samples do not exceed; 0 where there are none. */
uint64_t ibs_histogram_percentile(const struct ibs_histogram *histogram, unsigned percent);
/* Walks the bins in use, in rising order. `cursor` starts at 0. */
bool ibs_histogram_next(const struct ibs_histogram *histogram, size_t *cursor, uint64_t *value, uint64_t *count);

#endif
