/* Quotes and defuses CSV cells. */
#include "lib/records/csv.h"

GString *ibs_csv_cell(struct ibs_csv *csv)
{
    if (csv->needs_comma)
        ibs_append_char(csv->text, ',');
    csv->needs_comma = true;
    return csv->text;
}

void ibs_csv_text(struct ibs_csv *csv, const char *value)
{
    GString *text = ibs_csv_cell(csv);
    if (!value)
        return;
    g_autoptr(GString) cell = g_string_new(NULL);
    if (strspn(value + strspn(value, " "), "=+-@") > 0)
        ibs_append_char(cell, '\'');
    ibs_append_escaped(cell, value, strlen(value));
    /* Some locales split cells at a semicolon. */
    if (strpbrk(cell->str, "\",;")) {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_prepend_c(cell, '"');
        ibs_append_char(cell, '"');
    }
    ibs_append_len(text, cell->str, cell->len);
}

void ibs_csv_number(struct ibs_csv *csv, uint64_t value)
{
    ibs_append_decimal(ibs_csv_cell(csv), value);
}

void ibs_csv_end_row(struct ibs_csv *csv)
{
    ibs_append_char(csv->text, '\n');
    csv->needs_comma = false;
}
