/* Seeded random MADs must read the same here as in libibmad and OpenSM, and the manual must list what neither has. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "dissectors/mad/mad.h"
#include "tests/conformance/sample.h"

enum {
    SEED = 4791,
    ROUNDS = 64
};

static int compare_all(void **state)
{
    static struct sample sample;
    sample.random = g_rand_new_with_seed(SEED);
    sample.compared = g_hash_table_new(NULL, NULL);
    for (int round = 0; round < ROUNDS && !sample.mismatches; round++) {
        compare_with_libibmad(&sample);
        compare_smps_with_opensm(&sample);
        compare_records_with_opensm(&sample);
        compare_services_with_opensm(&sample);
    }
    *state = &sample;
    return 0;
}

static int free_sample(void **state)
{
    struct sample *sample = *state;
    g_rand_free(sample->random);
    g_hash_table_unref(sample->compared);
    return 0;
}

static void fields_agree_with_the_oracles(void **state)
{
    const struct sample *sample = *state;
    print_message("%u fields compared, in %u comparisons\n", g_hash_table_size(sample->compared), sample->comparisons);
    assert_int_equal(sample->mismatches, 0);
}

/* The full names in the manual's tables of other evidence. A row is "| `layout` | `field`, `field` | ...". */
static GHashTable *listed_fields(const char *manual)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *section = strstr(manual, "### Compared with tshark");
    assert_non_null(section);
    g_auto(GStrv) lines = g_strsplit(section, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "`", 0);
        for (guint i = 3; g_str_has_prefix(*line, "| `") && i < g_strv_length(parts); i += 2)
            g_hash_table_add(names, g_strconcat(parts[1], ".", parts[i], NULL));
    }
    return names;
}

static bool needs_evidence(const struct sample *sample, const struct ibs_field *field)
{
    return field->at.width && field->kind != IBS_KIND_GROUP && field->kind != IBS_KIND_LIST &&
           !g_hash_table_contains(sample->compared, field);
}

static GHashTable *uncompared_fields(const struct sample *sample)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct ibs_layout *layout;
    for (size_t i = 0; (layout = ibs_mad_layout_at(i)); i++)
        for (size_t j = 0; j < layout->field_count; j++)
            if (needs_evidence(sample, &layout->fields[j]))
                g_hash_table_add(names, g_strconcat(layout->name, ".", layout->fields[j].name, NULL));
    return names;
}

static unsigned report_missing(GHashTable *names, GHashTable *from, const char *complaint)
{
    unsigned missing = 0;
    GHashTableIter iterator;
    gpointer name;
    for (g_hash_table_iter_init(&iterator, names); g_hash_table_iter_next(&iterator, &name, NULL);) {
        if (!g_hash_table_contains(from, name)) {
            print_message("%s %s\n", (const char *)name, complaint);
            missing++;
        }
    }
    return missing;
}

static void the_manual_lists_every_other_field(void **state)
{
    const struct sample *sample = *state;
    g_autofree char *manual = NULL;
    assert_true(g_file_get_contents(MANUAL, &manual, NULL, NULL));
    g_autoptr(GHashTable) listed = listed_fields(manual);
    g_autoptr(GHashTable) uncompared = uncompared_fields(sample);
    g_autofree char *count = g_strdup_printf(" %u fields", g_hash_table_size(sample->compared));
    unsigned faults = report_missing(uncompared, listed, "is neither compared nor listed in the manual");
    faults += report_missing(listed, uncompared, "is listed in the manual, but is compared or does not exist");
    assert_int_equal(faults, 0);
    assert_non_null(strstr(manual, count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_agree_with_the_oracles),
        cmocka_unit_test(the_manual_lists_every_other_field),
    };
    return cmocka_run_group_tests(tests, compare_all, free_sample);
}
