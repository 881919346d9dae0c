/* The main counters of performance management, and sampling. */
#ifndef IBS_DISSECTORS_MAD_PERF_H
#define IBS_DISSECTORS_MAD_PERF_H

#include "dissectors/mad/mad.h"

#define IBS_DATA_COUNTER (IBS_TRAIT_WORDS | IBS_TRAIT_SATURATES)

/* clang-format off */
/* How nearly every attribute of the class begins. */
#define IBS_PERF_SELECT_ROWS(WIRE, id) \
    WIRE(id, port_select,    IBS_BYTES(1, 1), NUMBER, "Port (255: all)") \
    WIRE(id, counter_select, IBS_BYTES(2, 2), HEX,    "Counters that a Set clears")

#define IBS_PORT_COUNTERS_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_counters) \
    WIRE(port_counters, symbol_error_counter, IBS_BYTES(4, 2),    COUNTER, "Symbol errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, link_error_recovery_counter, IBS_BYTES(6, 1),    COUNTER, "Link error recoveries", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, link_downed_counter,  IBS_BYTES(7, 1),    COUNTER, "Times the link went down", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_rcv_errors,      IBS_BYTES(8, 2),    COUNTER, "Packets received with errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_rcv_remote_physical_errors, IBS_BYTES(10, 2),   COUNTER, "Packets received marked bad", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_rcv_switch_relay_errors, IBS_BYTES(12, 2),   COUNTER, \
         "Packets that could not be forwarded", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_xmit_discards,   IBS_BYTES(14, 2),   COUNTER, "Outbound packets discarded", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_xmit_constraint_errors, IBS_BYTES(16, 1),   COUNTER, \
         "Outbound packets refused by a filter", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_rcv_constraint_errors, IBS_BYTES(17, 1),   COUNTER, \
         "Inbound packets refused by a filter", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, counter_select2,      IBS_BYTES(18, 1),   HEX,     "More counters that a Set clears") \
    WIRE(port_counters, local_link_integrity_errors, IBS_BITS(19, 0, 4), COUNTER, "Link integrity errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, excessive_buffer_overrun_errors, IBS_BITS(19, 4, 4), COUNTER, "Excessive buffer overruns", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, qp1_dropped,          IBS_BYTES(20, 2),   COUNTER, "QP1 packets dropped", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, vl15_dropped,         IBS_BYTES(22, 2),   COUNTER, "VL15 packets dropped", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_xmit_data,       IBS_BYTES(24, 4),   COUNTER, "Data sent", .traits = IBS_DATA_COUNTER) \
    WIRE(port_counters, port_rcv_data,        IBS_BYTES(28, 4),   COUNTER, "Data received", \
         .traits = IBS_DATA_COUNTER) \
    WIRE(port_counters, port_xmit_pkts,       IBS_BYTES(32, 4),   COUNTER, "Packets sent", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_rcv_pkts,        IBS_BYTES(36, 4),   COUNTER, "Packets received", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters, port_xmit_wait,       IBS_BYTES(40, 4),   COUNTER, "Ticks spent waiting to send", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_PORT_COUNTERS_EXTENDED_FIELDS(WIRE, DERIVED) \
    IBS_PERF_SELECT_ROWS(WIRE, port_counters_extended) \
    WIRE(port_counters_extended, counter_select2, IBS_BYTES(4, 4),   HEX,     "More counters that a Set clears") \
    WIRE(port_counters_extended, port_xmit_data, IBS_BYTES(8, 8),   COUNTER, "Data sent", .traits = IBS_DATA_COUNTER) \
    WIRE(port_counters_extended, port_rcv_data, IBS_BYTES(16, 8),  COUNTER, "Data received", \
         .traits = IBS_DATA_COUNTER) \
    WIRE(port_counters_extended, port_xmit_pkts, IBS_BYTES(24, 8),  COUNTER, "Packets sent", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_rcv_pkts, IBS_BYTES(32, 8),  COUNTER, "Packets received", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_unicast_xmit_pkts, IBS_BYTES(40, 8),  COUNTER, "Unicast packets sent", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_unicast_rcv_pkts, IBS_BYTES(48, 8),  COUNTER, "Unicast packets received", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_multicast_xmit_pkts, IBS_BYTES(56, 8),  COUNTER, "Multicast packets sent", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_multicast_rcv_pkts, IBS_BYTES(64, 8),  COUNTER, "Multicast packets received", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, symbol_error_counter, IBS_BYTES(72, 8),  COUNTER, "Symbol errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, link_error_recovery_counter, IBS_BYTES(80, 8),  COUNTER, "Link error recoveries", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, link_downed_counter, IBS_BYTES(88, 8),  COUNTER, "Times the link went down", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_rcv_errors, IBS_BYTES(96, 8),  COUNTER, "Packets received with errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_rcv_remote_physical_errors, IBS_BYTES(104, 8), COUNTER, \
         "Packets received marked bad", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_rcv_switch_relay_errors, IBS_BYTES(112, 8), COUNTER, \
         "Packets that could not be forwarded", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_xmit_discards, IBS_BYTES(120, 8), COUNTER, "Outbound packets discarded", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_xmit_constraint_errors, IBS_BYTES(128, 8), COUNTER, \
         "Outbound packets refused by a filter", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_rcv_constraint_errors, IBS_BYTES(136, 8), COUNTER, \
         "Inbound packets refused by a filter", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, local_link_integrity_errors, IBS_BYTES(144, 8), COUNTER, "Link integrity errors", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, excessive_buffer_overrun_errors, IBS_BYTES(152, 8), COUNTER, \
         "Excessive buffer overruns", .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, vl15_dropped,  IBS_BYTES(160, 8), COUNTER, "VL15 packets dropped", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, port_xmit_wait, IBS_BYTES(168, 8), COUNTER, "Ticks spent waiting to send", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_counters_extended, qp1_dropped,   IBS_BYTES(176, 8), COUNTER, "QP1 packets dropped", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_SAMPLE_SELECT_ROW(n, WIRE) \
    WIRE(port_samples_control, counter_select##n, IBS_BYTES(38 + 2 * (n), 2), HEX, "What counter " #n " samples")
#define IBS_PORT_SAMPLES_CONTROL_FIELDS(WIRE, DERIVED) \
    WIRE(port_samples_control, op_code,         IBS_BYTES(0, 1),    HEX,    "Opcode to sample") \
    WIRE(port_samples_control, port_select,     IBS_BYTES(1, 1),    NUMBER, "Port") \
    WIRE(port_samples_control, tick,            IBS_BYTES(2, 1),    NUMBER, "Sampling clock interval") \
    WIRE(port_samples_control, counter_width,   IBS_BITS(3, 5, 3),  NUMBER, "Counter width code") \
    WIRE(port_samples_control, counter_mask0,   IBS_BITS(4, 2, 3),  HEX,    "Capabilities of counter 0") \
    WIRE(port_samples_control, counter_masks1_to9, IBS_BITS(4, 5, 27), HEX,    "Capabilities of counters 1 to 9") \
    WIRE(port_samples_control, counter_masks10_to14, IBS_BITS(8, 1, 15), HEX,    "Capabilities of counters 10 to 14") \
    WIRE(port_samples_control, sample_mechanisms, IBS_BYTES(10, 1),   NUMBER, "Sampling mechanisms") \
    WIRE(port_samples_control, sample_status,   IBS_BITS(11, 6, 2), ENUM,   "Sampling status", \
         .names = sample_status_names) \
    WIRE(port_samples_control, option_mask,     IBS_BYTES(12, 8),   HEX64,  "Optional counters present") \
    WIRE(port_samples_control, vendor_mask,     IBS_BYTES(20, 8),   HEX64,  "Vendor counters present") \
    WIRE(port_samples_control, sample_start,    IBS_BYTES(28, 4),   NUMBER, "Ticks until sampling starts") \
    WIRE(port_samples_control, sample_interval, IBS_BYTES(32, 4),   NUMBER, "Ticks to sample for") \
    WIRE(port_samples_control, tag,             IBS_BYTES(36, 2),   HEX,    "Tag") \
    IBS_REPEAT_15(IBS_SAMPLE_SELECT_ROW, WIRE) \
    WIRE(port_samples_control, samples_only_option_mask, IBS_BYTES(72, 8),   HEX64, \
         "Counters that can only be sampled")

#define IBS_SAMPLE_ROW(n, WIRE) \
    WIRE(port_samples_result, counter##n, IBS_BYTES(4 + 4 * (n), 4), COUNTER, "Sample of counter " #n)
#define IBS_PORT_SAMPLES_RESULT_FIELDS(WIRE, DERIVED) \
    WIRE(port_samples_result, tag,           IBS_BYTES(0, 2),   HEX,  "Tag") \
    WIRE(port_samples_result, sample_status, IBS_BITS(3, 6, 2), ENUM, "Sampling status", .names = sample_status_names) \
    IBS_REPEAT_15(IBS_SAMPLE_ROW, WIRE)

#define IBS_PERF_LAYOUTS(LAYOUT) \
    LAYOUT(port_counters, 44, "port_counters", "PortCounters", IBS_PORT_COUNTERS_FIELDS) \
    LAYOUT(port_counters_extended, 184, "port_counters_extended", "PortCountersExtended", \
           IBS_PORT_COUNTERS_EXTENDED_FIELDS) \
    LAYOUT(port_samples_control, 80, "port_samples_control", "PortSamplesControl", IBS_PORT_SAMPLES_CONTROL_FIELDS) \
    LAYOUT(port_samples_result, 64, "port_samples_result", "PortSamplesResult", IBS_PORT_SAMPLES_RESULT_FIELDS)
IBS_DECLARE_LAYOUTS(perf, IBS_PERF_LAYOUTS);
/* clang-format on */

#endif
