/* The aging table, against a plain array that says which keys it should hold. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/base/aging_table.h"

struct item {
    uint64_t key[2];
    uint64_t value;
};

/* Adds and removes at random, with the table full much of the time. Only `hash_bits` of each hash vary. */
static void churn(uint32_t limit, uint32_t steps, uint32_t hash_bits)
{
    uint32_t key_count = 3 * limit;
    g_autofree uint64_t *values = g_new0(uint64_t, key_count);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct ibs_aging_table table;
    ibs_aging_init(&table, 2 * sizeof(uint64_t), sizeof(struct item), limit);
    for (uint32_t step = 1; step <= steps; step++) {
        const uint64_t key[2] = {7, g_rand_int(random) % key_count};
        uint32_t hash = ibs_aging_hash(key, sizeof key) & hash_bits;
        ibs_aging_expect(&table, hash);
        struct item *item = ibs_aging_find_hashed(&table, key, hash);
        assert_int_equal(item ? item->value : 0, values[key[1]]);
        struct item *leaving = !item && ibs_aging_is_full(&table) ? ibs_aging_oldest(&table) : item;
        if (leaving) {
            values[leaving->key[1]] = 0;
            ibs_aging_remove(&table, leaving);
        }
        if (!item)
            ((struct item *)ibs_aging_add_hashed(&table, key, hash, step))->value = values[key[1]] = step;
    }
    uint32_t count = 0;
    uint64_t before = 0;
    for (const struct item *item = ibs_aging_oldest(&table); item; item = ibs_aging_newer(&table, item), count++) {
        assert_int_equal(item->value, values[item->key[1]]);
        assert_true(item->value > before);
        before = item->value;
    }
    assert_int_equal(count, table.count);
    while (table.count)
        ibs_aging_remove(&table, ibs_aging_oldest(&table));
    for (uint32_t group = 0; group <= table.index.mask; group++)
        assert_int_equal(table.index.groups[group].tags, 0);
    ibs_aging_clear(&table);
}

static void searches_wrap_around_a_small_index(G_GNUC_UNUSED void **state)
{
    for (int round = 0; round < 100; round++)
        churn(16, 1000, UINT32_MAX);
}

static void hashes_may_collide(G_GNUC_UNUSED void **state)
{
    churn(64, 20000, 0);
    churn(64, 20000, UINT32_C(0xff000000)); /* in their group, but not their tag */
    churn(64, 20000, 0x1c);                 /* in a quarter of the groups, the last of which overflows into the first */
}

static void items_outlast_the_move_to_huge_pages(G_GNUC_UNUSED void **state)
{
    churn(1 << 16, 400000, UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_wrap_around_a_small_index),
        cmocka_unit_test(hashes_may_collide),
        cmocka_unit_test(items_outlast_the_move_to_huge_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
