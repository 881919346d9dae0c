/* Compares fields with what libibmad's mad_get_field() reads. */
#include <infiniband/mad.h>

#include "tests/conformance/sample.h"

/* libibmad's offsets count from `base`. */
static void same_field(struct sample *sample, void *base, const char *ours, enum MAD_FIELDS theirs)
{
    uint32_t width = sample_width(sample, ours);
    uint8_t bytes[IB_MAD_SIZE] = {0};
    if (width <= 32) {
        same_number(sample, ours, mad_get_field(base, 0, theirs));
    } else if (width == 64) {
        same_number(sample, ours, mad_get_field64(base, 0, theirs));
    } else {
        mad_get_array(base, 0, theirs, bytes);
        same_bytes(sample, ours, bytes);
    }
}

/* Our names for libibmad's fields from `first` on, in its order; "-" skips one. */
static void same_run(struct sample *sample, void *base, enum MAD_FIELDS first, const char *ours)
{
    g_auto(GStrv) names = g_strsplit(ours, " ", 0);
    for (unsigned i = 0; names[i]; i++)
        if (strcmp(names[i], "-") != 0)
            same_field(sample, base, names[i], first + i);
}

static void same_series(struct sample *sample, void *base, enum MAD_FIELDS first, const char *stem, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        same_nth(sample, stem, i, mad_get_field(base, 0, first + i));
}

static uint8_t *fill(struct sample *sample, int mgmt_class, int attribute_id, const char *place)
{
    uint8_t *mad = sample_fill(sample, mgmt_class, attribute_id);
    sample_at(sample, "%s", place);
    if (mgmt_class == IB_SA_CLASS)
        return mad + IB_SA_DATA_OFFS;
    if (mgmt_class == IB_CC_CLASS)
        return mad + (attribute_id == IB_CC_ATTR_CONGESTION_LOG ? IB_CC_LOG_DATA_OFFS : IB_CC_DATA_OFFS);
    G_STATIC_ASSERT(IB_PC_DATA_OFFS == IB_SMP_DATA_OFFS);
    return mad + IB_SMP_DATA_OFFS;
}

static void compare_headers(struct sample *sample)
{
    uint8_t *mad = sample_fill(sample, IB_SMI_DIRECT_CLASS, (uint16_t)g_rand_int(sample->random));
    mad_set_field(mad, 0, IB_MAD_STATUS_F, (uint16_t)g_rand_int(sample->random));
    mad[3] = (uint8_t)g_rand_int(sample->random);
    sample_at(sample, "mad");
    same_run(sample, mad, IB_MAD_RESPONSE_F,
             "response class_version mgmt_class base_version - - - status - transaction_id attribute_id "
             "attribute_modifier");
    sample_at(sample, "smp");
    same_run(sample, mad, IB_DRSMP_HOPCNT_F, "hop_count hop_pointer - direction - - - m_key dr_dlid dr_slid");
    same_run(sample, mad, IB_DRSMP_PATH_F, "initial_path return_path");

    fill(sample, IB_SA_CLASS, IB_SA_ATTR_PATHRECORD, "sa");
    same_run(sample, mad, IB_SA_MKEY_F, "sm_key attribute_offset component_mask");
    sample_at(sample, "rmpp");
    mad_set_field(mad, 0, IB_SA_RMPP_FLAGS_F, mad_get_field(mad, 0, IB_SA_RMPP_FLAGS_F) | IB_RMPP_FLAG_ACTIVE);
    same_run(sample, mad, IB_SA_RMPP_VERS_F, "version type r_resp_time flags status");
    mad_set_field(mad, 0, IB_SA_RMPP_TYPE_F, IB_RMPP_TYPE_DATA);
    same_run(sample, mad, IB_SA_RMPP_SEGNUM_F, "segment_number - payload_length");
    mad_set_field(mad, 0, IB_SA_RMPP_TYPE_F, IB_RMPP_TYPE_ACK);
    same_field(sample, mad, "new_window_last", IB_SA_RMPP_NEWWIN_F);

    fill(sample, IB_VENDOR_RANGE2_START_CLASS, 0x10, "vendor");
    same_field(sample, mad, "oui", IB_VEND2_OUI_F);
    fill(sample, IB_CC_CLASS, IB_CC_ATTR_TIMESTAMP, "cc");
    same_field(sample, mad, "cc_key", IB_CC_CCKEY_F);
    fill(sample, IB_BOARD_MGMT_CLASS, IB_BM_ATTR_BKEYINFO, "bm");
    same_number(sample, "b_key", mad_get_field64(mad + IB_BM_BKEY_OFFS, 0, IB_GID_PREFIX_F));
}

