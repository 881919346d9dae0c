/* NVIDIA's rows for attributes.c. The IDs are those of ibis, which is ibdiagnet's library, of mstflint and vendstat. */
#ifndef IBS_DISSECTORS_MAD_NVIDIA_ATTRIBUTES_H
#define IBS_DISSECTORS_MAD_NVIDIA_ATTRIBUTES_H

#include "dissectors/mad/nvidia.h"

/* clang-format off */
/* A question holds the register too, with what it selects. */
#define REGISTER(id, start) LAYOUT(id), .asked = ibs_##id##_size, .essential = (start)

#define NVIDIA_SMP(ROW) \
    ROW(0xFF10, "PrivateLFTInfo", UNDECODED) \
    ROW(0xFF11, "PrivateLFTDef", UNDECODED) \
    ROW(0xFF12, "PrivateLFTMap", UNDECODED) \
    ROW(0xFF14, "PortSLToPrivateLFTMap", UNDECODED) \
    ROW(0xFF17, "GeneralInfo", UNDECODED) \
    ROW(0xFF18, "ChassisInfo", UNDECODED) \
    ROW(0xFF1A, "MulticastPrivateLFTInfo", UNDECODED) \
    ROW(0xFF1B, "MulticastPrivateLFTDef", UNDECODED) \
    ROW(0xFF1C, "MulticastPrivateLFTMap", UNDECODED) \
    ROW(0xFF1D, "PortSLToMulticastPrivateLFTMap", UNDECODED) \
    ROW(0xFF20, "AdaptiveRoutingInfo", LAYOUT(ar_info)) \
    ROW(0xFF21, "ARGroupTable", UNDECODED) \
    ROW(0xFF22, "ARLinearForwardingTable", UNDECODED) \
    ROW(0xFF23, "ARLinearForwardingTableSX", LAYOUT(ar_lft)) \
    ROW(0xFF24, "HBFConfig", UNDECODED) \
    ROW(0xFF25, "WHBFConfig", UNDECODED) \
    ROW(0xFF26, "LinearForwardingTableSplit", UNDECODED) \
    ROW(0xFF27, "NVLHBFConfig", UNDECODED) \
    ROW(0xFF40, "TemperatureSensing", LAYOUT(temp_sensing)) \
    ROW(0xFF50, "ConfigSpaceAccess", UNDECODED) \
    ROW(0xFF52, "AccessRegister", REGISTER(smp_register, IBS_SMP_REGISTER_OFFSET)) \
    ROW(0xFF53, "SemaphoreLock", UNDECODED) \
    ROW(0xFF54, "EndPortPlaneFilterConfig", UNDECODED) \
    ROW(0xFF61, "pFRNConfig", UNDECODED) \
    ROW(0xFF71, "CreditWatchdogConfig", UNDECODED) \
    ROW(0xFF72, "BERConfig", UNDECODED) \
    ROW(0xFF73, "ProfilesConfig", UNDECODED) \
    ROW(0xFF82, "QosConfigSL", UNDECODED) \
    ROW(0xFF85, "QosConfigVL", UNDECODED) \
    ROW(0xFF87, "ContainAndDrainInfo", UNDECODED) \
    ROW(0xFF88, "ContainAndDrainPortState", UNDECODED) \
    ROW(0xFF89, "AnycastLIDInfo", UNDECODED) \
    ROW(0xFF8A, "RailFilterConfig", UNDECODED) \
    ROW(0xFF8B, "EntryPlaneFilterConfig", UNDECODED) \
    ROW(IBS_ATTR_MLNX_EXT_PORT_INFO, "MlnxExtPortInfo", LAYOUT(mlnx_ext_port_info), .essential = 16) \
    ROW(0xFF91, "ExtendedNodeInfo", UNDECODED) \
    ROW(0xFF92, "ExtendedSwitchInfo", UNDECODED) \
    ROW(0xFF93, "NVLinkFECMode", UNDECODED) \
    ROW(0xFFB0, "VirtualizationInfo", UNDECODED) \
    ROW(0xFFB1, "VPortInfo", UNDECODED) \
    ROW(0xFFB2, "VNodeInfo", UNDECODED) \
    ROW(0xFFB3, "VPortState", UNDECODED) \
    ROW(0xFFB4, "VNodeDescription", UNDECODED) \
    ROW(0xFFB5, "VPortGUIDInfo", UNDECODED) \
    ROW(0xFFB6, "VPortP_KeyTable", UNDECODED) \
    ROW(0xFFB8, "RNGenStringTable", UNDECODED) \
    ROW(0xFFB9, "RNRcvString", UNDECODED) \
    ROW(0xFFBA, "RNSubGroupDirectionTable", UNDECODED) \
    ROW(0xFFBC, "RNXmitPortMask", UNDECODED) \
    ROW(0xFFBD, "ARGroupTableCopy", UNDECODED) \
    ROW(0xFFBE, "RNGenBySubGroupPriority", UNDECODED) \
    ROW(0xFFD0, "RouterInfo", UNDECODED) \
    ROW(0xFFD1, "NextHopTable", UNDECODED) \
    ROW(0xFFD2, "AdjacentSiteLocalSubnetsTable", UNDECODED) \
    ROW(0xFFD5, "AdjacentSubnetsRouterLIDInfoTable", UNDECODED) \
    ROW(0xFFD6, "RouterLIDTable", UNDECODED) \
    ROW(0xFFD7, "ARGroupToRouterLIDTable", UNDECODED) \
    ROW(0xFFDA, "PortRecoveryPolicyConfig", UNDECODED)

