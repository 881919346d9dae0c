/* The subnet management attributes of a node, a switch and a subnet manager. */
#ifndef IBS_DISSECTORS_MAD_NODE_H
#define IBS_DISSECTORS_MAD_NODE_H

#include "dissectors/mad/mad.h"

enum ibs_node_type {
    IBS_NODE_CA = 1,
    IBS_NODE_SWITCH,
    IBS_NODE_ROUTER
};

enum ibs_sm_state {
    IBS_SM_NOT_ACTIVE,
    IBS_SM_DISCOVERING,
    IBS_SM_STANDBY,
    IBS_SM_MASTER,
    IBS_SM_STATE_UNKNOWN = 16 /* past what the field can hold */
};

extern const struct ibs_name ibs_node_type_names[];
extern const struct ibs_name ibs_sm_state_names[];
/* Of the attribute modifier of an SMInfo. */
extern const struct ibs_name ibs_sm_control_names[];

/* clang-format off */
#define IBS_NODE_DESCRIPTION_FIELDS(WIRE, DERIVED) \
    WIRE(node_description, node_string, IBS_BYTES(0, 64), TEXT, "Node description")

#define IBS_NODE_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(node_info, base_version,      IBS_BYTES(0, 1),  NUMBER, "Base version") \
    WIRE(node_info, class_version,     IBS_BYTES(1, 1),  NUMBER, "Class version") \
    WIRE(node_info, node_type,         IBS_BYTES(2, 1),  ENUM,   "Node type", .names = ibs_node_type_names) \
    WIRE(node_info, num_ports,         IBS_BYTES(3, 1),  NUMBER, "Number of ports") \
    WIRE(node_info, system_image_guid, IBS_BYTES(4, 8),  HEX64,  "System image GUID") \
    WIRE(node_info, node_guid,         IBS_BYTES(12, 8), HEX64,  "Node GUID") \
    WIRE(node_info, port_guid,         IBS_BYTES(20, 8), HEX64,  "Port GUID") \
    WIRE(node_info, partition_cap,     IBS_BYTES(28, 2), NUMBER, "Entries in the partition table") \
    WIRE(node_info, device_id,         IBS_BYTES(30, 2), HEX,    "Device ID") \
    WIRE(node_info, revision,          IBS_BYTES(32, 4), HEX,    "Revision") \
    WIRE(node_info, local_port_num,    IBS_MASK32(36, IBS_NODE_INFO_PORT_NUM_MASK), NUMBER, \
         "Port that received the request") \
    WIRE(node_info, vendor_id,         IBS_MASK32(36, IBS_NODE_INFO_VEND_ID_MASK), HEX,    "Vendor ID")

#define IBS_SWITCH_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(switch_info, linear_fdb_cap,           IBS_BYTES(0, 2),    NUMBER, "Entries in the linear forwarding table") \
    WIRE(switch_info, random_fdb_cap,           IBS_BYTES(2, 2),    NUMBER, "Entries in the random forwarding table") \
    WIRE(switch_info, multicast_fdb_cap,        IBS_BYTES(4, 2),    NUMBER, \
         "Entries in the multicast forwarding table") \
    WIRE(switch_info, linear_fdb_top,           IBS_BYTES(6, 2),    NUMBER, \
         "Highest LID in the linear forwarding table") \
    WIRE(switch_info, default_port,             IBS_BYTES(8, 1),    NUMBER, "Default port") \
    WIRE(switch_info, default_multicast_primary_port, IBS_BYTES(9, 1),    NUMBER, "Default multicast primary port") \
    WIRE(switch_info, default_multicast_not_primary_port, IBS_BYTES(10, 1),   NUMBER, \
         "Default multicast secondary port") \
    WIRE(switch_info, life_time_value,          IBS_BITS(11, 0, 5), NUMBER, \
         "Packet lifetime: 4.096 us times 2 to this power") \
    WIRE(switch_info, port_state_change,        IBS_BITS(11, 5, 1), BIT,    "A port changed state") \
    WIRE(switch_info, optimized_sl_to_vl_mapping_programming, IBS_BITS(11, 6, 2), NUMBER, \
         "Optimized SL to VL programming") \
    WIRE(switch_info, lids_per_port,            IBS_BYTES(12, 2),   NUMBER, "LIDs per port") \
    WIRE(switch_info, partition_enforcement_cap, IBS_BYTES(14, 2),   NUMBER, "Entries in a port's partition table") \
    WIRE(switch_info, inbound_enforcement_cap,  IBS_BITS(16, 0, 1), BIT,    "Can enforce partitions inbound") \
    WIRE(switch_info, outbound_enforcement_cap, IBS_BITS(16, 1, 1), BIT,    "Can enforce partitions outbound") \
    WIRE(switch_info, filter_raw_inbound_cap,   IBS_BITS(16, 2, 1), BIT,    "Can filter raw packets inbound") \
    WIRE(switch_info, filter_raw_outbound_cap,  IBS_BITS(16, 3, 1), BIT,    "Can filter raw packets outbound") \
    WIRE(switch_info, enhanced_port0,           IBS_BITS(16, 4, 1), BIT,    "Enhanced port 0") \
    WIRE(switch_info, multicast_fdb_top,        IBS_BYTES(18, 2),   NUMBER, \
         "Highest LID in the multicast forwarding table")

#define IBS_SM_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(sm_info, guid,       IBS_BYTES(0, 8),    HEX64,  "Port GUID of the SM") \
    WIRE(sm_info, sm_key,     IBS_BYTES(8, 8),    HEX64,  "SM_Key", .traits = IBS_TRAIT_SECRET) \
    WIRE(sm_info, act_count,  IBS_BYTES(16, 4),   NUMBER, "Activity count") \
    WIRE(sm_info, priority,   IBS_BITS(20, 0, 4), NUMBER, "Priority") \
    WIRE(sm_info, sm_state,   IBS_BITS(20, 4, 4), ENUM,   "SM state", .names = ibs_sm_state_names) \
    DERIVED(sm_info, control, IBS_NOWHERE,        ENUM,   "Control packet, from the attribute modifier", \
            .names = ibs_sm_control_names, .compute = sm_control)

#define IBS_LED_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(led_info, led_mask, IBS_BITS(0, 0, 1), BIT, "LED is on")

#define IBS_VENDOR_DIAG_FIELDS(WIRE, DERIVED) \
    WIRE(vendor_diag, next_index, IBS_BYTES(0, 2),  NUMBER, "Next index") \
    WIRE(vendor_diag, diag_data,  IBS_BYTES(2, 62), BYTES,  "Diagnostic data")

#define IBS_NODE_LAYOUTS(LAYOUT) \
    LAYOUT(node_description, 64, "node_description", "NodeDescription", IBS_NODE_DESCRIPTION_FIELDS) \
    LAYOUT(node_info, 40, "node_info", "NodeInfo", IBS_NODE_INFO_FIELDS) \
    LAYOUT(switch_info, 20, "switch_info", "SwitchInfo", IBS_SWITCH_INFO_FIELDS) \
    LAYOUT(sm_info, 21, "sm_info", "SMInfo", IBS_SM_INFO_FIELDS) \
    LAYOUT(led_info, 1, "led_info", "LedInfo", IBS_LED_INFO_FIELDS) \
    LAYOUT(vendor_diag, 64, "vendor_diag", "VendorDiag", IBS_VENDOR_DIAG_FIELDS)
IBS_DECLARE_LAYOUTS(node, IBS_NODE_LAYOUTS);
/* clang-format on */

#endif
