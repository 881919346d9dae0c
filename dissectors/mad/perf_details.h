/* The optional counters of performance management: by cause, by lane, by VL and by SL. */
#ifndef IBS_DISSECTORS_MAD_PERF_DETAILS_H
#define IBS_DISSECTORS_MAD_PERF_DETAILS_H

#include "dissectors/mad/perf.h"

/* clang-format off */
/* Counter n of a run of counters, each `bits` wide, that starts at `byte`. */
#define IBS_COUNTER_ROW(n, WIRE, id, stem, byte, bits, label, its_traits) \
    WIRE(id, stem##n, IBS_BITS(byte, (n) * (bits), bits), COUNTER, label " " #n, .traits = (its_traits))

#define IBS_PORT_RCV_ERROR_DETAILS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_rcv_error_details) \
    WIRE(port_rcv_error_details, port_local_physical_errors, IBS_BYTES(4, 2),  COUNTER, "Physical errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_error_details, port_malformed_packet_errors, IBS_BYTES(6, 2),  COUNTER, "Malformed packets", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_error_details, port_buffer_overrun_errors, IBS_BYTES(8, 2),  COUNTER, "Buffer overruns", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_error_details, port_dlid_mapping_errors, IBS_BYTES(10, 2), COUNTER, "Packets with no route", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_error_details, port_vl_mapping_errors, IBS_BYTES(12, 2), COUNTER, "Packets with no VL", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_error_details, port_looping_errors, IBS_BYTES(14, 2), COUNTER, \
         "Packets routed back to their input port", .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_XMIT_DISCARD_DETAILS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_xmit_discard_details) \
    WIRE(port_xmit_discard_details, port_inactive_discards, IBS_BYTES(4, 2),  COUNTER, \
         "Discards as the port was not active", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_xmit_discard_details, port_neighbor_mtu_discards, IBS_BYTES(6, 2),  COUNTER, \
         "Discards for exceeding the MTU", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_xmit_discard_details, port_sw_lifetime_limit_discards, IBS_BYTES(8, 2),  COUNTER, \
         "Discards at the switch lifetime limit", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_xmit_discard_details, port_sw_hoq_lifetime_limit_discards, IBS_BYTES(10, 2), COUNTER, \
         "Discards at the head-of-queue limit", .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_OP_RCV_COUNTERS_FIELDS(WIRE, DERIVED) \
    WIRE(port_op_rcv_counters, op_code, IBS_BYTES(0, 1), HEX,     "Opcode counted") \
    IBS_PERF_SELECT_ROWS(WIRE, port_op_rcv_counters) \
    WIRE(port_op_rcv_counters, port_op_rcv_pkts, IBS_BYTES(4, 4), COUNTER, "Packets received with the opcode", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_op_rcv_counters, port_op_rcv_data, IBS_BYTES(8, 4), COUNTER, "Data received with the opcode", \
         .traits = IBS_DATA_COUNTER)

#define IBS_PORT_FLOW_CTL_COUNTERS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_flow_ctl_counters) \
    WIRE(port_flow_ctl_counters, port_xmit_flow_pkts, IBS_BYTES(4, 4), COUNTER, "Flow control packets sent", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_flow_ctl_counters, port_rcv_flow_pkts, IBS_BYTES(8, 4), COUNTER, "Flow control packets received", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_VL_OP_PACKETS_FIELDS(WIRE, DERIVED) \
    WIRE(port_vl_op_packets, op_code, IBS_BYTES(0, 1), HEX, "Opcode counted") \
    IBS_PERF_SELECT_ROWS(WIRE, port_vl_op_packets) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_vl_op_packets, port_vl_op_packets, 4, 16, \
                  "Packets with the opcode on VL", IBS_TRAIT_SATURATES)

#define IBS_PORT_VL_OP_DATA_FIELDS(WIRE, DERIVED) \
    WIRE(port_vl_op_data, op_code, IBS_BYTES(0, 1), HEX, "Opcode counted") \
    IBS_PERF_SELECT_ROWS(WIRE, port_vl_op_data) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_vl_op_data, port_vl_op_data, 4, 32, \
                  "Data with the opcode on VL", IBS_TRAIT_SATURATES)

#define IBS_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_vl_xmit_flow_ctl_update_errors) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_vl_xmit_flow_ctl_update_errors, \
                  port_vl_xmit_flow_ctl_update_errors, 4, 2, \
                  "Flow control update errors on VL", IBS_TRAIT_SATURATES)

