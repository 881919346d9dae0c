/* The tables beside those of the QPs: the management plane, connections and pauses. */
#ifndef CLI_STATS_SECTIONS_H
#define CLI_STATS_SECTIONS_H

#include "cli/stats/chosen.h"
#include "cli/stats/table.h"

enum cli_section_kind {
    CLI_CONNECTIONS,
    CLI_PAUSES,
    CLI_TRANSACTIONS,
    CLI_REQUESTERS,
    CLI_NOTICES,
    CLI_SECTIONS
};

/* What a section is, whatever the capture. */
struct cli_section_type {
    const struct ibs_result_table *result;
    const char *title;
    const struct cli_shown *view;
    bool (*is_chosen)(const struct cli_chosen *chosen, const void *record);
};

struct cli_section {
    const struct cli_section_type *type;
    struct cli_table table;
};

/* Valid until the analysis takes another frame. */
void cli_sections_init(struct cli_section sections[CLI_SECTIONS], const struct cli_input *input,
                       const struct cli_chosen *chosen);
void cli_sections_clear(struct cli_section sections[CLI_SECTIONS]);

#endif
