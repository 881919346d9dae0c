/* Rows of CSV (RFC 4180, with LF line ends) whose text stays text in a spreadsheet. */
#ifndef IBS_RECORDS_CSV_H
#define IBS_RECORDS_CSV_H

#include "lib/base/text.h"

struct ibs_csv {
    GString *text;
    bool needs_comma;
};

/* Any bytes; NULL gives an empty cell. One that a spreadsheet would run as a formula gets an apostrophe in front. */
void ibs_csv_text(struct ibs_csv *csv, const char *value);
void ibs_csv_number(struct ibs_csv *csv, uint64_t value);
/* Starts a cell, to which the caller may append what needs no quoting, such as an address or a time. */
GString *ibs_csv_cell(struct ibs_csv *csv);
void ibs_csv_end_row(struct ibs_csv *csv);

#endif
