/* The layouts of PortInfo and its extensions, and the rule for the real speed. */
#include "dissectors/mad/port.h"

enum {
    EXTENDED_SPEEDS_OFF = 30
};

/* clang-format off */
const struct ibs_name ibs_port_state_names[] = {
    {IBS_PORT_NO_CHANGE, "NoChange"}, {IBS_PORT_DOWN, "Down"}, {IBS_PORT_INIT, "Init"}, {IBS_PORT_ARMED, "Armed"},
    {IBS_PORT_ACTIVE, "Active"}, {5, "ActiveDefer"}, {0},
};

const struct ibs_name ibs_physical_state_names[] = {
    {0, "NoChange"}, {1, "Sleep"}, {2, "Polling"}, {3, "Disabled"}, {4, "PortConfigurationTraining"}, {5, "LinkUp"},
    {6, "LinkErrorRecovery"}, {7, "PhyTest"}, {0},
};

const struct ibs_name ibs_link_width_names[] = {
    {IBS_WIDTH_1X, "1x"}, {IBS_WIDTH_2X, "2x"}, {IBS_WIDTH_4X, "4x"}, {IBS_WIDTH_8X, "8x"}, {IBS_WIDTH_12X, "12x"}, {0},
};

const struct ibs_name ibs_link_speed_names[] = {
    {IBS_SPEED_SDR, "SDR"}, {IBS_SPEED_DDR, "DDR"}, {IBS_SPEED_QDR, "QDR"}, {IBS_SPEED_FDR10, "FDR10"},
    {IBS_SPEED_FDR, "FDR"}, {IBS_SPEED_EDR, "EDR"}, {IBS_SPEED_HDR, "HDR"}, {IBS_SPEED_NDR, "NDR"},
    {IBS_SPEED_XDR, "XDR"}, {0},
};

#define CAPABILITY(mask, name) {IBS_NTOH32(IBS_PORT_CAP_##mask), name}
const struct ibs_name ibs_port_capability_names[] = {
    CAPABILITY(RESV0, "Reserved"),
    CAPABILITY(IS_SM, "IsSM"),
    CAPABILITY(HAS_NOTICE, "IsNoticeSupported"),
    CAPABILITY(HAS_TRAP, "IsTrapSupported"),
    CAPABILITY(HAS_IPD, "IsOptionalIPDSupported"),
    CAPABILITY(HAS_AUTO_MIG, "IsAutomaticMigrationSupported"),
    CAPABILITY(HAS_SL_MAP, "IsSLMappingSupported"),
    CAPABILITY(HAS_NV_MKEY, "IsMKeyNVRAM"),
    CAPABILITY(HAS_NV_PKEY, "IsPKeyNVRAM"),
    CAPABILITY(HAS_LED_INFO, "IsLedInfoSupported"),
    CAPABILITY(SM_DISAB, "IsSMdisabled"),
    CAPABILITY(HAS_SYS_IMG_GUID, "IsSystemImageGUIDsupported"),
    CAPABILITY(HAS_PKEY_SW_EXT_PORT_TRAP, "IsPkeySwitchExternalPortTrapSupported"),
    CAPABILITY(HAS_CABLE_INFO, "IsCableInfoSupported"),
    CAPABILITY(HAS_EXT_SPEEDS, "IsExtendedSpeedsSupported"),
    CAPABILITY(HAS_CAP_MASK2, "IsCapabilityMask2Supported"),
    CAPABILITY(HAS_COM_MGT, "IsCommunicationManagementSupported"),
    CAPABILITY(HAS_SNMP, "IsSNMPTunnelingSupported"),
    CAPABILITY(REINIT, "IsReinitSupported"),
    CAPABILITY(HAS_DEV_MGT, "IsDeviceManagementSupported"),
    CAPABILITY(HAS_VEND_CLS, "IsVendorClassSupported"),
    CAPABILITY(HAS_DR_NTC, "IsDRNoticeSupported"),
    CAPABILITY(HAS_CAP_NTC, "IsCapabilityMaskNoticeSupported"),
    CAPABILITY(HAS_BM, "IsBootManagementSupported"),
    CAPABILITY(HAS_LINK_RT_LATENCY, "IsLinkRoundTripLatencySupported"),
    CAPABILITY(HAS_CLIENT_REREG, "IsClientRegistrationSupported"),
    CAPABILITY(HAS_OTHER_LOCAL_CHANGES_NTC, "IsOtherLocalChangesNoticeSupported"),
    CAPABILITY(HAS_LINK_SPEED_WIDTH_PAIRS_TBL, "IsLinkSpeedWidthPairsTableSupported"),
    CAPABILITY(HAS_VEND_MADS, "IsVendorSpecificMadsTableSupported"),
    CAPABILITY(HAS_MCAST_PKEY_TRAP_SUPPRESS, "IsMcastPkeyTrapSuppressionSupported"),
    CAPABILITY(HAS_MCAST_FDB_TOP, "IsMulticastFDBTopSupported"),
    CAPABILITY(HAS_HIER_INFO, "IsHierarchyInfoSupported"),
    {0},
};

