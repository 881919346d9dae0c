/* ibscope stats: per-QP statistics, a management summary, and findings. */
#include "cli/render/output.h"
#include "cli/stats/intervals.h"
#include "cli/stats/moderation.h"
#include "cli/stats/results.h"
#include "cli/stats/top.h"

/* On to the next pause or the end. Packets are looked at only where something needs them. */
static enum ibs_scan_step read_block(struct cli_input *input, struct cli_chosen *chosen,
                                     struct ibs_moderation *moderation)
{
    if (!moderation && !cli_input_is_selective(input))
        return cli_input_next_block(input);
    const struct ibs_packet *packet = NULL;
    enum ibs_scan_step step;
    while ((step = cli_input_next(input, &packet)) == IBS_SCAN_PACKET)
        if (cli_chosen_take(chosen, packet) && moderation)
            ibs_moderation_feed(moderation, packet);
    return step;
}

static void read_all(struct cli_input *input, const struct cli_stats_settings *settings, struct cli_chosen *chosen,
                     struct ibs_moderation *moderation)
{
    bool redraws =
        settings->format == CLI_STATS_TEXT && cli_output_is_terminal() && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    struct cli_top *top = redraws ? cli_top_new(input, settings) : NULL;
    while (read_block(input, chosen, moderation) != IBS_SCAN_END)
        if (top && ibs_scan_is_stream(cli_input_scan(input)))
            cli_top_update(top);
    if (top)
        cli_top_free(top);
}

static void print_csv(const struct cli_stats_results *results)
{
    if (results->moderation) {
        cli_csv_moderation(results->moderation, results->settings);
        return;
    }
    struct cli_table table = cli_listing_table(results->listing, NULL);
    table.count = cli_stats_shown_rows(results->settings, table.count, 0);
    cli_csv_heading(&table, &results->settings->labels);
    cli_csv_rows(&table, &results->settings->labels);
}

static void print_results(struct cli_stats_results *results, const struct cli_chosen *chosen)
{
    static void (*const printers[])(const struct cli_stats_results *) = {
        [CLI_STATS_TEXT] = cli_stats_print_text, [CLI_STATS_JSON] = cli_stats_print_json, [CLI_STATS_CSV] = print_csv};
    const struct cli_stats_settings *settings = results->settings;
    results->listing = cli_listing_new(results->input, settings->grouping == IBS_BY_HOST);
    if (settings->sorted)
        cli_listing_sort(results->listing, &settings->sort, settings->reverse);
    cli_sections_init(results->sections, results->input, chosen);
    printers[settings->format](results);
    cli_sections_clear(results->sections);
    cli_listing_free(results->listing);
}

static void run(struct cli_input *input, const struct cli_stats_settings *settings)
{
    struct cli_chosen *chosen = cli_chosen_new(input);
    struct cli_stats_results results = {
        .settings = settings, .input = input, .moderation = settings->moderation ? ibs_moderation_new() : NULL};
    if (settings->interval_ns)
        cli_stats_print_intervals(input, settings);
    else
        read_all(input, settings, chosen, results.moderation);
    if (cli_input_has_results(input)) {
        g_autoptr(GPtrArray) findings = ibs_analysis_findings(cli_input_analysis(input));
        cli_input_note_findings(input, findings);
        results.findings = findings;
        if (!settings->interval_ns)
            print_results(&results, chosen);
    }
    if (results.moderation)
        ibs_moderation_free(results.moderation);
    cli_chosen_free(chosen);
}

enum cli_status cli_stats(int argc, char **argv)
{
    enum cli_status status = CLI_DONE;
    struct cli_stats_settings settings;
    struct cli_input *input = cli_stats_parse(argc, argv, &settings, &status);
    if (!input)
        return status;
    cli_input_ask(input, settings.interval_ns ? IBS_ASKS_IF_RESENT : 0);
    if (cli_input_open(input, &(struct ibs_analysis_options){.link_gbps = settings.link_gbps}))
        run(input, &settings);
    cli_labels_clear(&settings.labels);
    return cli_input_close(input, CLI_DONE);
}
