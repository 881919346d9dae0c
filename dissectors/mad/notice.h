/* Notice, the details of each trap, and InformInfo, which subscribes to them. */
#ifndef IBS_DISSECTORS_MAD_NOTICE_H
#define IBS_DISSECTORS_MAD_NOTICE_H

#include "dissectors/mad/port.h"

enum ibs_notice_type {
    IBS_NOTICE_FATAL,
    IBS_NOTICE_URGENT,
    IBS_NOTICE_SECURITY,
    IBS_NOTICE_SUBNET_MANAGEMENT,
    IBS_NOTICE_INFO,
    IBS_NOTICE_EMPTY = 0x7F
};

/* Of subnet management. Other classes number their traps on their own. */
enum ibs_trap {
    IBS_TRAP_GID_IN_SERVICE = 64,
    IBS_TRAP_GID_OUT_OF_SERVICE,
    IBS_TRAP_GROUP_CREATED,
    IBS_TRAP_GROUP_DELETED,
    IBS_TRAP_UNPATH,
    IBS_TRAP_REPATH,
    IBS_TRAP_LINK_STATE = 128,
    IBS_TRAP_LINK_INTEGRITY,
    IBS_TRAP_BUFFER_OVERRUN,
    IBS_TRAP_FLOW_CONTROL_WATCHDOG,
    IBS_TRAP_LOCAL_CHANGE = 144,
    IBS_TRAP_SYSTEM_IMAGE_GUID,
    IBS_TRAP_BAD_M_KEY = 256,
    IBS_TRAP_BAD_P_KEY,
    IBS_TRAP_BAD_Q_KEY,
    IBS_TRAP_BAD_SWITCH_P_KEY
};

enum {
    IBS_SMP_NOTICE_SIZE = 64 /* an SMP has no room for the IssuerGID */
};

extern const struct ibs_name ibs_producer_type_names[];
extern const struct ibs_name ibs_trap_names[];
extern const struct ibs_name ibs_local_change_names[];

/* clang-format off */
#define IBS_NOTICE_FIELDS(WIRE, DERIVED) \
    WIRE(notice, is_generic,    IBS_BITS(0, 0, 1),  BIT,    "Generic, not a vendor's") \
    WIRE(notice, type,          IBS_BITS(0, 1, 7),  ENUM,   "Type", .names = notice_type_names) \
    WIRE(notice, producer_type, IBS_BYTES(1, 3),    ENUM,   "Producer", .names = ibs_producer_type_names, \
         .present = is_generic) \
    DERIVED(notice, vendor_id,  IBS_BYTES(1, 3),    HEX,    "Vendor ID", .present = is_vendors) \
    WIRE(notice, trap_number,   IBS_BYTES(4, 2),    ENUM,   "Trap", .names = ibs_trap_names, \
         .names_in = ibs_notice_trap_names, .present = is_generic) \
    DERIVED(notice, device_id,  IBS_BYTES(4, 2),    HEX,    "Device ID", .present = is_vendors) \
    WIRE(notice, issuer_lid,    IBS_BYTES(6, 2),    NUMBER, "Issuer LID") \
    WIRE(notice, notice_toggle, IBS_BITS(8, 0, 1),  BIT,    "Notice toggle") \
    WIRE(notice, notice_count,  IBS_BITS(8, 1, 15), NUMBER, "Notices queued") \
    WIRE(notice, details,       IBS_BYTES(10, 54),  GROUP,  "Details", .layout = &ibs_trap_raw_layout, \
         .choose = choose_details) \
    WIRE(notice, issuer_gid,    IBS_BYTES(64, 16),  GID,    "Issuer GID")

#define IBS_TRAP_RAW_FIELDS(WIRE, DERIVED) \
    WIRE(trap_raw, bytes, IBS_BYTES(0, 54), BYTES, "Details that are not decoded")

#define IBS_TRAP_SECRET_FIELDS(WIRE, DERIVED) \
    WIRE(trap_secret, secret_bytes, IBS_BYTES(0, 54), BYTES, "Details that are not decoded, and may hold a key", \
         .traits = IBS_TRAIT_SECRET)

#define IBS_TRAP_GID_FIELDS(WIRE, DERIVED) \
    WIRE(trap_gid, gid, IBS_BYTES(6, 16), GID, "GID")