#define IBS_PORT_VL_XMIT_WAIT_COUNTERS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_vl_xmit_wait_counters) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_vl_xmit_wait_counters, port_vl_xmit_wait, 4, 16, \
                  "Ticks spent waiting to send on VL", IBS_TRAIT_SATURATES)

#define IBS_SW_PORT_VL_CONGESTION_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, sw_port_vl_congestion) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, sw_port_vl_congestion, sw_port_vl_congestion, 4, 16, \
                  "Discards for congestion on VL", IBS_TRAIT_SATURATES)

#define IBS_PORT_RCV_CON_CTRL_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_rcv_con_ctrl) \
    WIRE(port_rcv_con_ctrl, port_pkt_rcv_fecn, IBS_BYTES(4, 4), COUNTER, "Packets received with FECN", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_rcv_con_ctrl, port_pkt_rcv_becn, IBS_BYTES(8, 4), COUNTER, "Packets received with BECN", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_SL_RCV_FECN_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_sl_rcv_fecn) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_sl_rcv_fecn, port_sl_rcv_fecn, 4, 32, \
                  "Packets received with FECN on SL", IBS_TRAIT_SATURATES)

#define IBS_PORT_SL_RCV_BECN_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_sl_rcv_becn) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_sl_rcv_becn, port_sl_rcv_becn, 4, 32, \
                  "Packets received with BECN on SL", IBS_TRAIT_SATURATES)

#define IBS_PORT_XMIT_CON_CTRL_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_xmit_con_ctrl) \
    WIRE(port_xmit_con_ctrl, port_xmit_time_cong, IBS_BYTES(4, 4), COUNTER, "Time spent congested", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_VL_XMIT_TIME_CONG_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_vl_xmit_time_cong) \
    IBS_REPEAT_15(IBS_COUNTER_ROW, WIRE, port_vl_xmit_time_cong, port_vl_xmit_time_cong, 4, 32, \
                  "Time spent congested on VL", IBS_TRAIT_SATURATES)

#define IBS_PORT_XMIT_DATA_SL_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_xmit_data_sl) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_xmit_data_sl, port_xmit_data_sl, 4, 32, \
                  "Data sent on SL", IBS_DATA_COUNTER)

#define IBS_PORT_RCV_DATA_SL_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_rcv_data_sl) \
    IBS_REPEAT_16(IBS_COUNTER_ROW, WIRE, port_rcv_data_sl, port_rcv_data_sl, 4, 32, \
                  "Data received on SL", IBS_DATA_COUNTER)

