/* What Wireshark calls: the plugin's entry points, and a post-dissector that sees each frame after all the others.
 * Coming last, it takes no packet from the built-in dissector, and still gets those on which that one gives up. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/capture.h"
#include "plugins/wireshark/columns.h"
#include "plugins/wireshark/conversations.h"
#include "plugins/wireshark/expert.h"
#include "plugins/wireshark/fields.h"
#include "plugins/wireshark/frame.h"
#include "plugins/wireshark/names.h"
#include "plugins/wireshark/tables/tables.h"
#include "plugins/wireshark/tree.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED const char plugin_version[] = IBSCOPE_VERSION;
EXPORTED const int plugin_want_major = WIRESHARK_VERSION_MAJOR;
EXPORTED const int plugin_want_minor = WIRESHARK_VERSION_MINOR;
EXPORTED void plugin_register(void);
EXPORTED uint32_t plugin_describe(void);

static int protocol, tap;

static bool is_shown(enum ibs_content content)
{
    return content == IBS_CONTENT_RDMA || content == IBS_CONTENT_PAUSE || content == IBS_CONTENT_PFC ||
           content == IBS_CONTENT_PFC_COUNTERS;
}

static void show(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, const struct ibs_packet *packet,
                 const struct plugin_hindsight *hindsight)
{
    plugin_columns_fill(pinfo, tree, packet);
    if (have_tap_listener(tap))
        tap_queue_packet(tap, pinfo, wmem_memdup(pinfo->pool, packet, sizeof *packet));
    proto_item *item = plugin_tree_show(tree, tvb, pinfo, packet, hindsight);
    plugin_expert_show(pinfo, item, packet, hindsight);
}

/* Each sample of an sFlow datagram has a tree of its own, and the first that shows has what is known of the frame. */
static int dissect(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data G_GNUC_UNUSED)
{
    struct ibs_packet packet = {0};
    struct plugin_hindsight hindsight;
    if (!plugin_frame_of(tvb, pinfo, &packet.frame))
        return 0;
    plugin_capture_analyse(pinfo, &packet, &hindsight);
    int taken = 0;
    uint32_t samples = 0;
    do {
        if (!is_shown(packet.dissection.content))
            continue;
        show(tvb, pinfo, tree, &packet, &hindsight);
        hindsight = (struct plugin_hindsight){0};
        taken = (int)tvb_captured_length(tvb);
    } while (packet.dissection.outer.sflow && plugin_capture_next_sample(pinfo, &packet, samples++));
    return taken;
}

static void register_protocol(void)
{
    protocol = proto_register_protocol("InfiniBand and RoCE (ibscope)", PLUGIN_NAME, PLUGIN_NAME);
    tap = register_tap(PLUGIN_NAME);
    module_t *preferences = prefs_register_protocol(protocol, NULL);
    plugin_capture_register(preferences);
    plugin_columns_register(protocol, preferences);
    plugin_expert_register(protocol);
    plugin_fields_register(protocol);
    plugin_names_register(protocol);
    plugin_tree_register(protocol);
    plugin_conversations_register(protocol);
    plugin_tables_register();
}

static void register_handoff(void)
{
    plugin_columns_find_protocols();
    register_postdissector(register_dissector(PLUGIN_NAME, dissect, protocol));
}

void plugin_register(void)
{
    static const proto_plugin plugin = {register_protocol, register_handoff};
    proto_register_plugin(&plugin);
}

uint32_t plugin_describe(void)
{
    return PLUGIN_DESCRIPTION;
}