#define NODE_INFO \
    "base_version class_version node_type num_ports system_image_guid node_guid port_guid partition_cap device_id " \
    "revision local_port_num vendor_id"
#define ERRORS \
    "symbol_error_counter link_error_recovery_counter link_downed_counter port_rcv_errors " \
    "port_rcv_remote_physical_errors port_rcv_switch_relay_errors port_xmit_discards port_xmit_constraint_errors " \
    "port_rcv_constraint_errors "
#define SMP(attribute) IB_SMI_CLASS, IB_ATTR_##attribute
#define SA(attribute) IB_SA_CLASS, IB_SA_ATTR_##attribute
#define PERF(attribute) IB_PERFORMANCE_CLASS, IB_GSI_##attribute
#define CC(attribute) IB_CC_CLASS, IB_CC_ATTR_##attribute

/* With a `count`, `ours` is the stem of that many numbered fields. Two groups of libibmad 44 are left to OpenSM's
 * structs, as its own rows for them are misplaced: QP1Dropped, and the FEC modes of HDR and NDR. */
/* clang-format off */
static const struct run { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that rows read best */
    int mgmt_class, attribute_id;
    const char *place;
    enum MAD_FIELDS first;
    const char *ours;
    unsigned count;
} runs[] = {
    {SMP(NODE_INFO), "node_info", IB_NODE_BASE_VERS_F, NODE_INFO, 0},
    {SMP(NODE_DESC), "node_description", IB_NODE_DESC_F, "node_string", 0},
    {SMP(PORT_INFO), "port_info", IB_PORT_MKEY_F,
     "m_key gid_prefix lid master_sm_lid capability_mask diag_code m_key_lease_period local_port_num "
     "link_width_enabled link_width_supported link_width_active link_speed_supported port_state port_physical_state "
     "link_down_default_state m_key_protect_bits lmc link_speed_active link_speed_enabled neighbor_mtu master_sm_sl "
     "vl_cap init_type vl_high_limit vl_arbitration_high_cap vl_arbitration_low_cap init_type_reply mtu_cap "
     "vl_stall_count hoq_life operational_vls partition_enforcement_inbound partition_enforcement_outbound "
     "filter_raw_inbound filter_raw_outbound m_key_violations p_key_violations q_key_violations guid_cap "
     "client_reregister multicast_p_key_trap_suppression_enabled subnet_timeout resp_time_value local_phy_errors "
     "overrun_errors max_credit_hint link_round_trip_latency", 0},
    {SMP(PORT_INFO), "port_info", IB_PORT_CAPMASK2_F,
     "capability_mask2 link_speed_ext_active link_speed_ext_supported link_speed_ext_enabled", 0},
    {SMP(PORT_INFO_EXT), "port_info_extended", IB_PORT_EXT_CAPMASK_F,
     "capability_mask fec_mode_active fdr_fec_mode_supported fdr_fec_mode_enabled edr_fec_mode_supported "
     "edr_fec_mode_enabled", 0},
    {SMP(MLNX_EXT_PORT_INFO), "mlnx_ext_port_info", IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F,
     "state_change_enable link_speed_supported link_speed_enabled link_speed_active", 0},
    {SMP(SWITCH_INFO), "switch_info", IB_SW_LINEAR_FDB_CAP_F,
     "linear_fdb_cap random_fdb_cap multicast_fdb_cap linear_fdb_top default_port default_multicast_primary_port "
     "default_multicast_not_primary_port life_time_value port_state_change optimized_sl_to_vl_mapping_programming "
     "lids_per_port partition_enforcement_cap inbound_enforcement_cap outbound_enforcement_cap "
     "filter_raw_inbound_cap filter_raw_outbound_cap enhanced_port0 multicast_fdb_top", 0},
    {SMP(SMINFO), "sm_info", IB_SMINFO_GUID_F, "guid sm_key act_count priority sm_state", 0},
    {SMP(GUID_INFO), "guid_info.entries[7]", IB_GI_GUID7_F, "guid", 0},

    {IB_SA_CLASS, CLASS_PORT_INFO, "class_port_info", IB_CPI_BASEVER_F,
     "base_version class_version capability_mask capability_mask2 resp_time_value redirect_gid redirect_tc "
     "redirect_sl redirect_fl redirect_lid redirect_p_key redirect_qp redirect_q_key trap_gid trap_tc trap_sl trap_fl "
     "trap_lid trap_p_key trap_hl trap_qp trap_q_key", 0},
    {SA(NODERECORD), "node_record", IB_SA_NR_LID_F, "lid", 0},
    {SA(NODERECORD), "node_record.node_info", IB_SA_NR_BASEVER_F, NODE_INFO, 0},
    {SA(NODERECORD), "node_record.node_description", IB_SA_NR_NODEDESC_F, "node_string", 0},
    {SA(MULTIPATH), "multi_path_record", IB_SA_MP_NPATH_F, "numb_path sgid_count dgid_count", 0},
    {SA(PATHRECORD), "path_record", IB_SA_PR_DGID_F, "dgid sgid dlid slid numb_path sl", 0},
    {SA(MCRECORD), "mc_member_record", IB_SA_MCM_MGID_F,
     "mgid port_gid q_key mlid sl mtu rate t_class p_key flow_label join_state proxy_join", 0},
    {SA(SERVICERECORD), "service_record", IB_SA_SR_ID_F,
     "service_id service_gid service_p_key service_lease service_key service_name service_data8", 0},
    {SA(GUIDINFORECORD), "guid_info_record", IB_SA_GIR_LID_F, "lid block_num", 0},
    {SA(GUIDINFORECORD), "guid_info_record.guid_info.entries[5]", IB_SA_GIR_GUID5_F, "guid", 0},

    {PERF(PORT_COUNTERS), "port_counters", IB_PC_ERR_SYM_F,
     ERRORS "counter_select2 local_link_integrity_errors excessive_buffer_overrun_errors vl15_dropped port_xmit_data "
     "port_rcv_data port_xmit_pkts port_rcv_pkts port_xmit_wait", 0},
    {PERF(PORT_COUNTERS_EXT), "port_counters_extended", IB_PC_EXT_XMT_BYTES_F,
     "port_xmit_data port_rcv_data port_xmit_pkts port_rcv_pkts port_unicast_xmit_pkts port_unicast_rcv_pkts "
     "port_multicast_xmit_pkts port_multicast_rcv_pkts", 0},
    {PERF(PORT_COUNTERS_EXT), "port_counters_extended", IB_PC_EXT_COUNTER_SELECT2_F,
     "counter_select2 " ERRORS "local_link_integrity_errors excessive_buffer_overrun_errors vl15_dropped "
     "port_xmit_wait qp1_dropped", 0},
    {PERF(PORT_SAMPLES_CONTROL), "port_samples_control", IB_PSC_OPCODE_F,
     "op_code port_select tick counter_width counter_mask0 counter_masks1_to9 counter_masks10_to14 sample_mechanisms "
     "sample_status option_mask vendor_mask sample_start sample_interval tag", 0},
    {PERF(PORT_SAMPLES_CONTROL), "port_samples_control", IB_PSC_COUNTER_SEL0_F, "counter_select", 15},
    {PERF(PORT_SAMPLES_CONTROL), "port_samples_control", IB_PSC_SAMPLES_ONLY_OPT_MASK_F, "samples_only_option_mask", 0},
    {PERF(PORT_SAMPLES_RESULT), "port_samples_result", IB_PSR_TAG_F, "tag sample_status", 0},
    {PERF(PORT_SAMPLES_RESULT), "port_samples_result", IB_PSR_COUNTER0_F, "counter", 15},
    {PERF(PORT_RCV_ERROR_DETAILS), "port_rcv_error_details", IB_PC_RCV_LOCAL_PHY_ERR_F,
     "port_local_physical_errors port_malformed_packet_errors port_buffer_overrun_errors port_dlid_mapping_errors "
     "port_vl_mapping_errors port_looping_errors", 0},
    {PERF(PORT_XMIT_DISCARD_DETAILS), "port_xmit_discard_details", IB_PC_XMT_INACT_DISC_F,
     "port_inactive_discards port_neighbor_mtu_discards port_sw_lifetime_limit_discards "
     "port_sw_hoq_lifetime_limit_discards", 0},
    {PERF(PORT_PORT_OP_RCV_COUNTERS), "port_op_rcv_counters", IB_PC_PORT_OP_RCV_PKTS_F,
     "port_op_rcv_pkts port_op_rcv_data", 0},
    {PERF(PORT_PORT_FLOW_CTL_COUNTERS), "port_flow_ctl_counters", IB_PC_PORT_XMIT_FLOW_PKTS_F,
     "port_xmit_flow_pkts port_rcv_flow_pkts", 0},
    {PERF(PORT_PORT_VL_OP_PACKETS), "port_vl_op_packets", IB_PC_PORT_VL_OP_PACKETS0_F, "port_vl_op_packets", 16},
    {PERF(PORT_PORT_VL_OP_DATA), "port_vl_op_data", IB_PC_PORT_VL_OP_DATA0_F, "port_vl_op_data", 16},
    {PERF(PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS), "port_vl_xmit_flow_ctl_update_errors",
     IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS0_F, "port_vl_xmit_flow_ctl_update_errors", 16},
    {PERF(PORT_PORT_VL_XMIT_WAIT_COUNTERS), "port_vl_xmit_wait_counters", IB_PC_PORT_VL_XMIT_WAIT0_F,
     "port_vl_xmit_wait", 16},
    {PERF(SW_PORT_VL_CONGESTION), "sw_port_vl_congestion", IB_PC_SW_PORT_VL_CONGESTION0_F, "sw_port_vl_congestion", 16},
    {PERF(PORT_RCV_CON_CTRL), "port_rcv_con_ctrl", IB_PC_RCV_CON_CTRL_PKT_RCV_FECN_F,
     "port_pkt_rcv_fecn port_pkt_rcv_becn", 0},
    {PERF(PORT_SL_RCV_FECN), "port_sl_rcv_fecn", IB_PC_SL_RCV_FECN0_F, "port_sl_rcv_fecn", 16},
    {PERF(PORT_SL_RCV_BECN), "port_sl_rcv_becn", IB_PC_SL_RCV_BECN0_F, "port_sl_rcv_becn", 16},
    {PERF(PORT_XMIT_CON_CTRL), "port_xmit_con_ctrl", IB_PC_XMIT_CON_CTRL_TIME_CONG_F, "port_xmit_time_cong", 0},
    {PERF(PORT_VL_XMIT_TIME_CONG), "port_vl_xmit_time_cong", IB_PC_VL_XMIT_TIME_CONG0_F, "port_vl_xmit_time_cong", 15},
    {PERF(PORT_XMIT_DATA_SL), "port_xmit_data_sl", IB_PC_XMT_DATA_SL0_F, "port_xmit_data_sl", 16},
    {PERF(PORT_RCV_DATA_SL), "port_rcv_data_sl", IB_PC_RCV_DATA_SL0_F, "port_rcv_data_sl", 16},
    {PERF(PORT_EXT_SPEEDS_COUNTERS), "port_extended_speeds_counters", IB_PESC_PORT_SELECT_F,
     "port_select counter_select sync_header_error_counter unknown_block_counter", 0},
    {PERF(PORT_EXT_SPEEDS_COUNTERS), "port_extended_speeds_counters", IB_PESC_ERR_DET_CTR_LANE0_F,
     "error_detection_counter_lane", 12},
    {PERF(PORT_EXT_SPEEDS_COUNTERS), "port_extended_speeds_counters", IB_PESC_FEC_CORR_BLOCK_CTR_LANE0_F,
     "fec_correctable_block_counter_lane", 12},
    {PERF(PORT_EXT_SPEEDS_COUNTERS), "port_extended_speeds_counters", IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE0_F,
     "fec_uncorrectable_block_counter_lane", 12},
    {PERF(PORT_EXT_SPEEDS_COUNTERS), "port_extended_speeds_counters", IB_PESC_PORT_FEC_CORR_BLOCK_CTR_F,
     "port_fec_correctable_block_counter port_fec_uncorrectable_block_counter port_fec_corrected_symbol_counter", 0},

    {CC(CONGESTION_INFO), "congestion_info", IB_CC_CONGESTION_INFO_F, "congestion_info control_table_cap", 0},
    {CC(CONGESTION_KEY_INFO), "congestion_key_info", IB_CC_CONGESTION_KEY_INFO_CC_KEY_F,
     "cc_key cc_key_protect_bit cc_key_lease_period cc_key_violations", 0},
    {CC(CONGESTION_LOG), "congestion_log", IB_CC_CONGESTION_LOG_LOGTYPE_F, "log_type congestion_flags", 0},
    {CC(SWITCH_CONGESTION_SETTING), "switch_congestion_setting", IB_CC_SWITCH_CONGESTION_SETTING_CONTROL_MAP_F,
     "control_map victim_mask credit_mask threshold packet_size cs_threshold cs_return_delay marking_rate", 0},
    {CC(SWITCH_PORT_CONGESTION_SETTING), "switch_port_congestion_setting.entries[0]",
     IB_CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_VALID_F, "valid control_type threshold packet_size cong_parm", 0},
    {CC(CA_CONGESTION_SETTING), "ca_congestion_setting", IB_CC_CA_CONGESTION_SETTING_PORT_CONTROL_F,
     "port_control control_map", 0},
    {CC(CONGESTION_CONTROL_TABLE), "congestion_control_table", IB_CC_CONGESTION_CONTROL_TABLE_CCTI_LIMIT_F,
     "ccti_limit", 0},
    {CC(TIMESTAMP), "time_stamp", IB_CC_TIMESTAMP_F, "time_stamp", 0},
};
/* clang-format on */

