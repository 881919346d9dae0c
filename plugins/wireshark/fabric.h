/* The fabric of the capture that is open, what the preferences add to it, and the frames that show it change. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_FABRIC_H
#define IBS_PLUGINS_WIRESHARK_FABRIC_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/fabric/fabric.h"
#include "plugins/wireshark/epan.h"

struct plugin_link_change {
    enum ibs_change_kind kind;
    char message[];
};

void plugin_fabric_register(module_t *preferences);
/* Before the first frame. */
void plugin_fabric_open(const struct ibs_analysis *analysis);
void plugin_fabric_close(void);
void plugin_fabric_note_change(const struct ibs_change *change);

/* NULL while no capture is open. */
const struct ibs_fabric *plugin_fabric(void);
/* At the time of that frame; or NULL. */
const struct ibs_node *plugin_fabric_lid_owner(uint32_t lid, uint32_t frame);
/* const struct plugin_link_change * */
const GSList *plugin_fabric_link_changes(uint32_t frame);

#endif
