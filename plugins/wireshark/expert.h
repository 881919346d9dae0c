/* Troubles, findings and traps as expert items. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_EXPERT_H
#define IBS_PLUGINS_WIRESHARK_EXPERT_H

#include "plugins/wireshark/capture.h"

void plugin_expert_register(int protocol);
/* Makes a mark of the analysis an expert item under this name. False for a mark that is no trouble. */
bool plugin_expert_register_mark(const char *name, const struct ibs_field *field);

/* `item` may be NULL: the Expert Information window asks for no tree. */
void plugin_expert_show(packet_info *pinfo, proto_item *item, const struct ibs_packet *packet,
                        const struct plugin_hindsight *hindsight);
/* "[Retransmission] " and the like, for an Info column that another protocol wrote. */
void plugin_expert_append_marks(GString *text, uint32_t marks);
/* The notice of a Trap, a TrapRepress or a Report. */
bool plugin_notice_in(const struct ibs_packet *packet, struct ibs_header *notice);

#endif
