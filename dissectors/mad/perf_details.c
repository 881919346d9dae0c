/* The layouts of the optional performance counters. */
#include "dissectors/mad/perf_details.h"

IBS_DEFINE_LAYOUT(port_rcv_error_details, "port_rcv_error_details", "PortRcvErrorDetails",
                  IBS_PORT_RCV_ERROR_DETAILS_FIELDS);
IBS_DEFINE_LAYOUT(port_xmit_discard_details, "port_xmit_discard_details", "PortXmitDiscardDetails",
                  IBS_PORT_XMIT_DISCARD_DETAILS_FIELDS);
IBS_DEFINE_LAYOUT(port_op_rcv_counters, "port_op_rcv_counters", "PortOpRcvCounters", IBS_PORT_OP_RCV_COUNTERS_FIELDS);
IBS_DEFINE_LAYOUT(port_flow_ctl_counters, "port_flow_ctl_counters", "PortFlowCtlCounters",
                  IBS_PORT_FLOW_CTL_COUNTERS_FIELDS);
IBS_DEFINE_LAYOUT(port_vl_op_packets, "port_vl_op_packets", "PortVLOpPackets", IBS_PORT_VL_OP_PACKETS_FIELDS);
IBS_DEFINE_LAYOUT(port_vl_op_data, "port_vl_op_data", "PortVLOpData", IBS_PORT_VL_OP_DATA_FIELDS);
IBS_DEFINE_LAYOUT(port_vl_xmit_flow_ctl_update_errors, "port_vl_xmit_flow_ctl_update_errors",
                  "PortVLXmitFlowCtlUpdateErrors", IBS_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIELDS);
IBS_DEFINE_LAYOUT(port_vl_xmit_wait_counters, "port_vl_xmit_wait_counters", "PortVLXmitWaitCounters",
                  IBS_PORT_VL_XMIT_WAIT_COUNTERS_FIELDS);
IBS_DEFINE_LAYOUT(sw_port_vl_congestion, "sw_port_vl_congestion", "SwPortVLCongestion",
                  IBS_SW_PORT_VL_CONGESTION_FIELDS);
IBS_DEFINE_LAYOUT(port_rcv_con_ctrl, "port_rcv_con_ctrl", "PortRcvConCtrl", IBS_PORT_RCV_CON_CTRL_FIELDS);
IBS_DEFINE_LAYOUT(port_sl_rcv_fecn, "port_sl_rcv_fecn", "PortSLRcvFECN", IBS_PORT_SL_RCV_FECN_FIELDS);
IBS_DEFINE_LAYOUT(port_sl_rcv_becn, "port_sl_rcv_becn", "PortSLRcvBECN", IBS_PORT_SL_RCV_BECN_FIELDS);
IBS_DEFINE_LAYOUT(port_xmit_con_ctrl, "port_xmit_con_ctrl", "PortXmitConCtrl", IBS_PORT_XMIT_CON_CTRL_FIELDS);
IBS_DEFINE_LAYOUT(port_vl_xmit_time_cong, "port_vl_xmit_time_cong", "PortVLXmitTimeCong",
                  IBS_PORT_VL_XMIT_TIME_CONG_FIELDS);
IBS_DEFINE_LAYOUT(port_xmit_data_sl, "port_xmit_data_sl", "PortXmitDataSL", IBS_PORT_XMIT_DATA_SL_FIELDS);
IBS_DEFINE_LAYOUT(port_rcv_data_sl, "port_rcv_data_sl", "PortRcvDataSL", IBS_PORT_RCV_DATA_SL_FIELDS);
IBS_DEFINE_LAYOUT(port_extended_speeds_counters, "port_extended_speeds_counters", "PortExtendedSpeedsCounters",
                  IBS_PORT_EXTENDED_SPEEDS_COUNTERS_FIELDS);
