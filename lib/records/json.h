/* A streaming writer of compact JSON.
 *
 *     struct ibs_json json = {.text = cli_output(), .files = cli_input_files(input)};
 *     ibs_json_begin_object(&json, NULL);
 *     ibs_json_number(&json, "schema", 1);
 *     ibs_json_end_object(&json);
 *     ibs_json_end_line(&json);
 *
 * A `key` is the program's own and needs no escaping. It is NULL at the top and inside an array. */
#ifndef IBS_RECORDS_JSON_H
#define IBS_RECORDS_JSON_H

#include "lib/base/text.h"

struct ibs_json {
    GString *text;
    const char *const *files; /* the inputs where there are several, else NULL */
    bool in_html;             /* escapes <, > and &, for a script element */
    bool needs_comma;
};

void ibs_json_begin_object(struct ibs_json *json, const char *key);
void ibs_json_end_object(struct ibs_json *json);
void ibs_json_begin_array(struct ibs_json *json, const char *key);
void ibs_json_end_array(struct ibs_json *json);
/* After a whole document. The writer is then ready for the next. */
void ibs_json_end_line(struct ibs_json *json);

void ibs_json_null(struct ibs_json *json, const char *key);
void ibs_json_bool(struct ibs_json *json, const char *key, bool value);
void ibs_json_number(struct ibs_json *json, const char *key, uint64_t value);
void ibs_json_signed(struct ibs_json *json, const char *key, int64_t value);
void ibs_json_number_or_null(struct ibs_json *json, const char *key, bool known, uint64_t value);
/* null where it is not finite. */
void ibs_json_real(struct ibs_json *json, const char *key, double value);
/* Any bytes; NULL gives null. A byte that is not UTF-8 becomes the four characters \xNN. */
void ibs_json_string(struct ibs_json *json, const char *key, const char *value);
void ibs_json_string_len(struct ibs_json *json, const char *key, const void *bytes, size_t size);
/* "0x" and 16 digits. */
void ibs_json_hex64(struct ibs_json *json, const char *key, uint64_t value);
void ibs_json_time(struct ibs_json *json, const char *key, int64_t time_ns, unsigned digits);
/* The frame's number, or null. With several inputs its file follows: as "file" for the key "frame", else "KEY_file". */
void ibs_json_frame(struct ibs_json *json, const char *key, ibs_frame_id frame);

/* Starts a member whose value, valid JSON, the caller appends to the text returned. */
GString *ibs_json_member(struct ibs_json *json, const char *key);
/* The same for the member whose key is `key` followed by `suffix`; the next call, with a NULL key, gives its value. */
void ibs_json_suffixed_key(struct ibs_json *json, const char *key, const char *suffix);

#endif
