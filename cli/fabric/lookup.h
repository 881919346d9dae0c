/* Finds the port that a person means. */
#ifndef CLI_FABRIC_LOOKUP_H
#define CLI_FABRIC_LOOKUP_H

#include "lib/records/results.h"

/* A LID, a GUID, a GID, or a name or enough of one. False, after a message, where it means none or several. */
bool cli_find_endpoint(const struct ibs_fabric *fabric, const char *text, struct ibs_endpoint *endpoint);

#endif
