/* The verdict of each frame, kept for when Wireshark dissects it again. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_VERDICTS_H
#define IBS_PLUGINS_WIRESHARK_VERDICTS_H

#include <glib.h>

#include "lib/events/verdict.h"

struct plugin_verdicts;

struct plugin_verdicts *plugin_verdicts_new(void);
void plugin_verdicts_free(struct plugin_verdicts *verdicts);

/* Copies the reassembled bytes too. Replaces what the number had: a read filter reuses those of the frames it drops. */
void plugin_verdicts_keep(struct plugin_verdicts *verdicts, uint32_t frame, const struct ibs_verdict *verdict);
/* An empty verdict where none was kept. */
void plugin_verdicts_revise(struct plugin_verdicts *verdicts, const struct ibs_revision *revision);
struct ibs_verdict plugin_verdicts_of(const struct plugin_verdicts *verdicts, uint32_t frame);
/* The first frame that acknowledges or answers this one, or 0. */
uint32_t plugin_verdicts_reply_to(const struct plugin_verdicts *verdicts, uint32_t frame);

#endif
