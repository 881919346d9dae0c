/* PortInfo and its extensions, and the real speed and width of a link. */
#ifndef IBS_DISSECTORS_MAD_PORT_H
#define IBS_DISSECTORS_MAD_PORT_H

#include "dissectors/mad/common.h"

enum ibs_port_state {
    IBS_PORT_NO_CHANGE,
    IBS_PORT_DOWN,
    IBS_PORT_INIT,
    IBS_PORT_ARMED,
    IBS_PORT_ACTIVE
};

enum ibs_link_width {
    IBS_WIDTH_1X = 1,
    IBS_WIDTH_4X = 2,
    IBS_WIDTH_8X = 4,
    IBS_WIDTH_12X = 8,
    IBS_WIDTH_2X = 16
};

/* Slowest first. */
enum ibs_link_speed {
    IBS_SPEED_UNKNOWN,
    IBS_SPEED_SDR,
    IBS_SPEED_DDR,
    IBS_SPEED_QDR,
    IBS_SPEED_FDR10,
    IBS_SPEED_FDR,
    IBS_SPEED_EDR,
    IBS_SPEED_HDR,
    IBS_SPEED_NDR,
    IBS_SPEED_XDR
};

/* In the speed fields of Mellanox ExtendedPortInfo. PortInfo shows such a link as QDR. */
enum {
    IBS_MLNX_FDR10 = 1
};

extern const struct ibs_name ibs_port_state_names[];
extern const struct ibs_name ibs_physical_state_names[];
extern const struct ibs_name ibs_link_width_names[];
extern const struct ibs_name ibs_link_speed_names[];
extern const struct ibs_name ibs_port_capability_names[];
extern const struct ibs_name ibs_port_capability2_names[];

