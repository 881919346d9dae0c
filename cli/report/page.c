/* The page itself: its heading, which is plain HTML, and the order of its parts. */
#include "cli/input/signals.h"
#include "cli/report/report.h"
#include "cli/stats/overview.h"

enum {
    FILES_NAMED = 3,
    FILES_IN_COMMAND = 20
};

#define END_OF_HEADER "</header>\n<nav></nav>\n<main>\n"
#define FILTER_CAVEAT "<p class=\"caveat\">A BPF filter dropped packets before the analysis.</p>\n"

static const unsigned char style[] = {
#include "embedded/report.css.inc"
    0};

/* In the order in which they run. */
/* clang-format off */
static const unsigned char script[] = {
#include "embedded/elements.js.inc"
#include "embedded/plot.js.inc"
#include "embedded/search.js.inc"
#include "embedded/tables.js.inc"
#include "embedded/timeline.js.inc"
#include "embedded/traces.js.inc"
#include "embedded/latency.js.inc"
#include "embedded/pairs.js.inc"
#include "embedded/map.js.inc"
#include "embedded/fabric.js.inc"
#include "embedded/incidents.js.inc"
#include "embedded/panels.js.inc"
#include "embedded/paths.js.inc"
#include "embedded/report.js.inc"
    0};
/* clang-format on */

void cli_report_markup(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    ibs_append(page, markup);
}

static char *title_of(char *const *names)
{
    GString *title = g_string_new(NULL);
    size_t count = g_strv_length((char **)names);
    for (size_t i = 0; i < MIN(count, FILES_NAMED); i++) {
        const char *name = g_str_equal(names[i], "-") ? "standard input" : names[i];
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
    cli_report_markup(page,
                      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                      "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
                      "<link rel=\"icon\" href=\"data:,\">\n<title>%s: ibscope report</title>\n",
                      digest, title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n", (const char *)style);
}

static void append_damage(GString *page, const struct ibs_error *error, struct cli_report_names *names)
{
    g_autoptr(GString) words = cli_report_reword(names, error->message);
    g_autoptr(GString) message = g_string_new(NULL);
    ibs_append_escaped(message, words->str, words->len);
    cli_report_markup(page, "<p class=\"caveat\">The capture was not read to its end: %s</p>\n", message->str);
}

static void append_caveats(GString *page, const struct cli_input *input, struct cli_report_names *names)
{
    const struct ibs_error *error = ibs_scan_error(cli_input_scan(input));
    if (error->fault != IBS_FAULT_NONE) {
        append_damage(page, error, names);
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
    cli_report_markup(page, "<body>\n<header>\n<p class=\"brand\">ibscope report</p>\n<h1>%s</h1>\n<p>%s.</p>\n", title,
                      overview);
}

static void append_header(GString *page, const struct cli_input *input, struct cli_report_names *names)
{
    g_autofree char *title = title_of(names->files);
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
    append_caveats(page, input, names);
    ibs_append(page, END_OF_HEADER);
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

/* The inputs as a shell takes them, for the commands that the page suggests. */
static void write_operands(struct ibs_json *json, const struct cli_input *input, char *const *files)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool are_files = !ibs_scan_is_stream(cli_input_scan(input)) && g_strv_length((char **)files) <= FILES_IN_COMMAND;
    for (size_t i = 0; are_files && files[i]; i++) {
        bool is_plain = g_regex_match_simple("^\\w[\\w./+-]*\\z", files[i], G_REGEX_RAW, 0);
        g_autofree char *quoted = g_shell_quote(files[i]);
        g_string_append_printf(text, is_plain ? " %s" : " ./%s", is_plain ? files[i] : quoted);
    }
    ibs_json_string(json, "operands", are_files ? text->str + 1 : "FILE...");
}

void cli_report_page(GString *page, const struct cli_report *report)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    struct cli_report_names names;
    cli_report_names_init(&names, cli_input_names(report->input),
                          ibs_management_fabric(ibs_analysis_management(analysis)));
    append_header(page, report->input, &names);
    cli_report_findings(page, report->findings, &names, analysis);
    struct ibs_json json = begin_data(page, cli_report_several_files(&names));
    write_operands(&json, report->input, names.files);
    g_autoptr(GArray) qps = cli_report_tables(&json, report, &names);
    cli_report_fabric(&json, analysis, &names);
    cli_report_plots(&json, report, qps);
    end_page(&json);
    cli_report_names_clear(&names);
}

void cli_report_path_page(GString *page, const struct cli_points *points, bool filtered)
{
    struct cli_report_names names;
    cli_report_names_init(&names, (const char *const *)points->files, NULL);
    g_autofree char *title = title_of(names.files);
    g_autofree char *overview = g_strdup_printf("The same traffic at %u points. Times count from the first packet that "
                                                "two of them share",
                                                points->located->points->len);
    begin_page(page, title, overview);
    if (points->error.fault)
        append_damage(page, &points->error, &names);
    ibs_append(page, filtered ? FILTER_CAVEAT END_OF_HEADER : END_OF_HEADER);
    g_autoptr(GPtrArray) findings = cli_points_findings(points);
    cli_report_findings(page, findings, &names, NULL);
    struct ibs_json json = begin_data(page, cli_report_several_files(&names));
    cli_report_path_tables(&json, points, &names);
    cli_report_paths(&json, points->located);
    end_page(&json);
    cli_report_names_clear(&names);
}
