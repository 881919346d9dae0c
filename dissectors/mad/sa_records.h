/* The records of subnet administration. */
#ifndef IBS_DISSECTORS_MAD_SA_RECORDS_H
#define IBS_DISSECTORS_MAD_SA_RECORDS_H

#include "dissectors/mad/node.h"
#include "dissectors/mad/notice.h"
#include "dissectors/mad/port.h"
#include "dissectors/mad/tables.h"

/* clang-format off */
/* A selector, and in the rest of the byte the value that it compares with. */
#define IBS_SELECTOR_ROW(WIRE, id, name, byte, label) \
    WIRE(id, name##_selector, IBS_BITS(byte, 0, 2), ENUM, label " selector", .names = selector_names)
#define IBS_MTU_ROWS(WIRE, id, byte) \
    IBS_SELECTOR_ROW(WIRE, id, mtu, byte, "MTU") \
    WIRE(id, mtu, IBS_BITS(byte, 2, 6), ENUM, "MTU", .names = ibs_mtu_names)
#define IBS_RATE_AND_LIFE_ROWS(WIRE, id, byte) \
    IBS_SELECTOR_ROW(WIRE, id, rate, byte, "Rate") \
    WIRE(id, rate, IBS_BITS(byte, 2, 6), ENUM, "Rate", .names = ibs_rate_names) \
    IBS_SELECTOR_ROW(WIRE, id, packet_life_time, (byte) + 1, "Packet lifetime") \
    WIRE(id, packet_life_time, IBS_BITS((byte) + 1, 2, 6), NUMBER, "Packet lifetime: 4.096 us times 2 to this power")
/* What PathRecord and MultiPathRecord both say of a path. */
#define IBS_PATH_ROWS(WIRE, id, byte) \
    WIRE(id, raw_traffic, IBS_BITS(byte, 0, 1),        BIT,    "Raw traffic") \
    WIRE(id, flow_label,  IBS_BITS(byte, 4, 20),       HEX,    "Flow label") \
    WIRE(id, hop_limit,   IBS_BYTES((byte) + 3, 1),    NUMBER, "Hop limit") \
    WIRE(id, t_class,     IBS_BYTES((byte) + 4, 1),    NUMBER, "Traffic class") \
    WIRE(id, reversible,  IBS_BITS((byte) + 5, 0, 1),  BIT,    "Reversible") \
    WIRE(id, numb_path,   IBS_BITS((byte) + 5, 1, 7),  NUMBER, "Most paths to return") \
    WIRE(id, p_key,       IBS_BYTES((byte) + 6, 2),    HEX,    "Partition key") \
    WIRE(id, qos_class,   IBS_BITS((byte) + 8, 0, 12), NUMBER, "QoS class") \
    WIRE(id, sl,          IBS_BITS((byte) + 9, 4, 4),  NUMBER, "Service level") \
    IBS_MTU_ROWS(WIRE, id, (byte) + 10) \
    IBS_RATE_AND_LIFE_ROWS(WIRE, id, (byte) + 11)

#define IBS_NODE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(node_record, lid,              IBS_BYTES(0, 2),   NUMBER, "LID") \
    WIRE(node_record, node_info,        IBS_BYTES(4, 40),  GROUP,  "NodeInfo", .layout = &ibs_node_info_layout) \
    WIRE(node_record, node_description, IBS_BYTES(44, 64), GROUP,  "NodeDescription", \
         .layout = &ibs_node_description_layout)

#define IBS_PORT_INFO_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(port_info_record, endport_lid, IBS_BYTES(0, 2),  NUMBER, "LID of the end port") \
    WIRE(port_info_record, port_num,    IBS_BYTES(2, 1),  NUMBER, "Port") \
    WIRE(port_info_record, options,     IBS_BYTES(3, 1),  HEX,    "Options") \
    WIRE(port_info_record, port_info,   IBS_BYTES(4, 64), GROUP,  "PortInfo", .layout = &ibs_port_info_layout)

#define IBS_PORT_INFO_EXTENDED_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(port_info_extended_record, endport_lid, IBS_BYTES(0, 2),  NUMBER, "LID of the end port") \
    WIRE(port_info_extended_record, port_num, IBS_BYTES(2, 1),  NUMBER, "Port") \
    WIRE(port_info_extended_record, options,  IBS_BYTES(3, 1),  HEX,    "Options") \
    WIRE(port_info_extended_record, port_info_extended, IBS_BYTES(4, 22), GROUP,  "PortInfoExtended", \
         .layout = &ibs_port_info_extended_layout)

#define IBS_SL_TO_VL_MAPPING_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(sl_to_vl_mapping_table_record, lid, IBS_BYTES(0, 2), NUMBER, "LID") \
    WIRE(sl_to_vl_mapping_table_record, input_port_num, IBS_BYTES(2, 1), NUMBER, "Input port") \
    WIRE(sl_to_vl_mapping_table_record, output_port_num, IBS_BYTES(3, 1), NUMBER, "Output port") \
    WIRE(sl_to_vl_mapping_table_record, sl_to_vl_mapping_table, IBS_BYTES(8, 8), GROUP,  "SLtoVLMappingTable", \
         .layout = &ibs_sl_to_vl_mapping_table_layout)

#define IBS_SWITCH_INFO_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(switch_info_record, lid,         IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(switch_info_record, switch_info, IBS_BYTES(4, 20), GROUP,  "SwitchInfo", .layout = &ibs_switch_info_layout)

#define IBS_LINEAR_FORWARDING_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(linear_forwarding_table_record, lid, IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(linear_forwarding_table_record, block_num, IBS_BYTES(2, 2),  NUMBER, "Block") \
    WIRE(linear_forwarding_table_record, linear_forwarding_table, IBS_BYTES(8, 64), GROUP,  "LinearForwardingTable", \
         .layout = &ibs_linear_forwarding_table_layout, .choose = numbered_block)

#define IBS_RANDOM_FORWARDING_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(random_forwarding_table_record, lid, IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(random_forwarding_table_record, block_num, IBS_BYTES(2, 2),  NUMBER, "Block") \
    WIRE(random_forwarding_table_record, random_forwarding_table, IBS_BYTES(8, 64), GROUP,  "RandomForwardingTable", \
         .layout = &ibs_random_forwarding_table_layout, .choose = numbered_block)

#define IBS_MULTICAST_FORWARDING_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(multicast_forwarding_table_record, lid, IBS_BYTES(0, 2),   NUMBER, "LID") \
    WIRE(multicast_forwarding_table_record, position, IBS_BITS(2, 0, 4), NUMBER, "Which 16 ports") \
    WIRE(multicast_forwarding_table_record, block_num, IBS_BITS(2, 7, 9), NUMBER, "Block") \
    WIRE(multicast_forwarding_table_record, multicast_forwarding_table, IBS_BYTES(8, 64),  GROUP, \
         "MulticastForwardingTable", .layout = &ibs_multicast_forwarding_table_layout, .choose = multicast_block)

#define IBS_SM_INFO_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(sm_info_record, lid,     IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(sm_info_record, sm_info, IBS_BYTES(4, 21), GROUP,  "SMInfo", .layout = &ibs_sm_info_layout)

#define IBS_INFORM_INFO_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(inform_info_record, subscriber_gid, IBS_BYTES(0, 16),  GID,    "GID of the subscriber") \
    WIRE(inform_info_record, enumeration,    IBS_BYTES(16, 2),  NUMBER, "Which of its subscriptions") \
    WIRE(inform_info_record, inform_info,    IBS_BYTES(24, 36), GROUP,  "InformInfo", \
         .layout = &ibs_inform_info_layout)

#define IBS_LINK_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(link_record, from_lid,  IBS_BYTES(0, 2), NUMBER, "From LID") \
    WIRE(link_record, from_port, IBS_BYTES(2, 1), NUMBER, "From port") \
    WIRE(link_record, to_port,   IBS_BYTES(3, 1), NUMBER, "To port") \
    WIRE(link_record, to_lid,    IBS_BYTES(4, 2), NUMBER, "To LID")

#define IBS_GUID_INFO_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(guid_info_record, lid,       IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(guid_info_record, block_num, IBS_BYTES(2, 1),  NUMBER, "Block") \
    WIRE(guid_info_record, guid_info, IBS_BYTES(8, 64), GROUP,  "GUIDInfo", .layout = &ibs_guid_info_layout, \
         .choose = guid_block)

#define IBS_SERVICE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(service_record, service_id,     IBS_BYTES(0, 8),    HEX64,  "Service ID") \
    WIRE(service_record, service_gid,    IBS_BYTES(8, 16),   GID,    "Service GID") \
    WIRE(service_record, service_p_key,  IBS_BYTES(24, 2),   HEX,    "Service P_Key") \
    WIRE(service_record, service_lease,  IBS_BYTES(28, 4),   NUMBER, "Lease, in seconds") \
    WIRE(service_record, service_key,    IBS_BYTES(32, 16),  BYTES,  "Service key", .traits = IBS_TRAIT_SECRET) \
    WIRE(service_record, service_name,   IBS_BYTES(48, 64),  TEXT,   "Service name") \
    WIRE(service_record, service_data8,  IBS_BYTES(112, 16), BYTES,  "Service data, 16 values of 8 bits") \
    WIRE(service_record, service_data16, IBS_BYTES(128, 16), BYTES,  "Service data, 8 values of 16 bits") \
    WIRE(service_record, service_data32, IBS_BYTES(144, 16), BYTES,  "Service data, 4 values of 32 bits") \
    WIRE(service_record, service_data64, IBS_BYTES(160, 16), BYTES,  "Service data, 2 values of 64 bits")

#define IBS_SERVICE_ASSOCIATION_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(service_association_record, service_key, IBS_BYTES(0, 16),  BYTES, "Service key", .traits = IBS_TRAIT_SECRET) \
    WIRE(service_association_record, service_name, IBS_BYTES(16, 64), TEXT,  "Service name")

#define IBS_P_KEY_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(p_key_table_record, lid,         IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(p_key_table_record, block_num,   IBS_BYTES(2, 2),  NUMBER, "Block") \
    WIRE(p_key_table_record, port_num,    IBS_BYTES(4, 1),  NUMBER, "Port") \
    WIRE(p_key_table_record, p_key_table, IBS_BYTES(8, 64), GROUP,  "P_KeyTable", .layout = &ibs_p_key_table_layout, \
         .choose = numbered_block)

#define IBS_VL_ARBITRATION_TABLE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(vl_arbitration_table_record, lid, IBS_BYTES(0, 2),  NUMBER, "LID") \
    WIRE(vl_arbitration_table_record, output_port_num, IBS_BYTES(2, 1),  NUMBER, "Output port") \
    WIRE(vl_arbitration_table_record, block_num, IBS_BYTES(3, 1),  NUMBER, "Block") \
    WIRE(vl_arbitration_table_record, vl_arbitration_table, IBS_BYTES(8, 64), GROUP,  "VLArbitrationTable", \
         .layout = &ibs_vl_arbitration_table_layout, .choose = arbitration_block)

#define IBS_PATH_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(path_record, service_id, IBS_BYTES(0, 8),   HEX64,  "Service ID") \
    WIRE(path_record, dgid,       IBS_BYTES(8, 16),  GID,    "Destination GID") \
    WIRE(path_record, sgid,       IBS_BYTES(24, 16), GID,    "Source GID") \
    WIRE(path_record, dlid,       IBS_BYTES(40, 2),  NUMBER, "Destination LID") \
    WIRE(path_record, slid,       IBS_BYTES(42, 2),  NUMBER, "Source LID") \
    IBS_PATH_ROWS(WIRE, path_record, 44) \
    WIRE(path_record, preference, IBS_BYTES(57, 1),  NUMBER, "Preference (0: best)")

#define IBS_MC_MEMBER_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(mc_member_record, mgid,       IBS_BYTES(0, 16),    GID,    "Multicast GID") \
    WIRE(mc_member_record, port_gid,   IBS_BYTES(16, 16),   GID,    "Port GID") \
    WIRE(mc_member_record, q_key,      IBS_BYTES(32, 4),    HEX,    "Q_Key") \
    WIRE(mc_member_record, mlid,       IBS_BYTES(36, 2),    NUMBER, "Multicast LID") \
    IBS_MTU_ROWS(WIRE, mc_member_record, 38) \
    WIRE(mc_member_record, t_class,    IBS_BYTES(39, 1),    NUMBER, "Traffic class") \
    WIRE(mc_member_record, p_key,      IBS_BYTES(40, 2),    HEX,    "Partition key") \
    IBS_RATE_AND_LIFE_ROWS(WIRE, mc_member_record, 42) \
    WIRE(mc_member_record, sl,         IBS_BITS(44, 0, 4),  NUMBER, "Service level") \
    WIRE(mc_member_record, flow_label, IBS_BITS(44, 4, 20), HEX,    "Flow label") \
    WIRE(mc_member_record, hop_limit,  IBS_BYTES(47, 1),    NUMBER, "Hop limit") \
    WIRE(mc_member_record, scope,      IBS_BITS(48, 0, 4),  ENUM,   "Scope", .names = scope_names) \
    WIRE(mc_member_record, join_state, IBS_BITS(48, 4, 4),  FLAGS,  "Join state", .names = join_state_names) \
    WIRE(mc_member_record, proxy_join, IBS_BITS(49, 0, 1),  BIT,    "Joined by proxy")

#define IBS_TRACE_RECORD_FIELDS(WIRE, DERIVED) \
    WIRE(trace_record, gid_prefix,    IBS_BYTES(0, 8),  HEX64,  "GID prefix") \
    WIRE(trace_record, id_generation, IBS_BYTES(8, 2),  NUMBER, "Generation of the IDs") \
    WIRE(trace_record, node_type,     IBS_BYTES(11, 1), ENUM,   "Node type", .names = ibs_node_type_names) \
    WIRE(trace_record, node_id,       IBS_BYTES(12, 8), HEX64,  "Node ID") \
    WIRE(trace_record, chassis_id,    IBS_BYTES(20, 8), HEX64,  "Chassis ID") \
    WIRE(trace_record, entry_port_id, IBS_BYTES(28, 8), HEX64,  "Entry port ID") \
    WIRE(trace_record, exit_port_id,  IBS_BYTES(36, 8), HEX64,  "Exit port ID") \
    WIRE(trace_record, entry_port,    IBS_BYTES(44, 1), NUMBER, "Entry port") \
    WIRE(trace_record, exit_port,     IBS_BYTES(45, 1), NUMBER, "Exit port")

#define IBS_MULTI_PATH_GID_FIELDS(WIRE, DERIVED) \
    WIRE(multi_path_gid, gid, IBS_BYTES(0, 16), GID, "GID")

/* With room for the most GIDs that its two counts can announce. */
#define IBS_MULTI_PATH_RECORD_FIELDS(WIRE, DERIVED) \
    IBS_PATH_ROWS(WIRE, multi_path_record, 0) \
    WIRE(multi_path_record, service_id_8msb,  IBS_BYTES(13, 1),    HEX,    "Top byte of the service ID") \
    WIRE(multi_path_record, independence_selector, IBS_BITS(14, 0, 2),  NUMBER, "Independence selector") \
    WIRE(multi_path_record, sgid_count,       IBS_BYTES(15, 1),    NUMBER, "Source GIDs") \
    WIRE(multi_path_record, dgid_count,       IBS_BYTES(16, 1),    NUMBER, "Destination GIDs") \
    WIRE(multi_path_record, service_id_56lsb, IBS_BYTES(17, 7),    HEX64,  "Rest of the service ID") \
    WIRE(multi_path_record, gids,             IBS_BYTES(24, 8160), LIST,   "Source GIDs, then destination GIDs", \
         .layout = &ibs_multi_path_gid_layout, .choose = announced_gids)

#define IBS_SA_RECORDS_LAYOUTS(LAYOUT) \
    LAYOUT(node_record, 108, "node_record", "NodeRecord", IBS_NODE_RECORD_FIELDS) \
    LAYOUT(port_info_record, 68, "port_info_record", "PortInfoRecord", IBS_PORT_INFO_RECORD_FIELDS) \
    LAYOUT(port_info_extended_record, 68, "port_info_extended_record", "PortInfoExtendedRecord", \
           IBS_PORT_INFO_EXTENDED_RECORD_FIELDS) \
    LAYOUT(sl_to_vl_mapping_table_record, 16, "sl_to_vl_mapping_table_record", "SLtoVLMappingTableRecord", \
           IBS_SL_TO_VL_MAPPING_TABLE_RECORD_FIELDS) \
    LAYOUT(switch_info_record, 24, "switch_info_record", "SwitchInfoRecord", IBS_SWITCH_INFO_RECORD_FIELDS) \
    LAYOUT(linear_forwarding_table_record, 72, "linear_forwarding_table_record", "LinearForwardingTableRecord", \
           IBS_LINEAR_FORWARDING_TABLE_RECORD_FIELDS) \
    LAYOUT(random_forwarding_table_record, 72, "random_forwarding_table_record", "RandomForwardingTableRecord", \
           IBS_RANDOM_FORWARDING_TABLE_RECORD_FIELDS) \
    LAYOUT(multicast_forwarding_table_record, 72, "multicast_forwarding_table_record", \
           "MulticastForwardingTableRecord", IBS_MULTICAST_FORWARDING_TABLE_RECORD_FIELDS) \
    LAYOUT(sm_info_record, 25, "sm_info_record", "SMInfoRecord", IBS_SM_INFO_RECORD_FIELDS) \
    LAYOUT(inform_info_record, 60, "inform_info_record", "InformInfoRecord", IBS_INFORM_INFO_RECORD_FIELDS) \
    LAYOUT(link_record, 6, "link_record", "LinkRecord", IBS_LINK_RECORD_FIELDS) \
    LAYOUT(guid_info_record, 72, "guid_info_record", "GUIDInfoRecord", IBS_GUID_INFO_RECORD_FIELDS) \
    LAYOUT(service_record, 176, "service_record", "ServiceRecord", IBS_SERVICE_RECORD_FIELDS) \
    LAYOUT(service_association_record, 80, "service_association_record", "ServiceAssociationRecord", \
           IBS_SERVICE_ASSOCIATION_RECORD_FIELDS) \
    LAYOUT(p_key_table_record, 72, "p_key_table_record", "P_KeyTableRecord", IBS_P_KEY_TABLE_RECORD_FIELDS) \
    LAYOUT(vl_arbitration_table_record, 72, "vl_arbitration_table_record", "VLArbitrationTableRecord", \
           IBS_VL_ARBITRATION_TABLE_RECORD_FIELDS) \
    LAYOUT(path_record, 64, "path_record", "PathRecord", IBS_PATH_RECORD_FIELDS) \
    LAYOUT(mc_member_record, 52, "mc_member_record", "MCMemberRecord", IBS_MC_MEMBER_RECORD_FIELDS) \
    LAYOUT(trace_record, 46, "trace_record", "TraceRecord", IBS_TRACE_RECORD_FIELDS) \
    LAYOUT(multi_path_gid, 16, "multi_path_record.gids", "End of a path", IBS_MULTI_PATH_GID_FIELDS) \
    LAYOUT(multi_path_record, 8184, "multi_path_record", "MultiPathRecord", IBS_MULTI_PATH_RECORD_FIELDS)
IBS_DECLARE_LAYOUTS(sa_records, IBS_SA_RECORDS_LAYOUTS);
/* clang-format on */

#endif