static void compare_run(struct sample *sample, const struct run *run)
{
    uint8_t *data = fill(sample, run->mgmt_class, run->attribute_id, run->place);
    if (run->count)
        same_series(sample, data, run->first, run->ours, run->count);
    else
        same_run(sample, data, run->first, run->ours);

    /* perfquery reads these two through the fields of PortCounters. */
    if (run->mgmt_class == IB_PERFORMANCE_CLASS && run->attribute_id >= IB_GSI_PORT_COUNTERS &&
        run->attribute_id != IB_GSI_PORT_EXT_SPEEDS_COUNTERS)
        same_run(sample, data, IB_PC_PORT_SELECT_F, "port_select counter_select");
}

static void compare_notice(struct sample *sample)
{
    uint8_t *notice = fill(sample, IB_SMI_CLASS, NOTICE, "notice");
    same_run(sample, notice, IB_NOTICE_IS_GENERIC_F, "is_generic type - - issuer_lid notice_toggle notice_count");
    mad_set_field(notice, 0, IB_NOTICE_IS_GENERIC_F, 1);
    same_run(sample, notice, IB_NOTICE_PRODUCER_F, "producer_type trap_number");
    sample_at(sample, "notice.details");
    mad_set_field(notice, 0, IB_NOTICE_TRAP_NUMBER_F, 1000);
    same_field(sample, notice, "bytes", IB_NOTICE_DATA_DETAILS_F);
    mad_set_field(notice, 0, IB_NOTICE_TRAP_NUMBER_F, 128);
    same_field(sample, notice, "lid", IB_NOTICE_DATA_LID_F);
    mad_set_field(notice, 0, IB_NOTICE_TRAP_NUMBER_F, 144);
    same_run(sample, notice, IB_NOTICE_DATA_144_LID_F, "lid capability_mask");
}

