/* Numbers, times, quantities and untrusted bytes as text. */
#include "lib/text/text.h"

#include <math.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000,
    SECONDS_PER_DAY = 86400
};

static const char hex_digits[] = "0123456789abcdef";
#define PAIRS(tens) tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
static const char digit_pairs[] =
    PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");

char *ibs_text_grow(GString *text, size_t size)
{
    size_t used = text->len;
    g_string_set_size(text, used + size);
    return g_string_truncate(text, used)->str + used;
}

/* The last `digits` digits of the value. Returns their end. */
IBS_INLINE char *put_digits(char *at, uint32_t value, unsigned digits)
{
    char *end = at + digits;
#pragma GCC unroll 4
    for (; digits >= 2; digits -= 2, value /= 100)
        memcpy(at + digits - 2, digit_pairs + (size_t)(value % 100) * 2, 2);
    if (digits)
        *at = (char)('0' + value % 10);
    return end;
}

IBS_INLINE void append_digits(GString *text, uint64_t value, unsigned digits)
{
    put_digits(ibs_text_extend(text, digits), (uint32_t)value, digits);
}

IBS_INLINE char *put_up_to_four_digits(char *at, uint32_t value)
{
    if (value < 100)
        return value < 10 ? put_digits(at, value, 1) : put_digits(at, value, 2);
    return value < 1000 ? put_digits(at, value, 3) : put_digits(at, value, 4);
}

IBS_INLINE char *put_up_to_eight_digits(char *at, uint32_t value)
{
    if (value < 10000)
        return put_up_to_four_digits(at, value);
    return put_digits(put_up_to_four_digits(at, value / 10000), value % 10000, 4);
}

void ibs_append_several_digits(GString *text, uint64_t value)
{
    const uint64_t eight = 100000000;
    char *at = ibs_text_reserve(text, sizeof "18446744073709551615");
    if (G_LIKELY(value < eight)) {
        ibs_text_commit(text, put_up_to_eight_digits(at, (uint32_t)value));
        return;
    }
    uint64_t high = value / eight;
    if (high < eight)
        at = put_up_to_eight_digits(at, (uint32_t)high);
    else
        at = put_digits(put_up_to_four_digits(at, (uint32_t)(high / eight)), (uint32_t)(high % eight), 8);
    ibs_text_commit(text, put_digits(at, (uint32_t)(value % eight), 8));
}

