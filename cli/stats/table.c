/* Tables as JSON and CSV. */
#include "cli/stats/table.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "lib/records/csv.h"

const void *cli_pointer_record(void *rows, size_t index)
{
    return ((GPtrArray *)rows)->pdata[index];
}

GArray *cli_view_fields(const struct ibs_schema *schema, const struct cli_shown *view)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct cli_field));
    g_autoptr(GArray) leaves = ibs_schema_leaves(schema);
    for (; view->heading; view++) {
        struct cli_field field = {view, {.unit = view->derived.unit, .path = {&view->derived}, .depth = 1}};
        bool found = !view->name;
        for (guint i = 0; i < leaves->len && !found; i++) {
            field.leaf = g_array_index(leaves, struct ibs_leaf, i);
            found = strcmp(field.leaf.name, view->name) == 0;
        }
        if (found)
            g_array_append_val(fields, field);
    }
    return fields;
}

static void json_begin_group(void *json, const char *key)
{
    ibs_json_begin_object(json, key);
}

static void json_end_group(void *json)
{
    ibs_json_end_object(json);
}

static void json_number(void *json, const char *key, uint64_t value)
{
    ibs_json_number(json, key, value);
}

static void json_real(void *json, const char *key, double value)
{
    ibs_json_real(json, key, value);
}

static void json_text(void *json, const char *key, const char *value)
{
    ibs_json_string(json, key, value);
}

static void json_frame(void *json, const char *key, ibs_frame_id frame)
{
    ibs_json_frame(json, key, frame);
}

static void json_unknown(void *json, const char *key)
{
    ibs_json_null(json, key);
}

struct ibs_statistics_visitor cli_json_visitor(struct ibs_json *json)
{
    return (struct ibs_statistics_visitor){.begin_group = json_begin_group,
                                           .end_group = json_end_group,
                                           .number = json_number,
                                           .real = json_real,
                                           .text = json_text,
                                           .frame = json_frame,
                                           .unknown = json_unknown,
                                           .context = json};
}

void cli_json_record(struct ibs_json *json, const char *key, const struct ibs_schema *schema, const void *record)
{
    struct ibs_statistics_visitor visitor = cli_json_visitor(json);
    ibs_json_begin_object(json, key);
    ibs_visit_record(schema, record, &visitor);
    ibs_json_end_object(json);
}

static void json_row(struct ibs_json *json, const struct cli_table *table, size_t index)
{
    struct ibs_statistics_visitor visitor = cli_json_visitor(json);
    const void *record = table->record(table->rows, index);
    ibs_json_begin_object(json, NULL);
    ibs_visit_record(&table->schema, record, &visitor);
    if (table->add_json)
        table->add_json(json, record);
    ibs_json_end_object(json);
}

void cli_json_table(struct ibs_json *json, const char *key, const struct cli_table *table)
{
    ibs_json_begin_array(json, key);
    for (size_t i = 0; i < table->count && cli_output_drain(); i++)
        json_row(json, table, i);
    ibs_json_end_array(json);
}

void cli_json_table_lines(const struct cli_table *table)
{
    struct ibs_json json = {.text = cli_output()};
    for (size_t i = 0; i < table->count && cli_output_drain(); i++) {
        json_row(&json, table, i);
        ibs_json_end_line(&json);
    }
}

void cli_csv_heading(const struct cli_table *table)
{
    struct ibs_csv csv = {.text = cli_output()};
    g_autoptr(GArray) leaves = ibs_schema_leaves(&table->schema);
    for (guint i = 0; i < leaves->len; i++) {
        const struct ibs_leaf *leaf = &g_array_index(leaves, struct ibs_leaf, i);
        ibs_append(ibs_csv_cell(&csv), leaf->name);
        if (leaf->unit == IBS_UNIT_FRAME && table->files)
            g_string_append_printf(ibs_csv_cell(&csv), "%s_file", leaf->name);
    }
    ibs_csv_end_row(&csv);
}

static void csv_cell(struct ibs_csv *csv, const struct ibs_schema *schema, enum ibs_unit unit, struct ibs_cell *cell)
{
    if (unit <= IBS_UNIT_IDENTIFIER)
        ibs_csv_number(csv, cell->number);
    else if (unit == IBS_UNIT_FRAME)
        ibs_csv_number(csv, ibs_frame_number(cell->number));
    else if (unit == IBS_UNIT_REAL)
        ibs_json_real(&(struct ibs_json){.text = ibs_csv_cell(csv)}, NULL, cell->real);
    else if (unit == IBS_UNIT_TEXT)
        ibs_csv_text(csv, cell->text->str);
    else
        ibs_append(ibs_csv_cell(csv), ibs_cell_text(schema, unit, cell));
}

void cli_csv_rows(const struct cli_table *table)
{
    struct ibs_csv csv = {.text = cli_output()};
    g_autoptr(GArray) leaves = ibs_schema_leaves(&table->schema);
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_cell cell = {.text = text};
    for (size_t row = 0; row < table->count && cli_output_drain(); row++) {
        const void *record = table->record(table->rows, row);
        for (guint i = 0; i < leaves->len; i++) {
            const struct ibs_leaf *leaf = &g_array_index(leaves, struct ibs_leaf, i);
            bool known = ibs_leaf_read(&table->schema, leaf, record, &cell);
            if (known)
                csv_cell(&csv, &table->schema, leaf->unit, &cell);
            else
                ibs_csv_cell(&csv);
            if (leaf->unit == IBS_UNIT_FRAME && table->files)
                ibs_csv_text(&csv, known ? table->files[ibs_frame_file(cell.number)] : NULL);
        }
        ibs_csv_end_row(&csv);
    }
}

void cli_append_frame_cell(GString *text, ibs_frame_id frame, const char *const *files)
{
    size_t start = text->len;
    cli_append_frame(text, frame, files);
    g_string_erase(text, (gssize)start, sizeof "frame " - 1);
}
