/* A Lua expression over a packet's field names. */
#ifndef CLI_LUA_FILTER_H
#define CLI_LUA_FILTER_H

#include "lib/analysis/packet.h"
#include "lib/error.h"

struct cli_filter;

/* Fails on bad syntax, and on a name that no packet can have. */
struct cli_filter *cli_filter_new(const char *expression, struct ibs_error *error);
void cli_filter_free(struct cli_filter *filter);

/* An expression that stumbles on an absent header or field does not match. Any other error sets `error->fault`. */
bool cli_filter_matches(struct cli_filter *filter, const struct ibs_packet *packet, const char *file,
                        struct ibs_error *error);

#endif
