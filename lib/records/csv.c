/* Quotes and defuses CSV cells. */
#include "lib/records/csv.h"

#include "lib/records/value.h"

void ibs_append_csv_text(GString *text, const char *value)
{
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

void ibs_append_csv_heading(GString *text, const GArray *leaves, const char *const *files)
{
    for (guint i = 0; i < leaves->len; i++) {
        const struct ibs_leaf *leaf = &g_array_index(leaves, struct ibs_leaf, i);
        ibs_append(text, leaf->name);
        if (leaf->unit == IBS_UNIT_FRAME && files)
            g_string_append_printf(text, ",%s_file", leaf->name);
        ibs_append_char(text, i + 1 < leaves->len ? ',' : '\n');
    }
}

static void append_cell(GString *text, const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell)
{
    if (unit == IBS_UNIT_REAL)
        ibs_append_real(text, cell->real);
    else if (unit <= IBS_UNIT_FRAME)
        ibs_append_decimal(text, unit == IBS_UNIT_FRAME ? ibs_frame_number(cell->number) : cell->number);
    else if (unit == IBS_UNIT_TEXT)
        ibs_append_csv_text(text, cell->text->str);
    else
        ibs_append(text, ibs_cell_text(schema, unit, cell));
}

void ibs_append_csv_row(GString *text, const struct ibs_schema *schema, const GArray *leaves, const void *record,
                        const char *const *files)
{
    g_autoptr(GString) scratch = g_string_sized_new(64);
    struct ibs_cell cell = {.text = scratch};
    for (guint i = 0; i < leaves->len; i++) {
        const struct ibs_leaf *leaf = &g_array_index(leaves, struct ibs_leaf, i);
        bool known = ibs_leaf_read(schema, leaf, record, &cell);
        if (known)
            append_cell(text, schema, leaf->unit, &cell);
        if (leaf->unit == IBS_UNIT_FRAME && files)
            ibs_append_csv_text(g_string_append_c(text, ','), known ? files[ibs_frame_file(cell.number)] : "");
        ibs_append_char(text, i + 1 < leaves->len ? ',' : '\n');
    }
}
