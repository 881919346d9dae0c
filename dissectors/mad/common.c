/* ClassPortInfo, and the names of MTU and rate codes. */
#include "dissectors/mad/common.h"

/* clang-format off */
const struct ibs_name ibs_mtu_names[] = {{1, "256"}, {2, "512"}, {3, "1024"}, {4, "2048"}, {5, "4096"}, {0}};

const struct ibs_name ibs_rate_names[] = {
    {2, "2.5 Gb/s"},  {3, "10 Gb/s"},   {4, "30 Gb/s"},   {5, "5 Gb/s"},    {6, "20 Gb/s"},    {7, "40 Gb/s"},
    {8, "60 Gb/s"},   {9, "80 Gb/s"},   {10, "120 Gb/s"}, {11, "14 Gb/s"},  {12, "56 Gb/s"},   {13, "112 Gb/s"},
    {14, "168 Gb/s"}, {15, "25 Gb/s"},  {16, "100 Gb/s"}, {17, "200 Gb/s"}, {18, "300 Gb/s"},  {19, "28 Gb/s"},
    {20, "50 Gb/s"},  {21, "400 Gb/s"}, {22, "600 Gb/s"}, {23, "800 Gb/s"}, {24, "1200 Gb/s"}, {0},
};

#define COMMON_CAPABILITIES \
    {1 << 0, "IsTrapSupported"}, {1 << 1, "IsNoticeSupported"}, {1 << 2, "IsCapabilityMask2Supported"}

static const struct ibs_name common_capabilities[] = {COMMON_CAPABILITIES, {0}};

static const struct ibs_name cc_capabilities[] = {COMMON_CAPABILITIES, {1 << 8, "EnhancedPort0CC"}, {0}};

static const struct ibs_name sa_capabilities[] = {
    COMMON_CAPABILITIES,
    {1 << 8, "IsSubnetOptionalRecordsSupported"},
    {1 << 9, "IsUDMulticastSupported"},
    {1 << 10, "IsMultiPathSupported"},
    {1 << 11, "IsReinitSupported"},
    {1 << 12, "IsGIDScopedMultiPathSupported"},
    {1 << 13, "IsPortInfoCapMaskMatchSupported"},
    {1 << 14, "IsLinkSpeedWidthPairsRecordSupported"},
    {1 << 15, "IsPAServicesSupported"},
    {0},
};

static const struct ibs_name sa_capabilities2[] = {
    {1 << 0, "IsUnpathRepathSupported"},
    {1 << 1, "IsQoSSupported"},
    {1 << 2, "IsReversePathPKeyMemberBitSupported"},
    {1 << 3, "IsMulticastFDBTopSupported"},
    {1 << 4, "IsHierarchyInfoSupported"},
    {1 << 5, "IsAdditionalGUIDsSupported"},
    {1 << 6, "IsFullPortInfoRecordSupported"},
    {1 << 7, "IsExtendedSpeedsSupported"},
    {1 << 8, "IsMulticastServiceRecordSupported"},
    {1 << 9, "IsCableInfoRecordSupported"},
    {1 << 10, "IsPortInfoCapMask2MatchSupported"},
    {1 << 11, "IsPortInfoExtendedRecordSupported"},
    {0},
};

static const struct ibs_name perf_capabilities[] = {
    COMMON_CAPABILITIES,
    {1 << 8, "AllPortSelect"},
    {1 << 9, "IsExtendedWidthSupported"},
    {1 << 10, "IsExtendedWidthSupportedNoIETF"},
    {1 << 11, "IsSamplesOnlySupported"},
    {1 << 12, "PortCountersXmitWaitSupported"},
    {1 << 13, "IsInhibitLimitedPKeyMCConstraintErrors"},
    {1 << 14, "IsRSFECCountersSupported"},
    {1 << 15, "IsQP1DropSupported"},
    {0},
};

static const struct ibs_name perf_capabilities2[] = {
    {1 << 0, "IsPMKeySupported"}, {1 << 1, "IsAdditionalPortCountersExtendedSupported"}, {0},
};
/* clang-format on */

static const struct ibs_name *capability_names(const struct ibs_header *header)
{
    switch (ibs_header_class(header)) {
    case IBS_CLASS_SA:
        return sa_capabilities;
    case IBS_CLASS_PERF:
        return perf_capabilities;
    case IBS_CLASS_CC:
        return cc_capabilities;
    default:
        return common_capabilities;
    }
}

static const struct ibs_name *capability2_names(const struct ibs_header *header)
{
    if (ibs_header_class(header) == IBS_CLASS_SA)
        return sa_capabilities2;
    return ibs_header_class(header) == IBS_CLASS_PERF ? perf_capabilities2 : NULL;
}

IBS_DEFINE_LAYOUTS(common, IBS_COMMON_LAYOUTS);
