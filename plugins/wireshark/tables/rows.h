/* A statistics table: the records that it shows, and its rows so far. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_TABLES_ROWS_H
#define IBS_PLUGINS_WIRESHARK_TABLES_ROWS_H

#include "lib/records/results.h"
#include "plugins/wireshark/capture.h"

typedef stat_tap_table_item_type plugin_cell;

/* Wireshark's integer cells have 32 bits, and it shows the others to six places: megabytes are exact to the byte. */
#define PLUGIN_MEGABYTE 1e6

/* A column's title, and its leaf of the schema. A list of these ends with a NULL title. */
struct plugin_shown {
    const char *title;
    const char *name;
    struct ibs_column own; /* in place of `name`. With only a unit, the table's functions fill the cell */
};

struct plugin_field_of_row {
    struct ibs_leaf leaf;
    unsigned column; /* where several have the same, they add up */
};

struct plugin_rows;

struct plugin_table {
    const char *option; /* after -z */
    const char *title;
    struct ibs_schema schema;
    const struct plugin_shown *view; /* the schema's columns that have titles of their own follow it */
    unsigned prose_count; /* the last columns, which are too long for a terminal's line: tshark prints them below it */
    /* Optional: takes each packet that passes the table's filter. */
    void (*count)(struct plugin_rows *rows, const struct ibs_packet *packet);
    /* Optional: adds what only the whole capture tells. */
    void (*complete)(struct plugin_rows *rows);

    /* From plugin_table_prepare(). */
    stat_tap_table_item *columns;
    unsigned column_count;
    GArray *fields; /* struct plugin_field_of_row */
};

extern struct plugin_table plugin_qp_table, plugin_trap_table, plugin_finding_table;

void plugin_table_prepare(struct plugin_table *table);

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

/* Fills a row's cells from a record of the table's schema. */
void plugin_rows_show(struct plugin_rows *rows, plugin_cell *cells, const void *record);

#endif
