/* Records as rows of CSV (RFC 4180, with LF line ends) whose text stays text in a spreadsheet. */
#ifndef IBS_RECORDS_CSV_H
#define IBS_RECORDS_CSV_H

#include "lib/records/column.h"

/* One cell of any bytes. What a spreadsheet would run as a formula gets an apostrophe in front. */
void ibs_append_csv_text(GString *text, const char *value);
/* `leaves` are the schema's. With `files`, as in struct ibs_json, each frame is followed by its file. */
void ibs_append_csv_heading(GString *text, const GArray *leaves, const char *const *files);
void ibs_append_csv_row(GString *text, const struct ibs_schema *schema, const GArray *leaves, const void *record,
                        const char *const *files);

#endif
