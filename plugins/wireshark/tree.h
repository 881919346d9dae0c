/* A packet in the protocol tree. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_TREE_H
#define IBS_PLUGINS_WIRESHARK_TREE_H

#include "plugins/wireshark/capture.h"

void plugin_tree_register(int protocol);
/* Returns the item under which expert items belong, which may be NULL. */
proto_item *plugin_tree_show(proto_tree *tree, tvbuff_t *tvb, packet_info *pinfo, const struct ibs_packet *packet,
                             const struct plugin_hindsight *hindsight);

#endif
