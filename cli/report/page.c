/* The page itself. Its heading and findings are plain HTML, so that they show where a viewer blocks scripts. */
#include "cli/input/signals.h"
#include "cli/render/prose.h"
#include "cli/report/report.h"
#include "cli/stats/overview.h"

enum {
    FILES_NAMED = 3
};

#define FILTER_CAVEAT "<p class=\"caveat\">A BPF filter dropped packets before the analysis.</p>\n"

static const unsigned char style[] = {
#include "embedded/report.css.inc"
    0};

/* In the order in which they run. */
/* clang-format off */
static const unsigned char script[] = {
#include "embedded/elements.js.inc"
#include "embedded/axes.js.inc"
#include "embedded/tables.js.inc"
#include "embedded/timeline.js.inc"
#include "embedded/traces.js.inc"
#include "embedded/latency.js.inc"
#include "embedded/fabric.js.inc"
#include "embedded/paths.js.inc"
#include "embedded/report.js.inc"
    0};
/* clang-format on */

/* Every argument is escaped. */
G_GNUC_PRINTF(2, 3) static void append_markup(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    ibs_append(page, markup);
}

/* Without their folders, which a reader of the report has no use for. */
static char *title_of(const char *const *names)
{
    GString *title = g_string_new(NULL);
    size_t count = g_strv_length((char **)names);
    for (size_t i = 0; i < MIN(count, FILES_NAMED); i++) {
        g_autofree char *name = g_str_equal(names[i], "-") ? g_strdup("standard input") : g_path_get_basename(names[i]);
        ibs_append(title, i ? ", " : "");
        ibs_append_escaped(title, name, strlen(name));
    }
    if (count > FILES_NAMED)
        g_string_append_printf(title, " and %zu more", count - FILES_NAMED);
    return g_string_free(title, FALSE);
}

