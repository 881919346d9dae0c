/* A table on tshark's standard output. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_TABLES_PRINT_H
#define IBS_PLUGINS_WIRESHARK_TABLES_PRINT_H

#include "plugins/wireshark/tables/rows.h"

/* Takes the table's -z option, ahead of tshark's own printer: that one cannot wait for the end of the analysis, nor
 * line up its columns. */
void plugin_print_register(const struct plugin_table *table);

#endif
