/* Finds the port that a person means. */
#ifndef CLI_FABRIC_LOOKUP_H
#define CLI_FABRIC_LOOKUP_H

#include "lib/analysis/fabric/fabric.h"

struct cli_endpoint {
    const struct ibs_port *port; /* NULL where a LID was typed that no known port has */
    uint32_t lid;                /* the one typed, else the port's; 0: unknown */
};

/* A LID, a GUID, a GID, or a name or enough of one. False, after a message, where it means none or several. */
bool cli_find_endpoint(const struct ibs_fabric *fabric, const char *text, struct cli_endpoint *endpoint);

#endif
