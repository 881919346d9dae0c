/* The names of the component mask bits. Reserved fields have bits too, hence the gaps. */
#include "dissectors/mad/sa_components.h"

/* clang-format off */
#define BIT(bit, field) {UINT64_C(1) << (bit), #field}

const struct ibs_name ibs_node_record_components[] = {
    BIT(0, lid), BIT(2, base_version), BIT(3, class_version), BIT(4, node_type), BIT(5, num_ports),
    BIT(6, system_image_guid), BIT(7, node_guid), BIT(8, port_guid), BIT(9, partition_cap), BIT(10, device_id),
    BIT(11, revision), BIT(12, local_port_num), BIT(13, vendor_id), BIT(14, node_string), {0},
};

const struct ibs_name ibs_port_info_record_components[] = {
    BIT(0, endport_lid), BIT(1, port_num), BIT(2, options), BIT(3, m_key), BIT(4, gid_prefix), BIT(5, lid),
    BIT(6, master_sm_lid), BIT(7, capability_mask), BIT(8, diag_code), BIT(9, m_key_lease_period),
    BIT(10, local_port_num), BIT(11, link_width_enabled), BIT(12, link_width_supported), BIT(13, link_width_active),
    BIT(14, link_speed_supported), BIT(15, port_state), BIT(16, port_physical_state), BIT(17, link_down_default_state),
    BIT(18, m_key_protect_bits), BIT(20, lmc), BIT(21, link_speed_active), BIT(22, link_speed_enabled),
    BIT(23, neighbor_mtu), BIT(24, master_sm_sl), BIT(25, vl_cap), BIT(26, init_type), BIT(27, vl_high_limit),
    BIT(28, vl_arbitration_high_cap), BIT(29, vl_arbitration_low_cap), BIT(30, init_type_reply), BIT(31, mtu_cap),
    BIT(32, vl_stall_count), BIT(33, hoq_life), BIT(34, operational_vls), BIT(35, partition_enforcement_inbound),
    BIT(36, partition_enforcement_outbound), BIT(37, filter_raw_inbound), BIT(38, filter_raw_outbound),
    BIT(39, m_key_violations), BIT(40, p_key_violations), BIT(41, q_key_violations), BIT(42, guid_cap),
    BIT(43, client_reregister), BIT(45, subnet_timeout), BIT(47, resp_time_value), BIT(48, local_phy_errors),
    BIT(49, overrun_errors), BIT(50, max_credit_hint), BIT(52, link_round_trip_latency), BIT(53, capability_mask2),
    BIT(54, link_speed_ext_active), BIT(55, link_speed_ext_supported), BIT(57, link_speed_ext_enabled), {0},
};

const struct ibs_name ibs_port_info_extended_record_components[] = {
    BIT(0, endport_lid), BIT(1, port_num), BIT(2, options), {0},
};

const struct ibs_name ibs_sl_to_vl_record_components[] = {
    BIT(0, lid), BIT(1, input_port_num), BIT(2, output_port_num), {0},
};

const struct ibs_name ibs_switch_info_record_components[] = {
    BIT(0, lid), {0},
};

const struct ibs_name ibs_forwarding_record_components[] = {
    BIT(0, lid), BIT(1, block_num), {0},
};

const struct ibs_name ibs_multicast_forwarding_record_components[] = {
    BIT(0, lid), BIT(1, position), BIT(3, block_num), {0},
};

const struct ibs_name ibs_sm_info_record_components[] = {
    BIT(0, lid), BIT(2, guid), BIT(3, sm_key), BIT(4, act_count), BIT(5, priority), BIT(6, sm_state), {0},
};

const struct ibs_name ibs_inform_info_record_components[] = {
    BIT(0, subscriber_gid), BIT(1, enumeration), BIT(3, gid), BIT(4, lid_range_begin), BIT(5, lid_range_end),
    BIT(7, is_generic), BIT(8, subscribe), BIT(9, type), BIT(10, trap_number), BIT(11, qpn), BIT(13, resp_time_value),
    BIT(15, producer_type), {0},
};

