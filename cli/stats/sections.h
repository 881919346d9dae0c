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
    const char *key, *title;
    const struct ibs_column *columns;
    const struct cli_shown *view;
    void (*add_json)(struct ibs_json *json, const void *record);
    /* A new array of the records, the most telling first. */
    GPtrArray *(*collect)(const struct ibs_analysis *analysis);
    bool (*is_chosen)(const struct cli_chosen *chosen, const void *record);
};

extern const struct cli_section_type cli_connections_section, cli_pauses_section, cli_transactions_section,
    cli_requesters_section, cli_notices_section;
/* Of struct ibs_mad_totals. */
extern const struct ibs_column cli_mad_total_columns[];

struct cli_section {
    const struct cli_section_type *type;
    struct cli_table table;
};

/* Valid until the analysis takes another frame. */
void cli_sections_init(struct cli_section sections[CLI_SECTIONS], const struct cli_input *input,
                       const struct cli_chosen *chosen);
void cli_sections_clear(struct cli_section sections[CLI_SECTIONS]);

#endif
