/* One row for each attribute of each class: its ID, its name, its layout and any other members of ibs_attribute. */
#include "dissectors/mad/attributes.h"

#include "dissectors/mad/cm.h"
#include "dissectors/mad/congestion.h"
#include "dissectors/mad/nvidia_attributes.h"
#include "dissectors/mad/perf_details.h"
#include "dissectors/mad/sa_components.h"
#include "dissectors/mad/sa_records.h"

/* clang-format off */
#define LAYOUT(id) .layout = &ibs_##id##_layout
#define UNDECODED LAYOUT(mad_data)
#define SECRET LAYOUT(mad_secret)
#define RECORD(id, mask) LAYOUT(id), .components = ibs_##mask##_components
#define COUNTERS(id) LAYOUT(id), .asked = 4

#define NOTICE(ROW) \
    ROW(IBS_ATTR_NOTICE, "Notice", LAYOUT(notice), .essential = IBS_SMP_NOTICE_SIZE)

/* What every class but subnet management may have. */
#define GENERAL(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", LAYOUT(class_port_info)) \
    NOTICE(ROW) \
    ROW(IBS_ATTR_INFORM_INFO, "InformInfo", LAYOUT(inform_info))

#define SMP(ROW) \
    ROW(IBS_ATTR_PORT_INFO, "PortInfo", LAYOUT(port_info)) \
    ROW(IBS_ATTR_NODE_INFO, "NodeInfo", LAYOUT(node_info)) \
    ROW(IBS_ATTR_NODE_DESCRIPTION, "NodeDescription", LAYOUT(node_description)) \
    ROW(IBS_ATTR_SWITCH_INFO, "SwitchInfo", LAYOUT(switch_info)) \
    ROW(0x14, "GUIDInfo", LAYOUT(guid_info)) \
    ROW(0x16, "P_KeyTable", LAYOUT(p_key_table)) \
    ROW(0x17, "SLtoVLMappingTable", LAYOUT(sl_to_vl_mapping_table)) \
    ROW(0x18, "VLArbitrationTable", LAYOUT(vl_arbitration_table)) \
    ROW(IBS_ATTR_LINEAR_FORWARDING_TABLE, "LinearForwardingTable", LAYOUT(linear_forwarding_table)) \
    ROW(0x1A, "RandomForwardingTable", LAYOUT(random_forwarding_table)) \
    ROW(0x1B, "MulticastForwardingTable", LAYOUT(multicast_forwarding_table)) \
    ROW(0x1C, "LinkSpeedWidthPairsTable", LAYOUT(link_speed_width_pairs_table)) \
    ROW(0x1D, "VendorSpecificMadsTable", UNDECODED) \
    ROW(0x1E, "HierarchyInfo", UNDECODED) \
    ROW(IBS_ATTR_SM_INFO, "SMInfo", LAYOUT(sm_info), .asked = ibs_sm_info_size) \
    ROW(0x30, "VendorDiag", LAYOUT(vendor_diag)) \
    ROW(0x31, "LedInfo", LAYOUT(led_info)) \
    ROW(0x32, "CableInfo", UNDECODED) \
    ROW(0x33, "PortInfoExtended", LAYOUT(port_info_extended)) \
    ROW(0x34, "SwitchPortStateTable", UNDECODED) \
    NVIDIA_SMP(ROW) \
    NOTICE(ROW)

