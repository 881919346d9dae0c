/* JSON's punctuation and plain values. */
#include "lib/records/json.h"

#include <math.h>

#include "lib/records/value.h"

/* Any comma and key, with `room` reserved after them. Returns their end, which the caller commits. */
IBS_INLINE char *put_key(const struct ibs_json *json, const char *key, const char *suffix, size_t room)
{
    size_t size = key ? strlen(key) : 0;
    char *at = ibs_text_reserve(json->text, sizeof ",\"\":" + size + strlen(suffix) + room);
    *at = ',';
    at += json->needs_comma;
    if (!key)
        return at;
    at = mempcpy(ibs_put(at, "\""), key, size);
    return ibs_put(ibs_put(at, suffix), "\":");
}

void ibs_json_suffixed_key(struct ibs_json *json, const char *key, const char *suffix)
{
    ibs_text_commit(json->text, put_key(json, key, suffix, 0));
    json->needs_comma = false;
}

GString *ibs_json_member(struct ibs_json *json, const char *key)
{
    ibs_text_commit(json->text, put_key(json, key, "", 0));
    json->needs_comma = true;
    return json->text;
}

static void begin(struct ibs_json *json, const char *key, char bracket)
{
    char *at = put_key(json, key, "", 1);
    *at = bracket;
    ibs_text_commit(json->text, at + 1);
    json->needs_comma = false;
}

static void end(struct ibs_json *json, char bracket)
{
    ibs_append_char(json->text, bracket);
    json->needs_comma = true;
}

void ibs_json_begin_object(struct ibs_json *json, const char *key)
{
    begin(json, key, '{');
}

void ibs_json_end_object(struct ibs_json *json)
{
    end(json, '}');
}

void ibs_json_begin_array(struct ibs_json *json, const char *key)
{
    begin(json, key, '[');
}

void ibs_json_end_array(struct ibs_json *json)
{
    end(json, ']');
}

void ibs_json_end_line(struct ibs_json *json)
{
    ibs_append_char(json->text, '\n');
    json->needs_comma = false;
}

void ibs_json_null(struct ibs_json *json, const char *key)
{
    ibs_text_commit(json->text, ibs_put(put_key(json, key, "", sizeof "null"), "null"));
    json->needs_comma = true;
}

void ibs_json_bool(struct ibs_json *json, const char *key, bool value)
{
    ibs_append(ibs_json_member(json, key), value ? "true" : "false");
}

void ibs_json_number(struct ibs_json *json, const char *key, uint64_t value)
{
    ibs_text_commit(json->text, ibs_put_decimal(put_key(json, key, "", IBS_DECIMAL_ROOM), value));
    json->needs_comma = true;
}

void ibs_json_signed(struct ibs_json *json, const char *key, int64_t value)
{
    ibs_append_signed(ibs_json_member(json, key), value);
}

void ibs_json_number_or_null(struct ibs_json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        ibs_json_number(json, key, value);
    else
        ibs_json_null(json, key);
}

void ibs_json_real(struct ibs_json *json, const char *key, double value)
{
    if (isfinite(value))
        ibs_append_real(ibs_json_member(json, key), value);
    else
        ibs_json_null(json, key);
}

/* How many bytes at the start can be copied as they are into a script element. */
static size_t plain_span_in_html(const char *characters, size_t size)
{
    size_t span = 0;
    while (span < size && ibs_printable_span(characters + span, 1, '"', '\\') && characters[span] != '<' &&
           characters[span] != '>' && characters[span] != '&')
        span++;
    return span;
}

static void append_code_units(GString *text, gunichar character)
{
    if (character > 0xFFFF)
        g_string_append_printf(text, "\\u%04x\\u%04x", 0xD7C0 + (character >> 10), 0xDC00 + (character & 0x3FF));
    else
        g_string_append_printf(text, "\\u%04x", character);
}

/* Returns the bytes that the character took. */
static size_t append_special(GString *text, const char *at, size_t available)
{
    gunichar character = *at ? g_utf8_get_char_validated(at, (gssize)available) : 0;
    if (!g_unichar_validate(character)) {
        ibs_append_char(text, '\\');
        ibs_append_escaped(text, at, 1);
        return 1;
    }
    size_t length = (size_t)(g_utf8_next_char(at) - at);
    if (character == '"' || character == '\\') {
        ibs_append_char(text, '\\');
        ibs_append_char(text, *at);
    } else if (length > 1 && ibs_is_plain_character(character)) {
        ibs_append_len(text, at, length);
    } else {
        append_code_units(text, character);
    }
    return length;
}

void ibs_json_string_len(struct ibs_json *json, const char *key, const void *bytes, size_t size)
{
    GString *text = ibs_json_member(json, key);
    const char *characters = bytes;
    ibs_append_char(text, '"');
    for (size_t done = 0; done < size;) {
        const char *rest = characters + done;
        size_t span =
            json->in_html ? plain_span_in_html(rest, size - done) : ibs_printable_span(rest, size - done, '"', '\\');
        ibs_append_len(text, rest, span);
        done += span;
        if (done < size)
            done += append_special(text, characters + done, size - done);
    }
    ibs_append_char(text, '"');
}

void ibs_json_string(struct ibs_json *json, const char *key, const char *value)
{
    if (value)
        ibs_json_string_len(json, key, value, strlen(value));
    else
        ibs_json_null(json, key);
}

void ibs_json_hex64(struct ibs_json *json, const char *key, uint64_t value)
{
    begin(json, key, '"');
    ibs_append_hex(json->text, value, 16);
    end(json, '"');
}

void ibs_json_time(struct ibs_json *json, const char *key, int64_t time_ns, unsigned digits)
{
    begin(json, key, '"');
    ibs_append_time(json->text, time_ns, digits);
    end(json, '"');
}

void ibs_json_frame(struct ibs_json *json, const char *key, ibs_frame_id frame)
{
    frame = ibs_frame_shown(frame);
    ibs_json_number_or_null(json, key, frame != 0, ibs_frame_number(frame));
    if (!json->files)
        return;
    bool own = strcmp(key, "frame") == 0;
    ibs_json_suffixed_key(json, own ? "" : key, own ? "file" : "_file");
    ibs_json_string(json, NULL, frame ? json->files[ibs_frame_file(frame)] : NULL);
}
