/* Streams the intervals as a table, CSV or JSON lines. */
#include "cli/stats/intervals.h"

#include "cli/render/output.h"
#include "cli/stats/layout.h"
#include "cli/stats/qp_views.h"

enum {
    NANOSECOND_DIGITS = 9
};

struct printer {
    const struct cli_stats_settings *settings;
    const struct ibs_analysis *analysis;
    struct cli_table table;
    struct cli_layout *layout;
    bool headed;
};

/* The decimal places that a number of seconds needs. */
static unsigned digits_of(int64_t duration_ns)
{
    unsigned digits = NANOSECOND_DIGITS;
    for (; digits > 0 && duration_ns % 10 == 0; duration_ns /= 10)
        digits--;
    return digits;
}

static bool read_seconds(const void *record, struct ibs_cell *cell)
{
    const struct ibs_interval_row *row = record;
    g_string_append_printf(cell->text, "%*.*f", (int)sizeof "SECONDS" - 1, (int)digits_of(row->length_ns),
                           (double)row->offset_ns / 1e9);
    return true;
}

/* clang-format off */
#define WATCHED .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_TROUBLE
static const struct cli_shown view[] = {
    {"SECONDS",   .derived = {.unit = IBS_UNIT_TEXT, .read = read_seconds}},
    CLI_SHOWN_ENDS,
    {"PACKETS",   "packets",                 2, .traits = CLI_SHOWN_ALWAYS},
    {"WIRE",      "wire_bits_per_second",    4, .traits = CLI_SHOWN_ALWAYS},
    {"GOODPUT",   "goodput_bits_per_second", 0, .traits = CLI_SHOWN_ALWAYS},
    {"RETRANS",   "retransmitted_packets",   1, WATCHED},
    {"NAKS",      "naks",                    3, WATCHED},
    {"RNR",       "rnr_naks",                3, WATCHED},
    {"ECN",       "congested_packets",       2, WATCHED},
    {"CNPS",      "cnps",                    3, WATCHED},
    {"PAUSES",    "pause_frames",            5, WATCHED},
    {"TRAPS",     "notices",                 6, WATCHED},
    {0},
};
/* clang-format on */

static const void *row_at(void *rows, size_t index)
{
    return (const struct ibs_interval_row *)rows + index;
}

static void print_rows(void *context, const struct ibs_interval_row *rows, size_t count)
{
    struct printer *printer = context;
    struct cli_table *table = &printer->table;
    const struct cli_stats_settings *settings = printer->settings;
    table->schema.time_digits =
        MAX(ibs_analysis_counts(printer->analysis)->time_digits, digits_of(settings->interval_ns));
    table->rows = (void *)rows;
    table->count = cli_stats_shown_rows(settings, count, count);
    if (settings->format == CLI_STATS_JSON) {
        cli_json_table_lines(table);
    } else if (settings->format == CLI_STATS_CSV) {
        if (!printer->headed)
            cli_csv_heading(table, &settings->labels);
        cli_csv_rows(table, &settings->labels);
    } else {
        if (cli_layout_fit(printer->layout, table) || !printer->headed)
            cli_layout_heading(printer->layout);
        cli_layout_rows(printer->layout, table);
    }
    printer->headed = true;
}

static void take_briefs(void *intervals, const struct ibs_brief *briefs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ibs_intervals_feed(intervals, &briefs[i], true);
}

static void read_intervals(struct cli_input *input, struct ibs_intervals *intervals)
{
    const struct ibs_packet *packet = NULL;
    const struct ibs_scan *scan = cli_input_scan(input);
    cli_input_take_briefs(input, (struct ibs_brief_taker){take_briefs, intervals});
    for (enum ibs_scan_step step; (step = cli_input_next_to_select(input, &packet)) != IBS_SCAN_END;) {
        if (step == IBS_SCAN_PACKET) {
            struct ibs_brief brief = ibs_brief_of(packet);
            ibs_intervals_feed(intervals, &brief, cli_input_selects(input, packet));
        } else if (ibs_scan_is_stream(scan)) {
            ibs_intervals_flush(intervals, ibs_scan_now_ns(scan));
        }
    }
}

void cli_stats_print_intervals(struct cli_input *input, const struct cli_stats_settings *settings)
{
    static const unsigned omitted[] = {[IBS_IN_TOTAL] = IBS_COLUMN_OF_QP | IBS_COLUMN_OF_HOSTS,
                                       [IBS_BY_QP] = IBS_COLUMN_OF_TOTAL,
                                       [IBS_BY_HOST] = IBS_COLUMN_OF_TOTAL | IBS_COLUMN_OF_QP};
    struct printer printer = {
        .settings = settings,
        .analysis = cli_input_analysis(input),
        .table = {.schema = {.columns = ibs_interval_columns, .omitted = omitted[settings->grouping]},
                  view,
                  .record = row_at}};
    printer.layout = cli_layout_new(&printer.table, settings->width, NULL);
    cli_layout_reserve(printer.layout);
    struct ibs_intervals *intervals = ibs_intervals_new(&(struct ibs_interval_options){
        settings->interval_ns, settings->grouping, ibs_analysis_qps(printer.analysis), print_rows, &printer});
    read_intervals(input, intervals);
    if (cli_input_has_results(input)) {
        ibs_intervals_flush(intervals, INT64_MAX);
        if (!printer.headed)
            print_rows(&printer, NULL, 0);
    }
    if (ibs_intervals_late_packets(intervals))
        cli_say("warning: packets whose times go back count in the interval then open (%" G_GUINT64_FORMAT
                " of them); reordercap sorts a capture by time",
                ibs_intervals_late_packets(intervals));
    ibs_intervals_free(intervals);
    cli_layout_free(printer.layout);
}
