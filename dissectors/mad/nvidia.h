/* NVIDIA's own attributes, after ibis, mstflint and vendstat. A mask selects from a 32-bit word, as they count. */
#ifndef IBS_DISSECTORS_MAD_NVIDIA_H
#define IBS_DISSECTORS_MAD_NVIDIA_H

#include "dissectors/mad/mad.h"

enum {
    IBS_REGISTER_PPCNT = 0x5008,
    IBS_REGISTER_MTMP = 0x900A,
    IBS_PPCNT_PHYSICAL_STATISTICS = 0x16,
    IBS_PPCNT_HEADER_SIZE = 8,
    IBS_SMP_REGISTER_OFFSET = 20,
    IBS_GMP_REGISTER_OFFSET = 4
};

extern const struct ibs_name ibs_register_names[];

/* clang-format off */
#define IBS_GENERAL_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(general_info, hw_revision,           IBS_BYTES(0, 2),   HEX,    "Hardware revision") \
    WIRE(general_info, device_id,             IBS_BYTES(2, 2),   HEX,    "Device ID") \
    WIRE(general_info, uptime,                IBS_BYTES(28, 4),  NUMBER, "Uptime") \
    WIRE(general_info, fw_major,              IBS_BYTES(33, 1),  NUMBER, "Firmware version, major") \
    WIRE(general_info, fw_minor,              IBS_BYTES(34, 1),  NUMBER, "Firmware version, minor") \
    WIRE(general_info, fw_sub_minor,          IBS_BYTES(35, 1),  NUMBER, "Firmware version, sub-minor") \
    WIRE(general_info, fw_build_id,           IBS_BYTES(36, 4),  HEX,    "Firmware build") \
    WIRE(general_info, fw_month,              IBS_BYTES(40, 1),  HEX,    "Month of the build, in BCD") \
    WIRE(general_info, fw_day,                IBS_BYTES(41, 1),  HEX,    "Day of the build, in BCD") \
    WIRE(general_info, fw_year,               IBS_BYTES(42, 2),  HEX,    "Year of the build, in BCD") \
    WIRE(general_info, psid,                  IBS_BYTES(48, 16), TEXT,   "Board ID (PSID)") \
    WIRE(general_info, fw_extended_major,     IBS_BYTES(68, 4),  NUMBER, "Full firmware version, major", \
         .present = ibs_general_info_is_extended) \
    WIRE(general_info, fw_extended_minor,     IBS_BYTES(72, 4),  NUMBER, "Full firmware version, minor", \
         .present = ibs_general_info_is_extended) \
    WIRE(general_info, fw_extended_sub_minor, IBS_BYTES(76, 4),  NUMBER, "Full firmware version, sub-minor", \
         .present = ibs_general_info_is_extended)

#define IBS_AR_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(ar_info, enabled,              IBS_HOST_MASK(0, 1U << 0),    BIT,    "Adaptive routing is on") \
    WIRE(ar_info, fr_enabled,           IBS_HOST_MASK(0, 1U << 4),    BIT,    "Fallback routing is on") \
    WIRE(ar_info, rn_xmit_enabled,      IBS_HOST_MASK(0, 1U << 5),    BIT,    "Sends routing notifications") \
    WIRE(ar_info, by_sl_enabled,        IBS_HOST_MASK(0, 1U << 28),   BIT,    "Only the SLs of the mask adapt") \
    WIRE(ar_info, group_cap,            IBS_HOST_MASK(4, 0x00000FFF), NUMBER, "Port groups that a table holds") \
    WIRE(ar_info, group_top,            IBS_HOST_MASK(4, 0x00FFF000), NUMBER, "Highest port group in use") \
    WIRE(ar_info, sl_mask,              IBS_BYTES(8, 2),              HEX,    "SLs that adapt") \
    WIRE(ar_info, by_transport_disable, IBS_BYTES(15, 1),             FLAGS,  "Transports that do not adapt", \
         .names = transport_names) \
    WIRE(ar_info, ageing_time_us,       IBS_BYTES(16, 4),             NUMBER, "Ageing time, in microseconds")

#define IBS_AR_LFT_ENTRY_FIELDS(WIRE, DERIVED) \
    WIRE(ar_lft_entry, state,        IBS_HOST_MASK(0, 0xC0000000), ENUM,   "Routing", .names = lid_state_names) \
    WIRE(ar_lft_entry, table,        IBS_HOST_MASK(0, 0x0F000000), NUMBER, "Table of port groups") \
    WIRE(ar_lft_entry, default_port, IBS_BYTES(1, 1),              NUMBER, "Port for packets that do not adapt") \
    WIRE(ar_lft_entry, group,        IBS_HOST_MASK(0, 0x00000FFF), NUMBER, "Port group; if static, the port")

