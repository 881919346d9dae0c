/* The attributes of the congestion control class. */
#ifndef IBS_DISSECTORS_MAD_CONGESTION_H
#define IBS_DISSECTORS_MAD_CONGESTION_H

#include "dissectors/mad/mad.h"

/* clang-format off */
#define IBS_CONGESTION_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(congestion_info, congestion_info,   IBS_BYTES(0, 2), HEX,    "Congestion control capabilities") \
    WIRE(congestion_info, control_table_cap, IBS_BYTES(2, 1), NUMBER, "Blocks in the control table")

#define IBS_CONGESTION_KEY_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(congestion_key_info, cc_key, IBS_BYTES(0, 8),   HEX64,   "CC_Key", .traits = IBS_TRAIT_SECRET) \
    WIRE(congestion_key_info, cc_key_protect_bit, IBS_BITS(8, 0, 1), BIT,     "CC_Key is protected") \
    WIRE(congestion_key_info, cc_key_lease_period, IBS_BYTES(10, 2),  NUMBER,  "CC_Key lease, in seconds") \
    WIRE(congestion_key_info, cc_key_violations, IBS_BYTES(12, 2),  COUNTER, "CC_Key violations", \
         .traits = IBS_TRAIT_SATURATES)

#define IBS_SWITCH_CONGESTION_EVENT_FIELDS(WIRE, DERIVED) \
    WIRE(switch_congestion_event, slid,      IBS_BYTES(0, 2),   NUMBER, "Source LID") \
    WIRE(switch_congestion_event, dlid,      IBS_BYTES(2, 2),   NUMBER, "Destination LID") \
    WIRE(switch_congestion_event, sl,        IBS_BITS(4, 0, 4), NUMBER, "Service level") \
    WIRE(switch_congestion_event, timestamp, IBS_BYTES(8, 4),   NUMBER, "Timestamp")

#define IBS_CA_CONGESTION_EVENT_FIELDS(WIRE, DERIVED) \
    WIRE(ca_congestion_event, local_qp,     IBS_BYTES(0, 3),   HEX,    "Local QP") \
    WIRE(ca_congestion_event, sl,           IBS_BITS(3, 0, 4), NUMBER, "Service level") \
    WIRE(ca_congestion_event, service_type, IBS_BITS(3, 4, 4), NUMBER, "Service type") \
    WIRE(ca_congestion_event, remote_qp,    IBS_BYTES(4, 3),   HEX,    "Remote QP") \
    WIRE(ca_congestion_event, local_lid,    IBS_BYTES(8, 2),   NUMBER, "Local LID") \
    WIRE(ca_congestion_event, remote_lid,   IBS_BYTES(10, 2),  NUMBER, "Remote LID") \
    WIRE(ca_congestion_event, timestamp,    IBS_BYTES(12, 4),  NUMBER, "Timestamp")

/* The WIRE rows are a switch's log. A CA's lays the same bytes out as the DERIVED rows do. */
#define IBS_CONGESTION_LOG_FIELDS(WIRE, DERIVED) \
    WIRE(congestion_log, log_type,           IBS_BYTES(0, 1),    ENUM,    "Log type", .names = log_type_names) \
    WIRE(congestion_log, congestion_flags,   IBS_BYTES(1, 1),    HEX,     "Congestion flags") \
    WIRE(congestion_log, log_events_counter, IBS_BYTES(2, 2),    COUNTER, "Events logged", .present = is_switch_log) \
    WIRE(congestion_log, current_time_stamp, IBS_BYTES(4, 4),    NUMBER,  "Current time of the switch", \
         .present = is_switch_log) \
    WIRE(congestion_log, port_map,           IBS_BYTES(8, 32),   BYTES,   "Ports that marked packets", \
         .present = is_switch_log) \
    WIRE(congestion_log, switch_events,      IBS_BYTES(40, 180), LIST,    "Events", \
         .layout = &ibs_switch_congestion_event_layout, .present = is_switch_log) \
    DERIVED(congestion_log, threshold_event_counter, IBS_BYTES(2, 2),    COUNTER, "Times the threshold was reached", \
            .present = is_ca_log) \
    DERIVED(congestion_log, threshold_congestion_event_map, IBS_BYTES(4, 2),    HEX, \
            "SLs that reached the threshold", .present = is_ca_log) \
    DERIVED(congestion_log, ca_current_time_stamp, IBS_BYTES(8, 4),    NUMBER,  "Current time of the CA", \
            .present = is_ca_log) \
    DERIVED(congestion_log, ca_events,       IBS_BYTES(12, 208), LIST,    "Events", \
            .layout = &ibs_ca_congestion_event_layout, .present = is_ca_log)

