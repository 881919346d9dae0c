/* A streaming writer of compact JSON.
 *
 *     struct cli_json json = {.text = cli_output(), .files = cli_input_files(input)};
 *     cli_json_begin_object(&json, NULL);
 *     cli_json_number(&json, "schema", 1);
 *     cli_json_end_object(&json);
 *     cli_json_end_line(&json);
 *
 * A `key` is the program's own and needs no escaping. It is NULL at the top and inside an array. */
#ifndef CLI_RENDER_JSON_H
#define CLI_RENDER_JSON_H

#include "lib/text/text.h"

struct cli_json {
    GString *text;
    const char *const *files; /* the inputs where there are several, else NULL */
    bool redact;              /* fields with IBS_TRAIT_SECRET become the string "redacted" */
    bool in_html;             /* escapes <, > and &, for a script element */
    bool needs_comma;
};

void cli_json_begin_object(struct cli_json *json, const char *key);
void cli_json_end_object(struct cli_json *json);
void cli_json_begin_array(struct cli_json *json, const char *key);
void cli_json_end_array(struct cli_json *json);
/* After a whole document. The writer is then ready for the next. */
void cli_json_end_line(struct cli_json *json);

void cli_json_null(struct cli_json *json, const char *key);
void cli_json_bool(struct cli_json *json, const char *key, bool value);
void cli_json_number(struct cli_json *json, const char *key, uint64_t value);
void cli_json_signed(struct cli_json *json, const char *key, int64_t value);
void cli_json_number_or_null(struct cli_json *json, const char *key, bool known, uint64_t value);
/* null where it is not finite. */
void cli_json_real(struct cli_json *json, const char *key, double value);
/* Any bytes; NULL gives null. A byte that is not UTF-8 becomes the four characters \xNN. */
void cli_json_string(struct cli_json *json, const char *key, const char *value);
void cli_json_string_len(struct cli_json *json, const char *key, const void *bytes, size_t size);
/* "0x" and 16 digits. */
void cli_json_hex64(struct cli_json *json, const char *key, uint64_t value);
void cli_json_address(struct cli_json *json, const char *key, const struct ibs_address *address);
void cli_json_time(struct cli_json *json, const char *key, int64_t time_ns, unsigned digits);
/* The frame's number, or null. With several inputs its file follows: as "file" for the key "frame", else "KEY_file". */
void cli_json_frame(struct cli_json *json, const char *key, ibs_frame_id frame);

/* Starts a member whose value, valid JSON, the caller appends to the text returned. */
GString *cli_json_member(struct cli_json *json, const char *key);
/* The same for the member whose key is `key` followed by `suffix`; the next call, with a NULL key, gives its value. */
void cli_json_suffixed_key(struct cli_json *json, const char *key, const char *suffix);

#endif
