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
    const struct ibs_moderated_host *host;
    const struct ibs_moderated_queue *queue;
    struct ibs_address address;
    struct ibs_moderation_profile profile;
    uint64_t completions, peak_completions, max_delay_ns;
};

static bool set_rate(struct ibs_cell *cell, const struct row *row, uint64_t count, double per_ns)
{
    if (row->host->active_ns > 0)
        cell->real = (double)count * per_ns / (double)row->host->active_ns;
    return row->host->active_ns > 0;
}

static bool read_completion_rate(const void *record, struct ibs_cell *cell)
{
    const struct row *row = record;
    return set_rate(cell, row, row->completions, 1e6);
}

static bool read_interrupt_rate(const void *record, struct ibs_cell *cell)
{
    const struct row *row = record;
    return set_rate(cell, row, row->queue->interrupts, 1e9);
}

static bool read_batch(const void *record, struct ibs_cell *cell)
{
    const struct row *row = record;
    cell->real = (double)row->completions / (double)row->queue->interrupts;
    return true;
}

static bool read_mean_delay(const void *record, struct ibs_cell *cell)
{
    const struct row *row = record;
    cell->number = (row->queue->delay_ns + row->completions / 2) / row->completions;
    return true;
}

/* clang-format off */
#define AT(member) .offset = offsetof(struct row, member)
static const struct ibs_column columns[] = {
    {"address",                   IBS_UNIT_ADDRESS,     AT(address)},
    {"completions",               IBS_UNIT_COUNT,       AT(completions)},
    {"completions_per_ms",        IBS_UNIT_REAL,        .read = read_completion_rate},
    {"peak_completions_per_ms",   IBS_UNIT_COUNT,       AT(peak_completions)},
    {"profile_microseconds",      IBS_UNIT_IDENTIFIER,  AT(profile.microseconds), ibs_read_u32},
    {"profile_completions",       IBS_UNIT_IDENTIFIER,  AT(profile.completions), ibs_read_u32},
    {"interrupts_per_second",     IBS_UNIT_REAL,        .read = read_interrupt_rate},
    {"completions_per_interrupt", IBS_UNIT_REAL,        .read = read_batch},
    {"mean_delay_ns",             IBS_UNIT_NANOSECONDS, .read = read_mean_delay},
    {"max_delay_ns",              IBS_UNIT_NANOSECONDS, AT(max_delay_ns)},
    {0},
};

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
    row->host = row->hosts[index / IBS_MODERATION_PROFILES];
    row->queue = &row->host->queues[index % IBS_MODERATION_PROFILES];
    row->profile = ibs_moderation_profiles[index % IBS_MODERATION_PROFILES];
    row->address = row->host->address;
    row->completions = row->host->completions;
    row->peak_completions = row->host->peak_completions;
    row->max_delay_ns = row->queue->max_delay_ns;
    return row;
}

static struct cli_table table_of(const GPtrArray *hosts, size_t first, size_t count, struct row *row)
{
    row->hosts = count ? (struct ibs_moderated_host *const *)hosts->pdata + first : NULL;
    return (struct cli_table){{.columns = columns}, view, count * IBS_MODERATION_PROFILES, fetch, .rows = row};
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
    cli_csv_heading(&table);
    cli_csv_rows(&table);
}

static void print_host(const struct cli_table *table, size_t width)
{
    const struct row *row = table->record(table->rows, 0);
    g_autoptr(GString) line = g_string_new(NULL);
    struct ibs_cell rate = {0};
    ibs_append_address(line, &row->address);
    ibs_append(line, ": ");
    ibs_append_count(line, row->completions, "receive completion");
    if (read_completion_rate(row, &rate))
        g_string_append_printf(line, ", %.*f a millisecond (peak %" G_GUINT64_FORMAT ")", rate.real < 1 ? 3 : 1,
                               rate.real, row->peak_completions);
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