#define IBS_AR_LFT_FIELDS(WIRE, DERIVED) \
    WIRE(ar_lft, entries, IBS_BYTES(0, 64), LIST, "Routes", .layout = &ibs_ar_lft_entry_layout)

#define IBS_TEMP_SENSING_FIELDS(WIRE, DERIVED) \
    WIRE(temp_sensing, current_temperature, IBS_HOST_MASK(4, 0x000007FF), NUMBER, "Temperature") \
    WIRE(temp_sensing, max_temperature,     IBS_HOST_MASK(4, 0x07FF0000), NUMBER, "Highest temperature") \
    WIRE(temp_sensing, threshold_high,      IBS_HOST_MASK(8, 0x000007FF), NUMBER, "High threshold of the warning") \
    WIRE(temp_sensing, threshold_low,       IBS_HOST_MASK(8, 0x07FF0000), NUMBER, "Low threshold of the warning")

#define IBS_SMP_REGISTER_FIELDS(WIRE, DERIVED) \
    WIRE(smp_register, status,         IBS_BITS(2, 1, 7), NUMBER, "Status (0: success)") \
    WIRE(smp_register, register_id,    IBS_BYTES(4, 2),   ENUM,   "Register", .names = ibs_register_names) \
    WIRE(smp_register, response,       IBS_BITS(6, 0, 1), BIT,    "Response bit") \
    WIRE(smp_register, method,         IBS_BITS(6, 1, 7), ENUM,   "Method", .names = register_method_names) \
    WIRE(smp_register, transaction_id, IBS_BYTES(8, 8),   HEX64,  "Transaction ID") \
    WIRE(smp_register, data,           IBS_BYTES(IBS_SMP_REGISTER_OFFSET, 44), GROUP, "Contents", \
         .layout = &ibs_smp_register_bytes_layout, .choose = choose_in_smp)

#define IBS_GMP_REGISTER_FIELDS(WIRE, DERIVED) \
    DERIVED(gmp_register, register_id, IBS_NOWHERE,     ENUM,   "Register", .names = ibs_register_names, \
            .compute = register_in_modifier) \
    WIRE(gmp_register, block,          IBS_BYTES(0, 2), NUMBER, "Which 220 bytes of the register") \
    WIRE(gmp_register, data,           IBS_BYTES(IBS_GMP_REGISTER_OFFSET, 220), GROUP, "Contents", \
         .layout = &ibs_gmp_register_bytes_layout, .choose = choose_in_gmp)

#define IBS_REGISTER_BYTES_FIELDS(WIRE, DERIVED) \
    DERIVED(register_bytes, bytes, IBS_NOWHERE, BYTES, "Contents that are not decoded", .compute = ibs_whole_header)

#define IBS_PPCNT_SELECTOR_FIELDS(WIRE) \
    WIRE(ppcnt, local_port, IBS_BYTES(1, 1),              NUMBER, "Port, its low 8 bits") \
    WIRE(ppcnt, pnat,       IBS_HOST_MASK(0, 0x0000C000), ENUM,   "How the port is numbered", .names = pnat_names) \
    WIRE(ppcnt, lp_msb,     IBS_HOST_MASK(0, 0x00003000), NUMBER, "Port, its high 2 bits") \
    WIRE(ppcnt, grp,        IBS_HOST_MASK(0, 0x0000003F), HEX,    "Counter group") \
    WIRE(ppcnt, clr,        IBS_BITS(4, 0, 1),            BIT,    "Clear the counters")

#define IBS_PPCNT_FIELDS(WIRE, DERIVED) \
    IBS_PPCNT_SELECTOR_FIELDS(WIRE) \
    DERIVED(ppcnt, bytes, IBS_NOWHERE, BYTES, "Contents that are not decoded", .compute = other_counters)

