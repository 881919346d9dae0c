/* ibscope explain: what a failed job's errors mean, and which host they have in common. */
#include <unistd.h>

#include "cli/explain/text.h"
#include "cli/input/input.h"
#include "cli/render/output.h"
#include "lib/records/record_json.h"
#include "lib/records/results.h"

enum {
    SCHEMA = 1,
    USUAL_ROWS = 10,
    TIME_DIGITS = 6
};

static void print_json(const struct cli_job_inputs *inputs)
{
    struct ibs_json json = {.text = cli_output()};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", SCHEMA);
    ibs_json_record_members(&json, &(struct ibs_schema){ibs_job_columns, .time_digits = TIME_DIGITS}, inputs->job);
    ibs_json_begin_array(&json, "findings");
    for (guint i = 0; i < inputs->recordings->len; i++) {
        const struct cli_job_recording *recording = inputs->recordings->pdata[i];
        json.files = (const char *const *)recording->files->pdata;
        for (guint n = 0; recording->findings && n < recording->findings->len; n++)
            ibs_json_record(&json, NULL, &(struct ibs_schema){.columns = ibs_finding_columns},
                            recording->findings->pdata[n]);
    }
    ibs_json_end_array(&json);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

static enum cli_status run(char **names, bool json, const char *typed_top, const char *typed_port)
{
    uint16_t roce_port;
    uint64_t top = USUAL_ROWS;
    if (!names[0])
        return cli_fail("no input: name the job's logs, or - for standard input; see 'ibscope explain --help'");
    if (g_strv_contains((const char *const *)names, "-") && isatty(STDIN_FILENO))
        return cli_fail("standard input is a terminal: pipe a log into it, or name a file");
    if (!cli_parse_count("--top", typed_top, 0, UINT32_MAX, &top) || !cli_parse_roce_port(typed_port, &roce_port) ||
        !cli_output_spares("-", names))
        return CLI_FAILED;
    struct cli_job_inputs inputs;
    enum cli_status status = cli_job_inputs_read(&inputs, names, roce_port);
    if (status != CLI_FAILED && json)
        print_json(&inputs);
    else if (status != CLI_FAILED)
        cli_append_job(cli_output(), &inputs, top ? top : SIZE_MAX);
    cli_job_inputs_clear(&inputs);
    return cli_worse_status(status, cli_output_finish());
}

enum cli_status cli_explain(int argc, char **argv)
{
    gboolean json = FALSE;
    g_autofree char *top = NULL;
    g_autofree char *roce_port = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Write one JSON document", NULL},
        {"top", 0, 0, G_OPTION_ARG_STRING, &top, "Show N entries of each list in the text (default 10; 0: all)", "N"},
        CLI_ROCE_PORT_OPTION(&roce_port),
        {0},
    };
    const struct cli_usage usage = {
        .operands = "FILE...",
        .summary =
            "Reads the logs of a failed NCCL or UCX job, says what its RDMA errors mean, and ranks the host and\n"
            "adapter that they have in common. Captures and OpenSM's log may be among the files.",
        .examples = "  ibscope explain slurm-4711.out\n"
                    "  ibscope explain logs/*.log.gz captures/*.pcap /var/log/opensm.log\n",
        .options = options};
    g_auto(GStrv) names = NULL;
    enum cli_status status;
    return cli_parse_options(&usage, NULL, argc, argv, &names, &status) ? run(names, json, top, roce_port) : status;
}
