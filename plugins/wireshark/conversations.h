/* QPs in the Conversations and Endpoints windows, and the filters that lead back from there to their packets. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_CONVERSATIONS_H
#define IBS_PLUGINS_WIRESHARK_CONVERSATIONS_H

#include "lib/events/packet.h"
#include "plugins/wireshark/epan.h"

void plugin_conversations_register(int protocol);
/* The fields that those filters name, most of them hidden. */
void plugin_conversations_add_fields(proto_tree *tree, tvbuff_t *tvb, const struct ibs_packet *packet);

#endif
