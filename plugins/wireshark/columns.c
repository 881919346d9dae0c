/* Rewrites the Protocol and Info columns, unless a protocol carried over RDMA has more to say there. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/columns.h"

#include "lib/records/summary/summary.h"
#include "plugins/wireshark/expert.h"
#include "plugins/wireshark/items.h"

enum {
    INFO_UNLESS_CARRIED,
    INFO_ALWAYS,
    INFO_NEVER
};

static int info_column = INFO_UNLESS_CARRIED;
static int own_protocol, infiniband_protocol, data_protocol, columns_protocol;

void plugin_columns_register(int protocol, module_t *preferences)
{
    static const enum_val_t choices[] = {
        {"auto", "Unless a protocol above RDMA fills it", INFO_UNLESS_CARRIED},
        {"always", "Always", INFO_ALWAYS},
        {"never", "Never", INFO_NEVER},
        {NULL, NULL, 0},
    };
    own_protocol = protocol;
    prefs_register_enum_preference(preferences, "info_column", "Fill the Info column",
                                   "Whether ibscope's summary of a packet replaces that of Wireshark's own dissectors",
                                   &info_column, choices, false);
}

void plugin_columns_find_protocols(void)
{
    infiniband_protocol = proto_get_id_by_filter_name("infiniband");
    data_protocol = proto_get_id_by_filter_name("data");
    columns_protocol = proto_get_id_by_filter_name("_ws.col");
}

/* A heuristic dissector that reads past a short payload leaves its layer behind, but has not named itself. */
static bool names_built_in(column_info *columns)
{
    static const char *const built_in[] = {"InfiniBand", "RoCE", "RRoCE", NULL};
    const char *protocol = col_get_text(columns, COL_PROTOCOL);
    return protocol && g_strv_contains(built_in, protocol);
}

/* What claimed the packet without going through the InfiniBand dissector, as TFTP does by its port, is mistaken. */
static bool carries_protocol(const packet_info *pinfo, const struct ibs_dissection *packet)
{
    if (packet->malformed || ibs_dissection_mad(packet, &(uint32_t){0}) || names_built_in(pinfo->cinfo))
        return false;
    bool above = false;
    for (wmem_list_frame_t *layer = wmem_list_tail(pinfo->layers); layer; layer = wmem_list_frame_prev(layer)) {
        int protocol = GPOINTER_TO_INT(wmem_list_frame_data(layer));
        if (protocol == infiniband_protocol)
            return above;
        above = above || (protocol != own_protocol && protocol != data_protocol);
    }
    return false;
}

static const char *protocol_of(const struct ibs_dissection *packet)
{
    if (packet->lrh != IBS_ABSENT)
        return "InfiniBand";
    return packet->network_kind == IBS_NETWORK_GRH ? "RoCEv1" : "RoCEv2";
}

/* Wireshark has read LIDs out of an Ethernet frame that ibdump labelled as InfiniBand. */
static void mend_addresses(packet_info *pinfo, const struct ibs_packet *packet)
{
    if (packet->frame.link_type != IBS_LINK_ERF || packet->dissection.lrh != IBS_ABSENT)
        return;
    struct ibs_address source, destination;
    ibs_dissection_addresses(&packet->dissection, &source, &destination);
    int type = source.kind == IBS_ADDRESS_IPV4 ? AT_IPv4 : AT_IPv6;
    int size = type == AT_IPv4 ? FT_IPv4_LEN : FT_IPv6_LEN;
    alloc_address_wmem(pinfo->pool, &pinfo->src, type, size, source.bytes);
    alloc_address_wmem(pinfo->pool, &pinfo->dst, type, size, destination.bytes);
}

static void replace(column_info *columns, int column, const char *text)
{
    col_set_writable(columns, column, true);
    col_clear_fence(columns, column);
    col_add_str(columns, column, text);
}

static void fill(packet_info *pinfo, const struct ibs_packet *packet)
{
    GString *text = plugin_scratch();
    col_set_writable(pinfo->cinfo, -1, true);
    if (packet->dissection.outer.sample) {
        ibs_append_summary(text, packet, NULL);
        col_append_sep_str(pinfo->cinfo, COL_INFO, "; ", text->str);
        return;
    }
    if (info_column == INFO_UNLESS_CARRIED && carries_protocol(pinfo, &packet->dissection)) {
        plugin_expert_append_marks(text, packet->verdict.marks);
        if (text->len)
            col_prepend_fstr(pinfo->cinfo, COL_INFO, "%s", text->str);
        return;
    }
    mend_addresses(pinfo, packet);
    ibs_append_summary(text, packet, NULL);
    replace(pinfo->cinfo, COL_INFO, text->str);
    replace(pinfo->cinfo, COL_PROTOCOL, protocol_of(&packet->dissection));
}

void plugin_columns_fill(packet_info *pinfo, proto_tree *tree, const struct ibs_packet *packet)
{
    if (!pinfo->cinfo || info_column == INFO_NEVER || packet->dissection.content != IBS_CONTENT_RDMA)
        return;
    fill(pinfo, packet);
    plugin_renew_column_fields(pinfo, tree, columns_protocol);
}