#define IBS_SWITCH_CONGESTION_SETTING_FIELDS(WIRE, DERIVED) \
    WIRE(switch_congestion_setting, control_map, IBS_BYTES(0, 4),    HEX,    "Which settings are valid") \
    WIRE(switch_congestion_setting, victim_mask, IBS_BYTES(4, 32),   BYTES,  "Ports that mark packets as victims too") \
    WIRE(switch_congestion_setting, credit_mask, IBS_BYTES(36, 32),  BYTES,  "Ports that apply credit starvation") \
    WIRE(switch_congestion_setting, threshold, IBS_BITS(68, 0, 4), NUMBER, "Marking threshold") \
    WIRE(switch_congestion_setting, packet_size, IBS_BYTES(69, 1),   NUMBER, "Smallest packet to mark, in credits") \
    WIRE(switch_congestion_setting, cs_threshold, IBS_BITS(70, 0, 4), NUMBER, "Credit starvation threshold") \
    WIRE(switch_congestion_setting, cs_return_delay, IBS_BYTES(72, 2),   HEX,    "Credit return delay") \
    WIRE(switch_congestion_setting, marking_rate, IBS_BYTES(74, 2),   NUMBER, "Packets between marks")

#define IBS_SWITCH_PORT_CONGESTION_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(switch_port_congestion_entry, port, IBS_NOWHERE,       NUMBER, "Port", .compute = port_number) \
    WIRE(switch_port_congestion_entry, valid,   IBS_BITS(0, 0, 1), BIT,    "Valid") \
    WIRE(switch_port_congestion_entry, control_type, IBS_BITS(0, 1, 1), ENUM,   "Control type", \
         .names = control_type_names) \
    WIRE(switch_port_congestion_entry, threshold, IBS_BITS(0, 4, 4), NUMBER, "Threshold") \
    WIRE(switch_port_congestion_entry, packet_size, IBS_BYTES(1, 1),   NUMBER, "Smallest packet to mark, in credits") \
    WIRE(switch_port_congestion_entry, cong_parm, IBS_BYTES(2, 2),   NUMBER, "Marking rate or credit return delay")

#define IBS_SWITCH_PORT_CONGESTION_SETTING_FIELDS(WIRE, DERIVED) \
    WIRE(switch_port_congestion_setting, entries, IBS_BYTES(0, 128), LIST, "Ports", \
         .layout = &ibs_switch_port_congestion_entry_layout)

#define IBS_CA_CONGESTION_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(ca_congestion_entry, sl,         IBS_NOWHERE,     NUMBER, "Service level", .compute = service_level) \
    WIRE(ca_congestion_entry, ccti_timer,    IBS_BYTES(0, 2), NUMBER, "Time between decreases of the table index") \
    WIRE(ca_congestion_entry, ccti_increase, IBS_BYTES(2, 1), NUMBER, "Increase of the table index for a BECN") \
    WIRE(ca_congestion_entry, trigger_threshold, IBS_BYTES(3, 1), NUMBER, "Table index that is logged") \
    WIRE(ca_congestion_entry, ccti_min,      IBS_BYTES(4, 1), NUMBER, "Lowest table index")

