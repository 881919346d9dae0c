/* Hands the tables to Wireshark's statistics dialog, which fills them by dissecting the whole file again. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/tables.h"

#include "plugins/wireshark/tables/print.h"

struct dialog {
    stat_tap_table_ui ui; /* first, so that Wireshark's pointer to it is one to the dialog */
    struct plugin_table *table;
    struct plugin_rows rows;
    /* The windows of one table share its cells, and each goes on sorting those that it was filled with. */
    GPtrArray *old_cells, *old_texts;
};

static struct dialog dialogs[] = {
    {.table = &plugin_qp_table}, {.table = &plugin_trap_table}, {.table = &plugin_finding_table}};

static void start_over(struct dialog *dialog, stat_tap_table *cells)
{
    for (unsigned i = 0; i < cells->num_elements; i++)
        g_ptr_array_add(dialog->old_cells, cells->elements[i]);
    cells->num_elements = 0;
    if (dialog->rows.table) {
        g_ptr_array_add(dialog->old_texts, dialog->rows.texts);
        g_tree_unref(dialog->rows.by_key);
    }
    dialog->rows = plugin_rows_new(dialog->table, cells);
    if (dialog->table->complete)
        dialog->table->complete(&dialog->rows);
}

static void reset(stat_tap_table *cells)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialogs); i++)
        if (dialogs[i].table->title == cells->title)
            start_over(&dialogs[i], cells);
}

static void open_dialog(stat_tap_table_ui *ui)
{
    struct dialog *dialog = (struct dialog *)ui;
    const struct plugin_table *table = dialog->table;
    stat_tap_table *cells = stat_tap_find_table(ui, table->title);
    if (!cells) {
        /* Wireshark has freed the table along with its last window. */
        g_ptr_array_set_size(dialog->old_cells, 0);
        g_ptr_array_set_size(dialog->old_texts, 0);
        cells = stat_tap_init_table(table->title, (int)table->column_count, 0, NULL);
        stat_tap_add_table(ui, cells);
    }
    start_over(dialog, cells);
}

static tap_packet_status count(void *context, packet_info *pinfo G_GNUC_UNUSED, epan_dissect_t *tree G_GNUC_UNUSED,
                               const void *packet, tap_flags_t flags G_GNUC_UNUSED)
{
    struct dialog *dialog = (struct dialog *)((stat_data_t *)context)->stat_tap_data;
    if (dialog->table->count)
        dialog->table->count(&dialog->rows, packet);
    return TAP_PACKET_REDRAW;
}

static void register_dialog(struct dialog *dialog)
{
    static tap_param filter = {PARAM_FILTER, "filter", "Filter", NULL, true};
    const struct plugin_table *table = dialog->table;
    dialog->old_cells = g_ptr_array_new_with_free_func(g_free);
    dialog->old_texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free);
    dialog->ui = (stat_tap_table_ui){
        .group = REGISTER_PACKET_STAT_GROUP_UNSORTED,
        .title = table->title,
        .tap_name = PLUGIN_NAME,
        .cli_string = table->option,
        .stat_tap_init_cb = open_dialog,
        .packet_func = count,
        .stat_tap_reset_table_cb = reset,
        .nfields = table->column_count,
        .fields = table->columns,
        .nparams = 1,
        .params = &filter,
    };
    register_stat_tap_table_ui(&dialog->ui);
}

void plugin_tables_register(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialogs); i++) {
        plugin_table_prepare(dialogs[i].table);
        if (g_strcmp0(g_get_prgname(), "tshark") == 0)
            plugin_print_register(dialogs[i].table);
        else
            register_dialog(&dialogs[i]);
    }
}
