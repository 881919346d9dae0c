/* The files that tell the fabric what infiniband-diags know. */
#ifndef IBS_ANALYSIS_FABRIC_FILES_H
#define IBS_ANALYSIS_FABRIC_FILES_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/base/error.h"

enum {
    IBS_MAX_FABRIC_FILE_MIB = 64,
    IBS_MAX_FABRIC_FILE_BYTES = IBS_MAX_FABRIC_FILE_MIB << 20
};

/* Call it before the first frame. Either path may be NULL. A failure's message starts with "topology" or
 * "node-name-map". */
bool ibs_load_fabric_files(struct ibs_fabric *fabric, const char *topology, const char *node_name_map,
                           struct ibs_error *error);

#endif
