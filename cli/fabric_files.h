/* --topology and --node-name-map, for every command that names nodes. */
#ifndef CLI_FABRIC_FILES_H
#define CLI_FABRIC_FILES_H

#include "cli/input/input.h"
#include "lib/analysis/fabric/fabric.h"

/* Starts as all zeros. */
struct cli_fabric_files {
    char *topology, *node_name_map;
};

/* Two rows for a command's list of GOptionEntry. */
/* clang-format off */
#define CLI_FABRIC_FILES_OPTIONS(files) \
    {"topology", 0, 0, G_OPTION_ARG_FILENAME, &(files)->topology, \
     "Start from the nodes and cables in this output of ibnetdiscover", "FILE"}, \
    {"node-name-map", 0, 0, G_OPTION_ARG_FILENAME, &(files)->node_name_map, \
     "Name nodes by this map, in the format of infiniband-diags", "FILE"}
/* clang-format on */

/* Keeps the command's outputs off them. */
void cli_fabric_files_protect(const struct cli_fabric_files *files, struct cli_input *input);
/* Call it before the first frame. False, after a message on standard error, where a file cannot be used. */
bool cli_fabric_files_load(const struct cli_fabric_files *files, struct ibs_fabric *fabric);
void cli_fabric_files_clear(struct cli_fabric_files *files);

#endif
