/* The layouts of Notice and InformInfo, and which details go with which trap. */
#include "dissectors/mad/notice.h"

#include "dissectors/mad/attributes.h"
#include "dissectors/mad/sa_components.h"

enum {
    TRAP_BAD_B_KEY = 259,
    TRAP_BAD_AM_KEY = 257,
    TRAP_BAD_CC_KEY = 0
};

/* clang-format off */
static const struct ibs_name notice_type_names[] = {
    {IBS_NOTICE_FATAL, "fatal"}, {IBS_NOTICE_URGENT, "urgent"}, {IBS_NOTICE_SECURITY, "security"},
    {IBS_NOTICE_SUBNET_MANAGEMENT, "subnet management"}, {IBS_NOTICE_INFO, "info"}, {IBS_NOTICE_EMPTY, "empty"}, {0},
};

const struct ibs_name ibs_producer_type_names[] = {
    {IBS_NTOH32(IBS_NOTICE_PRODUCER_TYPE_CA), "CA"},
    {IBS_NTOH32(IBS_NOTICE_PRODUCER_TYPE_SWITCH), "Switch"},
    {IBS_NTOH32(IBS_NOTICE_PRODUCER_TYPE_ROUTER), "Router"},
    {IBS_NTOH32(IBS_NOTICE_PRODUCER_TYPE_CLASS_MGR), "ClassManager"},
    {0},
};

const struct ibs_name ibs_trap_names[] = {
    {IBS_TRAP_GID_IN_SERVICE, "GID in service"},
    {IBS_TRAP_GID_OUT_OF_SERVICE, "GID out of service"},
    {IBS_TRAP_GROUP_CREATED, "multicast group created"},
    {IBS_TRAP_GROUP_DELETED, "multicast group deleted"},
    {IBS_TRAP_UNPATH, "paths no longer valid"},
    {IBS_TRAP_REPATH, "paths recomputed"},
    {IBS_TRAP_LINK_STATE, "link state change"},
    {IBS_TRAP_LINK_INTEGRITY, "link integrity threshold reached"},
    {IBS_TRAP_BUFFER_OVERRUN, "buffer overrun threshold reached"},
    {IBS_TRAP_FLOW_CONTROL_WATCHDOG, "flow control watchdog expired"},
    {IBS_TRAP_LOCAL_CHANGE, "local change"},
    {IBS_TRAP_SYSTEM_IMAGE_GUID, "system image GUID changed"},
    {IBS_TRAP_BAD_M_KEY, "bad M_Key"},
    {IBS_TRAP_BAD_P_KEY, "bad P_Key"},
    {IBS_TRAP_BAD_Q_KEY, "bad Q_Key"},
    {IBS_TRAP_BAD_SWITCH_P_KEY, "bad P_Key at a switch port"},
    {0},
};

const struct ibs_name ibs_local_change_names[] = {
    {IBS_NTOH16(IBS_TRAP_144_MASK_NODE_DESCRIPTION_CHANGE), "NodeDescription"},
    {IBS_NTOH16(IBS_TRAP_144_MASK_LINK_WIDTH_ENABLE_CHANGE), "LinkWidthEnabled"},
    {IBS_NTOH16(IBS_TRAP_144_MASK_LINK_SPEED_ENABLE_CHANGE), "LinkSpeedEnabled"},
    {IBS_NTOH16(IBS_TRAP_144_MASK_SM_PRIORITY_CHANGE), "SMPriority"},
    {IBS_NTOH16(IBS_TRAP_144_MASK_HIERARCHY_INFO_CHANGE), "HierarchyInfo"},
    {IBS_NTOH16(IBS_TRAP_144_MASK_CAPABILITY_MASK2_CHANGE), "CapabilityMask2"},
    {0},
};
/* clang-format on */

static const struct ibs_name baseboard_trap_names[] = {{TRAP_BAD_B_KEY, "bad B_Key"}, {0}};
static const struct ibs_name cc_trap_names[] = {{TRAP_BAD_CC_KEY, "bad CC_Key"}, {0}};
static const struct ibs_name sharp_trap_names[] = {{132, "SHARP QP error"},
                                                   {133, "SHARP QP allocation timed out"},
                                                   {134, "invalid SHARP request"},
                                                   {TRAP_BAD_AM_KEY, "wrong SHARP AM key"},
                                                   {0}};

/* The SA reports the traps of subnet management. */
static uint32_t trap_class(const struct ibs_header *header)
{
    uint32_t mgmt_class = ibs_header_class(header);
    return mgmt_class == IBS_CLASS_SA || ibs_mad_class_is_smp(mgmt_class) ? IBS_CLASS_SMP : mgmt_class;
}

