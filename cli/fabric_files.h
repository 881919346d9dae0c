/* --topology and --node-name-map, for every command that names nodes. */
#ifndef CLI_FABRIC_FILES_H
#define CLI_FABRIC_FILES_H

#include "lib/analysis/fabric/fabric.h"

/* Starts as all zeros. */
struct cli_fabric_files {
    char *topology, *node_name_map;
};

void cli_fabric_files_add_options(struct cli_fabric_files *files, GOptionContext *context);
/* Call it before the first frame. False, after a message on standard error, where a file cannot be used. */
bool cli_fabric_files_load(const struct cli_fabric_files *files, struct ibs_fabric *fabric);
void cli_fabric_files_clear(struct cli_fabric_files *files);

#endif