#define NVIDIA_CC(ROW) \
    ROW(0xFF00, "EnhancedCongestionInfo", UNDECODED) \
    ROW(0xFF08, "SwitchGeneralSettings", UNDECODED) \
    ROW(0xFF09, "PortProfileSettings", UNDECODED) \
    ROW(0xFF10, "SLMappingSettings", UNDECODED) \
    ROW(0xFF20, "HCAGeneralSettings", UNDECODED) \
    ROW(0xFF21, "HCARPParameters", UNDECODED) \
    ROW(0xFF22, "HCANPParameters", UNDECODED) \
    ROW(0xFF23, "HCAStatisticsQuery", UNDECODED) \
    ROW(0xFF24, "HCAAlgoConfig", UNDECODED) \
    ROW(0xFF25, "HCAAlgoConfigParams", UNDECODED) \
    ROW(0xFF26, "HCAAlgoCounters", UNDECODED)

#define NVIDIA_REDUCTION(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", UNDECODED) \
    ROW(0x10, "NVLReductionInfo", UNDECODED) \
    ROW(0x11, "ReductionForwardingTable", UNDECODED) \
    ROW(0x12, "PenaltyBoxConfig", UNDECODED) \
    ROW(0x13, "NVLReductionPortInfo", UNDECODED) \
    ROW(0x14, "NVLReductionProfilesConfig", UNDECODED) \
    ROW(0x15, "NVLReductionConfigureMLIDMonitors", UNDECODED) \
    ROW(0x16, "NVLReductionCounters", UNDECODED) \
    ROW(0x17, "NVLReductionRoundingMode", UNDECODED) \
    ROW(0x50, "ConfigSpaceAccess", UNDECODED)

