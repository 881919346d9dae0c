/* A field's value as text. */
#ifndef IBS_RECORDS_VALUE_H
#define IBS_RECORDS_VALUE_H

#include "lib/base/text.h"
#include "lib/records/walk.h"

/* For scripts: the value as JSON has it, without quotes. Text is escaped; a path is its ports with commas between. */
void ibs_append_plain_value(GString *text, const struct ibs_field *field, const struct ibs_value *value);
/* For people: with its name, its flags, the bytes that a count of words makes, or a note that a counter is stuck. */
void ibs_append_value(GString *text, const struct ibs_item *item);
void ibs_append_flags(GString *text, const struct ibs_item *item, const char *separator);
/* To 12 digits, with a point in any locale. */
void ibs_append_real(GString *text, double value);

#endif
