/* Rows of CSV (RFC 4180, with LF line ends) whose text stays text in a spreadsheet. */
#ifndef CLI_RENDER_CSV_H
#define CLI_RENDER_CSV_H

#include "lib/text/text.h"

struct cli_csv {
    GString *text;
    bool needs_comma;
};

/* Any bytes; NULL gives an empty cell. One that a spreadsheet would run as a formula gets an apostrophe in front. */
void cli_csv_text(struct cli_csv *csv, const char *value);
void cli_csv_number(struct cli_csv *csv, uint64_t value);
/* Starts a cell, to which the caller may append what needs no quoting, such as an address or a time. */
GString *cli_csv_cell(struct cli_csv *csv);
void cli_csv_end_row(struct cli_csv *csv);

#endif
