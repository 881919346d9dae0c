/* A conversation is a connection, with QP numbers for ports. Addresses are text, which serves LIDs, GIDs and IP alike.
 */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/conversations.h"

#include "lib/base/text.h"
#include "plugins/wireshark/capture.h"
#include "plugins/wireshark/items.h"

#define SOURCE PLUGIN_NAME ".source"
#define DESTINATION PLUGIN_NAME ".destination"
#define EITHER PLUGIN_NAME ".address"
#define CONNECTION PLUGIN_NAME ".connection"

static int source_id, destination_id, either_id, connection_id;

static const char *address_text(const struct ibs_address *end)
{
    GString *text = plugin_scratch();
    ibs_append_address(text, end);
    return text->str;
}

static void add_address(proto_tree *tree, tvbuff_t *tvb, int id, const struct ibs_address *end)
{
    if (proto_field_is_referenced(tree, id))
        proto_item_set_hidden(proto_tree_add_string(tree, id, tvb, 0, 0, address_text(end)));
}

void plugin_conversations_add_fields(proto_tree *tree, tvbuff_t *tvb, const struct ibs_packet *packet)
{
    uint32_t connection =
        proto_field_is_referenced(tree, connection_id) ? plugin_capture_connection((uint32_t)packet->id) : 0;
    if (connection) {
        proto_item *item = proto_tree_add_uint(tree, connection_id, tvb, 0, 0, connection);
        proto_item_set_generated(item);
        if (connection == packet->verdict.connection)
            proto_item_set_hidden(item);
    }
    struct ibs_address source, destination;
    ibs_dissection_addresses(&packet->dissection, &source, &destination);
    add_address(tree, tvb, source_id, &source);
    add_address(tree, tvb, destination_id, &destination);
    add_address(tree, tvb, either_id, &source);
    add_address(tree, tvb, either_id, &destination);
}

static address address_of(packet_info *pinfo, const struct ibs_address *end)
{
    const char *text = wmem_strdup(pinfo->pool, address_text(end));
    return (address)ADDRESS_INIT(AT_STRINGZ, (int)strlen(text) + 1, text);
}

static uint32_t own_port(const struct ibs_qp_row *row)
{
    return row->qpn == IBS_UNKNOWN ? 0 : (uint32_t)row->qpn;
}

static const char *address_field(conv_filter_type_e type)
{
    switch (type) {
    case CONV_FT_SRC_ADDRESS:
        return SOURCE;
    case CONV_FT_DST_ADDRESS:
        return DESTINATION;
    case CONV_FT_ANY_ADDRESS:
        return EITHER;
    default:
        return CONV_FILTER_INVALID;
    }
}

/* Wireshark puts the ports of only a few protocols in its filters, so the connection goes in with the field's name. */
static const char *conversation_filter(conv_item_t *item, conv_filter_type_e type)
{
    if (item->conv_id == CONV_ID_UNSET)
        return address_field(type);
    g_autofree char *filter = g_strdup_printf(CONNECTION "==%u && %s", item->conv_id, address_field(type));
    return g_intern_string(filter);
}

static const char *endpoint_filter(endpoint_item_t *item G_GNUC_UNUSED, conv_filter_type_e type)
{
    return address_field(type);
}

/* A connected QP's number may be learned late. So the key has the two sides, 0 and 1, for ports, and the row gets the
 * numbers as they stand. */
static conv_key_t key_of(packet_info *pinfo, const struct ibs_qp_row *row)
{
    conv_key_t key = {address_of(pinfo, &row->address), address_of(pinfo, &row->peer_address), own_port(row),
                      row->peer_qpn, row->connection ? row->connection : CONV_ID_UNSET};
    if (row->connection && row->paired_by != IBS_PAIRED_BY_DETH) {
        key.port1 = row->peer_id && row->peer_id < row->id;
        key.port2 = !key.port1;
    }
    return key;
}

static void set_ports(conv_hash_t *table, const conv_key_t *key, uint32_t source, uint32_t destination)
{
    void *index;
    if (!g_hash_table_lookup_extended(table->hashtable, key, NULL, &index))
        return;
    conv_item_t *item = &g_array_index(table->conv_array, conv_item_t, GPOINTER_TO_UINT(index));
    item->src_port = source;
    item->dst_port = destination;
}

static tap_packet_status count_conversation(void *context, packet_info *pinfo, epan_dissect_t *tree G_GNUC_UNUSED,
                                            const void *data, tap_flags_t flags)
{
    static ct_dissector_info_t info = {conversation_filter};
    struct ibs_qp_row row;
    if (!plugin_capture_qp(((const struct ibs_packet *)data)->verdict.qp, &row))
        return TAP_PACKET_DONT_REDRAW;
    conv_hash_t *table = context;
    table->flags = flags;
    conv_key_t key = key_of(pinfo, &row);
    add_conversation_table_data_with_conv_id(table, &key.addr1, &key.addr2, key.port1, key.port2, key.conv_id, 1,
                                             (int)pinfo->fd->pkt_len, &pinfo->rel_ts, &pinfo->abs_ts, &info,
                                             CONVERSATION_IBQP);
    conv_key_t reverse = {key.addr2, key.addr1, key.port2, key.port1, key.conv_id};
    set_ports(table, &key, own_port(&row), row.peer_qpn);
    set_ports(table, &reverse, row.peer_qpn, own_port(&row));
    return TAP_PACKET_REDRAW;
}

static tap_packet_status count_endpoints(void *context, packet_info *pinfo, epan_dissect_t *tree G_GNUC_UNUSED,
                                         const void *data, tap_flags_t flags)
{
    static et_dissector_info_t info = {endpoint_filter};
    struct ibs_qp_row row;
    if (!plugin_capture_qp(((const struct ibs_packet *)data)->verdict.qp, &row))
        return TAP_PACKET_DONT_REDRAW;
    conv_hash_t *table = context;
    table->flags = flags;
    address source = address_of(pinfo, &row.address);
    address destination = address_of(pinfo, &row.peer_address);
    int bytes = (int)pinfo->fd->pkt_len;
    add_endpoint_table_data(table, &source, own_port(&row), true, 1, bytes, &info, ENDPOINT_IBQP);
    add_endpoint_table_data(table, &destination, row.peer_qpn, false, 1, bytes, &info, ENDPOINT_IBQP);
    return TAP_PACKET_REDRAW;
}

static plugin_boolean has_connection(PLUGIN_FILTER_PARAMETERS)
{
    return plugin_capture_connection(pinfo->num) != 0;
}

static char *connection_filter(PLUGIN_FILTER_PARAMETERS)
{
    return g_strdup_printf(CONNECTION " == %u", plugin_capture_connection(pinfo->num));
}

void plugin_conversations_register(int protocol)
{
    plugin_register_text(protocol, &source_id, SOURCE, "Source address");
    plugin_register_text(protocol, &destination_id, DESTINATION, "Destination address");
    plugin_register_text(protocol, &either_id, EITHER, "Source or destination address");
    plugin_register_field(protocol, &connection_id,
                          (header_field_info){.name = "Connection index once both directions were paired",
                                              .abbrev = CONNECTION,
                                              .type = FT_UINT32,
                                              .display = BASE_DEC});
    register_conversation_table(protocol, false, count_conversation, count_endpoints);
    plugin_register_conversation_filter(PLUGIN_NAME, "RDMA connection", has_connection, connection_filter);
}
