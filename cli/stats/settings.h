/* The options of stats. */
#ifndef CLI_STATS_SETTINGS_H
#define CLI_STATS_SETTINGS_H

#include "cli/input/input.h"
#include "cli/stats/labels.h"
#include "lib/analysis/series/intervals.h"
#include "lib/records/column.h"

enum cli_stats_format {
    CLI_STATS_TEXT,
    CLI_STATS_JSON,
    CLI_STATS_CSV
};

struct cli_stats_settings {
    enum cli_stats_format format;
    enum ibs_grouping grouping; /* IBS_IN_TOTAL only with an interval */
    int64_t interval_ns;        /* or 0 */
    uint64_t top;               /* 0: not given; UINT64_MAX: all */
    size_t width;               /* of the text; 0: no limit */
    double link_gbps;           /* 0: not given */
    bool moderation, sorted, reverse;
    struct ibs_leaf sort; /* with `sorted` */
    struct cli_labels labels;
};

/* As cli_input_new(). With an input come `labels` to clear. */
struct cli_input *cli_stats_parse(int argc, char **argv, struct cli_stats_settings *settings, enum cli_status *status);
/* How many of `count` rows to show: --top; else, as text on a terminal, `on_terminal`; else all. */
size_t cli_stats_shown_rows(const struct cli_stats_settings *settings, size_t count, size_t on_terminal);

/* --link-speed, which report has too. A NULL text leaves the speed alone. Reports a bad one. */
GOptionEntry cli_link_speed_option(char **text);
bool cli_parse_link_speed(const char *text, double *gbps);

#endif
