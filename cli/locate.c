/* ibscope locate: joins captures of the same traffic from several points, and names the place of each fault. */
#include "cli/input/options.h"
#include "cli/locate/points.h"
#include "cli/render/findings.h"
#include "cli/render/output.h"
#include "cli/render/prose.h"
#include "cli/stats/layout.h"

enum {
    SCHEMA = 1,
    USUAL_ROWS = 20
};

struct options {
    gboolean json;
    char *top, *fail_on, *bpf, *roce_port;
};

static void print_json(const struct cli_points *points)
{
    struct ibs_json json = {.text = cli_output(), .files = (const char *const *)points->files};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", SCHEMA);
    cli_json_rows(&json, "paths", &(struct ibs_schema){.columns = ibs_point_path_columns}, points->located->paths);
    for (enum cli_path_section_kind kind = 0; kind < CLI_PATH_SECTIONS; kind++) {
        struct cli_path_section section = cli_path_section_of(points, kind);
        cli_json_table(&json, section.key, &section.table);
    }
    cli_json_rows(&json, "findings", &(struct ibs_schema){.columns = ibs_placed_finding_columns},
                  points->located->findings);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

/* "a ---> mid --[ 24 lost ]--> b", broken in front of a hop where the terminal ends. */
static void append_path(GString *text, const struct ibs_located *located, const struct ibs_point_path *path)
{
    cli_append_path_title(g_string_append(text, "  "), path);
    g_string_append_printf(text, "\n    %s", path->points[0]->name);
    size_t column = 4 + cli_text_width(path->points[0]->name, strlen(path->points[0]->name));
    for (uint32_t place = 1; place <= path->length; place++) {
        g_autoptr(GString) arrow = g_string_new("--[ ");
        enum ibs_severity severity = cli_append_faults(arrow, located, path, place);
        bool is_faulty = arrow->len > strlen("--[ ");
        if (place == path->length && !is_faulty)
            break;
        ibs_append(is_faulty ? arrow : g_string_truncate(arrow, 0), is_faulty ? " ]-->" : "--->");
        const char *name = place < path->length ? path->points[place]->name : "the receiver";
        size_t width = arrow->len + cli_text_width(name, strlen(name)) + 2;
        if (cli_output_width() && column + width > cli_output_width()) {
            ibs_append(text, "\n     ");
            column = 5;
        }
        cli_append_styled(g_string_append_c(text, ' '), is_faulty ? cli_severity_style(severity) : CLI_DIM, arrow->str);
        ibs_append(g_string_append_c(text, ' '), name);
        column += width;
    }
    ibs_append_char(text, '\n');
}

static void print_text(const struct cli_points *points, size_t most_rows)
{
    const struct ibs_located *located = points->located;
    cli_append_styled(cli_output(), CLI_BOLD, "Paths");
    ibs_append_char(cli_output(), '\n');
    for (guint i = 0; i < MIN(located->paths->len, most_rows); i++)
        append_path(cli_output(), located, located->paths->pdata[i]);
    cli_print_omission(located->paths->len - MIN(located->paths->len, most_rows));
    for (enum cli_path_section_kind kind = 0; kind < CLI_PATH_SECTIONS; kind++) {
        struct cli_path_section section = cli_path_section_of(points, kind);
        size_t count = section.table.count;
        if (!count)
            continue;
        section.table.count = kind == CLI_POINTS ? count : MIN(count, most_rows);
        cli_print_title(section.title, section.remark, cli_output_width());
        cli_print_table(&section.table, cli_output_width(), NULL);
        cli_print_omission(count - section.table.count);
    }
    g_autoptr(GPtrArray) findings = cli_points_findings(points);
    cli_append_findings(g_string_append_c(cli_output(), '\n'), findings, (const char *const *)points->files);
}

static enum cli_status run(const struct options *options, const char *const *operands)
{
    enum ibs_severity fail_on = IBS_INFO;
    uint64_t top = USUAL_ROWS;
    if (options->fail_on && !ibs_severity_parse(options->fail_on, &fail_on))
        return cli_fail("--fail-on takes info, warning, error or critical, not '%s'", options->fail_on);
    if (!cli_parse_count("--top", options->top, 0, UINT32_MAX, &top))
        return CLI_FAILED;
    uint16_t roce_port;
    if (!cli_parse_roce_port(options->roce_port, &roce_port))
        return CLI_FAILED;
    struct cli_points points;
    cli_points_init(&points, operands, roce_port);
    enum cli_status status = cli_points_join(&points, options->bpf);
    if (status != CLI_FAILED) {
        if (options->json)
            print_json(&points);
        else
            print_text(&points, top ? top : SIZE_MAX);
        g_autoptr(GPtrArray) findings = cli_points_findings(&points);
        if (options->fail_on && findings->len && ((struct ibs_finding *)findings->pdata[0])->severity >= fail_on)
            status = cli_worse_status(status, CLI_FAIL_ON_REACHED);
    }
    cli_points_clear(&points);
    return cli_worse_status(status, cli_output_finish());
}

enum cli_status cli_locate(int argc, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "One JSON document", NULL},
        {"top", 0, 0, G_OPTION_ARG_STRING, &options.top, "The rows of each table in the text; 0 for all (20)", "N"},
        {"fail-on", 0, 0, G_OPTION_ARG_STRING, &options.fail_on,
         "Exit with 1 at this severity or above: info, warning, error or critical", "SEVERITY"},
        {"filter", 'f', 0, G_OPTION_ARG_STRING, &options.bpf, "Drop what this BPF filter rejects, at every point",
         "BPF"},
        CLI_ROCE_PORT_OPTION(&options.roce_port),
        {0},
    };
    const struct cli_usage usage = {
        .operands = "[NAME=]FILE[@VIEW]...",
        .summary =
            "Joins captures of the same traffic from several points, in any order and on their own clocks, and "
            "says which hop loses, delays, reorders or re-marks packets. Files under one NAME are one point. "
            "A VIEW picks a mirror from a file, by the switch's address, the ERSPAN session, and ingress or egress; "
            "a file that is given alone is split so.",
        .examples = "  ibscope locate node1.pcap node2.pcap\n"
                    "  ibscope locate client=c.pcap spine=mirror.pcapng server=s.pcap.zst\n"
                    "  ibscope locate in=erspan.pcap@5,ingress out=erspan.pcap@5,egress server=s.pcap\n"
                    "  ibscope locate --json a=a.0.pcap a=a.1.pcap b=b.pcap\n",
        .options = entries};
    enum cli_status status = CLI_DONE;
    g_auto(GStrv) operands = NULL;
    if (cli_parse_options(&usage, NULL, argc, argv, &operands, &status))
        status = run(&options, (const char *const *)operands);
    g_free(options.top);
    g_free(options.fail_on);
    g_free(options.bpf);
    g_free(options.roce_port);
    return status;
}
