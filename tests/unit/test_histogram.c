/* Percentiles against a sorted copy of the samples. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>
#include <glib.h>

#include "lib/base/histogram.h"

enum {
    SAMPLES = 5000
};

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void four_values_stay_exact(void **state)
{
    struct ibs_histogram histogram = {0};
    const uint64_t values[] = {6001, 0, 77777, 6001, 33, 6001};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        ibs_histogram_add(&histogram, values[i]);
    assert_int_equal(ibs_histogram_percentile(&histogram, 1), 0);
    assert_int_equal(ibs_histogram_percentile(&histogram, 50), 6001);
    assert_int_equal(ibs_histogram_percentile(&histogram, 99), 77777);
    assert_int_equal(ibs_histogram_count(&histogram), 6);
}

static void merged_percentiles_are_within_the_stated_error(void **state)
{
    static uint64_t samples[SAMPLES];
    struct ibs_histogram halves[2] = {{0}, {0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < SAMPLES; i++) {
        samples[i] = ((uint64_t)g_rand_int(random) << 31) >> g_rand_int_range(random, 0, 63);
        ibs_histogram_add(&halves[i % 2], samples[i]);
    }
    ibs_histogram_merge(&halves[0], &halves[1]);
    qsort(samples, SAMPLES, sizeof samples[0], ascending);

    assert_int_equal(ibs_histogram_count(&halves[0]), SAMPLES);
    assert_int_equal(halves[0].max, samples[SAMPLES - 1]);
    for (unsigned percent = 1; percent <= 100; percent++) {
        uint64_t truth = samples[SAMPLES * percent / 100 - 1];
        assert_in_range(ibs_histogram_percentile(&halves[0], percent), truth - truth / 32, truth + truth / 32);
    }
    ibs_histogram_clear(&halves[0]);
    ibs_histogram_clear(&halves[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_values_stay_exact),
        cmocka_unit_test(merged_percentiles_are_within_the_stated_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
