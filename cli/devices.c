/* `ibscope devices`: what can be captured from, and the command to do it. */
#include "cli/devices/survey.h"
#include "cli/input/options.h"
#include "cli/render/output.h"

enum cli_status cli_devices(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON document", NULL},
        {0},
    };
    const struct cli_usage usage = {
        .summary = "Lists the local RDMA devices and network interfaces, and the command that captures from each.",
        .examples = "  ibscope devices\n"
                    "  ibscope devices --json | jq -r '.devices[].ports[].capture_command'\n",
        .options = options,
    };
    enum cli_status status = CLI_DONE;
    if (!cli_parse_options(&usage, NULL, argc, argv, NULL, &status))
        return status;

    struct cli_survey survey;
    cli_survey_take(&survey);
    if (json)
        cli_survey_append_json(&survey, cli_output());
    else
        cli_survey_append_text(&survey, cli_output());
    cli_survey_clear(&survey);
    return cli_output_finish();
}
