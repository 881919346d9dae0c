/* Wireshark's headers, and all that differs between its versions. scripts/wireshark-versions tests the branches. */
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
#include <epan/tfs.h>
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

/* What plugin_describe() answers. Earlier versions do not ask. */
#if PLUGIN_WIRESHARK_SINCE(4, 4)
#include <wsutil/plugins.h>
#define PLUGIN_DESCRIPTION WS_PLUGIN_DESC_DISSECTOR
#else
#define PLUGIN_DESCRIPTION 0
#endif

/* Whether tshark's -e wants a field's label from a tree that is not visible. Earlier versions make it visible. */
#if PLUGIN_WIRESHARK_SINCE(4, 4)
#define PLUGIN_IS_PRINTED(id) (proto_registrar_get_nth((unsigned)(id))->ref_type == HF_REF_TYPE_PRINT)
#else
#define PLUGIN_IS_PRINTED(id) false
#endif

/* What the callback that starts one of tshark's -z options returns. */
#if PLUGIN_WIRESHARK_SINCE(4, 6)
typedef bool plugin_tap_result;
#define PLUGIN_TAP_STARTED true
#else
typedef void plugin_tap_result;
#define PLUGIN_TAP_STARTED
#endif

/* Wireshark copies the columns into its _ws.col fields before post-dissectors run. This copies them again. */
#if PLUGIN_WIRESHARK_SINCE(4, 4)
#include <epan/column-info.h>
#include <epan/column.h>

static inline void plugin_renew_column_fields(packet_info *pinfo, proto_tree *tree, int columns_protocol)
{
    if (!proto_field_is_referenced(tree, columns_protocol))
        return;
    col_fill_in(pinfo, false, true);
    GPtrArray *fields = proto_all_finfos(tree);
    for (unsigned i = 0; i < fields->len; i++) {
        field_info *field = fields->pdata[i];
        if (field->hfinfo->parent != columns_protocol)
            continue;
        for (int column = 0; column < (int)pinfo->cinfo->num_cols; column++)
            if (pinfo->cinfo->columns[column].hf_id == field->hfinfo->id)
                fvalue_set_string(field->value, get_column_text(pinfo->cinfo, column));
    }
    g_ptr_array_unref(fields);
}
#else
#define plugin_renew_column_fields(pinfo, tree, columns_protocol) ((void)(tree))
#endif

/* The protocol's name in filters, and that of its tap, whose data is a const struct ibs_packet. */
#define PLUGIN_NAME "ibscope"

#endif
