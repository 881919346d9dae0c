/* The busiest QPs of a port or a pipe, redrawn in place on a terminal. */
#ifndef CLI_STATS_TOP_H
#define CLI_STATS_TOP_H

#include "cli/stats/settings.h"

struct cli_top;

struct cli_top *cli_top_new(const struct cli_input *input, const struct cli_stats_settings *settings);
/* Call it at each pause of the scan. It draws about once a second. */
void cli_top_update(struct cli_top *top);
/* Erases the table. */
void cli_top_free(struct cli_top *top);

#endif
