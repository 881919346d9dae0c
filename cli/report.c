/* ibscope report: the findings, statistics, plots and fabric of a capture as one HTML file. */
#include "cli/report/report.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/fabric_files.h"
#include "cli/render/output.h"
#include "cli/stats/settings.h"

struct options {
    char *output, *link_speed;
    struct cli_fabric_files fabric_files;
};

/* Asked before the reading, which may take minutes, and without touching a report that is already there. */
static bool is_writable(const char *path)
{
    if (g_str_equal(path, "-"))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        errno = EISDIR;
    else if (access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK | X_OK) == 0))
        return true;
    cli_say("cannot write %s: %s", path, g_strerror(errno));
    return false;
}

static enum cli_status save(const char *path, const GString *page)
{
    if (g_str_equal(path, "-")) {
        ibs_append_len(cli_output(), page->str, page->len);
        return CLI_DONE;
    }
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(page->str, 1, page->len, file) == page->len;
    if (file && fclose(file) != 0)
        written = false;
    return written ? CLI_DONE : cli_fail("cannot write %s: %s", path, g_strerror(errno));
}

static void take_briefs(void *context, const struct ibs_brief *briefs, size_t count)
{
    struct cli_report *report = context;
    ibs_courses_feed(report->courses, briefs, count);
    ibs_traces_feed(report->traces, briefs, count);
}

static void read_all(struct cli_report *report)
{
    const struct ibs_packet *packet = NULL;
    cli_input_take_briefs(report->input, (struct ibs_brief_taker){take_briefs, report});
    for (enum ibs_scan_step step; (step = cli_input_next_to_select(report->input, &packet)) != IBS_SCAN_END;) {
        if (step == IBS_SCAN_PACKET && cli_chosen_take(report->chosen, packet)) {
            struct ibs_brief brief = ibs_brief_of(packet);
            take_briefs(report, &brief, 1);
        }
    }
}

static enum cli_status make_report(struct cli_input *input, const char *path)
{
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    struct cli_report report = {
        .input = input, .chosen = cli_chosen_new(input), .courses = ibs_courses_new(), .traces = ibs_traces_new()};
    enum cli_status status = CLI_FAILED;
    read_all(&report);
    if (cli_input_has_results(input)) {
        g_autoptr(GPtrArray) findings = ibs_analysis_findings(analysis);
        g_autoptr(GString) page = g_string_new(NULL);
        cli_input_note_findings(input, findings);
        report.findings = findings;
        cli_report_page(page, &report);
        status = save(path, page);
    }
    ibs_traces_free(report.traces);
    ibs_courses_free(report.courses);
    cli_chosen_free(report.chosen);
    return status;
}

static enum cli_status report_on_points(struct cli_input *input, const char *path)
{
    if (cli_input_is_selective(input))
        return cli_fail("a report on several points takes no selector: narrow it with -f");
    struct cli_points points;
    cli_points_init(&points, cli_input_names(input), cli_input_roce_port(input));
    for (char **file = points.files; *file; file++)
        cli_input_also_reads(input, *file);
    enum cli_status status = CLI_FAILED;
    if (cli_input_allows_output(input, path) && is_writable(path))
        status = cli_points_join(&points, cli_input_filter(input));
    if (status != CLI_FAILED) {
        g_autoptr(GPtrArray) findings = cli_points_findings(&points);
        g_autoptr(GString) page = g_string_new(NULL);
        cli_input_note_findings(input, findings);
        cli_report_path_page(page, &points, cli_input_filter(input) != NULL);
        status = cli_worse_status(status, save(path, page));
    }
    cli_points_clear(&points);
    return status;
}

static enum cli_status run(struct cli_input *input, const struct options *options)
{
    struct ibs_analysis_options analysis = {0};
    if (!options->output || !*options->output)
        return cli_fail("name the report with -o, such as -o report.html, or -o - for standard output");
    cli_fabric_files_protect(&options->fabric_files, input);
    if (cli_names_points(cli_input_names(input)))
        return report_on_points(input, options->output);
    cli_input_ask(input, IBS_ASKS_IF_RESENT);
    if (!cli_parse_link_speed(options->link_speed, &analysis.link_gbps) ||
        !cli_input_allows_output(input, options->output) || !is_writable(options->output) ||
        !cli_input_open(input, &analysis))
        return CLI_FAILED;
    struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(cli_input_analysis(input)));
    return cli_fabric_files_load(&options->fabric_files, fabric) ? make_report(input, options->output) : CLI_FAILED;
}

enum cli_status cli_report(int argc, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output, "The HTML file to write; - for standard output",
         "FILE"},
        cli_link_speed_option(&options.link_speed),
        CLI_FABRIC_FILES_OPTIONS(&options.fabric_files),
        {0},
    };
    const struct cli_reading_command command = {
        .usage = {.operands = "[NAME=]FILE...",
                  .summary =
                      "Writes the findings, statistics, plots and fabric of a capture as one HTML file, "
                      "which loads nothing from the network. With NAME=FILE, it draws what 'ibscope locate' finds.",
                  .examples = "  ibscope report -o report.html job.pcap\n"
                              "  ibscope report -o node7.html --host 192.0.2.7 job.pcap.zst\n"
                              "  ibscope report -o path.html client=c.pcap server=s.pcap\n"
                              "  ssh node7 cat job.pcap | ibscope report -o report.html -\n",
                  .options = entries},
        .offers_fail_on = true,
        .reads_logs = true,
        .writes_files = true,
    };
    enum cli_status status = CLI_DONE;
    struct cli_input *input = cli_input_new(&command, argc, argv, &status);
    if (input)
        status = cli_input_close(input, run(input, &options));
    g_free(options.output);
    g_free(options.link_speed);
    cli_fabric_files_clear(&options.fabric_files);
    return status;
}
