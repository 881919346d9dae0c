/* Ranks the rows by what they sent since the last drawing, and draws one screen of them. */
#include "cli/stats/top.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "cli/stats/layout.h"
#include "cli/stats/listing.h"
#include "cli/stats/overview.h"
#include "cli/stats/qp_views.h"

enum {
    USUAL_HEIGHT = 24,
    MOST_LINES = 60, /* keeps a drawing within the output's buffer */
    FINDINGS_SHOWN = 3,
    /* Drawing takes at most this share of the time, so that very many QPs cost no packets. */
    TIME_SHARE = 20,
};

/* What a row had sent, by its id. The first frame tells a row from an earlier one with the same id. */
struct reading {
    ibs_frame_id first_frame;
    uint64_t wire_bytes, recent_bytes;
};

struct cli_top {
    const struct cli_input *input;
    const struct cli_stats_settings *settings;
    GArray *readings;
    int64_t drawn_us, due_us;
    size_t lines;
};

struct top_row {
    struct ibs_host_row row;
    uint64_t recent_bytes;
    int64_t elapsed_ns;
    const struct cli_top *top;
    struct cli_table source;
};

static bool read_recent_rate(const void *record, struct ibs_cell *cell)
{
    const struct top_row *row = record;
    return ibs_cell_set_bit_rate(cell, row->recent_bytes, row->elapsed_ns);
}

struct cli_top *cli_top_new(const struct cli_input *input, const struct cli_stats_settings *settings)
{
    struct cli_top *top = g_new(struct cli_top, 1);
    int64_t now_us = g_get_monotonic_time();
    *top = (struct cli_top){.input = input,
                            .settings = settings,
                            .readings = g_array_new(FALSE, TRUE, sizeof(struct reading)),
                            .drawn_us = now_us,
                            .due_us = now_us + G_USEC_PER_SEC};
    return top;
}

static void erase(struct cli_top *top)
{
    if (top->lines > 0)
        g_string_append_printf(cli_output(), "\r\033[%zuA\033[J", top->lines);
}

void cli_top_free(struct cli_top *top)
{
    erase(top);
    g_array_unref(top->readings);
    g_free(top);
}

static uint64_t take_reading(const struct ibs_qp_row *row, void *context)
{
    GArray *readings = context;
    if (row->id >= readings->len)
        g_array_set_size(readings, row->id + 1);
    struct reading *last = &g_array_index(readings, struct reading, row->id);
    bool same = last->first_frame == row->first_frame && last->wire_bytes <= row->wire_bytes;
    *last = (struct reading){row->first_frame, row->wire_bytes, row->wire_bytes - (same ? last->wire_bytes : 0)};
    return last->recent_bytes;
}

static const void *fetch(void *rows, size_t index)
{
    struct top_row *row = rows;
    row->row = *(const struct ibs_host_row *)row->source.record(row->source.rows, index);
    row->recent_bytes = g_array_index(row->top->readings, struct reading, row->row.sum.id).recent_bytes;
    return row;
}

static void print_busiest(struct cli_top *top, size_t rows, int64_t elapsed_us)
{
    static const struct ibs_column now = {"NOW", IBS_UNIT_BITS_PER_SECOND, .read = read_recent_rate};
    static const struct ibs_leaf now_leaf = {"NOW", IBS_UNIT_BITS_PER_SECOND, {&now}, 1};
    const struct cli_stats_settings *settings = top->settings;
    struct cli_listing *listing = cli_listing_new(top->input, settings->grouping == IBS_BY_HOST);
    cli_listing_rank(listing, take_reading, top->readings);
    if (settings->sorted)
        cli_listing_sort(listing, &settings->sort, settings->reverse);
    struct top_row row = {
        .elapsed_ns = elapsed_us * 1000, .top = top, .source = cli_listing_table(listing, cli_traffic_view)};
    struct cli_table table = row.source;
    table.count = MIN(rows, cli_stats_shown_rows(settings, table.count, rows));
    table.record = fetch;
    table.rows = &row;
    cli_print_table(&table, cli_output_width(), &now_leaf);
    cli_listing_free(listing);
}

static void print_findings(const struct ibs_analysis *analysis)
{
    g_autoptr(GPtrArray) findings = ibs_analysis_findings(analysis);
    for (guint i = 0; i < MIN(findings->len, FINDINGS_SHOWN); i++) {
        const struct ibs_finding *finding = findings->pdata[i];
        cli_append_styled(cli_output(), cli_severity_style(finding->severity), ibs_severity_key(finding->severity));
        g_string_append_printf(cli_output(), ": %s (%" G_GUINT64_FORMAT ")\n", ibs_finding_types[finding->kind].title,
                               finding->count);
    }
}

/* Cuts the output after `most` lines, and returns how many it has. */
static size_t keep_lines(size_t start, size_t most)
{
    GString *out = cli_output();
    size_t lines = 0;
    size_t end = start;
    for (; end < out->len && lines < most; end++)
        lines += out->str[end] == '\n';
    g_string_truncate(out, end);
    return lines;
}

static void draw(struct cli_top *top, int64_t elapsed_us)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    size_t lines = MIN(size.ws_row > 1 ? size.ws_row - 1U : USUAL_HEIGHT - 1U, MOST_LINES);
    g_autoptr(GString) overview = g_string_new(NULL);
    cli_append_capture_overview(overview, top->input);

    erase(top);
    /* With wrapping off, a line takes one row however narrow the terminal has become. */
    ibs_append(cli_output(), "\033[?7l");
    size_t start = cli_output()->len;
    cli_append_wrapped(cli_output(), "", overview->str, cli_output_width());
    print_findings(cli_input_analysis(top->input));
    ibs_append_char(cli_output(), '\n');
    print_busiest(top, lines, elapsed_us);
    top->lines = keep_lines(start, lines);
    ibs_append(cli_output(), "\033[?7h");
    cli_output_flush();
}

void cli_top_update(struct cli_top *top)
{
    int64_t now_us = g_get_monotonic_time();
    if (now_us < top->due_us)
        return;
    draw(top, now_us - top->drawn_us);
    top->drawn_us = now_us;
    top->due_us = now_us + MAX(G_USEC_PER_SEC, TIME_SHARE * (g_get_monotonic_time() - now_us));
}
