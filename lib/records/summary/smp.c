/* Words for the attributes of subnet management, in an SMP or inside an SA record. */
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/sa_records.h"
#include "lib/records/summary/words.h"

enum {
    GUID_DIGITS = 16,
    PORT_MASK = 0xFF
};

static void say_table_modifier(GString *out, const struct ibs_layout *layout, uint32_t modifier)
{
    uint32_t high = modifier >> 16;
    if (layout == &ibs_p_key_table_layout) {
        ibs_say_number(out, "port", high & PORT_MASK);
        ibs_say_number(out, "block", modifier & IBS_TABLE_BLOCK_MASK);
    } else if (layout == &ibs_vl_arbitration_table_layout) {
        ibs_say_number(out, "port", modifier & PORT_MASK);
        ibs_say_number(out, "block", high);
    } else if (layout == &ibs_sl_to_vl_mapping_table_layout) {
        ibs_say_number(out, "input port", modifier >> 8 & PORT_MASK);
        ibs_say_number(out, "output port", modifier & PORT_MASK);
    } else if (layout == &ibs_multicast_forwarding_table_layout) {
        ibs_say_number(out, "block", modifier & IBS_MFT_BLOCK_MASK);
        ibs_say_number(out, "position", modifier >> IBS_MFT_POSITION_SHIFT);
    } else if (layout == &ibs_linear_forwarding_table_layout || layout == &ibs_random_forwarding_table_layout ||
               layout == &ibs_guid_info_layout) {
        ibs_say_number(out, "block", modifier);
    } else if (modifier) {
        ibs_say_hex(out, "modifier", modifier, 1);
    }
}

void ibs_say_smp_modifier(GString *out, const struct ibs_layout *layout, uint32_t modifier)
{
    if (layout == &ibs_port_info_layout || layout == &ibs_mlnx_ext_port_info_layout ||
        layout == &ibs_port_info_extended_layout)
        ibs_say_number(out, "port", modifier & PORT_MASK);
    else if (layout == &ibs_sm_info_layout && modifier)
        ibs_say_name(out, ibs_sm_control_names, "modifier", modifier);
    else
        say_table_modifier(out, layout, modifier);
}

static void say_node_info(GString *out, const struct ibs_header *header)
{
    ibs_say_name(out, ibs_node_type_names, "type", ibs_node_info_node_type(header->bytes));
    ibs_say_hex(out, "guid", ibs_node_info_node_guid(header->bytes), GUID_DIGITS);
    ibs_say_number(out, "port", ibs_node_info_local_port_num(header->bytes));
    ibs_say_number(out, "of", ibs_node_info_num_ports(header->bytes));
}

static void say_node_description(GString *out, const struct ibs_header *header)
{
    ibs_append(out, " \"");
    ibs_append_escaped(out, header->bytes, strnlen((const char *)header->bytes, ibs_node_description_size));
    ibs_append_char(out, '"');
}

static void say_link(GString *out, const uint8_t *port)
{
    enum ibs_link_speed speed =
        ibs_port_speed(port, ibs_port_info_capability_mask(port), ibs_port_info_capability_mask2(port));
    ibs_say_name(out, ibs_link_width_names, "width", ibs_port_info_link_width_active(port));
    if (speed != IBS_SPEED_UNKNOWN)
        ibs_say_name(out, ibs_link_speed_names, "speed", speed);
}

static void say_port_info(GString *out, const struct ibs_header *header)
{
    const uint8_t *port = header->bytes;
    uint32_t state = ibs_port_info_port_state(port);
    uint32_t physical = ibs_port_info_port_physical_state(port);
    if (state != IBS_PORT_NO_CHANGE)
        ibs_say_name(out, ibs_port_state_names, "state", state);
    if (physical != IBS_PORT_NO_CHANGE)
        ibs_say_name(out, ibs_physical_state_names, "physical state", physical);
    /* A Set cannot change the active width and speed, and a port that is down has none. */
    if (state > IBS_PORT_DOWN && ibs_mad_method(header->mad) != IBS_METHOD_SET)
        say_link(out, port);
    if (ibs_port_info_lid(port))
        ibs_say_number(out, "lid", ibs_port_info_lid(port));
    if (ibs_port_info_master_sm_lid(port))
        ibs_say_number(out, "sm lid", ibs_port_info_master_sm_lid(port));
    if (ibs_port_info_client_reregister(port))
        ibs_say(out, "reregister");
}

static void say_mlnx_port_info(GString *out, const struct ibs_header *header)
{
    if (ibs_mlnx_ext_port_info_link_speed_active(header->bytes) & IBS_MLNX_FDR10)
        ibs_say(out, "FDR10 active");
    else if (ibs_mlnx_ext_port_info_link_speed_enabled(header->bytes) & IBS_MLNX_FDR10)
        ibs_say(out, "FDR10 enabled");
    if (ibs_mlnx_ext_port_info_fec_mode_active(header->bytes))
        ibs_say_number(out, "FEC mode", ibs_mlnx_ext_port_info_fec_mode_active(header->bytes));
    if (ibs_mlnx_ext_port_info_unhealthy_reason(header->bytes))
        ibs_say_number(out, "unhealthy for reason", ibs_mlnx_ext_port_info_unhealthy_reason(header->bytes));
}

static void say_switch_info(GString *out, const struct ibs_header *header)
{
    ibs_say_number(out, "top lid", ibs_switch_info_linear_fdb_top(header->bytes));
    /* In a Set, the bit asks the switch to clear it. */
    if (ibs_switch_info_port_state_change(header->bytes))
        ibs_append(out, ibs_mad_method(header->mad) == IBS_METHOD_SET ? ", clear port state change"
                                                                      : ", a port changed state");
}

