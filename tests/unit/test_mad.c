/* MADs of every class, cut at every length and filled with anything: what is decoded stays inside them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dissectors/mad/mad.h"
#include "dissectors/mad/nvidia.h"
#include "lib/records/summary/mad.h"
#include "lib/records/value.h"

enum {
    SEED = 259,
    REASSEMBLED_SIZE = 700,
    SECRET_BYTE = 0xA7
};

struct walk {
    uint8_t *mad;
    uint32_t size;
    GHashTable *seen; /* of layouts */
    void (*visit)(struct walk *walk, const struct ibs_field *field, const struct ibs_value *value);
};

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the layouts nest. */
static void walk_header(struct walk *walk, const struct ibs_header *header)
{
    struct ibs_header inner;
    struct ibs_value value;
    assert_true(header->bytes >= walk->mad && header->bytes + header->size <= walk->mad + walk->size);
    g_hash_table_add(walk->seen, (gpointer)header->layout);
    for (uint32_t i = 0; header->stride && ibs_header_record(header, i, &inner); i++)
        walk_header(walk, &inner);
    for (size_t i = 0; !header->stride && i < header->layout->field_count; i++) {
        const struct ibs_field *field = &header->layout->fields[i];
        if (!ibs_field_read(field, header, &value))
            continue;
        walk->visit(walk, field, &value);
        if (ibs_field_is_nested(field) && ibs_field_open(field, header, &value, &inner))
            walk_header(walk, &inner);
    }
}

static void walk_mad(struct walk *walk)
{
    struct ibs_header headers[IBS_MAD_MAX_HEADERS];
    size_t count = ibs_mad_headers(walk->mad, walk->size, headers, IBS_MAD_MAX_HEADERS);
    for (size_t i = 0; i < count; i++)
        walk_header(walk, &headers[i]);
}

static char *summary_of(const uint8_t *mad, uint32_t size)
{
    GString *text = g_string_new(NULL);
    ibs_append_mad_summary(text, mad, size);
    return g_string_free(text, FALSE);
}

static uint8_t pick(GRand *random, const uint8_t *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (gint32)count)];
}

/* Random, but steered so that every layout comes up. */
static void choose_register(GRand *random, uint8_t *mad, uint8_t *access)
{
    static const uint16_t registers[] = {IBS_REGISTER_PPCNT, IBS_REGISTER_PPCNT, IBS_REGISTER_MTMP, 0x5031};
    uint32_t id = registers[g_rand_int_range(random, 0, IBS_COUNT(registers))];
    bool is_smp = ibs_mad_class_is_smp(ibs_mad_mgmt_class(mad));
    memset(access, 0, IBS_GMP_REGISTER_OFFSET); /* the status, or the block */
    (is_smp ? ibs_smp_register_set_register_id : ibs_mad_set_attribute_modifier)(is_smp ? access : mad, id);
    if (g_rand_boolean(random))
        ibs_ppcnt_set_grp(access + (is_smp ? IBS_SMP_REGISTER_OFFSET : IBS_GMP_REGISTER_OFFSET),
                          IBS_PPCNT_PHYSICAL_STATISTICS);
}

static void fill(GRand *random, uint8_t *mad, uint32_t mgmt_class, uint32_t attribute_id)
{
    static const uint8_t methods[] = {IBS_METHOD_GET, IBS_METHOD_SET, IBS_METHOD_GET_RESP, IBS_METHOD_GET_TABLE_RESP};
    static const uint16_t traps[] = {0, 64, 68, 128, 129, 144, 145, 256, 257, 259, 1000};
    for (size_t i = 0; i < REASSEMBLED_SIZE; i++)
        mad[i] = (uint8_t)g_rand_int(random);
    ibs_mad_set_mgmt_class(mad, mgmt_class);
    ibs_mad_set_attribute_id(mad, attribute_id);
    ibs_mad_set_method(mad, pick(random, methods, sizeof methods));
    if (g_rand_int_range(random, 0, 8))
        mad[4] = mad[5] = 0;
    uint8_t *data = mad + ibs_mad_data_offset(mgmt_class);
    if (ibs_mad_class_has_rmpp(mgmt_class)) {
        ibs_rmpp_set_type(mad + IBS_RMPP_OFFSET, (uint32_t)g_rand_int_range(random, 0, 3));
        ibs_rmpp_set_payload_length(mad + IBS_RMPP_OFFSET, (uint32_t)g_rand_int_range(random, 0, 300));
        ibs_sa_set_attribute_offset(mad + IBS_SA_OFFSET, (uint32_t)g_rand_int_range(random, 0, 26));
    }
    if (attribute_id == IBS_ATTR_NOTICE) {
        data[0] |= 0x80;
        ibs_write_bits(data, 32, 16, traps[g_rand_int_range(random, 0, IBS_COUNT(traps))]);
    } else if (mgmt_class == IBS_CLASS_CM && g_rand_boolean(random)) {
        ibs_write_bits(data, 64, 40, 1); /* an IP service */
    } else if (attribute_id == (mgmt_class == IBS_CLASS_NVIDIA ? IBS_ATTR_ACCESS_REGISTER : 0xFF52)) {
        choose_register(random, mad, data);
    } else if (mgmt_class == IBS_CLASS_CC) {
        mad[32] %= 3; /* the type of a log */
    }
}

