/* The layouts of NodeInfo, SwitchInfo, SMInfo and their kin. */
#include "dissectors/mad/node.h"

const struct ibs_name ibs_node_type_names[] = {
    {IBS_NODE_CA, "CA"}, {IBS_NODE_SWITCH, "Switch"}, {IBS_NODE_ROUTER, "Router"}, {0}};

const struct ibs_name ibs_sm_state_names[] = {
    {IBS_SM_NOT_ACTIVE, "NotActive"},
    {IBS_SM_DISCOVERING, "Discovering"},
    {IBS_SM_STANDBY, "Standby"},
    {IBS_SM_MASTER, "Master"},
    {0},
};

const struct ibs_name ibs_sm_control_names[] = {
    {IBS_NTOH32(IBS_SMINFO_ATTR_MOD_HANDOVER), "HANDOVER"},
    {IBS_NTOH32(IBS_SMINFO_ATTR_MOD_ACKNOWLEDGE), "ACKNOWLEDGE"},
    {IBS_NTOH32(IBS_SMINFO_ATTR_MOD_DISABLE), "DISABLE"},
    {IBS_NTOH32(IBS_SMINFO_ATTR_MOD_STANDBY), "STANDBY"},
    {IBS_NTOH32(IBS_SMINFO_ATTR_MOD_DISCOVER), "DISCOVER"},
    {0},
};

static bool sm_control(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = header->block;
    return header->block != 0 && ibs_mad_class_is_smp(ibs_header_class(header));
}

IBS_DEFINE_LAYOUTS(node, IBS_NODE_LAYOUTS);