/* Nothing in the packet says whether the link uses RS-FEC, which gives some of these another meaning. */
#define IBS_PORT_EXTENDED_SPEEDS_COUNTERS_FIELDS(WIRE, DERIVED) \
    WIRE(port_extended_speeds_counters, port_select, IBS_BYTES(1, 1),   NUMBER,  "Port (255: all)") \
    WIRE(port_extended_speeds_counters, counter_select, IBS_BYTES(8, 8),   HEX64,   "Counters that a Set clears") \
    WIRE(port_extended_speeds_counters, sync_header_error_counter, IBS_BYTES(16, 2),  COUNTER, "Sync header errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_extended_speeds_counters, unknown_block_counter, IBS_BYTES(18, 2),  COUNTER, "Unknown blocks", \
         .traits = IBS_TRAIT_SATURATES) \
    IBS_REPEAT_12(IBS_COUNTER_ROW, WIRE, port_extended_speeds_counters, error_detection_counter_lane, 20, 16, \
                  "Errors detected on lane", IBS_TRAIT_SATURATES) \
    IBS_REPEAT_12(IBS_COUNTER_ROW, WIRE, port_extended_speeds_counters, fec_correctable_block_counter_lane, 44, 32, \
                  "Blocks (with RS-FEC: symbols) corrected on lane", IBS_TRAIT_SATURATES) \
    IBS_REPEAT_12(IBS_COUNTER_ROW, WIRE, port_extended_speeds_counters, fec_uncorrectable_block_counter_lane, 92, 32, \
                  "Uncorrectable blocks on lane", IBS_TRAIT_SATURATES) \
    WIRE(port_extended_speeds_counters, port_fec_correctable_block_counter, IBS_BYTES(140, 4), COUNTER, \
         "Blocks corrected by RS-FEC", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_extended_speeds_counters, port_fec_uncorrectable_block_counter, IBS_BYTES(144, 4), COUNTER, \
         "Blocks that RS-FEC could not correct", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_extended_speeds_counters, port_fec_corrected_symbol_counter, IBS_BYTES(148, 4), COUNTER, \
         "Symbols corrected by RS-FEC", .traits = IBS_TRAIT_SATURATES)

#define IBS_PERF_DETAILS_LAYOUTS(LAYOUT) \
    LAYOUT(port_rcv_error_details, 16, "port_rcv_error_details", "PortRcvErrorDetails", \
           IBS_PORT_RCV_ERROR_DETAILS_FIELDS) \
    LAYOUT(port_xmit_discard_details, 12, "port_xmit_discard_details", "PortXmitDiscardDetails", \
           IBS_PORT_XMIT_DISCARD_DETAILS_FIELDS) \
    LAYOUT(port_op_rcv_counters, 12, "port_op_rcv_counters", "PortOpRcvCounters", IBS_PORT_OP_RCV_COUNTERS_FIELDS) \
    LAYOUT(port_flow_ctl_counters, 12, "port_flow_ctl_counters", "PortFlowCtlCounters", \
           IBS_PORT_FLOW_CTL_COUNTERS_FIELDS) \
    LAYOUT(port_vl_op_packets, 36, "port_vl_op_packets", "PortVLOpPackets", IBS_PORT_VL_OP_PACKETS_FIELDS) \
    LAYOUT(port_vl_op_data, 68, "port_vl_op_data", "PortVLOpData", IBS_PORT_VL_OP_DATA_FIELDS) \
    LAYOUT(port_vl_xmit_flow_ctl_update_errors, 8, "port_vl_xmit_flow_ctl_update_errors", \
           "PortVLXmitFlowCtlUpdateErrors", IBS_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIELDS) \
    LAYOUT(port_vl_xmit_wait_counters, 36, "port_vl_xmit_wait_counters", "PortVLXmitWaitCounters", \
           IBS_PORT_VL_XMIT_WAIT_COUNTERS_FIELDS) \
    LAYOUT(sw_port_vl_congestion, 36, "sw_port_vl_congestion", "SwPortVLCongestion", IBS_SW_PORT_VL_CONGESTION_FIELDS) \
    LAYOUT(port_rcv_con_ctrl, 12, "port_rcv_con_ctrl", "PortRcvConCtrl", IBS_PORT_RCV_CON_CTRL_FIELDS) \
    LAYOUT(port_sl_rcv_fecn, 68, "port_sl_rcv_fecn", "PortSLRcvFECN", IBS_PORT_SL_RCV_FECN_FIELDS) \
    LAYOUT(port_sl_rcv_becn, 68, "port_sl_rcv_becn", "PortSLRcvBECN", IBS_PORT_SL_RCV_BECN_FIELDS) \
    LAYOUT(port_xmit_con_ctrl, 8, "port_xmit_con_ctrl", "PortXmitConCtrl", IBS_PORT_XMIT_CON_CTRL_FIELDS) \
    LAYOUT(port_vl_xmit_time_cong, 64, "port_vl_xmit_time_cong", "PortVLXmitTimeCong", \
           IBS_PORT_VL_XMIT_TIME_CONG_FIELDS) \
    LAYOUT(port_xmit_data_sl, 68, "port_xmit_data_sl", "PortXmitDataSL", IBS_PORT_XMIT_DATA_SL_FIELDS) \
    LAYOUT(port_rcv_data_sl, 68, "port_rcv_data_sl", "PortRcvDataSL", IBS_PORT_RCV_DATA_SL_FIELDS) \
    LAYOUT(port_extended_speeds_counters, 152, "port_extended_speeds_counters", "PortExtendedSpeedsCounters", \
           IBS_PORT_EXTENDED_SPEEDS_COUNTERS_FIELDS)
IBS_DECLARE_LAYOUTS(perf_details, IBS_PERF_DETAILS_LAYOUTS);
/* clang-format on */

#endif