static char *script_digest(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    size_t size = sizeof digest;
    g_checksum_update(checksum, script, sizeof script - 1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void append_head(GString *page, const char *title)
{
    g_autofree char *digest = script_digest();
    append_markup(page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                  "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n<title>%s: ibscope report</title>\n",
                  digest, title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n", (const char *)style);
}

static void append_damage(GString *page, const struct ibs_error *error)
{
    g_autoptr(GString) message = g_string_new(NULL);
    ibs_append_escaped(message, error->message, strlen(error->message));
    append_markup(page, "<p class=\"caveat\">The capture was not read to its end: %s</p>\n", message->str);
}

static void append_caveats(GString *page, const struct cli_input *input)
{
    const struct ibs_error *error = ibs_scan_error(cli_input_scan(input));
    if (error->fault != IBS_FAULT_NONE) {
        append_damage(page, error);
    } else if (cli_stop_requested() && !ibs_scan_is_stream(cli_input_scan(input))) {
        ibs_append(page, "<p class=\"caveat\">The capture was not read to its end: ibscope was interrupted.</p>\n");
    }
    if (cli_input_is_selective(input))
        ibs_append(page, "<p class=\"caveat\">The tables and plots show a selection of the packets. "
                         "The findings and the fabric cover the whole capture.</p>\n");
    if (ibs_analysis_options(cli_input_analysis(input))->filtered)
        ibs_append(page, FILTER_CAVEAT);
}

/* Up to where the caveats go. */
static void begin_page(GString *page, const char *title, const char *overview)
{
    append_head(page, title);
    append_markup(page, "<body>\n<header>\n<p class=\"brand\">ibscope report</p>\n<h1>%s</h1>\n<p>%s.</p>\n", title,
                  overview);
}

static void append_header(GString *page, const struct cli_input *input, const char *title)
{
    const struct ibs_capture_counts *counts = ibs_analysis_counts(cli_input_analysis(input));
    g_autoptr(GString) overview = g_string_new(NULL);
    cli_append_capture_overview(overview, input);
    if (counts->frames > 0) {
        ibs_append(overview, ". Times count from ");
        ibs_append_time(overview, counts->first_ns, counts->time_digits);
    }
    if (cli_input_files(input))
        ibs_append(overview, ". In tables and plots, 2:40 is frame 40 of the second file, in the order of their times");
    begin_page(page, title, overview->str);
    append_caveats(page, input);
}

static void append_finding(GString *page, const struct ibs_finding *finding, const char *const *files)
{
    const struct ibs_finding_type *type = &ibs_finding_types[finding->kind];
    const char *severity = ibs_severity_key(finding->severity);
    guint named = finding->subjects ? finding->subjects->len : 0;
    g_autoptr(GString) evidence = g_string_new(type->key);
    if (finding->frame) {
        ibs_append(evidence, ", ");
        cli_append_frame(evidence, finding->frame, files);
    }
    append_markup(page,
                  "<article class=\"finding %s\">\n<h3><span class=\"badge\">%s</span> %s <small>%s</small></h3>\n"
                  "<p>%s</p>\n<ul>",
                  severity, severity, type->title, evidence->str, finding->message);
    for (guint i = 0; i < named; i++)
        append_markup(page, "<li>%s</li>", (const char *)finding->subjects->pdata[i]);
    if (finding->subject_count > named)
        append_markup(page, "<li>and %" G_GUINT64_FORMAT " more</li>", finding->subject_count - named);
    ibs_append(page, "</ul>\n");
    if (finding->advice && *finding->advice)
        append_markup(page, "<p><b>Check next:</b> %s</p>\n", finding->advice);
    ibs_append(page, "</article>\n");
}

/* A trap is no finding, yet a reader who stops here must hear of it. */
static void append_notice_hint(GString *page, const struct ibs_analysis *analysis)
{
    uint64_t notices = ibs_management_notice_totals(ibs_analysis_management(analysis))->notices;
    if (notices == 0)
        return;
    ibs_append(page, "<p>The fabric also sent <a href=\"#management\">");
    ibs_append_count(page, notices, "notice");
    ibs_append(page, "</a> of its own.</p>\n");
}

/* Ends the header. `analysis` is NULL for several points. */
static void append_findings(GString *page, const GPtrArray *findings, const char *const *files,
                            const struct ibs_analysis *analysis)
{
    size_t limit = page->len + CLI_REPORT_FINDINGS_BYTES;
    guint shown = 0;
    ibs_append(page, "</header>\n<nav></nav>\n<main>\n<section id=\"findings\">\n<h2>Findings</h2>\n");
    for (; shown < findings->len; shown++) {
        size_t start = page->len;
        append_finding(page, findings->pdata[shown], files);
        if (page->len > limit) {
            g_string_truncate(page, start);
            break;
        }
    }
    if (findings->len == 0)
        ibs_append(page, "<p class=\"finding\">None.</p>\n");
    if (analysis)
        append_notice_hint(page, analysis);
    if (shown < findings->len)
        append_markup(page, "<p class=\"left-out\">Left out: %u further findings, which ibscope %s lists.</p>\n",
                      findings->len - shown, analysis ? "stats" : "locate");
    ibs_append(page, "</section>\n");
}

/* Ends what shows without scripts. */
static struct ibs_json begin_data(GString *page, const char *const *files)
{
    struct ibs_json json = {.text = page, .files = files, .in_html = true};
    ibs_append(page, "<noscript><p class=\"caveat\">The tables and plots need JavaScript.</p></noscript>\n</main>\n"
                     "<footer>Made by ibscope " IBSCOPE_VERSION ". This file loads nothing from the network.</footer>\n"
                     "<script type=\"application/json\" id=\"data\">");
    ibs_json_begin_object(&json, NULL);
    return json;
}

static void end_page(struct ibs_json *json)
{
    ibs_json_end_object(json);
    g_string_append_printf(json->text, "</script>\n<script>%s</script>\n</body>\n</html>\n", (const char *)script);
}

void cli_report_page(GString *page, const struct cli_report *report)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    g_autofree char *title = title_of(cli_input_names(report->input));
    append_header(page, report->input, title);
    append_findings(page, report->findings, cli_input_files(report->input), analysis);
    struct ibs_json json = begin_data(page, cli_input_files(report->input));
    cli_report_tables(&json, report);
    cli_report_plots(&json, report);
    cli_report_fabric(&json, analysis);
    end_page(&json);
}

void cli_report_path_page(GString *page, const struct cli_points *points, bool filtered)
{
    const char *const *files = (const char *const *)points->files;
    g_autofree char *title = title_of(files);
    g_autofree char *overview = g_strdup_printf("The same traffic at %u points. Times count from the first packet that "
                                                "two of them share",
                                                points->located->points->len);
    begin_page(page, title, overview);
    if (points->error.fault)
        append_damage(page, &points->error);
    ibs_append(page, filtered ? FILTER_CAVEAT : "");
    g_autoptr(GPtrArray) findings = cli_points_findings(points);
    append_findings(page, findings, files, NULL);
    struct ibs_json json = begin_data(page, files);
    cli_report_path_tables(&json, points);
    cli_report_paths(&json, points->located);
    end_page(&json);
}
