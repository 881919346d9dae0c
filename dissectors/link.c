#include "dissectors/link.h"

static const struct ibs_name next_header_names[] = {
    {IBS_LNH_RAW, "raw"}, {IBS_LNH_IPV6, "raw IPv6"}, {IBS_LNH_LOCAL, "BTH"}, {IBS_LNH_GLOBAL, "GRH"}, {0, NULL},
};

static const struct ibs_name ecn_names[] = {
    {0, "not ECN-capable"}, {1, "ECT(1)"}, {2, "ECT(0)"}, {IBS_ECN_CONGESTED, "congestion experienced"}, {0, NULL},
};

static const struct ibs_name priority_names[] = {
    {0x01, "Priority0"}, {0x02, "Priority1"}, {0x04, "Priority2"}, {0x08, "Priority3"}, {0x10, "Priority4"},
    {0x20, "Priority5"}, {0x40, "Priority6"}, {0x80, "Priority7"}, {0, NULL},
};

IBS_DEFINE_LAYOUT(lrh, "lrh", "Local Route Header", IBS_LRH_FIELDS);
IBS_DEFINE_LAYOUT(grh, "grh", "Global Route Header", IBS_GRH_FIELDS);
IBS_DEFINE_LAYOUT(ethernet, "ethernet", "Ethernet", IBS_ETHERNET_FIELDS);
IBS_DEFINE_LAYOUT(vlan, "vlan", "VLAN tag", IBS_VLAN_FIELDS);
IBS_DEFINE_LAYOUT(ipv4, "ipv4", "IPv4", IBS_IPV4_FIELDS);
IBS_DEFINE_LAYOUT(ipv6, "ipv6", "IPv6", IBS_IPV6_FIELDS);
IBS_DEFINE_LAYOUT(udp, "udp", "UDP", IBS_UDP_FIELDS);
IBS_DEFINE_LAYOUT(pause, "pause", "Ethernet pause", IBS_PAUSE_FIELDS);
IBS_DEFINE_LAYOUT(pfc, "pfc", "Priority flow control", IBS_PFC_FIELDS);
