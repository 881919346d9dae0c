/* One field's value as items of the protocol tree. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_ITEMS_H
#define IBS_PLUGINS_WIRESHARK_ITEMS_H

#include "lib/records/walk.h"
#include "plugins/wireshark/fields.h"

/* The bytes that an item highlights. */
struct plugin_span {
    tvbuff_t *tvb;
    int start, length;
};

struct plugin_reading {
    const struct ibs_item *item;
    struct plugin_span span;
    const struct plugin_ends *ends;
};

/* Adds the field, the name of its value and its bits, as far as anybody has asked for them. Not for groups or lists. */
void plugin_add_value(proto_tree *tree, const struct plugin_field *own, const struct plugin_reading *reading,
                      bool hidden);

/* Whether people will read the tree, and not just filters and columns. */
static inline bool plugin_tree_is_read(const proto_tree *tree)
{
    return tree && PTREE_DATA(tree)->visible;
}

/* An emptied buffer, shared by all. Any call into the tree may jump out, past the release of a buffer of one's own. */
GString *plugin_scratch(void);

#endif