#define IBS_TRAP_PATH_FIELDS(WIRE, DERIVED) \
    WIRE(trap_path, component_mask,  IBS_BYTES(0, 8),   FLAGS64, "Components of the paths concerned", \
         .names = ibs_path_record_components) \
    WIRE(trap_path, wait_for_repath, IBS_BITS(8, 0, 1), BIT,     "Wait for new paths")

#define IBS_TRAP_LINK_FIELDS(WIRE, DERIVED) \
    WIRE(trap_link, lid,           IBS_BYTES(0, 2), NUMBER, "LID") \
    DERIVED(trap_link, switch_lid, IBS_BYTES(0, 2), NUMBER, "Switch LID")

#define IBS_TRAP_PORT_FIELDS(WIRE, DERIVED) \
    WIRE(trap_port, lid,  IBS_BYTES(2, 2), NUMBER, "LID") \
    WIRE(trap_port, port, IBS_BYTES(4, 1), NUMBER, "Port")

#define IBS_TRAP_CHANGE_FIELDS(WIRE, DERIVED) \
    WIRE(trap_change, lid,                 IBS_BYTES(2, 2),  NUMBER, "LID") \
    WIRE(trap_change, other_local_changes, IBS_MASK8(5, IBS_TRAP_144_MASK_OTHER_LOCAL_CHANGES), BIT, \
         "The change flags apply") \
    WIRE(trap_change, capability_mask,     IBS_BYTES(6, 4),  FLAGS,  "Capabilities", \
         .names = ibs_port_capability_names) \
    WIRE(trap_change, change_flags,        IBS_BYTES(10, 2), FLAGS,  "What changed", .names = ibs_local_change_names) \
    WIRE(trap_change, capability_mask2,    IBS_BYTES(12, 2), FLAGS,  "More capabilities", \
         .names = ibs_port_capability2_names)

#define IBS_TRAP_GUID_FIELDS(WIRE, DERIVED) \
    WIRE(trap_guid, lid,               IBS_BYTES(2, 2), NUMBER, "LID") \
    WIRE(trap_guid, system_image_guid, IBS_BYTES(6, 8), HEX64,  "New system image GUID")

#define IBS_TRAP_M_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(trap_m_key, lid,                   IBS_BYTES(2, 2),    NUMBER, "LID") \
    WIRE(trap_m_key, dr_slid,               IBS_BYTES(4, 2),    NUMBER, "Directed-route source LID") \
    WIRE(trap_m_key, method,                IBS_BYTES(6, 1),    ENUM,   "Method refused", \
         .names = ibs_sa_method_names) \
    WIRE(trap_m_key, attribute_id,          IBS_BYTES(8, 2),    ENUM,   "Attribute refused", \
         .names_in = refused_attribute_names) \
    WIRE(trap_m_key, attribute_modifier,    IBS_BYTES(10, 4),   HEX,    "Attribute modifier") \
    WIRE(trap_m_key, m_key,                 IBS_BYTES(14, 8),   HEX64,  "M_Key that was offered", \
         .traits = IBS_TRAIT_SECRET) \
    WIRE(trap_m_key, dr_notice,             IBS_BITS(23, 0, 1), BIT,    "The request was directed-route") \
    WIRE(trap_m_key, dr_path_truncated,     IBS_BITS(23, 1, 1), BIT,    "The return path is cut short") \
    WIRE(trap_m_key, dr_hop_count,          IBS_BITS(23, 2, 6), NUMBER, "Hop count") \
    WIRE(trap_m_key, dr_notice_return_path, IBS_BYTES(24, 30),  PATH,   "Return path", .compute = return_path)

#define IBS_TRAP_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(trap_key, lid1, IBS_BYTES(2, 2),    NUMBER, "Source LID") \
    WIRE(trap_key, lid2, IBS_BYTES(4, 2),    NUMBER, "Destination LID") \
    WIRE(trap_key, key,  IBS_BYTES(6, 4),    HEX,    "P_Key or Q_Key") \
    WIRE(trap_key, sl,   IBS_BITS(10, 0, 4), NUMBER, "Service level") \
    WIRE(trap_key, qp1,  IBS_BYTES(11, 3),   HEX,    "Source QP") \
    WIRE(trap_key, qp2,  IBS_BYTES(15, 3),   HEX,    "Destination QP") \
    WIRE(trap_key, gid1, IBS_BYTES(18, 16),  GID,    "Source GID") \
    WIRE(trap_key, gid2, IBS_BYTES(34, 16),  GID,    "Destination GID")

