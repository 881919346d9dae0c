/* The statistics tables, for the Statistics menu and for tshark's -z. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_TABLES_TABLES_H
#define IBS_PLUGINS_WIRESHARK_TABLES_TABLES_H

void plugin_tables_register(void);

#endif
