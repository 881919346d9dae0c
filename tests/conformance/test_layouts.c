/* Rules that every layout keeps, whatever its protocol. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>

#include "dissectors/dissect.h"

#define REQUIRE(condition, layout, field) \
    do { \
        if (!(condition)) \
            fail_msg("%s.%s: not %s", (layout)->name, (field)->name, #condition); \
    } while (0)

static void each_field(void (*check)(const struct ibs_layout *layout, const struct ibs_field *field))
{
    const struct ibs_layout *layout;
    assert_non_null(ibs_layout_at(0));
    for (size_t i = 0; (layout = ibs_layout_at(i)); i++)
        for (size_t j = 0; j < layout->field_count; j++)
            check(layout, &layout->fields[j]);
}

static uint32_t end_of(const struct ibs_field *field)
{
    return field->at.first + field->at.width;
}

static void check_place(const struct ibs_layout *layout, const struct ibs_field *field)
{
    REQUIRE(end_of(field) <= layout->size * 8, layout, field);
    REQUIRE(field->at.width || field->derived, layout, field);
    for (const struct ibs_field *other = layout->fields; other < field; other++) {
        bool apart = end_of(other) <= field->at.first || end_of(field) <= other->at.first;
        REQUIRE(apart || field->derived || other->derived, layout, field);
    }
}

static void no_field_overlaps_another_or_runs_past_its_layout(void **state)
{
    each_field(check_place);
}

static bool width_suits_kind(const struct ibs_field *field)
{
    uint32_t width = field->at.width;
    bool whole_bytes = field->at.first % 8 == 0 && width % 8 == 0;
    switch (field->kind) {
    case IBS_KIND_BIT:
        return width == 1;
    case IBS_KIND_NUMBER:
    case IBS_KIND_HEX:
    case IBS_KIND_ENUM:
    case IBS_KIND_FLAGS:
        return width <= 32;
    case IBS_KIND_GID:
        return whole_bytes && width == 128;
    case IBS_KIND_IPV4:
        return whole_bytes && width == 32;
    case IBS_KIND_MAC:
        return whole_bytes && width == 48;
    case IBS_KIND_TEXT:
    case IBS_KIND_BYTES:
    case IBS_KIND_PATH:
        return whole_bytes;
    case IBS_KIND_GROUP:
        return whole_bytes && width == field->layout->size * 8;
    case IBS_KIND_LIST:
        return whole_bytes && width % (field->layout->size * 8) == 0;
    default:
        return field->at.first % 8 + width <= 64;
    }
}

static void check_width(const struct ibs_layout *layout, const struct ibs_field *field)
{
    REQUIRE(!field->at.width || width_suits_kind(field), layout, field);
}

static void widths_suit_their_kinds(void **state)
{
    each_field(check_width);
}

static unsigned times_listed(const struct ibs_layout *layout)
{
    unsigned times = 0;
    for (size_t i = 0; ibs_layout_at(i); i++)
        times += ibs_layout_at(i) == layout;
    return times;
}

static void check_listed(const struct ibs_layout *layout, const struct ibs_field *field)
{
    REQUIRE(times_listed(layout) == 1, layout, field);
    REQUIRE(!field->layout || times_listed(field->layout) == 1, layout, field);
}

static void every_layout_is_listed_once(void **state)
{
    each_field(check_listed);
}

/* JSON puts NAME_name beside an enumerated field and NAME_flags beside a flag word. */
static bool clashes_in_json(const struct ibs_layout *layout, const struct ibs_field *field)
{
    bool flags = field->kind == IBS_KIND_FLAGS || field->kind == IBS_KIND_FLAGS64;
    g_autofree char *beside = g_strconcat(field->name, flags ? "_flags" : "_name", NULL);
    return (flags || field->kind == IBS_KIND_ENUM) && ibs_layout_field(layout, beside);
}

static void check_name(const struct ibs_layout *layout, const struct ibs_field *field)
{
    const struct ibs_layout *other;
    REQUIRE(ibs_layout_field(layout, field->name) == field, layout, field);
    REQUIRE(!clashes_in_json(layout, field), layout, field);
    for (size_t i = 0; (other = ibs_layout_at(i)); i++) {
        const struct ibs_field *twin = strcmp(other->name, layout->name) ? NULL : ibs_layout_field(other, field->name);
        REQUIRE(!twin || (twin->kind == field->kind && twin->traits == field->traits), layout, field);
    }
}

static void one_name_has_one_kind(void **state)
{
    each_field(check_name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_field_overlaps_another_or_runs_past_its_layout),
        cmocka_unit_test(widths_suit_their_kinds),
        cmocka_unit_test(every_layout_is_listed_once),
        cmocka_unit_test(one_name_has_one_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
