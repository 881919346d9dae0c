/* Wireshark's headers, and all that differs between its versions. Only the 4.0 branch of each #if has been built. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_EPAN_H
#define IBS_PLUGINS_WIRESHARK_EPAN_H

#include <wireshark.h>

#include <epan/packet.h>

#include <epan/conversation_filter.h>
#include <epan/conversation_table.h>
#include <epan/expert.h>
#include <epan/prefs.h>
#include <epan/stat_tap_ui.h>
#include <epan/tap.h>
#include <wiretap/wtap.h>
#include <wsutil/report_message.h>

#define PLUGIN_WIRESHARK_SINCE(major, minor) \
    (WIRESHARK_VERSION_MAJOR * 100 + WIRESHARK_VERSION_MINOR >= (major)*100 + (minor))

/* The type of a yes-or-no preference, and of what a conversation filter's test returns. */
#if PLUGIN_WIRESHARK_SINCE(4, 4)
typedef bool plugin_boolean;
#else
typedef gboolean plugin_boolean;
#endif

/* The parameters of a conversation filter's callbacks. */
#if PLUGIN_WIRESHARK_SINCE(4, 2)
#define PLUGIN_FILTER_PARAMETERS packet_info *pinfo, void *context G_GNUC_UNUSED
#define plugin_register_conversation_filter(...) register_conversation_filter(__VA_ARGS__, NULL)
#else
#define PLUGIN_FILTER_PARAMETERS packet_info *pinfo
#define plugin_register_conversation_filter register_conversation_filter
#endif

/* The protocol's name in filters, and that of its tap, whose data is a const struct ibs_packet. */
#define PLUGIN_NAME "ibscope"

#endif
