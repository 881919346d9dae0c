/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/names.h"

#include "dissectors/link.h"
#include "dissectors/mad/mad.h"
#include "plugins/wireshark/fabric.h"
#include "plugins/wireshark/items.h"

static int source_id, destination_id, node_id;

void plugin_names_register(int protocol)
{
    plugin_register_text(protocol, &source_id, PLUGIN_NAME ".source_node", "Source node");
    plugin_register_text(protocol, &destination_id, PLUGIN_NAME ".destination_node", "Destination node");
    plugin_register_text(protocol, &node_id, PLUGIN_NAME ".node", "Any node that it names");
}

enum plugin_naming plugin_naming_of(const struct ibs_field *field)
{
    if (field->kind == IBS_KIND_NUMBER && g_regex_match_simple("(^|_)[sd]?lid[12]?$", field->name, 0, 0))
        return PLUGIN_NAMES_BY_LID;
    if (field->kind == IBS_KIND_HEX64 && g_regex_match_simple("(^|node_|port_|ca_)guid$", field->name, 0, 0))
        return PLUGIN_NAMES_BY_GUID;
    if (field->kind == IBS_KIND_PATH && g_str_equal(field->name, "initial_path"))
        return PLUGIN_NAMES_BY_ROUTE;
    return field->kind == IBS_KIND_GID ? PLUGIN_NAMES_BY_GID : PLUGIN_NAMES_NOTHING;
}

static const char *name_of(const struct ibs_node *node)
{
    return node ? node->name : NULL;
}

static const char *name_of_gid(const uint8_t *gid)
{
    return gid[0] == UINT8_MAX ? NULL : ibs_fabric_name(plugin_fabric(), ibs_be64(gid + sizeof(uint64_t)));
}

static const char *name_of_address(const struct ibs_address *address, uint32_t frame)
{
    if (address->kind == IBS_ADDRESS_LID)
        return name_of(plugin_fabric_lid_owner(ibs_be16(address->bytes), frame));
    return address->kind == IBS_ADDRESS_GID ? name_of_gid(address->bytes) : NULL;
}

/* An answer says who gave it. Without one, the cables are followed, unless the SMP set out from another port. */
static const struct ibs_node *far_end_of(const struct ibs_packet *packet, const struct plugin_hindsight *hindsight,
                                         const uint8_t *mad, const struct ibs_mad_peer *route)
{
    uint32_t speaker = hindsight->reply ? plugin_capture_speaker(hindsight->reply) : packet->verdict.speaker;
    if (speaker)
        return ibs_fabric_node(plugin_fabric(), speaker - 1);
    bool sets_out_here = !ibs_dr_smp_direction(mad) && ibs_dr_smp_hop_pointer(mad) <= 1 &&
                         ibs_dr_smp_dr_slid(mad) == IBS_PERMISSIVE_LID && ibs_dr_smp_dr_dlid(mad) == IBS_PERMISSIVE_LID;
    return sets_out_here ? ibs_fabric_route_end(plugin_fabric(), route) : NULL;
}

struct plugin_ends plugin_ends_of(const struct ibs_packet *packet, const struct plugin_hindsight *hindsight)
{
    struct plugin_ends ends = {.frame = (uint32_t)packet->id};
    if (!plugin_fabric() || packet->dissection.content != IBS_CONTENT_RDMA)
        return ends;
    struct ibs_mad_peer source = {0};
    struct ibs_mad_peer destination = {0};
    uint32_t size = 0;
    const uint8_t *mad = ibs_dissection_mad(&packet->dissection, &size);
    if (mad && size >= IBS_MAD_BYTES)
        ibs_mad_peers(&packet->dissection, mad, size, &source, &destination);
    else
        ibs_dissection_addresses(&packet->dissection, &source.address, &destination.address);
    if (!mad || size < IBS_MAD_BYTES || ibs_mad_mgmt_class(mad) != IBS_CLASS_SMP_DIRECTED) {
        ends.source = name_of_address(&source.address, ends.frame);
        ends.destination = name_of_address(&destination.address, ends.frame);
        return ends;
    }
    bool returns = ibs_dr_smp_direction(mad);
    ends.far_end = name_of(far_end_of(packet, hindsight, mad, returns ? &source : &destination));
    *(returns ? &ends.source : &ends.destination) = ends.far_end;
    return ends;
}

static void add_hidden_name(proto_tree *tree, const char *name)
{
    if (proto_field_is_referenced(tree, node_id))
        proto_item_set_hidden(proto_tree_add_string(tree, node_id, NULL, 0, 0, name));
}

static void add_end(proto_tree *tree, int id, const char *name)
{
    if (!name)
        return;
    proto_item_set_generated(proto_tree_add_string(tree, id, NULL, 0, 0, name));
    add_hidden_name(tree, name);
}

void plugin_names_add_ends(proto_tree *tree, const struct plugin_ends *ends)
{
    add_end(tree, source_id, ends->source);
    add_end(tree, destination_id, ends->destination);
}

void plugin_names_add(proto_tree *tree, proto_item *line, const struct plugin_ends *ends, enum plugin_naming naming,
                      const struct ibs_value *value)
{
    if (!plugin_fabric() || !(plugin_tree_is_read(tree) || proto_field_is_referenced(tree, node_id)))
        return;
    const char *name = ends->far_end;
    if (naming == PLUGIN_NAMES_BY_LID)
        name = name_of(plugin_fabric_lid_owner((uint32_t)value->number, ends->frame));
    else if (naming == PLUGIN_NAMES_BY_GUID)
        name = ibs_fabric_name(plugin_fabric(), value->number);
    else if (naming == PLUGIN_NAMES_BY_GID)
        name = name_of_gid(value->bytes);
    if (!name)
        return;
    proto_item_append_text(line, " (%s)", name);
    add_hidden_name(tree, name);
}
