/* An input that has proved to be the output of ibnetdiscover. */
#ifndef IBS_ENGINE_TOPOLOGY_INPUT_H
#define IBS_ENGINE_TOPOLOGY_INPUT_H

#include "lib/analysis/analysis.h"
#include "lib/capture/source.h"

/* Takes the source over, and gives the whole of it to the analysis. */
bool ibs_take_topology_input(struct ibs_analysis *analysis, struct ibs_source *source, const char *path,
                             struct ibs_error *error);

#endif