const struct ibs_name ibs_link_record_components[] = {
    BIT(0, from_lid), BIT(1, from_port), BIT(2, to_port), BIT(3, to_lid), {0},
};

const struct ibs_name ibs_guid_info_record_components[] = {
    BIT(0, lid), BIT(1, block_num), BIT(4, guid0), BIT(5, guid1), BIT(6, guid2), BIT(7, guid3), BIT(8, guid4),
    BIT(9, guid5), BIT(10, guid6), BIT(11, guid7), {0},
};

const struct ibs_name ibs_service_record_components[] = {
    BIT(0, service_id), BIT(1, service_gid), BIT(2, service_p_key), BIT(4, service_lease), BIT(5, service_key),
    BIT(6, service_name), BIT(7, service_data8_0), BIT(8, service_data8_1), BIT(9, service_data8_2),
    BIT(10, service_data8_3), BIT(11, service_data8_4), BIT(12, service_data8_5), BIT(13, service_data8_6),
    BIT(14, service_data8_7), BIT(15, service_data8_8), BIT(16, service_data8_9), BIT(17, service_data8_10),
    BIT(18, service_data8_11), BIT(19, service_data8_12), BIT(20, service_data8_13), BIT(21, service_data8_14),
    BIT(22, service_data8_15), BIT(23, service_data16_0), BIT(24, service_data16_1), BIT(25, service_data16_2),
    BIT(26, service_data16_3), BIT(27, service_data16_4), BIT(28, service_data16_5), BIT(29, service_data16_6),
    BIT(30, service_data16_7), BIT(31, service_data32_0), BIT(32, service_data32_1), BIT(33, service_data32_2),
    BIT(34, service_data32_3), BIT(35, service_data64_0), BIT(36, service_data64_1), {0},
};

const struct ibs_name ibs_service_association_record_components[] = {
    BIT(0, service_key), BIT(1, service_name), {0},
};

const struct ibs_name ibs_p_key_record_components[] = {
    BIT(0, lid), BIT(1, block_num), BIT(2, port_num), {0},
};

const struct ibs_name ibs_vl_arbitration_record_components[] = {
    BIT(0, lid), BIT(1, output_port_num), BIT(2, block_num), {0},
};

const struct ibs_name ibs_path_record_components[] = {
    BIT(0, service_id_8msb), BIT(1, service_id_56lsb), BIT(2, dgid), BIT(3, sgid), BIT(4, dlid), BIT(5, slid),
    BIT(6, raw_traffic), BIT(8, flow_label), BIT(9, hop_limit), BIT(10, t_class), BIT(11, reversible),
    BIT(12, numb_path), BIT(13, p_key), BIT(14, qos_class), BIT(15, sl), BIT(16, mtu_selector), BIT(17, mtu),
    BIT(18, rate_selector), BIT(19, rate), BIT(20, packet_life_time_selector), BIT(21, packet_life_time),
    BIT(22, preference), {0},
};

const struct ibs_name ibs_mc_member_record_components[] = {
    BIT(0, mgid), BIT(1, port_gid), BIT(2, q_key), BIT(3, mlid), BIT(4, mtu_selector), BIT(5, mtu), BIT(6, t_class),
    BIT(7, p_key), BIT(8, rate_selector), BIT(9, rate), BIT(10, packet_life_time_selector), BIT(11, packet_life_time),
    BIT(12, sl), BIT(13, flow_label), BIT(14, hop_limit), BIT(15, scope), BIT(16, join_state), BIT(17, proxy_join), {0},
};

const struct ibs_name ibs_multi_path_record_components[] = {
    BIT(0, raw_traffic), BIT(2, flow_label), BIT(3, hop_limit), BIT(4, t_class), BIT(5, reversible), BIT(6, numb_path),
    BIT(7, p_key), BIT(8, qos_class), BIT(9, sl), BIT(10, mtu_selector), BIT(11, mtu), BIT(12, rate_selector),
    BIT(13, rate), BIT(14, packet_life_time_selector), BIT(15, packet_life_time), BIT(16, service_id_8msb),
    BIT(17, independence_selector), BIT(19, sgid_count), BIT(20, dgid_count), BIT(21, service_id_56lsb), {0},
};
/* clang-format on */