#define IBS_CA_CONGESTION_SETTING_FIELDS(WIRE, DERIVED) \
    WIRE(ca_congestion_setting, port_control, IBS_BYTES(0, 2),   HEX,  "Port control (lowest bit: by SL, not by QP)") \
    WIRE(ca_congestion_setting, control_map,  IBS_BYTES(2, 2),   HEX,  "SLs whose entry is valid") \
    WIRE(ca_congestion_setting, entries,      IBS_BYTES(4, 128), LIST, "Service levels", \
         .layout = &ibs_ca_congestion_entry_layout)

#define IBS_CONGESTION_CONTROL_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(congestion_control_entry, index,  IBS_NOWHERE,        NUMBER, "Place in the whole table", \
            .compute = table_index) \
    WIRE(congestion_control_entry, cct_shift, IBS_BITS(0, 0, 2),  NUMBER, "Delay shift") \
    WIRE(congestion_control_entry, cct_multiplier, IBS_BITS(0, 2, 14), NUMBER, "Delay multiplier")

#define IBS_CONGESTION_CONTROL_TABLE_FIELDS(WIRE, DERIVED) \
    WIRE(congestion_control_table, ccti_limit, IBS_BYTES(0, 2),   NUMBER, "Highest valid index") \
    WIRE(congestion_control_table, entries,    IBS_BYTES(4, 128), LIST,   "Delays", \
         .layout = &ibs_congestion_control_entry_layout)

#define IBS_TIME_STAMP_FIELDS(WIRE, DERIVED) \
    WIRE(time_stamp, time_stamp, IBS_BYTES(0, 4), NUMBER, "Free-running clock")

#define IBS_CONGESTION_LAYOUTS(LAYOUT) \
    LAYOUT(congestion_info, 3, "congestion_info", "CongestionInfo", IBS_CONGESTION_INFO_FIELDS) \
    LAYOUT(congestion_key_info, 14, "congestion_key_info", "CongestionKeyInfo", IBS_CONGESTION_KEY_INFO_FIELDS) \
    LAYOUT(switch_congestion_event, 12, "congestion_log.switch_events", "Congestion event at a switch", \
           IBS_SWITCH_CONGESTION_EVENT_FIELDS) \
    LAYOUT(ca_congestion_event, 16, "congestion_log.ca_events", "Congestion event at a CA", \
           IBS_CA_CONGESTION_EVENT_FIELDS) \
    LAYOUT(congestion_log, 220, "congestion_log", "CongestionLog", IBS_CONGESTION_LOG_FIELDS) \
    LAYOUT(switch_congestion_setting, 76, "switch_congestion_setting", "SwitchCongestionSetting", \
           IBS_SWITCH_CONGESTION_SETTING_FIELDS) \
    LAYOUT(switch_port_congestion_entry, 4, "switch_port_congestion_setting.entries", \
           "Congestion setting of a switch port", IBS_SWITCH_PORT_CONGESTION_ENTRY_FIELDS) \
    LAYOUT(switch_port_congestion_setting, 128, "switch_port_congestion_setting", "SwitchPortCongestionSetting", \
           IBS_SWITCH_PORT_CONGESTION_SETTING_FIELDS) \
    LAYOUT(ca_congestion_entry, 8, "ca_congestion_setting.entries", "Congestion setting of a service level", \
           IBS_CA_CONGESTION_ENTRY_FIELDS) \
    LAYOUT(ca_congestion_setting, 132, "ca_congestion_setting", "CACongestionSetting", \
           IBS_CA_CONGESTION_SETTING_FIELDS) \
    LAYOUT(congestion_control_entry, 2, "congestion_control_table.entries", "Congestion control table entry", \
           IBS_CONGESTION_CONTROL_ENTRY_FIELDS) \
    LAYOUT(congestion_control_table, 132, "congestion_control_table", "CongestionControlTable", \
           IBS_CONGESTION_CONTROL_TABLE_FIELDS) \
    LAYOUT(time_stamp, 4, "time_stamp", "TimeStamp", IBS_TIME_STAMP_FIELDS)
IBS_DECLARE_LAYOUTS(congestion, IBS_CONGESTION_LAYOUTS);
/* clang-format on */

#endif
