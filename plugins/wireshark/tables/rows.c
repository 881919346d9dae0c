/* Keeps the rows of a table in Wireshark's cells, and finds them by key. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/rows.h"

#include "plugins/wireshark/items.h"

static unsigned column_titled(GArray *columns, const char *title, enum ibs_unit unit)
{
    for (unsigned i = 0; i < columns->len; i++)
        if (strcmp(g_array_index(columns, stat_tap_table_item, i).column_name, title) == 0)
            return i;
    stat_tap_table_item column = {TABLE_ITEM_UINT, TAP_ALIGN_RIGHT, title, "%u"};
    if (unit >= IBS_UNIT_TIME)
        column = (stat_tap_table_item){TABLE_ITEM_STRING, TAP_ALIGN_LEFT, title, "%s"};
    else if (unit == IBS_UNIT_BYTES)
        column = (stat_tap_table_item){TABLE_ITEM_FLOAT, TAP_ALIGN_RIGHT, title, "%.6f"};
    return g_array_append_val(columns, column)->len - 1;
}

static void add_field(struct plugin_table *table, GArray *columns, const char *title, const struct ibs_leaf *leaf)
{
    g_array_append_vals(table->fields, &(struct plugin_field_of_row){*leaf, column_titled(columns, title, leaf->unit)},
                        1);
}

void plugin_table_prepare(struct plugin_table *table)
{
    g_autoptr(GArray) leaves = ibs_schema_leaves(&table->schema);
    const struct ibs_leaf *first = &g_array_index(leaves, struct ibs_leaf, 0);
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(stat_tap_table_item));
    table->fields = g_array_new(FALSE, FALSE, sizeof(struct plugin_field_of_row));
    for (const struct plugin_shown *shown = table->view; shown->title; shown++) {
        for (const struct ibs_leaf *leaf = first; shown->name && leaf < first + leaves->len; leaf++)
            if (strcmp(leaf->name, shown->name) == 0)
                add_field(table, columns, shown->title, leaf);
        if (shown->own.read || shown->own.storage)
            add_field(table, columns, shown->title, &(struct ibs_leaf){"", shown->own.unit, {&shown->own}, 1});
        else if (!shown->name)
            column_titled(columns, shown->title, shown->own.unit);
    }
    for (const struct ibs_leaf *leaf = first; leaf < first + leaves->len; leaf++) {
        const struct ibs_column *column = ibs_leaf_column(leaf);
        if (column->title)
            add_field(table, columns,
                      column->marks ? column->title
                                    : wmem_strdup_printf(wmem_epan_scope(), "%s (unfiltered)", column->title),
                      leaf);
    }
    table->column_count = columns->len;
    table->columns = (stat_tap_table_item *)g_array_free(columns, FALSE);
}

static int compare_keys(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return g_bytes_compare(a, b);
}

struct plugin_rows plugin_rows_new(const struct plugin_table *table, stat_tap_table *cells)
{
    /* A tree, since the keys come from the wire and could be chosen to collide in a hash table. */
    return (struct plugin_rows){table, cells, g_tree_new_full(compare_keys, NULL, (GDestroyNotify)g_bytes_unref, NULL),
                                g_string_chunk_new(4096)};
}

void plugin_rows_free(struct plugin_rows *rows)
{
    g_tree_unref(rows->by_key);
    g_string_chunk_free(rows->texts);
}

plugin_cell *plugin_rows_add(struct plugin_rows *rows)
{
    unsigned count = rows->table->column_count;
    g_autofree plugin_cell *blank = g_new0(plugin_cell, count);
    for (unsigned i = 0; i < count; i++) {
        blank[i].type = rows->table->columns[i].type;
        if (blank[i].type == TABLE_ITEM_STRING)
            blank[i].value.string_value = "";
    }
    unsigned index = rows->cells->num_elements;
    stat_tap_init_table_row(rows->cells, index, count, blank);
    return stat_tap_get_field_data(rows->cells, index, 0);
}

plugin_cell *plugin_rows_find(struct plugin_rows *rows, const void *key, size_t size, bool *added)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key, size);
    plugin_cell *row = g_tree_lookup(rows->by_key, bytes);
    *added = !row;
    if (!row) {
        row = plugin_rows_add(rows);
        g_tree_insert(rows->by_key, g_bytes_ref(bytes), row);
    }
    return row;
}

void plugin_rows_show(struct plugin_rows *rows, plugin_cell *cells, const void *record)
{
    const struct plugin_table *table = rows->table;
    struct ibs_cell value = {.text = plugin_scratch()};
    g_autofree uint64_t *sums = g_new0(uint64_t, table->column_count);
    for (unsigned i = 0; i < table->fields->len; i++) {
        const struct plugin_field_of_row *field = &g_array_index(table->fields, struct plugin_field_of_row, i);
        plugin_cell *cell = &cells[field->column];
        bool known = ibs_leaf_read(&table->schema, &field->leaf, record, &value);
        uint64_t sum = sums[field->column] += known ? value.number : 0;
        if (cell->type == TABLE_ITEM_STRING)
            cell->value.string_value =
                known
                    ? g_string_chunk_insert_const(rows->texts, ibs_cell_text(&table->schema, field->leaf.unit, &value))
                    : "";
        else if (cell->type == TABLE_ITEM_FLOAT)
            cell->value.float_value = (double)sum / PLUGIN_MEGABYTE;
        else
            cell->value.uint_value = (uint32_t)MIN(sum, UINT32_MAX);
    }
}
