/* Numbers, times, quantities and untrusted bytes as text. */
#include "lib/base/text.h"

#include <math.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000,
    SECONDS_PER_DAY = 86400,
    UNIT_ROOM = 8,
    NINE_DIGITS = 100000000 /* the least number that has them */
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

/* The eight digits of a value below 10^8, a byte each, the first lowest. Each step halves all the groups at once. */
IBS_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (twos - tens * 10) << 8;
}

IBS_INLINE char *put_spread_digits(char *at, uint64_t digits)
{
    digits = GUINT64_TO_LE(digits | UINT64_C(0x3030303030303030));
    return (char *)memcpy(at, &digits, sizeof digits) + sizeof digits;
}

/* The value is not 0. */
IBS_INLINE char *put_up_to_eight_digits(char *at, uint32_t value)
{
    uint64_t digits = spread_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits) / 8;
    return put_spread_digits(at, digits >> zeros * 8) - zeros;
}

G_GNUC_NO_INLINE static char *put_over_eight_digits(char *at, uint64_t value)
{
    return put_spread_digits(ibs_put_decimal(at, value / NINE_DIGITS), spread_digits((uint32_t)(value % NINE_DIGITS)));
}

char *ibs_put_several_digits(char *at, uint64_t value)
{
    if (value < 100) {
        memcpy(at, digit_pairs + value * 2, 2);
        return at + 2;
    }
    return value < NINE_DIGITS ? put_up_to_eight_digits(at, (uint32_t)value) : put_over_eight_digits(at, value);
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

void ibs_list_count(GString *text, size_t start, uint64_t count, const char *noun, const char *rest)
{
    if (!count)
        return;
    ibs_append(text, text->len > start ? ", " : "");
    ibs_append_count(text, count, noun);
    ibs_append(text, rest);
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
    uint32_t fraction = (uint32_t)((uint64_t)time_ns % NS_PER_SECOND);
    char *at = ibs_text_reserve(text, sizeof "23:59:59.123456789");
    memcpy(at, digit_pairs + (size_t)(seconds / 3600) * 2, 2);
    at[2] = at[5] = ':';
    memcpy(at + 3, digit_pairs + (size_t)(seconds % 3600 / 60) * 2, 2);
    memcpy(at + 6, digit_pairs + (size_t)(seconds % 60) * 2, 2);
    at[8] = '.';
    *put_spread_digits(at + 9, spread_digits(fraction / 10)) = (char)('0' + fraction % 10);
    ibs_text_commit(text, digits ? at + 9 + MIN(digits, 9) : at + 8);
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
    char *at = ibs_put_decimal(ibs_text_reserve(text, IBS_DECIMAL_ROOM + sizeof ".00 " + UNIT_ROOM), hundredths / 100);
    if (hundredths % 100) {
        *at = '.';
        at = put_digits(at + 1, (uint32_t)(hundredths % 100), 2) - (hundredths % 10 == 0);
    }
    *at++ = ' ';
    while (*unit)
        *at++ = *unit++;
    ibs_text_commit(text, at);
}

struct unit {
    char name[UNIT_ROOM];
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

bool ibs_parse_duration(const char *text, int64_t *duration_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && number * units[i].ns < 0x1p62) {
            *duration_ns = llround(number * units[i].ns);
            return true;
        }
    }
    return false;
}