/* clang-format off */
#define IBS_PORT_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(port_info, m_key,                     IBS_BYTES(0, 8),    HEX64,   "M_Key", .traits = IBS_TRAIT_SECRET) \
    WIRE(port_info, gid_prefix,                IBS_BYTES(8, 8),    HEX64,   "GID prefix") \
    WIRE(port_info, lid,                       IBS_BYTES(16, 2),   NUMBER,  "Base LID") \
    WIRE(port_info, master_sm_lid,             IBS_BYTES(18, 2),   NUMBER,  "LID of the master SM") \
    WIRE(port_info, capability_mask,           IBS_BYTES(20, 4),   FLAGS,   "Capabilities", \
         .names = ibs_port_capability_names) \
    WIRE(port_info, diag_code,                 IBS_BYTES(24, 2),   HEX,     "Diagnostic code") \
    WIRE(port_info, m_key_lease_period,        IBS_BYTES(26, 2),   NUMBER,  "M_Key lease, in seconds") \
    WIRE(port_info, local_port_num,            IBS_BYTES(28, 1),   NUMBER,  "Port that received the request") \
    WIRE(port_info, link_width_enabled,        IBS_BYTES(29, 1),   FLAGS,   "Widths enabled (255: all supported)", \
         .names = ibs_link_width_names) \
    WIRE(port_info, link_width_supported,      IBS_BYTES(30, 1),   FLAGS,   "Widths supported", \
         .names = ibs_link_width_names) \
    WIRE(port_info, link_width_active,         IBS_BYTES(31, 1),   ENUM,    "Active width", \
         .names = ibs_link_width_names) \
    WIRE(port_info, link_speed_supported,      IBS_BITS(32, 0, 4), FLAGS,   "Speeds supported", \
         .names = base_speed_names) \
    WIRE(port_info, port_state,                IBS_BITS(32, 4, 4), ENUM,    "Port state", \
         .names = ibs_port_state_names) \
    WIRE(port_info, port_physical_state,       IBS_BITS(33, 0, 4), ENUM,    "Physical state", \
         .names = ibs_physical_state_names) \
    WIRE(port_info, link_down_default_state,   IBS_BITS(33, 4, 4), ENUM,    "State after the link goes down", \
         .names = ibs_physical_state_names) \
    WIRE(port_info, m_key_protect_bits,        IBS_BITS(34, 0, 2), NUMBER,  "M_Key protection level") \
    WIRE(port_info, lmc,                       IBS_BITS(34, 5, 3), NUMBER,  "LID mask control") \
    WIRE(port_info, link_speed_active,         IBS_BITS(35, 0, 4), ENUM,    "Active speed, unless an extended one is", \
         .names = base_speed_names) \
    WIRE(port_info, link_speed_enabled,        IBS_BITS(35, 4, 4), FLAGS,   "Speeds enabled (15: all supported)", \
         .names = base_speed_names) \
    WIRE(port_info, neighbor_mtu,              IBS_BITS(36, 0, 4), ENUM,    "Active MTU", .names = ibs_mtu_names) \
    WIRE(port_info, master_sm_sl,              IBS_BITS(36, 4, 4), NUMBER,  "Service level to the master SM") \
    WIRE(port_info, vl_cap,                    IBS_BITS(37, 0, 4), ENUM,    "Data VLs supported", .names = vl_names) \
    WIRE(port_info, init_type,                 IBS_BITS(37, 4, 4), FLAGS,   "Initialization asked for", \
         .names = init_type_names) \
    WIRE(port_info, vl_high_limit,             IBS_BYTES(38, 1),   NUMBER,  "Limit of high-priority traffic") \
    WIRE(port_info, vl_arbitration_high_cap,   IBS_BYTES(39, 1),   NUMBER,  "Entries in the high-priority table") \
    WIRE(port_info, vl_arbitration_low_cap,    IBS_BYTES(40, 1),   NUMBER,  "Entries in the low-priority table") \
    WIRE(port_info, init_type_reply,           IBS_BITS(41, 0, 4), FLAGS,   "Initialization performed", \
         .names = init_type_names) \
    WIRE(port_info, mtu_cap,                   IBS_BITS(41, 4, 4), ENUM,    "Largest MTU", .names = ibs_mtu_names) \
    WIRE(port_info, vl_stall_count,            IBS_BITS(42, 0, 3), NUMBER,  "Drops in a row that stall a VL") \
    WIRE(port_info, hoq_life,                  IBS_BITS(42, 3, 5), NUMBER, \
         "Head-of-queue lifetime: 4.096 us times 2 to this power") \
    WIRE(port_info, operational_vls,           IBS_BITS(43, 0, 4), ENUM,    "Data VLs in use", .names = vl_names) \
    WIRE(port_info, partition_enforcement_inbound, IBS_BITS(43, 4, 1), BIT,     "Enforces partitions inbound") \
    WIRE(port_info, partition_enforcement_outbound, IBS_BITS(43, 5, 1), BIT,     "Enforces partitions outbound") \
    WIRE(port_info, filter_raw_inbound,        IBS_BITS(43, 6, 1), BIT,     "Filters raw packets inbound") \
    WIRE(port_info, filter_raw_outbound,       IBS_BITS(43, 7, 1), BIT,     "Filters raw packets outbound") \
    WIRE(port_info, m_key_violations,          IBS_BYTES(44, 2),   COUNTER, "M_Key violations", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_info, p_key_violations,          IBS_BYTES(46, 2),   COUNTER, "P_Key violations", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_info, q_key_violations,          IBS_BYTES(48, 2),   COUNTER, "Q_Key violations", \
         .traits = IBS_TRAIT_SATURATES) \
    WIRE(port_info, guid_cap,                  IBS_BYTES(50, 1),   NUMBER,  "Entries in the GUID table") \
    WIRE(port_info, client_reregister,         IBS_BITS(51, 0, 1), BIT,     "Clients should register again") \
    WIRE(port_info, multicast_p_key_trap_suppression_enabled, IBS_BITS(51, 1, 2), NUMBER, \
         "Multicast P_Key trap suppression") \
    WIRE(port_info, subnet_timeout,            IBS_BITS(51, 3, 5), NUMBER, \
         "Subnet timeout: 4.096 us times 2 to this power") \
    WIRE(port_info, resp_time_value,           IBS_BITS(52, 3, 5), NUMBER, \
         "Response time: 4.096 us times 2 to this power") \
    WIRE(port_info, local_phy_errors,          IBS_BITS(53, 0, 4), NUMBER,  "Threshold of physical errors") \
    WIRE(port_info, overrun_errors,            IBS_BITS(53, 4, 4), NUMBER,  "Threshold of overrun errors") \
    WIRE(port_info, max_credit_hint,           IBS_BYTES(54, 2),   NUMBER,  "Most credits that the port can use") \
    WIRE(port_info, link_speed_ext_active2,    IBS_BITS(56, 1, 2), ENUM,    "Active second extended speed", \
         .names = extended2_speed_names) \
    WIRE(port_info, link_speed_ext_supported2, IBS_BITS(56, 3, 2), FLAGS,   "Second extended speeds supported", \
         .names = extended2_speed_names) \
    WIRE(port_info, link_speed_ext_enabled2,   IBS_BITS(56, 5, 3), FLAGS,   "Second extended speeds enabled", \
         .names = extended2_speed_names) \
    WIRE(port_info, link_round_trip_latency,   IBS_BYTES(57, 3),   NUMBER,  "Link round-trip latency") \
    WIRE(port_info, capability_mask2,          IBS_BYTES(60, 2),   FLAGS,   "More capabilities", \
         .names = ibs_port_capability2_names) \
    WIRE(port_info, link_speed_ext_active,     IBS_BITS(62, 0, 4), ENUM,    "Active extended speed", \
         .names = extended_speed_names) \
    WIRE(port_info, link_speed_ext_supported,  IBS_BITS(62, 4, 4), FLAGS,   "Extended speeds supported", \
         .names = extended_speed_names) \
    WIRE(port_info, link_speed_ext_enabled,    IBS_BITS(63, 3, 5), FLAGS, \
         "Extended speeds enabled (30: none, 31: all supported)", .names = extended_speed_names, \
         .names_in = enabled_speed_names) \
    DERIVED(port_info, speed,                  IBS_BYTES(62, 1),   ENUM, \
            "Real speed of a link that is up (FDR10 reads as QDR)", .names = ibs_link_speed_names, \
            .compute = real_speed)

