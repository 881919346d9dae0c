/* --label NAME=VALUE: constant columns in front of each row of CSV, which tell the files of many hosts apart. */
#ifndef CLI_STATS_LABELS_H
#define CLI_STATS_LABELS_H

#include "lib/records/column.h"

/* Cells of CSV, each followed by a comma. */
struct cli_labels {
    GString *names, *values;
};

/* `typed` may be NULL. Reports a bad label, such as one with the name of one of the `columns`. Clear them either way.
 */
bool cli_labels_parse(struct cli_labels *labels, char **typed, const struct ibs_column *columns);
void cli_labels_clear(struct cli_labels *labels);

#endif