/* A notice may be of a wrong key, and repeat it. */
#define NVIDIA(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", LAYOUT(class_port_info)) \
    ROW(IBS_ATTR_NOTICE, "Notice", SECRET) \
    ROW(0x12, "SwitchReset", UNDECODED) \
    ROW(0x13, "ExtendedPortInfo", UNDECODED) \
    ROW(0x17, "GeneralInfo", LAYOUT(general_info)) \
    ROW(0x18, "MirroringInfo", UNDECODED) \
    ROW(0x1A, "MirroringAgent", UNDECODED) \
    ROW(0x1C, "MirroringGlobalTrigger", UNDECODED) \
    ROW(0x1D, "CongestionMirroring", UNDECODED) \
    ROW(0x50, "ConfigSpaceAccess", UNDECODED) \
    ROW(IBS_ATTR_ACCESS_REGISTER, "AccessRegister", REGISTER(gmp_register, IBS_GMP_REGISTER_OFFSET)) \
    ROW(0x53, "SwitchNetworkInfo", UNDECODED) \
    ROW(0x60, "PortRcvDataVL", UNDECODED) \
    ROW(0x61, "PortXmitDataVL", UNDECODED) \
    ROW(0x62, "PortRcvPktVL", UNDECODED) \
    ROW(0x63, "PortXmitPktVL", UNDECODED) \
    ROW(0x68, "PortLLRStatistics", UNDECODED) \
    ROW(0x73, "PortRcvDataVLExtended", UNDECODED) \
    ROW(0x74, "PortXmitDataVLExtended", UNDECODED) \
    ROW(0x75, "PortRcvPktVLExtended", UNDECODED) \
    ROW(0x76, "PortXmitPktVLExtended", UNDECODED) \
    ROW(0x77, "PortXmitWaitVLExtended", UNDECODED) \
    ROW(0x78, "DiagnosticData", UNDECODED) \
    ROW(0x7A, "PortRoutingDecisionCounters", UNDECODED) \
    ROW(0x7B, "CreditWatchdogTimeoutCounters", UNDECODED) \
    ROW(0x7C, "FastRecoveryCounters", UNDECODED) \
    ROW(0x7E, "PortVLXmitTimeCongExtended", UNDECODED) \
    ROW(0x7F, "PortGeneralCounters", UNDECODED) \
    ROW(0x80, "PortRecoveryPolicyCounters", UNDECODED) \
    ROW(0x82, "PortRNCounters", UNDECODED) \
    ROW(0x90, "CounterGroupInfo", UNDECODED) \
    ROW(0x91, "ConfigCounterGroup", UNDECODED) \
    ROW(0xB5, "PerformanceHistogramInfo", UNDECODED) \
    ROW(0xB6, "PerformanceHistogramBufferControl", UNDECODED) \
    ROW(0xB7, "PerformanceHistogramBufferData", UNDECODED) \
    ROW(0xB8, "PerformanceHistogramPortsControl", UNDECODED) \
    ROW(0xB9, "PerformanceHistogramPortsData", UNDECODED)

#define SHARP(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", LAYOUT(class_port_info)) \
    ROW(IBS_ATTR_NOTICE, "Notice", LAYOUT(notice), .essential = IBS_SMP_NOTICE_SIZE) \
    ROW(0x10, "AMKeyInfo", SECRET) \
    ROW(0x20, "ANInfo", UNDECODED) \
    ROW(0x21, "QPAllocation", UNDECODED) \
    ROW(0x22, "QPCConfig", UNDECODED) \
    ROW(0x23, "TreeConfig", UNDECODED) \
    ROW(0x24, "QuotaConfig", UNDECODED) \
    ROW(0x25, "ANSemaphoreInfo", UNDECODED) \
    ROW(0x26, "ANSATQPInfo", UNDECODED) \
    ROW(0x40, "ResourceCleanup", UNDECODED) \
    ROW(0x50, "AMPerformanceCounters", UNDECODED) \
    ROW(0x56, "QPDatabase", UNDECODED) \
    ROW(0x59, "ANActiveJobs", UNDECODED) \
    ROW(0x5F, "PortCreditResourcesAllocation", UNDECODED) \
    ROW(0x60, "TreeToJobBind", UNDECODED) \
    ROW(0x62, "MulticastPrivateLFT", UNDECODED)

#define NVIDIA_NEIGHBOR(ROW) \
    ROW(IBS_ATTR_CLASS_PORT_INFO, "ClassPortInfo", UNDECODED) \
    ROW(IBS_ATTR_NOTICE, "Notice", SECRET) \
    ROW(0x0F, "ClassCKeyInfo", SECRET) \
    ROW(0x10, "NeighborsInfo", UNDECODED)
/* clang-format on */

#endif