#define IBS_PORT_INFO_EXTENDED_FIELDS(WIRE, DERIVED) \
    WIRE(port_info_extended, capability_mask, IBS_BYTES(0, 4),  FLAGS, "Capabilities", \
         .names = extended_capability_names) \
    WIRE(port_info_extended, fec_mode_active, IBS_BYTES(4, 2),  ENUM,  "Active error correction", .names = fec_names) \
    WIRE(port_info_extended, fdr_fec_mode_supported, IBS_BYTES(6, 2),  HEX,   "FEC modes supported at FDR") \
    WIRE(port_info_extended, fdr_fec_mode_enabled, IBS_BYTES(8, 2),  HEX,   "FEC modes enabled at FDR") \
    WIRE(port_info_extended, edr_fec_mode_supported, IBS_BYTES(10, 2), HEX,   "FEC modes supported at EDR") \
    WIRE(port_info_extended, edr_fec_mode_enabled, IBS_BYTES(12, 2), HEX,   "FEC modes enabled at EDR") \
    WIRE(port_info_extended, hdr_fec_mode_supported, IBS_BYTES(14, 2), HEX,   "FEC modes supported at HDR") \
    WIRE(port_info_extended, hdr_fec_mode_enabled, IBS_BYTES(16, 2), HEX,   "FEC modes enabled at HDR") \
    WIRE(port_info_extended, ndr_fec_mode_supported, IBS_BYTES(18, 2), HEX,   "FEC modes supported at NDR") \
    WIRE(port_info_extended, ndr_fec_mode_enabled, IBS_BYTES(20, 2), HEX,   "FEC modes enabled at NDR")