static void each_mad(unsigned rounds, void (*check)(uint8_t *mad, GRand *random, void *context), void *context)
{
    static const uint8_t classes[] = {0x01, 0x81, 0x03, 0x04, 0x05, 0x06, 0x07, 0x09, 0x0A, 0x0B, 0x0C, 0x21, 0x32};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    uint8_t mad[REASSEMBLED_SIZE];
    for (size_t i = 0; i < sizeof classes; i++) {
        for (const struct ibs_name *name = ibs_mad_attribute_names(classes[i]); name->name; name++) {
            unsigned weight = name->value == IBS_ATTR_NOTICE || !strcmp(name->name, "AccessRegister") ? 16 : 1;
            for (unsigned round = 0; round < rounds * weight; round++) {
                fill(random, mad, classes[i], (uint32_t)name->value);
                check(mad, random, context);
            }
        }
    }
}

static void assert_inside(struct walk *walk, const struct ibs_field *field, const struct ibs_value *value)
{
    assert_true(value->bytes >= walk->mad && value->bytes + value->size <= walk->mad + walk->size);
}

/* What lies past the cut must not matter. An exact copy lets a sanitizer see any read of it. */
static void check_cut(const uint8_t *mad, uint32_t size, GHashTable *seen)
{
    g_autofree uint8_t *exact = g_malloc(MAX(size, 1));
    memcpy(exact, mad, size);
    walk_mad(&(struct walk){exact, size, seen, assert_inside});
    g_autofree char *alone = summary_of(exact, size);
    g_autofree char *with_tail = summary_of(mad, size);
    assert_string_equal(alone, with_tail);
    assert_true(g_utf8_validate(alone, -1, NULL));
    assert_null(strpbrk(alone, "\n\r\x1b"));
}

static void check_every_cut(uint8_t *mad, GRand *random, void *seen)
{
    for (uint32_t size = 0; size <= IBS_MAD_BYTES; size++)
        check_cut(mad, size, seen);
}

static void a_cut_mad_is_read_within_its_bounds(void **state)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each_mad(3, check_every_cut, seen);
}

static void check_long(uint8_t *mad, GRand *random, void *seen)
{
    check_cut(mad, IBS_MAD_BYTES, seen);
    check_cut(mad, (uint32_t)g_rand_int_range(random, IBS_MAD_BYTES, REASSEMBLED_SIZE), seen);
}

static void the_listed_layouts_are_those_that_occur(void **state)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each_mad(64, check_long, seen);
    size_t count = 0;
    for (; ibs_mad_layout_at(count); count++)
        if (!g_hash_table_contains(seen, ibs_mad_layout_at(count)))
            fail_msg("no MAD has a %s", ibs_mad_layout_at(count)->label);
    assert_int_equal(g_hash_table_size(seen), count);
}

static unsigned changed_secrets;

static void change_secret(struct walk *walk, const struct ibs_field *field, const struct ibs_value *value)
{
    if (!(field->traits & IBS_TRAIT_SECRET))
        return;
    memset(walk->mad + (value->bytes - walk->mad), SECRET_BYTE, value->size);
    changed_secrets++;
}

static void check_keys(uint8_t *mad, GRand *random, void *seen)
{
    /* Outside RMPP, whose header would otherwise choose other bytes to decode. */
    mad[IBS_RMPP_OFFSET + 2] = 0;
    g_autofree char *before = summary_of(mad, IBS_MAD_BYTES);
    walk_mad(&(struct walk){mad, IBS_MAD_BYTES, seen, change_secret});
    g_autofree char *after = summary_of(mad, IBS_MAD_BYTES);
    assert_string_equal(before, after);
}

static void no_key_changes_a_summary(void **state)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    each_mad(32, check_keys, seen);
    assert_true(changed_secrets > 0);
}

static void every_management_key_is_a_secret(void **state)
{
    static const char *const keys[] = {"m_key",       "sm_key", "b_key",        "cc_key",
                                       "service_key", "am_key", "secret_bytes", NULL};
    const struct ibs_layout *layout;
    for (size_t i = 0; (layout = ibs_mad_layout_at(i)); i++)
        for (const struct ibs_field *field = layout->fields; field < layout->fields + layout->field_count; field++)
            assert_int_equal(g_strv_contains(keys, field->name) || layout == &ibs_nvidia_key_layout,
                             (field->traits & IBS_TRAIT_SECRET) != 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_mad_is_read_within_its_bounds),
        cmocka_unit_test(the_listed_layouts_are_those_that_occur),
        cmocka_unit_test(no_key_changes_a_summary),
        cmocka_unit_test(every_management_key_is_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
