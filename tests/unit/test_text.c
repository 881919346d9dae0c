/* Numbers, times, addresses and escapes, against libc where it has the same job. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/input/moment.h"
#include "cli/render/prose.h"
#include "lib/records/csv.h"
#include "lib/records/json.h"

#define ASSERT_APPENDS(want, function, ...) \
    do { \
        GString *appended = g_string_new(NULL); \
        function(appended, __VA_ARGS__); \
        assert_string_equal(appended->str, want); \
        g_string_free(appended, TRUE); \
    } while (0)

static void numbers_agree_with_printf(void **state)
{
    for (unsigned shift = 0; shift < 64; shift++) {
        for (uint64_t less = 0; less < 2; less++) {
            uint64_t value = (UINT64_C(2) << shift) - less;
            char want[32];
            g_snprintf(want, sizeof want, "%" G_GUINT64_FORMAT, value);
            ASSERT_APPENDS(want, ibs_append_decimal, value);
            g_snprintf(want, sizeof want, "%" G_GINT64_FORMAT, (int64_t)value);
            ASSERT_APPENDS(want, ibs_append_signed, (int64_t)value);
            g_snprintf(want, sizeof want, "0x%06" G_GINT64_MODIFIER "x", value);
            ASSERT_APPENDS(want, ibs_append_hex, value, 6);
        }
    }
}

static void every_group_of_four_digits_agrees_with_printf(void **state)
{
    for (uint64_t group = 0; group < 10000; group++) {
        char want[32];
        uint64_t value = group * 10000 + (9999 - group);
        g_snprintf(want, sizeof want, "%" G_GUINT64_FORMAT, value);
        ASSERT_APPENDS(want, ibs_append_decimal, value);
    }
}

static void times_keep_the_precision_of_the_capture(void **state)
{
    ASSERT_APPENDS("2024-02-29T23:59:59.000123456Z", ibs_append_time, 1709251199000123456, 9);
    ASSERT_APPENDS("2024-02-29T23:59:59.000123Z", ibs_append_time, 1709251199000123456, 6);
    ASSERT_APPENDS("1970-01-01T00:00:00Z", ibs_append_time, 0, 0);
}

static void quantities_have_three_figures(void **state)
{
    ASSERT_APPENDS("0 ns", ibs_append_duration, 0);
    ASSERT_APPENDS("1.05 us", ibs_append_duration, 1050);
    ASSERT_APPENDS("-12.3 ms", ibs_append_duration, -12345678);
    ASSERT_APPENDS("1 s", ibs_append_duration, 999999999);
    ASSERT_APPENDS("1.5 min", ibs_append_duration, 90000000000);
    ASSERT_APPENDS("1023 B", ibs_append_byte_count, 1023);
    ASSERT_APPENDS("4 KiB", ibs_append_byte_count, 4096);
    ASSERT_APPENDS("16 EiB", ibs_append_byte_count, UINT64_MAX);
    ASSERT_APPENDS("97.5 Gb/s", ibs_append_bit_rate, 97.5e9);
}

static void wire_text_is_escaped(void **state)
{
    static const char hostile[] = "a\033[2J\n\0\x7f\xc2\x9b\xe2\x80\x8f\xff\xed\xa0\x80\xc0\xaf é\xe2\x82";
    static const char want[] = "a\\x1b[2J\\x0a\\x00\\x7f\\u{009b}\\u{200f}\\xff\\xed\\xa0\\x80\\xc0\\xaf é\\xe2\\x82";
    ASSERT_APPENDS(want, ibs_append_escaped, hostile, sizeof hostile - 1);
    ASSERT_APPENDS(want, ibs_append_escaped, want, sizeof want - 1);
}

static void addresses_parse_as_people_type_them(void **state)
{
    static const char *const forms[][2] = {
        {"192.0.2.1", "192.0.2.1"},
        {"FE80:0000:0000:0000:0002:C903:0000:0001", "fe80::2:c903:0:1"},
        {"0xfe800000000000000002c90300000001", "fe80::2:c903:0:1"},
        {"LID:012", "lid:12"},
        {"0XC", "lid:12"},
        {"02-00-00-00-00-0A", "02:00:00:00:00:0a"},
    };
    static const char *const refused[] = {"", "lid:", "65536", "-1", "192.0.2", "0x", "0x0x1", "node7"};
    struct ibs_address address;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        assert_true(ibs_parse_address(forms[i][0], &address));
        ASSERT_APPENDS(forms[i][1], ibs_append_address, &address);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(ibs_parse_address(refused[i], &address));
}

static void a_time_of_day_is_the_nearest_to_the_start(void **state)
{
    const int64_t second = 1000000000;
    const int64_t midnight = 1709251200 * second;
    struct cli_moment moment;
    assert_true(cli_moment_parse("00:00:01.000000001", &moment));
    assert_int_equal(cli_moment_resolve(&moment, midnight - second), midnight + second + 1);
    assert_true(cli_moment_parse("23:59", &moment));
    assert_int_equal(cli_moment_resolve(&moment, midnight + second), midnight - 60 * second);
    assert_true(cli_moment_parse("9999-01-01", &moment));
    assert_true(cli_moment_resolve(&moment, midnight) > midnight);
}

static void csv_cells_stay_text(void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    static const struct row {
        const char *texts[4];
        uint32_t number;
    } row = {{" =1+1", "@a,\"b\"", NULL, "\t=x\r\n"}, 7};
#define TEXT(i) \
    { \
        "text", IBS_UNIT_TEXT, IBS_MEMBER(struct row, texts[i]) \
    }
    static const struct ibs_column columns[] = {
        TEXT(0), TEXT(1), TEXT(2), TEXT(3), {"number", IBS_UNIT_COUNT, IBS_MEMBER(struct row, number)}, {0}};
    const struct ibs_schema schema = {.columns = columns};
    g_autoptr(GArray) leaves = ibs_schema_leaves(&schema);
    ibs_append_csv_row(text, &schema, leaves, &row, NULL);
    assert_string_equal(text->str, "' =1+1,\"'@a,\"\"b\"\"\",,\\x09=x\\x0d\\x0a,7\n");
}

static void json_in_a_page_holds_no_markup(void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_json json = {.text = text, .in_html = true};
    ibs_json_begin_array(&json, NULL);
    ibs_json_string(&json, NULL, "</script>\xf3\xa0\x80\x81");
    ibs_json_real(&json, NULL, INFINITY);
    ibs_json_end_array(&json);
    assert_string_equal(text->str, "[\"\\u003c/script\\u003e\\udb40\\udc01\",null]");
}

static void wrapping_counts_columns(void **state)
{
    ASSERT_APPENDS("- 交換 ab\n  cd\n", cli_append_wrapped, "- ", "交換 ab cd", 11);
    ASSERT_APPENDS("- ab cd\n", cli_append_wrapped, "- ", "ab cd", 0);
}

static void a_span_ends_at_any_byte_in_any_place(void **state)
{
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        for (size_t place = 0; place < 19; place++) {
            char text[] = " ~!#[]azAZ09 ~ ~ ~ ";
            text[place] = (char)byte;
            bool passes = g_ascii_isprint(byte) && byte != '"' && byte != '\\';
            assert_int_equal(ibs_printable_span(text, 19, '"', '\\'), passes ? 19 : place);
            assert_int_equal(ibs_printable_span(text, 19, 0, 0), g_ascii_isprint(byte) ? 19 : place);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_ends_at_any_byte_in_any_place),
        cmocka_unit_test(numbers_agree_with_printf),
        cmocka_unit_test(every_group_of_four_digits_agrees_with_printf),
        cmocka_unit_test(times_keep_the_precision_of_the_capture),
        cmocka_unit_test(quantities_have_three_figures),
        cmocka_unit_test(wire_text_is_escaped),
        cmocka_unit_test(addresses_parse_as_people_type_them),
        cmocka_unit_test(a_time_of_day_is_the_nearest_to_the_start),
        cmocka_unit_test(csv_cells_stay_text),
        cmocka_unit_test(json_in_a_page_holds_no_markup),
        cmocka_unit_test(wrapping_counts_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