#define SA(ROW) \
    ROW(IBS_ATTR_PATH_RECORD, "PathRecord", RECORD(path_record, path_record)) \
    ROW(0x38, "MCMemberRecord", RECORD(mc_member_record, mc_member_record)) \
    ROW(IBS_ATTR_NODE_RECORD, "NodeRecord", RECORD(node_record, node_record)) \
    ROW(IBS_ATTR_PORT_INFO_RECORD, "PortInfoRecord", RECORD(port_info_record, port_info_record)) \
    ROW(0x13, "SLtoVLMappingTableRecord", RECORD(sl_to_vl_mapping_table_record, sl_to_vl_record)) \
    ROW(0x14, "SwitchInfoRecord", RECORD(switch_info_record, switch_info_record)) \
    ROW(0x15, "LinearForwardingTableRecord", RECORD(linear_forwarding_table_record, forwarding_record)) \
    ROW(0x16, "RandomForwardingTableRecord", RECORD(random_forwarding_table_record, forwarding_record)) \
    ROW(0x17, "MulticastForwardingTableRecord", \
        RECORD(multicast_forwarding_table_record, multicast_forwarding_record)) \
    ROW(IBS_ATTR_SM_INFO_RECORD, "SMInfoRecord", RECORD(sm_info_record, sm_info_record)) \
    ROW(0x19, "LinkSpeedWidthPairsTableRecord", UNDECODED) \
    ROW(IBS_ATTR_LINK_RECORD, "LinkRecord", RECORD(link_record, link_record)) \
    ROW(0x30, "GUIDInfoRecord", RECORD(guid_info_record, guid_info_record)) \
    ROW(0x31, "ServiceRecord", RECORD(service_record, service_record)) \
    ROW(0x33, "P_KeyTableRecord", RECORD(p_key_table_record, p_key_record)) \
    ROW(0x36, "VLArbitrationTableRecord", RECORD(vl_arbitration_table_record, vl_arbitration_record)) \
    ROW(0x39, "TraceRecord", LAYOUT(trace_record)) \
    ROW(0x3A, "MultiPathRecord", RECORD(multi_path_record, multi_path_record), .essential = 24) \
    ROW(0x3B, "ServiceAssociationRecord", RECORD(service_association_record, service_association_record)) \
    ROW(0x3C, "HierarchyInfoRecord", UNDECODED) \
    ROW(0x3D, "CableInfoRecord", UNDECODED) \
    ROW(0x3E, "PortInfoExtendedRecord", RECORD(port_info_extended_record, port_info_extended_record)) \
    ROW(0xF3, "InformInfoRecord", RECORD(inform_info_record, inform_info_record)) \
    GENERAL(ROW)

#define PERF(ROW) \
    ROW(IBS_ATTR_PORT_COUNTERS, "PortCounters", COUNTERS(port_counters)) \
    ROW(IBS_ATTR_PORT_COUNTERS_EXTENDED, "PortCountersExtended", COUNTERS(port_counters_extended)) \
    ROW(0x10, "PortSamplesControl", LAYOUT(port_samples_control), .asked = 2) \
    ROW(0x11, "PortSamplesResult", LAYOUT(port_samples_result)) \
    ROW(0x15, "PortRcvErrorDetails", COUNTERS(port_rcv_error_details)) \
    ROW(0x16, "PortXmitDiscardDetails", COUNTERS(port_xmit_discard_details)) \
    ROW(0x17, "PortOpRcvCounters", COUNTERS(port_op_rcv_counters)) \
    ROW(0x18, "PortFlowCtlCounters", COUNTERS(port_flow_ctl_counters)) \
    ROW(0x19, "PortVLOpPackets", COUNTERS(port_vl_op_packets)) \
    ROW(0x1A, "PortVLOpData", COUNTERS(port_vl_op_data)) \
    ROW(0x1B, "PortVLXmitFlowCtlUpdateErrors", COUNTERS(port_vl_xmit_flow_ctl_update_errors)) \
    ROW(0x1C, "PortVLXmitWaitCounters", COUNTERS(port_vl_xmit_wait_counters)) \
    ROW(0x1F, "PortExtendedSpeedsCounters", COUNTERS(port_extended_speeds_counters)) \
    ROW(0x30, "SwPortVLCongestion", COUNTERS(sw_port_vl_congestion)) \
    ROW(0x31, "PortRcvConCtrl", COUNTERS(port_rcv_con_ctrl)) \
    ROW(0x32, "PortSLRcvFECN", COUNTERS(port_sl_rcv_fecn)) \
    ROW(0x33, "PortSLRcvBECN", COUNTERS(port_sl_rcv_becn)) \
    ROW(0x34, "PortXmitConCtrl", COUNTERS(port_xmit_con_ctrl)) \
    ROW(0x35, "PortVLXmitTimeCong", COUNTERS(port_vl_xmit_time_cong)) \
    ROW(0x36, "PortXmitDataSL", COUNTERS(port_xmit_data_sl)) \
    ROW(0x37, "PortRcvDataSL", COUNTERS(port_rcv_data_sl)) \
    ROW(0x38, "PortXmitDataSLExtended", UNDECODED) \
    ROW(0x39, "PortRcvDataSLExtended", UNDECODED) \
    GENERAL(ROW)