#define IBS_TRAP_SWITCH_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(trap_switch_key, data_valid, IBS_BYTES(0, 2),   HEX,    "Which fields hold data") \
    WIRE(trap_switch_key, lid1,       IBS_BYTES(2, 2),   NUMBER, "Source LID") \
    WIRE(trap_switch_key, lid2,       IBS_BYTES(4, 2),   NUMBER, "Destination LID") \
    WIRE(trap_switch_key, key,        IBS_BYTES(6, 2),   HEX,    "P_Key or Q_Key") \
    WIRE(trap_switch_key, sl,         IBS_MASK32(8, IBS_TRAP_259_MASK_SL), NUMBER, "Service level") \
    WIRE(trap_switch_key, qp1,        IBS_MASK32(8, IBS_TRAP_259_MASK_QP), HEX,    "Source QP") \
    WIRE(trap_switch_key, qp2,        IBS_MASK32(12, IBS_TRAP_259_MASK_QP), HEX,    "Destination QP") \
    WIRE(trap_switch_key, gid1,       IBS_BYTES(16, 16), GID,    "Source GID") \
    WIRE(trap_switch_key, gid2,       IBS_BYTES(32, 16), GID,    "Destination GID") \
    WIRE(trap_switch_key, switch_lid, IBS_BYTES(48, 2),  NUMBER, "Switch LID") \
    WIRE(trap_switch_key, port,       IBS_BYTES(50, 1),  NUMBER, "Port")

#define IBS_TRAP_B_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(trap_b_key, lid,                IBS_BYTES(0, 2),   NUMBER, "LID") \
    WIRE(trap_b_key, method,             IBS_BYTES(2, 1),   ENUM,   "Method refused", .names = ibs_sa_method_names) \
    WIRE(trap_b_key, attribute_id,       IBS_BYTES(4, 2),   ENUM,   "Attribute refused", \
         .names_in = refused_attribute_names) \
    WIRE(trap_b_key, attribute_modifier, IBS_BYTES(6, 4),   HEX,    "Attribute modifier") \
    WIRE(trap_b_key, qp,                 IBS_BYTES(11, 3),  HEX,    "Source QP") \
    WIRE(trap_b_key, b_key,              IBS_BYTES(14, 8),  HEX64,  "B_Key that was offered", \
         .traits = IBS_TRAIT_SECRET) \
    WIRE(trap_b_key, gid,                IBS_BYTES(22, 16), GID,    "GID")

#define IBS_TRAP_CC_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(trap_cc_key, lid,                IBS_BYTES(0, 2),   NUMBER, "LID") \
    WIRE(trap_cc_key, method,             IBS_BYTES(2, 1),   ENUM,   "Method refused", .names = ibs_sa_method_names) \
    WIRE(trap_cc_key, attribute_id,       IBS_BYTES(4, 2),   ENUM,   "Attribute refused", \
         .names_in = refused_attribute_names) \
    WIRE(trap_cc_key, attribute_modifier, IBS_BYTES(8, 4),   HEX,    "Attribute modifier") \
    WIRE(trap_cc_key, qp,                 IBS_BYTES(13, 3),  HEX,    "Source QP") \
    WIRE(trap_cc_key, cc_key,             IBS_BYTES(16, 8),  HEX64,  "CC_Key that was offered", \
         .traits = IBS_TRAIT_SECRET) \
    WIRE(trap_cc_key, gid,                IBS_BYTES(24, 16), GID,    "GID")

