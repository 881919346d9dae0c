/* The files that the options name. */
#include "cli/fabric_files.h"

#include "cli/render/output.h"
#include "lib/engine/fabric_files.h"

void cli_fabric_files_protect(const struct cli_fabric_files *files, struct cli_input *input)
{
    cli_input_also_reads(input, files->topology);
    cli_input_also_reads(input, files->node_name_map);
}

bool cli_fabric_files_load(const struct cli_fabric_files *files, struct ibs_fabric *fabric)
{
    struct ibs_error error;
    if (ibs_load_fabric_files(fabric, files->topology, files->node_name_map, &error))
        return true;
    cli_say("--%s", error.message);
    return false;
}

void cli_fabric_files_clear(struct cli_fabric_files *files)
{
    g_clear_pointer(&files->topology, g_free);
    g_clear_pointer(&files->node_name_map, g_free);
}
