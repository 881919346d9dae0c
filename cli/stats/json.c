/* stats --json. */
#include "cli/render/output.h"
#include "cli/stats/moderation.h"
#include "cli/stats/results.h"

enum {
    SCHEMA = 1
};

static void write_sections(struct ibs_json *json, const struct cli_section *first, const struct cli_section *last)
{
    for (; first <= last; first++)
        cli_json_table(json, first->type->result->key, &first->table);
}

void cli_stats_print_json(const struct cli_stats_results *results)
{
    const struct ibs_analysis *analysis = cli_input_analysis(results->input);
    struct ibs_json json = {.text = cli_output(), .files = cli_input_files(results->input)};
    struct ibs_schema capture = ibs_schema_for(analysis, ibs_capture_columns, 0);
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", SCHEMA);
    ibs_json_record(&json, "capture", &capture, ibs_analysis_counts(analysis));

    struct cli_table rows = cli_listing_table(results->listing, NULL);
    rows.count = cli_stats_shown_rows(results->settings, rows.count, 0);
    cli_json_table(&json, results->settings->grouping == IBS_BY_HOST ? "hosts" : "qps", &rows);
    write_sections(&json, &results->sections[CLI_CONNECTIONS], &results->sections[CLI_PAUSES]);
    ibs_json_real(&json, "pause_link_gbps", ibs_pauses_link_gbps(ibs_analysis_pauses(analysis)));

    ibs_json_begin_object(&json, "management");
    ibs_json_record_members(&json, &(struct ibs_schema){.columns = ibs_mad_total_columns},
                            ibs_management_totals(ibs_analysis_management(analysis)));
    write_sections(&json, &results->sections[CLI_TRANSACTIONS], &results->sections[CLI_NOTICES]);
    ibs_json_end_object(&json);

    if (results->moderation)
        cli_json_moderation(&json, results->moderation, results->settings);
    cli_json_rows(&json, "findings", &(struct ibs_schema){.columns = ibs_finding_columns}, results->findings);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}