#define CM(ROW) \
    ROW(IBS_ATTR_CM_REQ, "REQ", LAYOUT(cm_req), .essential = 140) \
    ROW(IBS_ATTR_CM_MRA, "MRA", LAYOUT(cm_mra), .essential = 10) \
    ROW(IBS_ATTR_CM_REJ, "REJ", LAYOUT(cm_rej), .essential = 12) \
    ROW(IBS_ATTR_CM_REP, "REP", LAYOUT(cm_rep), .essential = 36) \
    ROW(IBS_ATTR_CM_RTU, "RTU", LAYOUT(cm_rtu), .essential = 8) \
    ROW(IBS_ATTR_CM_DREQ, "DREQ", LAYOUT(cm_dreq), .essential = 12) \
    ROW(IBS_ATTR_CM_DREP, "DREP", LAYOUT(cm_drep), .essential = 8) \
    ROW(IBS_ATTR_CM_SIDR_REQ, "SIDR_REQ", LAYOUT(cm_sidr_req), .essential = 16) \
    ROW(IBS_ATTR_CM_SIDR_REP, "SIDR_REP", LAYOUT(cm_sidr_rep), .essential = 24) \
    ROW(IBS_ATTR_CM_LAP, "LAP", LAYOUT(cm_lap), .essential = 64) \
    ROW(IBS_ATTR_CM_APR, "APR", LAYOUT(cm_apr), .essential = 12) \
    GENERAL(ROW)

#define CC(ROW) \
    ROW(0x11, "CongestionInfo", LAYOUT(congestion_info)) \
    ROW(0x12, "CongestionKeyInfo", LAYOUT(congestion_key_info)) \
    ROW(0x13, "CongestionLog", LAYOUT(congestion_log), .offset = IBS_CLASS_KEY_OFFSET + ibs_cc_size) \
    ROW(0x14, "SwitchCongestionSetting", LAYOUT(switch_congestion_setting)) \
    ROW(0x15, "SwitchPortCongestionSetting", LAYOUT(switch_port_congestion_setting)) \
    ROW(0x16, "CACongestionSetting", LAYOUT(ca_congestion_setting)) \
    ROW(0x17, "CongestionControlTable", LAYOUT(congestion_control_table)) \
    ROW(0x18, "TimeStamp", LAYOUT(time_stamp)) \
    NVIDIA_CC(ROW) \
    GENERAL(ROW)

#define BASEBOARD(ROW) \
    ROW(0x10, "BKeyInfo", SECRET) \
    ROW(0x20, "WriteVPD", UNDECODED) \
    ROW(0x21, "ReadVPD", UNDECODED) \
    ROW(0x22, "ResetIBML", UNDECODED) \
    ROW(0x23, "SetModulePMControl", UNDECODED) \
    ROW(0x24, "GetModulePMControl", UNDECODED) \
    ROW(0x25, "SetUnitPMControl", UNDECODED) \
    ROW(0x26, "GetUnitPMControl", UNDECODED) \
    ROW(0x27, "SetIOCPMControl", UNDECODED) \
    ROW(0x28, "GetIOCPMControl", UNDECODED) \
    ROW(0x29, "SetModuleState", UNDECODED) \
    ROW(0x2A, "SetModuleAttention", UNDECODED) \
    ROW(0x2B, "GetModuleStatus", UNDECODED) \
    ROW(0x2C, "IB2IBML", UNDECODED) \
    ROW(0x2D, "IB2CME", UNDECODED) \
    ROW(0x2E, "IB2MME", UNDECODED) \
    ROW(0x2F, "OEM", UNDECODED) \
    GENERAL(ROW)

