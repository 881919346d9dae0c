/* Parses and checks the command line of stats. */
#include "cli/stats/settings.h"

#include "cli/render/output.h"
#include "cli/stats/qp_views.h"

enum {
    WIDTH_OFF_TERMINAL = 120
};
#define LONGEST_INTERVAL_NS (INT64_C(365) * 24 * 3600 * 1000 * 1000 * 1000)

struct typed {
    gboolean json, csv, wide, reverse, moderation;
    char *sort, *top, *by, *interval, *link_speed;
    char **labels;
};

GOptionEntry cli_link_speed_option(char **text)
{
    return (GOptionEntry){.long_name = "link-speed",
                          .arg = G_OPTION_ARG_STRING,
                          .arg_data = text,
                          .description = "The link's speed in Gb/s, for the time that pause frames stand for (100)",
                          .arg_description = "GBPS"};
}

bool cli_parse_link_speed(const char *text, double *gbps)
{
    if (!text)
        return true;
    char *unit = NULL;
    *gbps = g_ascii_strtod(text, &unit);
    if (*gbps >= 0.001 && *gbps <= 1e5 &&
        g_regex_match_simple("^ *(g|gbe|gbps|gb(it)?(/s)?)? *$", unit, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return true;
    cli_say("--link-speed takes gigabits a second, such as 25 or 400G, not '%s'", text);
    return false;
}

static bool parse_grouping(const char *text, struct cli_stats_settings *settings)
{
    if (!text)
        settings->grouping = settings->interval_ns ? IBS_IN_TOTAL : IBS_BY_QP;
    else if (g_ascii_strcasecmp(text, "qp") == 0)
        settings->grouping = IBS_BY_QP;
    else if (g_ascii_strcasecmp(text, "host") == 0)
        settings->grouping = IBS_BY_HOST;
    else
        cli_say("--by takes qp or host, not '%s'", text);
    return !text || settings->grouping != IBS_IN_TOTAL;
}

static bool parse_interval(const char *text, int64_t *interval_ns)
{
    if (!text || (ibs_parse_duration(text, interval_ns) && *interval_ns > 0 && *interval_ns <= LONGEST_INTERVAL_NS))
        return true;
    cli_say("--interval takes a time from 1ns to a year, such as 10ms or 1s, not '%s'", text);
    return false;
}

static bool parse_sort(const char *text, struct cli_stats_settings *settings)
{
    struct ibs_schema schema = {.columns = ibs_qp_columns,
                                .omitted = settings->grouping == IBS_BY_HOST ? IBS_COLUMN_OF_QP : IBS_COLUMN_OF_HOSTS};
    settings->sorted = text || settings->reverse;
    return !settings->sorted || cli_find_sort_column(&schema, text ? text : "wire_bytes", &settings->sort);
}

static bool are_compatible(const struct typed *typed)
{
    if (typed->json && typed->csv)
        cli_say("give --json or --csv, not both");
    else if (typed->labels && !typed->csv)
        cli_say("--label adds a column to --csv, so give that too");
    else if (typed->interval && typed->moderation)
        cli_say("give --interval or --moderation, not both");
    else if (typed->interval && (typed->sort || typed->reverse))
        cli_say("--interval prints in the order of time, so it takes neither --sort nor --reverse");
    else
        return true;
    return false;
}

static size_t text_width(void)
{
    uint64_t columns = WIDTH_OFF_TERMINAL;
    if (cli_output_is_terminal())
        return cli_output_width();
    if (g_getenv("COLUMNS"))
        ibs_parse_number(g_getenv("COLUMNS"), UINT16_MAX, &columns);
    return (size_t)columns;
}

static bool settle(const struct typed *typed, struct cli_stats_settings *settings)
{
    *settings = (struct cli_stats_settings){
        .width = typed->wide ? 0 : text_width(), .moderation = typed->moderation, .reverse = typed->reverse};
    if (typed->json || typed->csv)
        settings->format = typed->json ? CLI_STATS_JSON : CLI_STATS_CSV;
    const struct ibs_column *columns = typed->interval     ? ibs_interval_columns
                                       : typed->moderation ? ibs_moderation_columns
                                                           : ibs_qp_columns;
    bool good = cli_labels_parse(&settings->labels, typed->labels, columns) && are_compatible(typed) &&
                cli_parse_count("--top", typed->top, 0, UINT64_MAX, &settings->top) &&
                parse_interval(typed->interval, &settings->interval_ns) && parse_grouping(typed->by, settings) &&
                parse_sort(typed->sort, settings) && cli_parse_link_speed(typed->link_speed, &settings->link_gbps);
    if (typed->top && settings->top == 0)
        settings->top = UINT64_MAX;
    return good;
}

/* The input wants to know before the options are parsed. */
static bool mentions_interval(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (g_str_has_prefix(argv[i], "--interval"))
            return true;
    return false;
}

struct cli_input *cli_stats_parse(int argc, char **argv, struct cli_stats_settings *settings, enum cli_status *status)
{
    struct typed typed = {0};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &typed.json, "Everything as JSON; with --interval, an object a line", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &typed.csv, "The main table as CSV, with every column", NULL},
        {"label", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed.labels,
         "With --csv, one more column with this value in each row", "NAME=VALUE"},
        {"sort", 0, 0, G_OPTION_ARG_STRING, &typed.sort,
         "Order by a heading of the table or of --csv, such as retrans or ack-p99", "COLUMN"},
        {"reverse", 0, 0, G_OPTION_ARG_NONE, &typed.reverse, "Turn the order round", NULL},
        {"top", 0, 0, G_OPTION_ARG_STRING, &typed.top, "Show the first N rows (0: all; on a terminal, 20)", "N"},
        {"wide", 0, 0, G_OPTION_ARG_NONE, &typed.wide, "Show the columns that the terminal has no room for", NULL},
        {"by", 0, 0, G_OPTION_ARG_STRING, &typed.by, "A row for each qp, or for each host and its peer", "qp|host"},
        {"interval", 0, 0, G_OPTION_ARG_STRING, &typed.interval,
         "Throughput, retransmissions and congestion in each interval, such as 10ms", "TIME"},
        {"moderation", 0, 0, G_OPTION_ARG_NONE, &typed.moderation,
         "Estimate each host's interrupts under the rdma_dim profiles (experimental)", NULL},
        cli_link_speed_option(&typed.link_speed),
        {0},
    };
    const struct cli_reading_command command = {
        .usage = {.operands = "FILE...",
                  .summary = "Shows what each queue pair sent, sums up the management traffic, and says what is wrong.",
                  .examples = "  ibscope stats job.pcap\n"
                              "  ibscope stats --sort retrans --top 10 job.pcap\n"
                              "  ibscope stats --interval 10ms --by qp --csv job.pcap\n"
                              "  ibscope stats --json --fail-on warning job.pcap.zst\n"
                              "  ibdump -w - | ibscope stats -\n",
                  .options = options},
        .offers_fail_on = true,
        .prints_while_reading = mentions_interval(argc, argv),
    };
    struct cli_input *input = cli_input_new(&command, argc, argv, status);
    if (input && !settle(&typed, settings)) {
        cli_labels_clear(&settings->labels);
        *status = cli_input_close(g_steal_pointer(&input), CLI_FAILED);
    }
    g_strfreev(typed.labels);
    char *texts[] = {typed.sort, typed.top, typed.by, typed.interval, typed.link_speed};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    return input;
}

size_t cli_stats_shown_rows(const struct cli_stats_settings *settings, size_t count, size_t on_terminal)
{
    if (settings->top)
        return (size_t)MIN(settings->top, count);
    return settings->format == CLI_STATS_TEXT && cli_output_is_terminal() ? MIN(count, on_terminal) : count;
}
