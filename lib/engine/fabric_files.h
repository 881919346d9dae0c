/* Reads the files that tell the fabric what infiniband-diags know. They may be compressed, or pipes. */
#ifndef IBS_ENGINE_FABRIC_FILES_H
#define IBS_ENGINE_FABRIC_FILES_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/fabric/fabric.h"
#include "lib/capture/source.h"

/* Call it before the first frame. Either path may be NULL. A failure's message starts with "topology" or
 * "node-name-map". */
bool ibs_load_fabric_files(struct ibs_fabric *fabric, const char *topology, const char *node_name_map,
                           struct ibs_error *error);
/* Takes over an input that has proved to be the output of ibnetdiscover, and gives the whole of it to the analysis. */
bool ibs_take_topology_input(struct ibs_analysis *analysis, struct ibs_source *source, const char *path,
                             struct ibs_error *error);

#endif