#define DEVICE(ROW) \
    ROW(0x10, "IOUnitInfo", UNDECODED) \
    ROW(0x11, "IOControllerProfile", UNDECODED) \
    ROW(0x12, "ServiceEntries", UNDECODED) \
    ROW(0x20, "DiagnosticTimeout", UNDECODED) \
    ROW(0x21, "PrepareToTest", UNDECODED) \
    ROW(0x22, "TestDeviceOnce", UNDECODED) \
    ROW(0x23, "TestDeviceLoop", UNDECODED) \
    ROW(0x24, "DiagCode", UNDECODED) \
    GENERAL(ROW)

/* Where such a class puts its data is its own affair. */
#define OTHER(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", UNDECODED)

#define NAME_ROW(id, text, ...) {id, text},
#define CASE_ROW(id, text, ...) \
    case id: { \
        static const struct ibs_attribute row = {.name = text, __VA_ARGS__}; \
        return &row; \
    }
#define DEFINE_CLASS(class, ROWS) \
    static const struct ibs_name class##_names[] = {ROWS(NAME_ROW) {0}}; \
    static const struct ibs_attribute *find_in_##class(uint32_t id) \
    { \
        switch (id) { \
        ROWS(CASE_ROW) \
        default: \
            return &unknown; \
        } \
    } \
    static const struct class_attributes class = {class##_names, find_in_##class}
/* clang-format on */

struct class_attributes {
    const struct ibs_name *names;
    const struct ibs_attribute *(*find)(uint32_t id);
};

static const struct ibs_attribute unknown = {UNDECODED};

DEFINE_CLASS(smp, SMP);
DEFINE_CLASS(sa, SA);
DEFINE_CLASS(perf, PERF);
DEFINE_CLASS(cm, CM);
DEFINE_CLASS(cc, CC);
DEFINE_CLASS(baseboard, BASEBOARD);
DEFINE_CLASS(device, DEVICE);
DEFINE_CLASS(reduction, NVIDIA_REDUCTION);
DEFINE_CLASS(nvidia, NVIDIA);
DEFINE_CLASS(sharp, SHARP);
DEFINE_CLASS(neighbor, NVIDIA_NEIGHBOR);
DEFINE_CLASS(general, GENERAL);
DEFINE_CLASS(other, OTHER);

static const struct class_attributes *attributes_of(uint32_t mgmt_class)
{
    switch (mgmt_class) {
    case IBS_CLASS_SMP:
    case IBS_CLASS_SMP_DIRECTED:
        return &smp;
    case IBS_CLASS_SA:
        return &sa;
    case IBS_CLASS_PERF:
        return &perf;
    case IBS_CLASS_CM:
        return &cm;
    case IBS_CLASS_CC:
        return &cc;
    case IBS_CLASS_BASEBOARD:
        return &baseboard;
    case IBS_CLASS_DEVICE:
        return &device;
    case IBS_CLASS_NVIDIA_REDUCTION:
        return &reduction;
    case IBS_CLASS_NVIDIA:
        return &nvidia;
    case IBS_CLASS_SHARP:
        return &sharp;
    case IBS_CLASS_NVIDIA_NEIGHBOR:
        return &neighbor;
    default:
        return ibs_mad_class_has_rmpp(mgmt_class) ? &general : &other;
    }
}

const struct ibs_attribute *ibs_find_attribute(uint32_t mgmt_class, uint32_t attribute_id)
{
    return ibs_mad_class_is_smp(mgmt_class) ? find_in_smp(attribute_id) : attributes_of(mgmt_class)->find(attribute_id);
}

const struct ibs_name *ibs_mad_attribute_names(uint32_t mgmt_class)
{
    return attributes_of(mgmt_class)->names;
}

const char *ibs_mad_attribute_name(uint32_t mgmt_class, uint32_t attribute_id)
{
    return ibs_find_attribute(mgmt_class, attribute_id)->name;
}
