/* ibscope fabric: nodes, links and routes, as the management traffic shows them. */
#include "cli/fabric/route.h"
#include "cli/fabric/view.h"
#include "cli/fabric_files.h"
#include "cli/render/output.h"
#include "lib/analysis/mad/management.h"

struct options {
    gboolean json, dot;
    char **route;
    struct cli_fabric_files files;
};

/* GOption gives an option one value, so `--route A B` becomes `--route A --route B`. */
static GPtrArray *with_route_repeated(int argc, char **argv)
{
    GPtrArray *arguments = g_ptr_array_new();
    int destination = -1;
    bool in_options = true;
    for (int i = 0; i < argc; i++) {
        in_options &= strcmp(argv[i], "--") != 0;
        if (i == destination && argv[i][0] != '-')
            g_ptr_array_add(arguments, (char *)"--route");
        else if (in_options && strcmp(argv[i], "--route") == 0)
            destination = i + 2;
        else if (in_options && g_str_has_prefix(argv[i], "--route="))
            destination = i + 1;
        g_ptr_array_add(arguments, argv[i]);
    }
    g_ptr_array_add(arguments, NULL);
    return arguments;
}

static enum cli_status show(const struct options *options, const struct cli_fabric_view *view)
{
    if (options->route)
        return cli_print_route(view->fabric, options->route[0], options->route[1], options->json);
    if (options->json)
        cli_print_fabric_json(view);
    else if (options->dot)
        cli_print_fabric_dot(view);
    else
        cli_print_fabric_text(view);
    return CLI_DONE;
}

static enum cli_status run(const struct options *options, struct cli_input *input)
{
    if (options->dot && (options->json || options->route))
        return cli_fail("--dot draws the whole map; it goes with neither --json nor --route");
    if (options->route && g_strv_length(options->route) != 2)
        return cli_fail("--route takes a source and a destination, as in --route gpu01 oss02");
    cli_fabric_files_protect(&options->files, input);
    if (!cli_input_allows_output(input, "-") || !cli_input_open(input, NULL))
        return CLI_FAILED;
    struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(cli_input_analysis(input)));
    struct cli_fabric_view view;
    if (!cli_fabric_files_load(&options->files, fabric) || !cli_fabric_view_read(&view, input))
        return CLI_FAILED;
    enum cli_status status = show(options, &view);
    cli_input_note_findings(input, view.findings);
    cli_fabric_view_clear(&view);
    return status;
}

enum cli_status cli_fabric(int argc, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Write one JSON document", NULL},
        {"dot", 0, 0, G_OPTION_ARG_NONE, &options.dot, "Write a graph for Graphviz", NULL},
        {"route", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.route,
         "Follow the forwarding tables between two LIDs, GUIDs or names", "SRC DST"},
        CLI_FABRIC_FILES_OPTIONS(&options.files),
        {0},
    };
    const struct cli_reading_command command = {
        .usage = {.operands = "FILE...",
                  .summary = "Rebuilds an InfiniBand subnet from captured management traffic: its nodes, links and\n"
                             "subnet managers, the links that run too slowly, and what changed. It sends nothing.",
                  .examples = "  ibscope fabric sweep.pcap\n"
                              "  ibscope fabric ibnetdiscover-monday.txt ibnetdiscover-today.txt\n"
                              "  ibscope fabric --route gpu01 oss02 sweep.pcap\n"
                              "  ibscope fabric --dot sweep.pcap | dot -Tsvg > fabric.svg\n",
                  .options = entries},
        .offers_fail_on = true,
        .reads_logs = true,
    };
    g_autoptr(GPtrArray) arguments = with_route_repeated(argc, argv);
    enum cli_status status;
    struct cli_input *input = cli_input_new(&command, (int)arguments->len - 1, (char **)arguments->pdata, &status);
    if (input)
        status = cli_input_close(input, run(&options, input));
    g_strfreev(options.route);
    cli_fabric_files_clear(&options.files);
    return status;
}
