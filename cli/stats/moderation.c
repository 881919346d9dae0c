/* The estimate of interrupt moderation: a row for each host and profile. */
#include "cli/stats/moderation.h"

#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "cli/stats/layout.h"

enum {
    HOSTS_ON_TERMINAL = 3
};

static const char assumptions[] =
    "The wire does not show which QPs share a completion queue, so all of a host's receives are taken to share one "
    "that is always armed. Each SEND and each WRITE with immediate data completes as its last packet is captured; "
    "send completions, MADs and polling are left out. An interrupt comes when the profile's completions wait, or its "
    "microseconds after the first of them.";

struct row {
    struct ibs_moderated_host *const *hosts;
    struct ibs_moderation_row record;
};

/* clang-format off */
static const struct cli_shown view[] = {
    {"USEC",          "profile_microseconds",      .rank = 0},
    {"COMPLETIONS",   "profile_completions",       .rank = 0},
    {"INTERRUPTS/S",  "interrupts_per_second",     .rank = 0},
    {"PER-INTERRUPT", "completions_per_interrupt", .rank = 1},
    {"MEAN-DELAY",    "mean_delay_ns",             .rank = 1},
    {"MAX-DELAY",     "max_delay_ns",              .rank = 2},
    {0},
};
/* clang-format on */

static const void *fetch(void *rows, size_t index)
{
    struct row *row = rows;
    const struct ibs_moderated_host *host = row->hosts[index / IBS_MODERATION_PROFILES];
    size_t profile = index % IBS_MODERATION_PROFILES;
    row->record = (struct ibs_moderation_row){host, host->queues[profile], ibs_moderation_profiles[profile]};
    return &row->record;
}

static struct cli_table table_of(const GPtrArray *hosts, size_t first, size_t count, struct row *row)
{
    row->hosts = count ? (struct ibs_moderated_host *const *)hosts->pdata + first : NULL;
    return (struct cli_table){
        {.columns = ibs_moderation_columns}, view, count * IBS_MODERATION_PROFILES, fetch, .rows = row};
}

static const GPtrArray *finish(struct ibs_moderation *moderation)
{
    if (ibs_moderation_unlisted(moderation))
        cli_say("warning: --moderation covers the first %d hosts; narrow it with --host", IBS_MAX_MODERATED_HOSTS);
    return ibs_moderation_finish(moderation);
}

void cli_json_moderation(struct ibs_json *json, struct ibs_moderation *moderation,
                         const struct cli_stats_settings *settings)
{
    const GPtrArray *hosts = finish(moderation);
    struct row row;
    struct cli_table table = table_of(hosts, 0, cli_stats_shown_rows(settings, hosts->len, 0), &row);
    ibs_json_begin_object(json, "moderation");
    ibs_json_bool(json, "experimental", true);
    ibs_json_string(json, "assumptions", assumptions);
    cli_json_table(json, "estimates", &table);
    ibs_json_end_object(json);
}

void cli_csv_moderation(struct ibs_moderation *moderation, const struct cli_stats_settings *settings)
{
    const GPtrArray *hosts = finish(moderation);
    struct row row;
    struct cli_table table = table_of(hosts, 0, cli_stats_shown_rows(settings, hosts->len, 0), &row);
    cli_csv_heading(&table, &settings->labels);
    cli_csv_rows(&table, &settings->labels);
}

static void print_host(const struct cli_table *table, size_t width)
{
    const struct ibs_moderated_host *host = ((const struct row *)table->rows)->hosts[0];
    g_autoptr(GString) line = g_string_new(NULL);
    struct ibs_cell rate = {0};
    ibs_append_address(line, &host->address);
    ibs_append(line, ": ");
    ibs_append_count(line, host->completions, "receive completion");
    if (ibs_read_completion_rate(host, &rate))
        g_string_append_printf(line, ", %.*f a millisecond (peak %" G_GUINT64_FORMAT ")", rate.real < 1 ? 3 : 1,
                               rate.real, host->peak_completions);
    ibs_append_char(cli_output(), '\n');
    cli_append_wrapped(cli_output(), "", line->str, width);
    cli_print_table(table, width, NULL);
}

void cli_print_moderation(struct ibs_moderation *moderation, const struct cli_stats_settings *settings)
{
    const GPtrArray *hosts = finish(moderation);
    size_t shown = cli_stats_shown_rows(settings, hosts->len, HOSTS_ON_TERMINAL);
    cli_print_title("Interrupt moderation", "an experimental estimate", settings->width);
    cli_append_wrapped(cli_output(), "", hosts->len ? assumptions : "No message consumed a receive.", settings->width);
    for (size_t i = 0; i < shown; i++) {
        struct row row;
        struct cli_table table = table_of(hosts, i, 1, &row);
        print_host(&table, settings->width);
    }
    cli_print_omission(hosts->len - shown);
}
