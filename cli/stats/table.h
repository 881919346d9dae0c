/* Records under their columns, and their forms for scripts: JSON and CSV. */
#ifndef CLI_STATS_TABLE_H
#define CLI_STATS_TABLE_H

#include "cli/stats/labels.h"
#include "lib/records/record_json.h"
#include "lib/records/results.h"

enum cli_shown_trait {
    CLI_SHOWN_ALWAYS = 1 << 0,  /* also where no row has anything in it */
    CLI_SHOWN_TROUBLE = 1 << 1, /* anything but 0 is worth a look */
    CLI_SHOWN_CAPTION = 1 << 2, /* moves to a line of its own where the terminal is too narrow */
    CLI_SHOWN_BELOW = 1 << 3,   /* likewise, but under its row */
    CLI_SHOWN_HEX = 1 << 4,
    CLI_SHOWN_COUNTERS = 1 << 5, /* stands for each column that has a heading of its own */
};

/* A column as people see it. A view is a list of these that ends with a NULL heading. */
struct cli_shown {
    const char *heading;
    const char *name; /* a leaf of the schema; left out where the schema omits it */
    unsigned rank;    /* the highest goes first where room is short; 0 never goes */
    unsigned traits;
    struct ibs_column derived; /* in place of `name`: a summary that scripts can make for themselves */
};

struct cli_table {
    struct ibs_schema schema;
    const struct cli_shown *view;
    size_t count;
    /* The record holds until the next call. */
    const void *(*record)(void *rows, size_t index);
    void *rows;
    const char *const *files; /* as in struct ibs_json */
};

/* A `record` function for rows that are a GPtrArray. */
const void *cli_pointer_record(void *rows, size_t index);

struct cli_field {
    struct cli_shown shown;
    struct ibs_leaf leaf;
};

/* A new array of struct cli_field: the view's columns that the schema has. */
GArray *cli_view_fields(const struct ibs_schema *schema, const struct cli_shown *view);

/* These write to cli_output(). An array of objects; or an object on each line. */
void cli_json_table(struct ibs_json *json, const char *key, const struct cli_table *table);
void cli_json_rows(struct ibs_json *json, const char *key, const struct ibs_schema *schema, const GPtrArray *rows);
void cli_json_table_lines(const struct cli_table *table);
void cli_csv_heading(const struct cli_table *table, const struct cli_labels *labels);
void cli_csv_rows(const struct cli_table *table, const struct cli_labels *labels);

/* For a cell: "40", or "40 of b.pcap". */
void cli_append_frame_cell(GString *text, ibs_frame_id frame, const char *const *files);

#endif
