/* Appends values to a GString, without the cost of printf. */
#ifndef IBS_BASE_TEXT_H
#define IBS_BASE_TEXT_H

#include <string.h>

#include <glib.h>

#include "dissectors/address.h"

/* For ibs_text_reserve() alone. */
char *ibs_text_grow(GString *text, size_t size) __attribute__((cold));

/* The end of the text, with room for `size` more bytes. Write there, then call ibs_text_commit() with the new end. */
IBS_INLINE char *ibs_text_reserve(GString *text, size_t size)
{
    return G_LIKELY(text->len + size < text->allocated_len) ? text->str + text->len : ibs_text_grow(text, size);
}

IBS_INLINE void ibs_text_commit(GString *text, char *end)
{
    text->len = (size_t)(end - text->str);
    *end = '\0';
}

/* Lengthens the text by `size` bytes, which the caller fills. */
IBS_INLINE char *ibs_text_extend(GString *text, size_t size)
{
    char *start = ibs_text_reserve(text, size);
    text->len += size;
    start[size] = '\0';
    return start;
}

IBS_INLINE void ibs_append_len(GString *text, const char *bytes, size_t size)
{
    memcpy(ibs_text_extend(text, size), bytes, size);
}

IBS_INLINE void ibs_append(GString *text, const char *string)
{
    ibs_append_len(text, string, strlen(string));
}

IBS_INLINE void ibs_append_char(GString *text, char character)
{
    *ibs_text_extend(text, 1) = character;
}

/* The ibs_put functions write into reserved room and return the new end, so that a phrase pays for one reserve and one
 * commit. A number may use all of IBS_DECIMAL_ROOM as scratch. */
enum {
    IBS_DECIMAL_ROOM = sizeof "18446744073709551615"
};

IBS_INLINE char *ibs_put(char *at, const char *string)
{
    size_t size = strlen(string);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): the commit ends the text */
    return (char *)memcpy(at, string, size) + size;
}

/* For ibs_put_decimal() alone. */
char *ibs_put_several_digits(char *at, uint64_t value);

IBS_INLINE char *ibs_put_decimal(char *at, uint64_t value)
{
    if (value >= 10)
        return ibs_put_several_digits(at, value);
    *at = (char)('0' + value);
    return at + 1;
}

IBS_INLINE void ibs_append_decimal(GString *text, uint64_t value)
{
    ibs_text_commit(text, ibs_put_decimal(ibs_text_reserve(text, IBS_DECIMAL_ROOM), value));
}

IBS_INLINE void ibs_append_labelled(GString *text, const char *label, uint64_t value)
{
    char *at = ibs_text_reserve(text, strlen(label) + IBS_DECIMAL_ROOM);
    ibs_text_commit(text, ibs_put_decimal(ibs_put(at, label), value));
}

void ibs_append_signed(GString *text, int64_t value);
/* "0x" and at least `digits` digits. */
void ibs_append_hex(GString *text, uint64_t value, unsigned digits);
/* Two digits a byte, with no prefix. */
void ibs_append_hex_bytes(GString *text, const uint8_t *bytes, size_t size);
/* "1 packet", "2 packets". */
void ibs_append_count(GString *text, uint64_t count, const char *noun);
/* Adds "3 things" and `rest` to the list that begins at `start`, unless the count is 0. */
void ibs_list_count(GString *text, size_t start, uint64_t count, const char *noun, const char *rest);
/* Spaces, until the text from `start` on is `width` bytes long. */
void ibs_append_padding(GString *text, size_t start, size_t width);

/* 16, 4 and 6 bytes in network order. */
void ibs_append_gid(GString *text, const uint8_t *bytes);
void ibs_append_ipv4(GString *text, const uint8_t *bytes);
void ibs_append_mac(GString *text, const uint8_t *bytes);
/* An IP address, a GID, a MAC address or "lid:N"; "?" where there is none. */
void ibs_append_address(GString *text, const struct ibs_address *address);

/* RFC 3339 in UTC, with `digits` (0 to 9) decimal places. */
void ibs_append_time(GString *text, int64_t time_ns, unsigned digits);
/* Its time of day alone: "14:03:07.250113". */
void ibs_append_time_of_day(GString *text, int64_t time_ns, unsigned digits);

/* For people, to three figures and in ASCII: "1.28 ms", "4 KiB", "97.5 Gb/s". */
void ibs_append_duration(GString *text, int64_t duration_ns);
void ibs_append_byte_count(GString *text, uint64_t bytes);
void ibs_append_bit_rate(GString *text, double bits_per_second);

/* Untrusted bytes as valid UTF-8 that cannot steer a terminal or reorder a line: invalid bytes and ASCII controls
 * become \xNN, other controls and invisible formatting \u{NNNN}. Escaping the result again changes nothing. */
void ibs_append_escaped(GString *text, const void *bytes, size_t size);
/* How many bytes at the start are printable ASCII, and neither `stop` nor `other_stop`. It tests eight at a time. */
IBS_INLINE size_t ibs_printable_span(const char *text, size_t size, uint8_t stop, uint8_t other_stop)
{
    const uint8_t *bytes = (const uint8_t *)text;
    const uint64_t each = UINT64_MAX / UINT8_MAX;
    size_t span = 0;
    for (uint64_t word; span + sizeof word <= size; span += sizeof word) {
        memcpy(&word, bytes + span, sizeof word);
        /* A byte's top bit shows that it is 0x7F or more, below a space, or a stop. */
        if ((word | (word + each) | (word - each * ' ') | ((word ^ each * stop) - each) |
             ((word ^ each * other_stop) - each)) &
            each << 7)
            break;
    }
    while (span < size && bytes[span] >= ' ' && bytes[span] <= '~' && bytes[span] != stop && bytes[span] != other_stop)
        span++;
    return span;
}

/* Whether ibs_append_escaped() lets this character through. */
bool ibs_is_plain_character(gunichar character);

/* An address as people type it: IPv4, IPv6 or a GID (with or without colons), a MAC address, or a LID as "lid:12",
 * "12" or "0xc". */
bool ibs_parse_address(const char *text, struct ibs_address *address);
/* Equality, with an IPv4 address equal to its IPv4-mapped GID. */
bool ibs_same_host(const struct ibs_address *a, const struct ibs_address *b);
/* Decimal, leading zeros included, or hexadecimal after "0x". */
bool ibs_parse_number(const char *text, uint64_t max, uint64_t *value);
/* "1.5" or "1.5s", or a number with ns, us, ms, m, min or h. */
bool ibs_parse_duration(const char *text, int64_t *duration_ns);

#endif