void ibs_append_signed(GString *text, int64_t value)
{
    if (value < 0)
        ibs_append_char(text, '-');
    ibs_append_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void ibs_append_hex(GString *text, uint64_t value, unsigned digits)
{
    unsigned needed = (67 - (unsigned)__builtin_clzll(value | 1)) / 4;
    digits = MAX(digits, needed);
    ibs_append(text, "0x");
    char *start = ibs_text_extend(text, digits);
    for (char *at = start + digits; at > start; value >>= 4)
        *--at = hex_digits[value & 0xF];
}

void ibs_append_hex_bytes(GString *text, const uint8_t *bytes, size_t size)
{
    char *at = ibs_text_extend(text, size * 2);
    for (size_t i = 0; i < size; i++) {
        *at++ = hex_digits[bytes[i] >> 4];
        *at++ = hex_digits[bytes[i] & 0xF];
    }
}

void ibs_append_count(GString *text, uint64_t count, const char *noun)
{
    ibs_append_decimal(text, count);
    ibs_append_char(text, ' ');
    ibs_append(text, noun);
    if (count != 1)
        ibs_append_char(text, 's');
}

void ibs_append_padding(GString *text, size_t start, size_t width)
{
    size_t used = text->len - start;
    if (used < width)
        memset(ibs_text_extend(text, width - used), ' ', width - used);
}

void ibs_append_time_of_day(GString *text, int64_t time_ns, unsigned digits)
{
    uint32_t seconds = (uint32_t)((uint64_t)time_ns / NS_PER_SECOND % SECONDS_PER_DAY);
    char *at = put_digits(ibs_text_reserve(text, sizeof "23:59:59.123456789"), seconds / 3600, 2);
    *at++ = ':';
    at = put_digits(at, seconds / 60 % 60, 2);
    *at++ = ':';
    at = put_digits(at, seconds % 60, 2);
    *at = '.';
    put_digits(at + 1, (uint32_t)((uint64_t)time_ns % NS_PER_SECOND), 9);
    ibs_text_commit(text, digits ? at + 1 + MIN(digits, 9) : at);
}

void ibs_append_time(GString *text, int64_t time_ns, unsigned digits)
{
    time_t seconds = (time_t)(time_ns / NS_PER_SECOND);
    struct tm date = {0};
    gmtime_r(&seconds, &date);
    append_digits(text, (uint64_t)date.tm_year + 1900, 4);
    ibs_append_char(text, '-');
    append_digits(text, (uint64_t)date.tm_mon + 1, 2);
    ibs_append_char(text, '-');
    append_digits(text, (uint64_t)date.tm_mday, 2);
    ibs_append_char(text, 'T');
    ibs_append_time_of_day(text, time_ns, digits);
    ibs_append_char(text, 'Z');
}

/* Three figures, less the zeros that would end a fraction. */
static void append_quantity(GString *text, double value, const char *unit)
{
    double step = value < 10 ? 1 : 10;
    if (value >= 100)
        step = 100;
    uint64_t hundredths = ((uint64_t)(value * 200 / step) + 1) / 2 * (uint64_t)step;
    ibs_append_decimal(text, hundredths / 100);
    if (hundredths % 100) {
        ibs_append_char(text, '.');
        append_digits(text, hundredths / 10 % 10, 1);
        if (hundredths % 10)
            append_digits(text, hundredths % 10, 1);
    }
    ibs_append_char(text, ' ');
    ibs_append(text, unit);
}

struct unit {
    const char *name;
    double in_next; /* how many make one of the next; 0 for the last */
};

static void append_scaled(GString *text, double value, const struct unit *unit)
{
    for (; unit->in_next > 0 && value >= unit->in_next * 0.9995; unit++)
        value /= unit->in_next;
    append_quantity(text, value, unit->name);
}

void ibs_append_duration(GString *text, int64_t duration_ns)
{
    static const struct unit units[] = {{"ns", 1000}, {"us", 1000}, {"ms", 1000}, {"s", 60}, {"min", 60}, {"h", 0}};
    if (duration_ns < 0)
        ibs_append_char(text, '-');
    append_scaled(text, fabs((double)duration_ns), units);
}

void ibs_append_byte_count(GString *text, uint64_t bytes)
{
    static const struct unit units[] = {{"B", 1024},   {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024},
                                        {"TiB", 1024}, {"PiB", 1024}, {"EiB", 0}};
    append_scaled(text, (double)bytes, units);
}

void ibs_append_bit_rate(GString *text, double bits_per_second)
{
    static const struct unit units[] = {{"b/s", 1000}, {"kb/s", 1000}, {"Mb/s", 1000}, {"Gb/s", 1000}, {"Tb/s", 0}};
    append_scaled(text, fmin(fmax(bits_per_second, 0), 1e27), units);
}

bool ibs_is_plain_character(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    bool noncharacter = (character & 0xFFFE) == 0xFFFE;
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR && !noncharacter;
}

void ibs_append_escaped(GString *text, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const char *at = (const char *)bytes + done;
        gunichar character = g_utf8_get_char_validated(at, (gssize)(size - done));
        bool valid = g_unichar_validate(character);
        size_t length = valid ? (size_t)(g_utf8_next_char(at) - at) : 1;
        if (valid && ibs_is_plain_character(character)) {
            ibs_append_len(text, at, length);
        } else if (length == 1) {
            ibs_append(text, "\\x");
            ibs_append_hex_bytes(text, (const uint8_t *)at, 1);
        } else {
            g_string_append_printf(text, "\\u{%04x}", character);
        }
        done += length;
    }
}

bool ibs_parse_number(const char *text, uint64_t max, uint64_t *value)
{
    bool hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(hex ? text + 2 : text, hex ? 16 : 10, 0, max, &number, NULL))
        return false;
    *value = number;
    return true;
}
