/* A table for people: the columns that have something to say, as far as the terminal has room. */
#ifndef CLI_STATS_LAYOUT_H
#define CLI_STATS_LAYOUT_H

#include "cli/stats/table.h"

struct cli_layout;

/* `width` is the room, or 0 for no limit. `pinned`, if not NULL, is always shown, whether the view has it or not; it
 * must outlive the layout. */
struct cli_layout *cli_layout_new(const struct cli_table *table, size_t width, const struct ibs_leaf *pinned);
void cli_layout_free(struct cli_layout *layout);

/* Leaves room for usual values, so that rows which come in batches seldom move the columns. */
void cli_layout_reserve(struct cli_layout *layout);
/* Makes room for these rows as well. True where that moved the columns, so that a heading is due. */
bool cli_layout_fit(struct cli_layout *layout, const struct cli_table *table);
/* These write to cli_output(). */
void cli_layout_heading(struct cli_layout *layout);
void cli_layout_rows(struct cli_layout *layout, const struct cli_table *table);

/* All of that for rows that are all at hand. */
void cli_print_table(const struct cli_table *table, size_t width, const struct ibs_leaf *pinned);

/* An empty line, then the title and its remark, which may be NULL. */
void cli_print_title(const char *title, const char *remark, size_t width);
/* Says that this many rows were left out, if any were. */
void cli_print_omission(size_t rows);

#endif
