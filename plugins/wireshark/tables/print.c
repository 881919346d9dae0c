/* Counts for one -z option, and prints its table when the capture ends. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/print.h"

#include <stdio.h>

#include "plugins/wireshark/items.h"

#define RULE "================================================================================"

enum {
    HEADING = -1,
    USAGE_STATUS = 1 /* tshark's own, for a bad -z */
};

struct listener {
    struct plugin_rows rows;
    stat_tap_table_ui owner; /* of the cells */
    char *filter;
};

static const char *text_at(const struct plugin_rows *rows, int row, unsigned column)
{
    if (row == HEADING)
        return rows->table->columns[column].column_name;
    const plugin_cell *cell = stat_tap_get_field_data(rows->cells, (unsigned)row, column);
    if (cell->type == TABLE_ITEM_STRING)
        return cell->value.string_value;
    GString *text = plugin_scratch();
    if (cell->type == TABLE_ITEM_FLOAT)
        g_string_printf(text, "%.6f", cell->value.float_value);
    else
        g_string_printf(text, "%u", cell->value.uint_value);
    return text->str;
}

static void print_rows(const struct plugin_rows *rows)
{
    unsigned columns = rows->table->column_count - rows->table->prose_count;
    int count = (int)rows->cells->num_elements;
    g_autofree int *widths = g_new0(int, columns);
    for (int row = HEADING; row < count; row++)
        for (unsigned i = 0; i < columns; i++)
            widths[i] = MAX(widths[i], (int)strlen(text_at(rows, row, i)));

    g_autoptr(GString) line = g_string_new(NULL);
    for (int row = HEADING; row < count; row++) {
        g_string_truncate(line, 0);
        for (unsigned i = 0; i < columns; i++) {
            int width = rows->table->columns[i].align == TAP_ALIGN_LEFT ? -widths[i] : widths[i];
            g_string_append_printf(line, "%*s  ", width, text_at(rows, row, i));
        }
        puts(g_strchomp(line->str));
        for (unsigned i = columns; i < rows->table->column_count && row != HEADING; i++)
            if (*text_at(rows, row, i))
                printf("     %s: %s\n", text_at(rows, HEADING, i), text_at(rows, row, i));
    }
}

static void print(void *context)
{
    struct listener *listener = context;
    const struct plugin_table *table = listener->rows.table;
    plugin_capture_finish();
    if (table->complete)
        table->complete(&listener->rows);
    printf(RULE "\n%s\n", table->title);
    if (listener->filter)
        printf("Filter: %s\n", listener->filter);
    const char *failure = plugin_capture_failure(UINT32_MAX);
    if (failure)
        printf("The analysis has stopped early: %s\n", failure);
    print_rows(&listener->rows);
    puts(RULE);
}

static tap_packet_status count(void *context, packet_info *pinfo G_GNUC_UNUSED, epan_dissect_t *tree G_GNUC_UNUSED,
                               const void *packet, tap_flags_t flags G_GNUC_UNUSED)
{
    struct plugin_rows *rows = &((struct listener *)context)->rows;
    rows->table->count(rows, packet);
    return TAP_PACKET_REDRAW;
}

static void release(void *context)
{
    struct listener *listener = context;
    plugin_rows_free(&listener->rows);
    free_stat_tables(&listener->owner);
    g_array_unref(listener->owner.tables);
    g_free(listener->filter);
    g_free(listener);
}

static G_GNUC_NORETURN void refuse(const char *option, const char *reason)
{
    fprintf(stderr, "tshark: -z %s: %s\n", option, reason);
    exit(USAGE_STATUS);
}

static plugin_tap_result start(const char *option, void *context)
{
    const struct plugin_table *table = context;
    const char *rest = option + strlen(table->option);
    if (*rest && !table->count)
        refuse(option, "this table covers the whole capture, and takes no filter");
    if (*rest && *rest != ',')
        refuse(option, "only a comma and a display filter may follow the table's name");

    struct listener *listener = g_new0(struct listener, 1);
    listener->rows = plugin_rows_new(table, stat_tap_init_table(table->title, (int)table->column_count, 0, NULL));
    stat_tap_add_table(&listener->owner, listener->rows.cells);
    listener->filter = *rest ? g_strdup(rest + 1) : NULL;
    GString *error = register_tap_listener(PLUGIN_NAME, listener, listener->filter, TL_REQUIRES_NOTHING, NULL,
                                           table->count ? count : NULL, print, release);
    if (error)
        refuse(option, error->str);
    /* NOLINTNEXTLINE(readability-redundant-control-flow): only some versions take a result */
    return PLUGIN_TAP_STARTED;
}

void plugin_print_register(const struct plugin_table *table)
{
    stat_tap_ui option = {.group = REGISTER_STAT_GROUP_GENERIC, .cli_string = table->option, .tap_init_cb = start};
    register_stat_tap_ui(&option, (void *)table);
}
