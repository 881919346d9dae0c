/* A Lua expression over a packet's field names. */
#ifndef IBS_ALERT_LUA_FILTER_H
#define IBS_ALERT_LUA_FILTER_H

#include "lib/base/error.h"
#include "lib/events/packet.h"

struct ibs_filter;

/* Fails on bad syntax, and on a name that no packet can have. */
struct ibs_filter *ibs_filter_new(const char *expression, struct ibs_error *error);
void ibs_filter_free(struct ibs_filter *filter);

/* An expression that stumbles on an absent header or field does not match. Any other error sets `error->fault`. */
bool ibs_filter_matches(struct ibs_filter *filter, const struct ibs_packet *packet, const char *file,
                        struct ibs_error *error);

#endif
