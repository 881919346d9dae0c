/* All that stats knows at the end of the input, and its two full forms. */
#ifndef CLI_STATS_RESULTS_H
#define CLI_STATS_RESULTS_H

#include "cli/stats/listing.h"
#include "cli/stats/sections.h"
#include "cli/stats/settings.h"
#include "lib/analysis/series/moderation.h"

struct cli_stats_results {
    const struct cli_stats_settings *settings;
    const struct cli_input *input;
    struct cli_listing *listing;
    struct cli_section sections[CLI_SECTIONS];
    struct ibs_moderation *moderation; /* or NULL */
    const GPtrArray *findings;
};

/* It reorders the listing. */
void cli_stats_print_text(const struct cli_stats_results *results);
void cli_stats_print_json(const struct cli_stats_results *results);

#endif