#define CAPABILITY2(mask, name) {IBS_NTOH16(IBS_PORT_CAP2_IS_##mask), name}
const struct ibs_name ibs_port_capability2_names[] = {
    CAPABILITY2(SET_NODE_DESC_SUPPORTED, "IsSetNodeDescriptionSupported"),
    CAPABILITY2(PORT_INFO_EXT_SUPPORTED, "IsPortInfoExtendedSupported"),
    CAPABILITY2(VIRT_SUPPORTED, "IsVirtualizationSupported"),
    CAPABILITY2(SWITCH_PORT_STATE_TBL_SUPP, "IsSwitchPortStateTableSupported"),
    CAPABILITY2(LINK_WIDTH_2X_SUPPORTED, "IsLinkWidth2xSupported"),
    CAPABILITY2(LINK_SPEED_HDR_SUPPORTED, "IsLinkSpeedHDRSupported"),
    CAPABILITY2(EXT_MKEY_PROTECT_SUPPORTED, "IsMKeyProtectBitsExtSupported"),
    CAPABILITY2(ENHANCED_TRAP128_SUPPORTED, "IsEnhancedTrap128Supported"),
    CAPABILITY2(PARTITION_TOP_SUPPORTED, "IsPartitionTopSupported"),
    CAPABILITY2(ENHANCED_QOS_ARBITER_SUPPORTED, "IsEnhancedQoSArbiterSupported"),
    CAPABILITY2(LINK_SPEED_NDR_SUPPORTED, "IsLinkSpeedNDRSupported"),
    CAPABILITY2(EXT_SPEEDS_2_SUPPORTED, "IsExtendedSpeeds2Supported"),
    CAPABILITY2(LINK_SPEED_XDR_SUPPORTED, "IsLinkSpeedXDRSupported"),
    {0},
};

static const struct ibs_name base_speed_names[] = {{1, "SDR"}, {2, "DDR"}, {4, "QDR"}, {0}};
static const struct ibs_name extended_speed_names[] = {{1, "FDR"}, {2, "EDR"}, {4, "HDR"}, {8, "NDR"}, {0}};
static const struct ibs_name extended2_speed_names[] = {{1, "XDR"}, {0}};
static const struct ibs_name mlnx_speed_names[] = {{IBS_MLNX_FDR10, "FDR10"}, {0}};
static const struct ibs_name vl_names[] = {{1, "VL0"}, {2, "VL0-1"}, {3, "VL0-3"}, {4, "VL0-7"}, {5, "VL0-14"}, {0}};
static const struct ibs_name init_type_names[] = {
    {1, "NoLoad"}, {2, "PreserveContent"}, {4, "PreservePresence"}, {8, "DoNotResuscitate"}, {0},
};
static const struct ibs_name extended_capability_names[] = {{1, "IsFECModeSupported"}, {0}};
static const struct ibs_name fec_names[] = {{0, "none"}, {1, "Fire code"}, {2, "RS"}, {3, "low-latency RS"}, {0}};
/* clang-format on */

/* Each speed field has a bit for each of `count` speeds, from `slowest` up. */
static enum ibs_link_speed fastest_of(uint32_t bits, enum ibs_link_speed slowest, uint32_t count)
{
    while (count--)
        if (bits >> count & 1)
            return (enum ibs_link_speed)(slowest + count);
    return IBS_SPEED_UNKNOWN;
}

struct speed_fields {
    uint32_t base, extended, extended2;
};

static enum ibs_link_speed fastest_valid(struct speed_fields fields, uint32_t mask, uint32_t mask2)
{
    bool has_extended = !mask || mask & IBS_NTOH32(IBS_PORT_CAP_HAS_EXT_SPEEDS);
    bool has_extended2 = !mask || (mask & IBS_NTOH32(IBS_PORT_CAP_HAS_CAP_MASK2) &&
                                   mask2 & IBS_NTOH16(IBS_PORT_CAP2_IS_EXT_SPEEDS_2_SUPPORTED));
    if (has_extended2 && fields.extended2)
        return fastest_of(fields.extended2, IBS_SPEED_XDR, 1);
    if (has_extended && fields.extended)
        return fastest_of(fields.extended, IBS_SPEED_FDR, 4);
    return fastest_of(fields.base, IBS_SPEED_SDR, 3);
}

enum ibs_link_speed ibs_port_speed(const uint8_t *port_info, uint32_t capability_mask, uint32_t capability_mask2)
{
    struct speed_fields active = {ibs_port_info_link_speed_active(port_info),
                                  ibs_port_info_link_speed_ext_active(port_info),
                                  ibs_port_info_link_speed_ext_active2(port_info)};
    return fastest_valid(active, capability_mask, capability_mask2);
}

enum ibs_link_speed ibs_port_top_speed(const uint8_t *port_info, uint32_t capability_mask, uint32_t capability_mask2)
{
    struct speed_fields supported = {ibs_port_info_link_speed_supported(port_info),
                                     ibs_port_info_link_speed_ext_supported(port_info),
                                     ibs_port_info_link_speed_ext_supported2(port_info)};
    return fastest_valid(supported, capability_mask, capability_mask2);
}

uint32_t ibs_width_lanes(uint32_t widths)
{
    static const struct {
        uint32_t width, lanes;
    } widest_first[] = {
        {IBS_WIDTH_12X, 12}, {IBS_WIDTH_8X, 8}, {IBS_WIDTH_4X, 4}, {IBS_WIDTH_2X, 2}, {IBS_WIDTH_1X, 1}};
    for (size_t i = 0; i < IBS_COUNT(widest_first); i++)
        if (widths & widest_first[i].width)
            return widest_first[i].lanes;
    return 0;
}

static bool real_speed(const struct ibs_header *header, struct ibs_value *value)
{
    const uint8_t *port = header->bytes;
    value->number = ibs_port_speed(port, ibs_port_info_capability_mask(port), ibs_port_info_capability_mask2(port));
    return value->number != IBS_SPEED_UNKNOWN && ibs_port_info_port_state(port) != IBS_PORT_DOWN;
}

static const struct ibs_name *enabled_speed_names(const struct ibs_header *header)
{
    return ibs_port_info_link_speed_ext_enabled(header->bytes) == EXTENDED_SPEEDS_OFF ? NULL : extended_speed_names;
}

IBS_DEFINE_LAYOUTS(port, IBS_PORT_LAYOUTS);