#define IBS_PPCNT_LANE(lane, WIRE) \
    WIRE(ppcnt, phy_raw_errors_lane##lane, IBS_BYTES(40 + 8 * (lane), 8), COUNTER, "Bit errors on lane " #lane)
#define IBS_PPCNT_BER(WIRE, name, byte, label) \
    WIRE(ppcnt, name##_ber_coef,      IBS_HOST_MASK(byte, 0xF), NUMBER, \
         label " is this, times ten to the minus magnitude") \
    WIRE(ppcnt, name##_ber_magnitude, IBS_BYTES((byte) + 2, 1), NUMBER, label ", its magnitude")
#define IBS_PPCNT_PHYSICAL_FIELDS(WIRE, DERIVED) \
    IBS_PPCNT_SELECTOR_FIELDS(WIRE##_AGAIN) \
    WIRE(ppcnt, time_since_last_clear, IBS_BYTES(8, 8),  COUNTER, "Milliseconds since the counters were cleared") \
    WIRE(ppcnt, phy_received_bits,     IBS_BYTES(16, 8), COUNTER, "Bits received") \
    WIRE(ppcnt, phy_symbol_errors,     IBS_BYTES(24, 8), COUNTER, "Bit errors that neither FEC nor a resend mended") \
    WIRE(ppcnt, phy_corrected_bits,    IBS_BYTES(32, 8), COUNTER, "Bits that FEC corrected") \
    IBS_PPCNT_LANE(0, WIRE) IBS_PPCNT_LANE(1, WIRE) IBS_PPCNT_LANE(2, WIRE) IBS_PPCNT_LANE(3, WIRE) \
    IBS_PPCNT_LANE(4, WIRE) IBS_PPCNT_LANE(5, WIRE) IBS_PPCNT_LANE(6, WIRE) IBS_PPCNT_LANE(7, WIRE) \
    IBS_PPCNT_BER(WIRE, raw,       104, "The bit error rate before FEC") \
    IBS_PPCNT_BER(WIRE, effective, 108, "The bit error rate after FEC") \
    IBS_PPCNT_BER(WIRE, symbol,    112, "The symbol error rate") \
    WIRE(ppcnt, phy_effective_errors,  IBS_BYTES(132, 8), COUNTER, "Bit errors that FEC did not mend")

#define IBS_MTMP_FIELDS(WIRE, DERIVED) \
    WIRE(mtmp, sensor_index,    IBS_HOST_MASK(0, 0xFFF), NUMBER, "Sensor (from 64: the modules)") \
    WIRE(mtmp, temperature,     IBS_BYTES(6, 2),  NUMBER, "Temperature, in units of 0.125 C, two's complement") \
    WIRE(mtmp, max_temperature, IBS_BYTES(10, 2), NUMBER, "Highest temperature, likewise") \
    WIRE(mtmp, temperature_threshold_hi, IBS_BYTES(14, 2), NUMBER, "High threshold of the warning, likewise") \
    WIRE(mtmp, temperature_threshold_lo, IBS_BYTES(18, 2), NUMBER, "Low threshold of the warning, likewise")

#define IBS_NVIDIA_LAYOUTS(LAYOUT) \
    LAYOUT(general_info, 80, "general_info", "NVIDIA GeneralInfo", IBS_GENERAL_INFO_FIELDS) \
    LAYOUT(ar_info, 20, "ar_info", "NVIDIA AdaptiveRoutingInfo", IBS_AR_INFO_FIELDS) \
    LAYOUT(ar_lft_entry, 4, "ar_linear_forwarding_table.entries", "Adaptive forwarding entry", \
           IBS_AR_LFT_ENTRY_FIELDS) \
    LAYOUT(ar_lft, 64, "ar_linear_forwarding_table", "NVIDIA ARLinearForwardingTableSX", IBS_AR_LFT_FIELDS) \
    LAYOUT(temp_sensing, 12, "temp_sensing", "NVIDIA TemperatureSensing", IBS_TEMP_SENSING_FIELDS) \
    LAYOUT(smp_register, 64, "access_register", "NVIDIA AccessRegister, in an SMP", IBS_SMP_REGISTER_FIELDS) \
    LAYOUT(gmp_register, 224, "access_register", "NVIDIA AccessRegister, in class 0x0a", IBS_GMP_REGISTER_FIELDS) \
    LAYOUT(smp_register_bytes, 44, "access_register.data", "Another register, in an SMP", IBS_REGISTER_BYTES_FIELDS) \
    LAYOUT(gmp_register_bytes, 220, "access_register.data", "Another register, in class 0x0a", \
           IBS_REGISTER_BYTES_FIELDS) \
    LAYOUT(ppcnt, IBS_PPCNT_HEADER_SIZE, "access_register.data", "PPCNT", IBS_PPCNT_FIELDS) \
    LAYOUT(ppcnt_physical, 140, "access_register.data", "PPCNT, physical layer statistics", IBS_PPCNT_PHYSICAL_FIELDS) \
    LAYOUT(mtmp, 20, "access_register.data", "MTMP", IBS_MTMP_FIELDS)
IBS_DECLARE_LAYOUTS(nvidia, IBS_NVIDIA_LAYOUTS);
/* clang-format on */

/* Whether it has the firmware version in 32-bit parts. */
bool ibs_general_info_is_extended(const struct ibs_header *general_info);
/* Whether these settings, or these routes, leave a switch a choice of ports for some packets. */
bool ibs_ar_info_adapts(const uint8_t *ar_info);
bool ibs_ar_lft_adapts(const uint8_t *block);

#endif
