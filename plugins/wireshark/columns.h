/* What the packet list says of a packet. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_COLUMNS_H
#define IBS_PLUGINS_WIRESHARK_COLUMNS_H

#include "lib/events/packet.h"
#include "plugins/wireshark/epan.h"

void plugin_columns_register(int protocol, module_t *preferences);
/* Once every protocol is registered. */
void plugin_columns_find_protocols(void);
void plugin_columns_fill(packet_info *pinfo, proto_tree *tree, const struct ibs_packet *packet);

#endif
