/* `fabric --route`: the way from one port to another. */
#ifndef CLI_FABRIC_ROUTE_H
#define CLI_FABRIC_ROUTE_H

#include "cli/commands.h"
#include "lib/analysis/fabric/fabric.h"

/* The two ends as they were typed: LIDs, GUIDs, GIDs or names. */
enum cli_status cli_print_route(const struct ibs_fabric *fabric, const char *source, const char *destination,
                                bool json);

#endif
