/* The names of nodes: for a packet's two ends, and beside each LID, GUID, GID and directed route. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_NAMES_H
#define IBS_PLUGINS_WIRESHARK_NAMES_H

#include "lib/records/walk.h"
#include "plugins/wireshark/capture.h"

/* What a field's value names. */
enum plugin_naming {
    PLUGIN_NAMES_NOTHING,
    PLUGIN_NAMES_BY_LID,
    PLUGIN_NAMES_BY_GUID,
    PLUGIN_NAMES_BY_GID,
    PLUGIN_NAMES_BY_ROUTE
};

/* Of one packet. Each name may be NULL. */
struct plugin_ends {
    uint32_t frame;
    const char *source, *destination;
    const char *far_end; /* of its directed route: one of those two */
};

void plugin_names_register(int protocol);
enum plugin_naming plugin_naming_of(const struct ibs_field *field);

struct plugin_ends plugin_ends_of(const struct ibs_packet *packet, const struct plugin_hindsight *hindsight);
void plugin_names_add_ends(proto_tree *tree, const struct plugin_ends *ends);
/* `line` is the value's own item, or NULL. */
void plugin_names_add(proto_tree *tree, proto_item *line, const struct plugin_ends *ends, enum plugin_naming naming,
                      const struct ibs_value *value);

#endif
