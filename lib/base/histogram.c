/* Past its exact values, a histogram has 16 buckets to each power of two, and holds only the range in use. */
#include "lib/base/histogram.h"

#include <glib.h>
#include <string.h>

enum {
    FINE = 1 << IBS_HISTOGRAM_FINE_BITS,
    SPARE_BUCKETS = 8,
    BUCKETS = (64 - IBS_HISTOGRAM_FINE_BITS) * FINE + 1
};

static uint64_t value_of(uint32_t bucket)
{
    return bucket < 2 * FINE ? bucket : (uint64_t)(FINE + bucket % FINE) << (bucket / FINE - 1);
}

static void widen(struct ibs_histogram *histogram, uint32_t bucket)
{
    uint32_t first = bucket > SPARE_BUCKETS ? bucket - SPARE_BUCKETS : 0;
    uint32_t end = MIN(bucket + SPARE_BUCKETS, (uint32_t)BUCKETS);
    if (histogram->buckets) {
        first = MIN(first, histogram->range.first);
        end = MAX(end, histogram->range.first + histogram->range.count);
    }
    uint64_t *buckets = g_new0(uint64_t, end - first);
    if (histogram->buckets)
        memcpy(buckets + (histogram->range.first - first), histogram->buckets,
               histogram->range.count * sizeof *buckets);
    g_free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->range.first = first;
    histogram->range.count = end - first;
}

static void add_to_bucket(struct ibs_histogram *histogram, uint64_t value, uint64_t count)
{
    uint32_t bucket = ibs_histogram_bucket(value);
    if (!histogram->buckets || bucket - histogram->range.first >= histogram->range.count)
        widen(histogram, bucket);
    histogram->buckets[bucket - histogram->range.first] += count;
}

static void leave_exact(struct ibs_histogram *histogram)
{
    struct ibs_histogram before = *histogram;
    for (size_t i = 0; i < IBS_HISTOGRAM_EXACT_VALUES && before.exact.counts[i]; i++)
        add_to_bucket(histogram, before.exact.values[i], before.exact.counts[i]);
}

void ibs_histogram_add_many(struct ibs_histogram *histogram, uint64_t value, uint64_t count)
{
    histogram->max = MAX(histogram->max, value);
    if (!histogram->buckets) {
        uint32_t *values = histogram->exact.values;
        uint32_t *counts = histogram->exact.counts;
        size_t slot = 0;
        while (slot < IBS_HISTOGRAM_EXACT_VALUES && counts[slot] && values[slot] != value)
            slot++;
        if (slot < IBS_HISTOGRAM_EXACT_VALUES && value <= UINT32_MAX && count <= UINT32_MAX - counts[slot]) {
            values[slot] = (uint32_t)value;
            counts[slot] += (uint32_t)count;
            return;
        }
        leave_exact(histogram);
    }
    add_to_bucket(histogram, value, count);
}

void ibs_histogram_merge(struct ibs_histogram *into, const struct ibs_histogram *from)
{
    uint64_t value;
    uint64_t count;
    for (size_t cursor = 0; ibs_histogram_next(from, &cursor, &value, &count);)
        ibs_histogram_add_many(into, value, count);
    into->max = MAX(into->max, from->max);
}

void ibs_histogram_clear(struct ibs_histogram *histogram)
{
    g_free(histogram->buckets);
    *histogram = (struct ibs_histogram){0};
}

/* The exact values are unsorted: the cursor is the rank of the one wanted. */
static bool next_exact(const struct ibs_histogram *histogram, size_t *cursor, uint64_t *value, uint64_t *count)
{
    const uint32_t *values = histogram->exact.values;
    const uint32_t *counts = histogram->exact.counts;
    for (size_t i = 0; i < IBS_HISTOGRAM_EXACT_VALUES && counts[i]; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < IBS_HISTOGRAM_EXACT_VALUES && counts[j]; j++)
            rank += values[j] < values[i];
        if (rank == *cursor) {
            *value = values[i];
            *count = counts[i];
            ++*cursor;
            return true;
        }
    }
    return false;
}

bool ibs_histogram_next(const struct ibs_histogram *histogram, size_t *cursor, uint64_t *value, uint64_t *count)
{
    if (!histogram->buckets)
        return next_exact(histogram, cursor, value, count);
    while (*cursor < histogram->range.count) {
        uint32_t index = (uint32_t)(*cursor)++;
        if (histogram->buckets[index]) {
            *value = MIN(value_of(histogram->range.first + index), histogram->max);
            *count = histogram->buckets[index];
            return true;
        }
    }
    return false;
}

uint64_t ibs_histogram_count(const struct ibs_histogram *histogram)
{
    uint64_t total = 0;
    for (size_t i = 0; i < (histogram->buckets ? histogram->range.count : IBS_HISTOGRAM_EXACT_VALUES); i++)
        total += histogram->buckets ? histogram->buckets[i] : histogram->exact.counts[i];
    return total;
}

uint64_t ibs_histogram_percentile(const struct ibs_histogram *histogram, unsigned percent)
{
    uint64_t rank = (ibs_histogram_count(histogram) * percent + 99) / 100;
    if (histogram->buckets) {
        uint32_t index = 0;
        for (uint64_t below = histogram->buckets[0]; below < MAX(rank, 1); below += histogram->buckets[index])
            index++;
        return MIN(value_of(histogram->range.first + index), histogram->max);
    }
    uint64_t value = 0;
    uint64_t count;
    size_t cursor = 0;
    uint64_t below = 0;
    while (ibs_histogram_next(histogram, &cursor, &value, &count)) {
        below += count;
        if (below >= rank)
            break;
    }
    return value;
}
