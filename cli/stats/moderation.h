/* stats --moderation. */
#ifndef CLI_STATS_MODERATION_H
#define CLI_STATS_MODERATION_H

#include "cli/stats/settings.h"
#include "lib/analysis/series/moderation.h"
#include "lib/records/json.h"

/* Each finishes the estimate, and writes to cli_output(). */
void cli_json_moderation(struct ibs_json *json, struct ibs_moderation *moderation,
                         const struct cli_stats_settings *settings);
void cli_csv_moderation(struct ibs_moderation *moderation, const struct cli_stats_settings *settings);
void cli_print_moderation(struct ibs_moderation *moderation, const struct cli_stats_settings *settings);

#endif