#define IBS_MLNX_FEC_MODES(WIRE, speed, label, byte) \
    WIRE(mlnx_ext_port_info, speed##_fec_mode_supported, IBS_BYTES((byte) + 2, 2), HEX, \
         "FEC modes supported at " label) \
    WIRE(mlnx_ext_port_info, speed##_fec_mode_enabled, IBS_BYTES(byte, 2), HEX, "FEC modes enabled at " label)
#define IBS_MLNX_EXT_PORT_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(mlnx_ext_port_info, state_change_enable, IBS_BYTES(3, 1),  HEX,   "State change enable") \
    WIRE(mlnx_ext_port_info, link_speed_supported, IBS_BYTES(7, 1),  FLAGS, "Speeds supported", \
         .names = mlnx_speed_names) \
    WIRE(mlnx_ext_port_info, link_speed_enabled, IBS_BYTES(11, 1), FLAGS, "Speeds enabled", .names = mlnx_speed_names) \
    WIRE(mlnx_ext_port_info, link_speed_active, IBS_BYTES(15, 1), FLAGS, "Active speed", .names = mlnx_speed_names) \
    WIRE(mlnx_ext_port_info, aggregation_management_enabled, IBS_BITS(0, 0, 1), BIT, "Aggregation management is on") \
    WIRE(mlnx_ext_port_info, sharp_node_enabled, IBS_BITS(0, 1, 1), BIT, "The SHARP node is on") \
    WIRE(mlnx_ext_port_info, bw_utilization, IBS_HOST_MASK(4, 0x03FF0000), NUMBER, "Bandwidth utilisation") \
    WIRE(mlnx_ext_port_info, unhealthy_reason, IBS_BYTES(6, 1), NUMBER, "Why the port is unhealthy") \
    WIRE(mlnx_ext_port_info, active_rs_fec_data, IBS_HOST_MASK(12, 0xFFF00000), NUMBER, \
         "RS-FEC data symbols (0: off)") \
    WIRE(mlnx_ext_port_info, active_rs_fec_parity, IBS_HOST_MASK(12, 0x000FFF00), NUMBER, "RS-FEC parity symbols") \
    WIRE(mlnx_ext_port_info, retransmission_mode, IBS_BITS(16, 0, 4), NUMBER, "Active retransmission mode") \
    WIRE(mlnx_ext_port_info, fec_mode_active, IBS_BITS(17, 0, 4), NUMBER, "Active FEC mode") \
    WIRE(mlnx_ext_port_info, capability_mask, IBS_BYTES(18, 2), HEX, "Capabilities") \
    IBS_MLNX_FEC_MODES(WIRE, fdr10, "FDR10", 20) IBS_MLNX_FEC_MODES(WIRE, fdr, "FDR", 24) \
    IBS_MLNX_FEC_MODES(WIRE, edr, "EDR", 32) IBS_MLNX_FEC_MODES(WIRE, hdr, "HDR", 48) \
    IBS_MLNX_FEC_MODES(WIRE, ndr, "NDR", 56) IBS_MLNX_FEC_MODES(WIRE, xdr, "XDR", 60) \
    WIRE(mlnx_ext_port_info, is_special_port, IBS_BITS(47, 0, 1), BIT, "A special port") \
    WIRE(mlnx_ext_port_info, special_port_type, IBS_BITS(47, 4, 4), NUMBER, "Type of special port") \
    WIRE(mlnx_ext_port_info, adaptive_timeout_sl_mask, IBS_BYTES(52, 2), HEX, "SLs with an adaptive timeout") \
    WIRE(mlnx_ext_port_info, out_of_order_sl_mask, IBS_BYTES(54, 2), HEX, "SLs that allow packets out of order")

#define IBS_LINK_SPEED_WIDTH_PAIRS_TABLE_FIELDS(WIRE, DERIVED) \
    WIRE(link_speed_width_pairs_table, num_tables, IBS_BYTES(0, 1),  NUMBER, "Number of tables") \
    WIRE(link_speed_width_pairs_table, port_mask, IBS_BYTES(1, 32), BYTES,  "Ports that this table describes") \
    WIRE(link_speed_width_pairs_table, speed_2_5, IBS_BYTES(33, 1), FLAGS,  "Widths supported at SDR", \
         .names = ibs_link_width_names) \
    WIRE(link_speed_width_pairs_table, speed_5, IBS_BYTES(34, 1), FLAGS,  "Widths supported at DDR", \
         .names = ibs_link_width_names) \
    WIRE(link_speed_width_pairs_table, speed_10, IBS_BYTES(35, 1), FLAGS,  "Widths supported at QDR", \
         .names = ibs_link_width_names)

#define IBS_PORT_LAYOUTS(LAYOUT) \
    LAYOUT(port_info, 64, "port_info", "PortInfo", IBS_PORT_INFO_FIELDS) \
    LAYOUT(port_info_extended, 22, "port_info_extended", "PortInfoExtended", IBS_PORT_INFO_EXTENDED_FIELDS) \
    LAYOUT(mlnx_ext_port_info, 64, "mlnx_ext_port_info", "Mellanox ExtendedPortInfo", IBS_MLNX_EXT_PORT_INFO_FIELDS) \
    LAYOUT(link_speed_width_pairs_table, 36, "link_speed_width_pairs_table", "LinkSpeedWidthPairsTable", \
           IBS_LINK_SPEED_WIDTH_PAIRS_TABLE_FIELDS)
IBS_DECLARE_LAYOUTS(port, IBS_PORT_LAYOUTS);
/* clang-format on */

/* The speed in use, from the newest speed field that the capability masks make valid. A switch states its masks on
 * port 0 alone: pass those, or the port's own where they are unknown. With no capability at all, every field counts. */
enum ibs_link_speed ibs_port_speed(const uint8_t *port_info, uint32_t capability_mask, uint32_t capability_mask2);
/* Likewise, the fastest that the port supports. */
enum ibs_link_speed ibs_port_top_speed(const uint8_t *port_info, uint32_t capability_mask, uint32_t capability_mask2);
/* The lanes of the widest width in a width field; 0 where it names none. */
uint32_t ibs_width_lanes(uint32_t widths);

#endif
