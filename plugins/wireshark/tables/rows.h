/* A statistics table: what it counts, and its rows so far. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_TABLES_ROWS_H
#define IBS_PLUGINS_WIRESHARK_TABLES_ROWS_H

#include "plugins/wireshark/capture.h"

typedef stat_tap_table_item_type plugin_cell;

/* clang-format off */
#define PLUGIN_TEXT_COLUMN(title)      {TABLE_ITEM_STRING, TAP_ALIGN_LEFT, title, "%s"}
#define PLUGIN_COUNT_COLUMN(title)     {TABLE_ITEM_UINT, TAP_ALIGN_RIGHT, title, "%u"}
/* Wireshark's integer cells have 32 bits, and it shows the others to six places: megabytes are exact to the byte. */
#define PLUGIN_MEGABYTES_COLUMN(title) {TABLE_ITEM_FLOAT, TAP_ALIGN_RIGHT, title, "%.6f"}
/* clang-format on */

struct plugin_rows;

struct plugin_table {
    const char *option; /* after -z */
    const char *title;
    stat_tap_table_item *columns;
    unsigned column_count;
    unsigned prose_count; /* the last columns, which are too long for a terminal's line: tshark prints them below it */
    /* Optional: takes each packet that passes the table's filter. */
    void (*count)(struct plugin_rows *rows, const struct ibs_packet *packet);
    /* Optional: adds what only the whole capture tells. */
    void (*complete)(struct plugin_rows *rows);
};

extern const struct plugin_table plugin_qp_table, plugin_trap_table, plugin_finding_table;

struct plugin_rows {
    const struct plugin_table *table;
    stat_tap_table *cells; /* Wireshark's, and freed by it */
    GTree *by_key;         /* plugin_cell *, by GBytes */
    GStringChunk *texts;
};

struct plugin_rows plugin_rows_new(const struct plugin_table *table, stat_tap_table *cells);
/* Leaves the cells, but not their texts. */
void plugin_rows_free(struct plugin_rows *rows);

/* A new row of zeros and empty texts. */
plugin_cell *plugin_rows_add(struct plugin_rows *rows);
/* The row of this key, which is added at first sight. */
plugin_cell *plugin_rows_find(struct plugin_rows *rows, const void *key, size_t size, bool *added);

void plugin_set_text(struct plugin_rows *rows, plugin_cell *cell, const char *text);
void plugin_add_bytes(plugin_cell *cell, uint32_t bytes);

#endif
