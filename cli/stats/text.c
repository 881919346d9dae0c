/* stats for people: the capture, the QPs, each further table that has rows, and the findings. */
#include "cli/render/findings.h"
#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "cli/stats/layout.h"
#include "cli/stats/moderation.h"
#include "cli/stats/overview.h"
#include "cli/stats/qp_views.h"
#include "cli/stats/results.h"

enum {
    MAIN_ROWS_ON_TERMINAL = 20,
    OTHER_ROWS_ON_TERMINAL = 10,
    FEWEST_BUSY_REQUESTS = 10 /* the set-up of a connection or two makes nobody busy */
};

static void print_rows(const struct cli_stats_settings *settings, struct cli_table table, size_t on_terminal,
                       const struct ibs_leaf *pinned)
{
    size_t count = table.count;
    table.count = cli_stats_shown_rows(settings, count, on_terminal);
    cli_print_table(&table, settings->width, pinned);
    cli_print_omission(count - table.count);
}

static void print_traffic(const struct cli_stats_results *results)
{
    const struct cli_stats_settings *settings = results->settings;
    struct cli_table table = cli_listing_table(results->listing, cli_traffic_view);
    if (table.count > 0) {
        ibs_append_char(cli_output(), '\n');
        print_rows(settings, table, MAIN_ROWS_ON_TERMINAL, settings->sorted ? &settings->sort : NULL);
    } else if (cli_input_is_selective(results->input)) {
        ibs_append(cli_output(), "\nNo QP matches the selection.\n");
    }
}

static void print_troubled(const struct cli_stats_results *results, const char *title, const char *remark,
                           const struct cli_shown *view, cli_weigher weigh)
{
    struct cli_table table = cli_listing_table(results->listing, view);
    table.count = cli_listing_rank(results->listing, weigh, NULL);
    if (table.count == 0)
        return;
    cli_print_title(title, remark, results->settings->width);
    print_rows(results->settings, table, OTHER_ROWS_ON_TERMINAL, NULL);
}

static void print_section(const struct cli_stats_results *results, enum cli_section_kind kind)
{
    const struct cli_section *section = &results->sections[kind];
    const struct ibs_mad_totals *totals =
        ibs_management_totals(ibs_analysis_management(cli_input_analysis(results->input)));
    if (section->table.count == 0 ||
        (kind == CLI_REQUESTERS && totals->requests + totals->retries < FEWEST_BUSY_REQUESTS))
        return;
    g_autoptr(GString) remark = g_string_new(NULL);
    cli_append_section_remark(remark, kind, cli_input_analysis(results->input));
    cli_print_title(section->type->title, remark->str, results->settings->width);
    print_rows(results->settings, section->table, OTHER_ROWS_ON_TERMINAL, NULL);
}

void cli_stats_print_text(const struct cli_stats_results *results)
{
    g_autoptr(GString) overview = g_string_new(NULL);
    cli_append_capture_overview(overview, results->input);
    cli_append_wrapped(cli_output(), "", overview->str, results->settings->width);
    print_traffic(results);
    print_troubled(results, "Retries", CLI_RETRY_REMARK, cli_retry_view, cli_retry_weight);
    print_troubled(results, "Congestion", CLI_CONGESTION_REMARK, cli_congestion_view, cli_congestion_weight);
    for (enum cli_section_kind kind = 0; kind < CLI_SECTIONS; kind++)
        print_section(results, kind);
    if (results->moderation)
        cli_print_moderation(results->moderation, results->settings);
    ibs_append_char(cli_output(), '\n');
    if (cli_input_is_selective(results->input) && results->findings->len > 0)
        ibs_append(cli_output(), "The findings cover the whole capture, not only the selection.\n");
    cli_append_findings(cli_output(), results->findings, cli_input_files(results->input));
}