static void say_sm_info(GString *out, const struct ibs_header *header)
{
    ibs_say_name(out, ibs_sm_state_names, "state", ibs_sm_info_sm_state(header->bytes));
    ibs_say_hex(out, "guid", ibs_sm_info_guid(header->bytes), GUID_DIGITS);
    ibs_say_number(out, "priority", ibs_sm_info_priority(header->bytes));
    ibs_say_number(out, "activity", ibs_sm_info_act_count(header->bytes));
}

static void say_routes(GString *out, const struct ibs_header *header)
{
    uint32_t first = (header->block & IBS_TABLE_BLOCK_MASK) * IBS_LFT_BLOCK_ENTRIES;
    uint32_t routed = 0;
    for (uint32_t i = 0; i < IBS_LFT_BLOCK_ENTRIES; i++)
        routed += header->bytes[i] != IBS_LFT_NO_ROUTE;
    ibs_append_char(out, ' ');
    ibs_append_count(out, routed, "route");
    ibs_say_number(out, "among lids", first);
    ibs_say_number(out, "to", first + IBS_LFT_BLOCK_ENTRIES - 1);
}

static void say_p_keys(GString *out, const struct ibs_header *header)
{
    for (uint32_t at = 0; at < ibs_p_key_table_size; at += ibs_p_key_entry_size) {
        uint32_t p_key = ibs_p_key_entry_p_key(header->bytes + at);
        if (p_key & IBS_NTOH16(IBS_PKEY_BASE_MASK)) {
            ibs_append_char(out, ' ');
            ibs_append_hex(out, p_key, 4);
        }
    }
}

static void say_sl_to_vl(GString *out, const struct ibs_header *header)
{
    char *at = ibs_put(ibs_text_reserve(out, sizeof " vls " + 16 * sizeof "15" + IBS_DECIMAL_ROOM), " vls ");
#pragma GCC unroll 16
    for (uint32_t sl = 0; sl < 16; sl++)
        at = ibs_put(ibs_put_decimal(at, ibs_read_bits(header->bytes, sl * 4, 4)), ",");
    ibs_text_commit(out, at - 1);
}

static void say_weights(GString *out, const struct ibs_header *header)
{
    const uint8_t *end = header->bytes + ibs_vl_arbitration_table_size;
    for (const uint8_t *entry = header->bytes; entry < end; entry += ibs_vl_arbitration_entry_size) {
        if (ibs_vl_arbitration_entry_weight(entry)) {
            ibs_append_labelled(out, " vl", ibs_vl_arbitration_entry_vl(entry));
            ibs_append_labelled(out, "=", ibs_vl_arbitration_entry_weight(entry));
        }
    }
}

static void say_guids(GString *out, const struct ibs_header *header)
{
    for (uint32_t at = 0; at < ibs_guid_info_size; at += ibs_guid_entry_size)
        if (ibs_guid_entry_guid(header->bytes + at))
            ibs_say_hex(out, "guid", ibs_guid_entry_guid(header->bytes + at), GUID_DIGITS);
}

static void say_groups(GString *out, const struct ibs_header *header)
{
    uint32_t groups = 0;
    for (uint32_t at = 0; at < ibs_multicast_forwarding_table_size; at += ibs_mft_entry_size)
        groups += ibs_mft_entry_port_mask(header->bytes + at) != 0;
    ibs_append_char(out, ' ');
    ibs_append_count(out, groups, "group");
}

static void say_path(GString *out, const struct ibs_header *header)
{
    const uint8_t *path = header->bytes;
    ibs_say_number(out, "lid", ibs_path_record_slid(path));
    ibs_say_number(out, "> lid", ibs_path_record_dlid(path));
    ibs_say_number(out, "sl", ibs_path_record_sl(path));
    ibs_say_hex(out, "p_key", ibs_path_record_p_key(path), 4);
    ibs_say(out, "mtu");
    ibs_say_name(out, ibs_mtu_names, "code", ibs_path_record_mtu(path));
    ibs_say(out, "rate");
    ibs_say_name(out, ibs_rate_names, "code", ibs_path_record_rate(path));
}

bool ibs_say_subnet_attribute(GString *out, const struct ibs_header *attribute)
{
    static const struct {
        const struct ibs_layout *layout;
        void (*say)(GString *out, const struct ibs_header *header);
    } rows[] = {
        /* The commonest come first: a switch has one of these for each pair of ports. */
        {&ibs_sl_to_vl_mapping_table_layout, say_sl_to_vl},
        {&ibs_port_info_layout, say_port_info},
        {&ibs_node_info_layout, say_node_info},
        {&ibs_node_description_layout, say_node_description},
        {&ibs_mlnx_ext_port_info_layout, say_mlnx_port_info},
        {&ibs_switch_info_layout, say_switch_info},
        {&ibs_sm_info_layout, say_sm_info},
        {&ibs_linear_forwarding_table_layout, say_routes},
        {&ibs_p_key_table_layout, say_p_keys},
        {&ibs_vl_arbitration_table_layout, say_weights},
        {&ibs_guid_info_layout, say_guids},
        {&ibs_multicast_forwarding_table_layout, say_groups},
        {&ibs_path_record_layout, say_path},
    };
    for (size_t i = 0; i < IBS_COUNT(rows); i++) {
        if (rows[i].layout == attribute->layout) {
            rows[i].say(out, attribute);
            return true;
        }
    }
    return false;
}
