/* Tables as JSON and CSV. */
#include "cli/stats/table.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "lib/records/csv.h"

const void *cli_pointer_record(void *rows, size_t index)
{
    return ((GPtrArray *)rows)->pdata[index];
}

static bool shows(const struct cli_shown *shown, const struct ibs_leaf *leaf, struct cli_field *field)
{
    const struct ibs_column *column = ibs_leaf_column(leaf);
    bool is_counter = shown->traits & CLI_SHOWN_COUNTERS;
    if (is_counter ? !column->heading : strcmp(leaf->name, shown->name) != 0)
        return false;
    *field = (struct cli_field){*shown, *leaf};
    if (is_counter)
        field->shown = (struct cli_shown){column->heading, .rank = column->rank, CLI_SHOWN_TROUBLE};
    return true;
}

GArray *cli_view_fields(const struct ibs_schema *schema, const struct cli_shown *view)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct cli_field));
    g_autoptr(GArray) leaves = ibs_schema_leaves(schema);
    for (; view->heading; view++) {
        struct cli_field field = {*view, {.unit = view->derived.unit, .path = {&view->derived}, .depth = 1}};
        if (view->derived.read)
            g_array_append_val(fields, field);
        for (guint i = 0; !view->derived.read && i < leaves->len; i++)
            if (shows(view, &g_array_index(leaves, struct ibs_leaf, i), &field))
                g_array_append_val(fields, field);
    }
    return fields;
}

void cli_json_table(struct ibs_json *json, const char *key, const struct cli_table *table)
{
    ibs_json_begin_array(json, key);
    for (size_t i = 0; i < table->count && cli_output_drain(); i++)
        ibs_json_record(json, NULL, &table->schema, table->record(table->rows, i));
    ibs_json_end_array(json);
}

void cli_json_rows(struct ibs_json *json, const char *key, const struct ibs_schema *schema, const GPtrArray *rows)
{
    cli_json_table(json, key, &(struct cli_table){*schema, NULL, rows->len, cli_pointer_record, .rows = (void *)rows});
}

void cli_json_table_lines(const struct cli_table *table)
{
    struct ibs_json json = {.text = cli_output()};
    for (size_t i = 0; i < table->count && cli_output_drain(); i++) {
        ibs_json_record(&json, NULL, &table->schema, table->record(table->rows, i));
        ibs_json_end_line(&json);
    }
}

void cli_csv_heading(const struct cli_table *table, const struct cli_labels *labels)
{
    g_autoptr(GArray) leaves = ibs_schema_leaves(&table->schema);
    ibs_append_csv_heading(g_string_append(cli_output(), labels->names->str), leaves, table->files);
}

void cli_csv_rows(const struct cli_table *table, const struct cli_labels *labels)
{
    g_autoptr(GArray) leaves = ibs_schema_leaves(&table->schema);
    for (size_t row = 0; row < table->count && cli_output_drain(); row++)
        ibs_append_csv_row(g_string_append(cli_output(), labels->values->str), &table->schema, leaves,
                           table->record(table->rows, row), table->files);
}

void cli_append_frame_cell(GString *text, ibs_frame_id frame, const char *const *files)
{
    size_t start = text->len;
    cli_append_frame(text, frame, files);
    g_string_erase(text, (gssize)start, sizeof "frame " - 1);
}