const struct ibs_name *ibs_notice_trap_names(const struct ibs_header *notice)
{
    switch (trap_class(notice)) {
    case IBS_CLASS_SMP:
        return ibs_trap_names;
    case IBS_CLASS_BASEBOARD:
        return baseboard_trap_names;
    case IBS_CLASS_CC:
        return cc_trap_names;
    case IBS_CLASS_SHARP:
        return sharp_trap_names;
    default:
        return NULL;
    }
}

static const struct ibs_layout *subnet_trap_layout(uint32_t trap)
{
    switch (trap) {
    case IBS_TRAP_GID_IN_SERVICE:
    case IBS_TRAP_GID_OUT_OF_SERVICE:
    case IBS_TRAP_GROUP_CREATED:
    case IBS_TRAP_GROUP_DELETED:
        return &ibs_trap_gid_layout;
    case IBS_TRAP_UNPATH:
    case IBS_TRAP_REPATH:
        return &ibs_trap_path_layout;
    case IBS_TRAP_LINK_STATE:
        return &ibs_trap_link_layout;
    case IBS_TRAP_LINK_INTEGRITY:
    case IBS_TRAP_BUFFER_OVERRUN:
    case IBS_TRAP_FLOW_CONTROL_WATCHDOG:
        return &ibs_trap_port_layout;
    case IBS_TRAP_LOCAL_CHANGE:
        return &ibs_trap_change_layout;
    case IBS_TRAP_SYSTEM_IMAGE_GUID:
        return &ibs_trap_guid_layout;
    case IBS_TRAP_BAD_M_KEY:
        return &ibs_trap_m_key_layout;
    case IBS_TRAP_BAD_P_KEY:
    case IBS_TRAP_BAD_Q_KEY:
        return &ibs_trap_key_layout;
    case IBS_TRAP_BAD_SWITCH_P_KEY:
        return &ibs_trap_switch_key_layout;
    default:
        return &ibs_trap_raw_layout;
    }
}

static bool is_generic(const struct ibs_header *header)
{
    return ibs_notice_is_generic(header->bytes);
}

static bool is_vendors(const struct ibs_header *header)
{
    return !is_generic(header);
}

static const struct ibs_layout *details_layout(const struct ibs_header *notice)
{
    uint32_t trap = ibs_notice_trap_number(notice->bytes);
    uint32_t mgmt_class = trap_class(notice);
    if (mgmt_class == IBS_CLASS_SHARP && trap == TRAP_BAD_AM_KEY)
        return &ibs_trap_secret_layout;
    if (is_vendors(notice))
        return &ibs_trap_raw_layout;
    if (mgmt_class == IBS_CLASS_BASEBOARD && trap == TRAP_BAD_B_KEY)
        return &ibs_trap_b_key_layout;
    if (mgmt_class == IBS_CLASS_CC && trap == TRAP_BAD_CC_KEY)
        return &ibs_trap_cc_key_layout;
    return mgmt_class == IBS_CLASS_SMP ? subnet_trap_layout(trap) : &ibs_trap_raw_layout;
}

static void choose_details(const struct ibs_header *header, struct ibs_header *inner)
{
    inner->layout = details_layout(header);
}

struct ibs_header ibs_notice_details_header(const struct ibs_header *notice)
{
    return (struct ibs_header){.layout = details_layout(notice),
                               .bytes = ibs_notice_details(notice->bytes),
                               .size = ibs_trap_raw_size,
                               .mad = notice->mad};
}

bool ibs_mad_notice(const uint8_t *mad, uint32_t size, struct ibs_header *notice)
{
    return size >= ibs_mad_size && ibs_mad_attribute_id(mad) == IBS_ATTR_NOTICE &&
           ibs_mad_attribute(mad, size, notice) && notice->layout == &ibs_notice_layout && !notice->stride;
}

static const struct ibs_name *refused_attribute_names(const struct ibs_header *header)
{
    return ibs_mad_attribute_names(trap_class(header));
}

/* The hop count can say more than the path holds. As in an SMP, entry 0 is unused. */
static bool return_path(const struct ibs_header *header, struct ibs_value *value)
{
    value->size = ibs_at_most(ibs_trap_m_key_dr_hop_count(header->bytes) + 1, value->size);
    return ibs_trap_m_key_dr_notice(header->bytes);
}

static bool wants_generic(const struct ibs_header *header)
{
    return ibs_inform_info_is_generic(header->bytes) != 0;
}

static bool wants_vendors(const struct ibs_header *header)
{
    return !wants_generic(header);
}

IBS_DEFINE_LAYOUTS(notice, IBS_NOTICE_LAYOUTS);