/* libibmad leaves it to its caller to find the entries of a list: opensm_services.c checks those places. */
static void compare_congestion_lists(struct sample *sample)
{
    uint8_t *data = fill(sample, CC(CONGESTION_LOG), "congestion_log");
    mad_set_field(data, 0, IB_CC_CONGESTION_LOG_LOGTYPE_F, 1);
    same_run(sample, data, IB_CC_CONGESTION_LOG_SWITCH_LOG_EVENTS_COUNTER_F,
             "log_events_counter current_time_stamp port_map");
    sample_at(sample, "congestion_log.switch_events[0]");
    same_run(sample, data + 40, IB_CC_CONGESTION_LOG_ENTRY_SWITCH_SLID_F, "slid dlid sl timestamp");

    mad_set_field(data, 0, IB_CC_CONGESTION_LOG_LOGTYPE_F, 2);
    sample_at(sample, "congestion_log");
    same_run(sample, data, IB_CC_CONGESTION_LOG_CA_THRESHOLD_EVENT_COUNTER_F,
             "threshold_event_counter threshold_congestion_event_map ca_current_time_stamp");
    sample_at(sample, "congestion_log.ca_events[0]");
    same_run(sample, data + 12, IB_CC_CONGESTION_LOG_ENTRY_CA_LOCAL_QP_CN_ENTRY_F,
             "local_qp sl service_type remote_qp local_lid remote_lid timestamp");

    data = fill(sample, CC(CA_CONGESTION_SETTING), "ca_congestion_setting.entries[0]");
    same_run(sample, data + 4, IB_CC_CA_CONGESTION_ENTRY_CCTI_TIMER_F,
             "ccti_timer ccti_increase trigger_threshold ccti_min");
    data = fill(sample, CC(CONGESTION_CONTROL_TABLE), "congestion_control_table.entries[0]");
    same_run(sample, data + 4, IB_CC_CONGESTION_CONTROL_TABLE_ENTRY_CCT_SHIFT_F, "cct_shift cct_multiplier");
}

void compare_with_libibmad(struct sample *sample)
{
    compare_headers(sample);
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        compare_run(sample, &runs[i]);
    compare_notice(sample);
    compare_congestion_lists(sample);
}
