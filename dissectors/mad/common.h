/* Attributes that several classes share, and the codes that describe a path. */
#ifndef IBS_DISSECTORS_MAD_COMMON_H
#define IBS_DISSECTORS_MAD_COMMON_H

#include "dissectors/mad/mad.h"

extern const struct ibs_name ibs_mtu_names[];
extern const struct ibs_name ibs_rate_names[];

/* clang-format off */
#define IBS_CLASS_PORT_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(class_port_info, base_version,     IBS_BYTES(0, 1),     NUMBER, "Base version") \
    WIRE(class_port_info, class_version,    IBS_BYTES(1, 1),     NUMBER, "Class version") \
    WIRE(class_port_info, capability_mask,  IBS_BYTES(2, 2),     FLAGS,  "Capabilities", .names_in = capability_names) \
    WIRE(class_port_info, capability_mask2, IBS_BITS(4, 0, 27),  FLAGS,  "More capabilities", \
         .names_in = capability2_names) \
    WIRE(class_port_info, resp_time_value,  IBS_MASK8(7, IBS_CLASS_RESP_TIME_MASK), NUMBER, \
         "Response time: 4.096 us times 2 to this power") \
    WIRE(class_port_info, redirect_gid,     IBS_BYTES(8, 16),    GID,    "Redirect GID") \
    WIRE(class_port_info, redirect_tc,      IBS_BYTES(24, 1),    NUMBER, "Redirect traffic class") \
    WIRE(class_port_info, redirect_sl,      IBS_BITS(25, 0, 4),  NUMBER, "Redirect service level") \
    WIRE(class_port_info, redirect_fl,      IBS_BITS(25, 4, 20), HEX,    "Redirect flow label") \
    WIRE(class_port_info, redirect_lid,     IBS_BYTES(28, 2),    NUMBER, "Redirect LID") \
    WIRE(class_port_info, redirect_p_key,   IBS_BYTES(30, 2),    HEX,    "Redirect P_Key") \
    WIRE(class_port_info, redirect_qp,      IBS_BYTES(33, 3),    HEX,    "Redirect QP") \
    WIRE(class_port_info, redirect_q_key,   IBS_BYTES(36, 4),    HEX,    "Redirect Q_Key") \
    WIRE(class_port_info, trap_gid,         IBS_BYTES(40, 16),   GID,    "Trap GID") \
    WIRE(class_port_info, trap_tc,          IBS_BYTES(56, 1),    NUMBER, "Trap traffic class") \
    WIRE(class_port_info, trap_sl,          IBS_BITS(57, 0, 4),  NUMBER, "Trap service level") \
    WIRE(class_port_info, trap_fl,          IBS_BITS(57, 4, 20), HEX,    "Trap flow label") \
    WIRE(class_port_info, trap_lid,         IBS_BYTES(60, 2),    NUMBER, "Trap LID") \
    WIRE(class_port_info, trap_p_key,       IBS_BYTES(62, 2),    HEX,    "Trap P_Key") \
    WIRE(class_port_info, trap_hl,          IBS_BYTES(64, 1),    NUMBER, "Trap hop limit") \
    WIRE(class_port_info, trap_qp,          IBS_BYTES(65, 3),    HEX,    "Trap QP") \
    WIRE(class_port_info, trap_q_key,       IBS_BYTES(68, 4),    HEX,    "Trap Q_Key")

#define IBS_COMMON_LAYOUTS(LAYOUT) \
    LAYOUT(class_port_info, 72, "class_port_info", "ClassPortInfo", IBS_CLASS_PORT_INFO_FIELDS)
IBS_DECLARE_LAYOUTS(common, IBS_COMMON_LAYOUTS);
/* clang-format on */

#endif