#define IBS_INFORM_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(inform_info, gid,             IBS_BYTES(0, 16),   GID,    "GID of interest (0: go by LID)") \
    WIRE(inform_info, lid_range_begin, IBS_BYTES(16, 2),   NUMBER, "First LID of interest (65535: all)") \
    WIRE(inform_info, lid_range_end,   IBS_BYTES(18, 2),   NUMBER, "Last LID of interest") \
    WIRE(inform_info, is_generic,      IBS_BYTES(22, 1),   NUMBER, "Generic notices, not a vendor's") \
    WIRE(inform_info, subscribe,       IBS_BYTES(23, 1),   NUMBER, "Subscribe (0: unsubscribe)") \
    WIRE(inform_info, type,            IBS_BYTES(24, 2),   ENUM,   "Type (65535: all)", \
         .names = notice_type_names) \
    WIRE(inform_info, trap_number,     IBS_BYTES(26, 2),   ENUM,   "Trap (65535: all)", .names = ibs_trap_names, \
         .present = wants_generic) \
    DERIVED(inform_info, device_id,    IBS_BYTES(26, 2),   HEX,    "Device ID", .present = wants_vendors) \
    WIRE(inform_info, qpn,             IBS_BYTES(28, 3),   HEX,    "QP of the subscriber") \
    WIRE(inform_info, resp_time_value, IBS_BITS(31, 3, 5), NUMBER, "Response time: 4.096 us times 2 to this power") \
    WIRE(inform_info, producer_type,   IBS_BYTES(33, 3),   ENUM,   "Producer (16777215: all)", \
         .names = ibs_producer_type_names, .present = wants_generic) \
    DERIVED(inform_info, vendor_id,    IBS_BYTES(33, 3),   HEX,    "Vendor ID", .present = wants_vendors)

#define IBS_NOTICE_LAYOUTS(LAYOUT) \
    LAYOUT(notice, 80, "notice", "Notice", IBS_NOTICE_FIELDS) \
    LAYOUT(trap_raw, 54, "notice.details", "Details of an unknown trap", IBS_TRAP_RAW_FIELDS) \
    LAYOUT(trap_gid, 54, "notice.details", "Details of traps 64 to 67", IBS_TRAP_GID_FIELDS) \
    LAYOUT(trap_path, 54, "notice.details", "Details of traps 68 and 69", IBS_TRAP_PATH_FIELDS) \
    LAYOUT(trap_link, 54, "notice.details", "Details of trap 128", IBS_TRAP_LINK_FIELDS) \
    LAYOUT(trap_port, 54, "notice.details", "Details of traps 129 to 131", IBS_TRAP_PORT_FIELDS) \
    LAYOUT(trap_change, 54, "notice.details", "Details of trap 144", IBS_TRAP_CHANGE_FIELDS) \
    LAYOUT(trap_guid, 54, "notice.details", "Details of trap 145", IBS_TRAP_GUID_FIELDS) \
    LAYOUT(trap_m_key, 54, "notice.details", "Details of trap 256", IBS_TRAP_M_KEY_FIELDS) \
    LAYOUT(trap_key, 54, "notice.details", "Details of traps 257 and 258", IBS_TRAP_KEY_FIELDS) \
    LAYOUT(trap_switch_key, 54, "notice.details", "Details of trap 259", IBS_TRAP_SWITCH_KEY_FIELDS) \
    LAYOUT(trap_b_key, 54, "notice.details", "Details of baseboard trap 259", IBS_TRAP_B_KEY_FIELDS) \
    LAYOUT(trap_cc_key, 54, "notice.details", "Details of congestion control trap 0", IBS_TRAP_CC_KEY_FIELDS) \
    LAYOUT(trap_secret, 54, "notice.details", "Details of SHARP trap 257", IBS_TRAP_SECRET_FIELDS) \
    LAYOUT(inform_info, 36, "inform_info", "InformInfo", IBS_INFORM_INFO_FIELDS)
IBS_DECLARE_LAYOUTS(notice, IBS_NOTICE_LAYOUTS);
/* clang-format on */

/* The Notice that a Trap, a TrapRepress, a Report or any other MAD carries, whole as far as its details. */
bool ibs_mad_notice(const uint8_t *mad, uint32_t size, struct ibs_header *notice);
/* The details of a notice, with the layout that its class, IsGeneric and trap number call for. A notice whose `mad` is
 * NULL is taken to be of subnet management. */
struct ibs_header ibs_notice_details_header(const struct ibs_header *notice);
const struct ibs_name *ibs_notice_trap_names(const struct ibs_header *notice);

#endif
