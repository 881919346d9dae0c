/* Keeps the rows of a table in Wireshark's cells, and finds them by key. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/rows.h"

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

void plugin_set_text(struct plugin_rows *rows, plugin_cell *cell, const char *text)
{
    cell->value.string_value = g_string_chunk_insert(rows->texts, text);
}

void plugin_add_bytes(plugin_cell *cell, uint32_t bytes)
{
    cell->user_data.float_value += bytes;
    cell->value.float_value = cell->user_data.float_value / 1e6;
}
