/* stats --interval. */
#ifndef CLI_STATS_INTERVALS_H
#define CLI_STATS_INTERVALS_H

#include "cli/stats/settings.h"

/* Reads the open input to its end, and prints each interval as it ends. */
void cli_stats_print_intervals(struct cli_input *input, const struct cli_stats_settings *settings);

#endif
