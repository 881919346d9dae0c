/* The capture and its sections, each in a sentence. */
#ifndef CLI_STATS_OVERVIEW_H
#define CLI_STATS_OVERVIEW_H

#include "cli/stats/sections.h"

/* The frames and their time, what else the capture holds, what is wrong with its packets, and its drops. */
void cli_append_capture_overview(GString *text, const struct cli_input *input);
/* What goes with a section's title; often nothing. */
void cli_append_section_remark(GString *text, enum cli_section_kind kind, const struct ibs_analysis *analysis);

#endif
