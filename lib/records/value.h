/* A field's value as text. */
#ifndef IBS_RECORDS_VALUE_H
#define IBS_RECORDS_VALUE_H

#include "lib/base/text.h"

/* What stands in place of a secret. */
#define IBS_REDACTED "redacted"

/* For scripts: the value as JSON has it, without quotes. Text is escaped; a path is its ports with commas between. */
void ibs_append_plain_value(GString *text, const struct ibs_field *field, const struct ibs_value *value);
/* For people: with its name, its flags, the bytes that a count of words makes, or a note that a counter is stuck. */
void ibs_append_value(GString *text, const struct ibs_field *field, const struct ibs_header *header,
                      const struct ibs_value *value);
/* Only what ibs_append_value() adds to a counter or a length, such as " (4096 bytes)"; often nothing. */
void ibs_append_value_remark(GString *text, const struct ibs_field *field, const struct ibs_value *value);

static inline bool ibs_field_has_flags(const struct ibs_field *field)
{
    return field->kind == IBS_KIND_FLAGS || field->kind == IBS_KIND_FLAGS64;
}

static inline bool ibs_field_is_nested(const struct ibs_field *field)
{
    return field->kind == IBS_KIND_GROUP || field->kind == IBS_KIND_LIST;
}

/* The first of `names` whose bits are all set in `word`, or NULL. */
const struct ibs_name *ibs_next_flag(const struct ibs_name *names, uint64_t word);
void ibs_append_flags(GString *text, const struct ibs_name *names, uint64_t word, const char *separator);

#endif
