/* The layouts of the SA records. */
#include "dissectors/mad/sa_records.h"

#include "dissectors/mad/attributes.h"

static const struct ibs_name join_state_names[] = {
    {1, "FullMember"}, {2, "NonMember"}, {4, "SendOnlyNonMember"}, {8, "SendOnlyFullMember"}, {0}};

static const struct ibs_name selector_names[] = {
    {0, "greater than"}, {1, "less than"}, {2, "exactly"}, {3, "best available"}, {0}};
static const struct ibs_name scope_names[] = {
    {2, "link-local"}, {5, "site-local"}, {8, "organization-local"}, {14, "global"}, {0}};

/* The linear, random and partition table records have their block number in the same place. */
static void numbered_block(const struct ibs_header *header, struct ibs_header *inner)
{
    inner->block = ibs_linear_forwarding_table_record_block_num(header->bytes);
}

static void multicast_block(const struct ibs_header *header, struct ibs_header *inner)
{
    inner->block = ibs_multicast_forwarding_table_record_position(header->bytes) << IBS_MFT_POSITION_SHIFT |
                   ibs_multicast_forwarding_table_record_block_num(header->bytes);
}

static void guid_block(const struct ibs_header *header, struct ibs_header *inner)
{
    inner->block = ibs_guid_info_record_block_num(header->bytes);
}

static void arbitration_block(const struct ibs_header *header, struct ibs_header *inner)
{
    inner->block = ibs_vl_arbitration_table_record_block_num(header->bytes) << IBS_VL_ARBITRATION_BLOCK_SHIFT;
}

static void announced_gids(const struct ibs_header *header, struct ibs_header *inner)
{
    uint32_t count = ibs_multi_path_record_sgid_count(header->bytes) + ibs_multi_path_record_dgid_count(header->bytes);
    inner->size = ibs_at_most(count * ibs_multi_path_gid_size, inner->size);
}

IBS_DEFINE_LAYOUT(node_record, "node_record", "NodeRecord", IBS_NODE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(port_info_record, "port_info_record", "PortInfoRecord", IBS_PORT_INFO_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(port_info_extended_record, "port_info_extended_record", "PortInfoExtendedRecord",
                  IBS_PORT_INFO_EXTENDED_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(sl_to_vl_mapping_table_record, "sl_to_vl_mapping_table_record", "SLtoVLMappingTableRecord",
                  IBS_SL_TO_VL_MAPPING_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(switch_info_record, "switch_info_record", "SwitchInfoRecord", IBS_SWITCH_INFO_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(linear_forwarding_table_record, "linear_forwarding_table_record", "LinearForwardingTableRecord",
                  IBS_LINEAR_FORWARDING_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(random_forwarding_table_record, "random_forwarding_table_record", "RandomForwardingTableRecord",
                  IBS_RANDOM_FORWARDING_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(multicast_forwarding_table_record, "multicast_forwarding_table_record",
                  "MulticastForwardingTableRecord", IBS_MULTICAST_FORWARDING_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(sm_info_record, "sm_info_record", "SMInfoRecord", IBS_SM_INFO_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(inform_info_record, "inform_info_record", "InformInfoRecord", IBS_INFORM_INFO_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(link_record, "link_record", "LinkRecord", IBS_LINK_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(guid_info_record, "guid_info_record", "GUIDInfoRecord", IBS_GUID_INFO_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(service_record, "service_record", "ServiceRecord", IBS_SERVICE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(service_association_record, "service_association_record", "ServiceAssociationRecord",
                  IBS_SERVICE_ASSOCIATION_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(p_key_table_record, "p_key_table_record", "P_KeyTableRecord", IBS_P_KEY_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(vl_arbitration_table_record, "vl_arbitration_table_record", "VLArbitrationTableRecord",
                  IBS_VL_ARBITRATION_TABLE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(path_record, "path_record", "PathRecord", IBS_PATH_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(mc_member_record, "mc_member_record", "MCMemberRecord", IBS_MC_MEMBER_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(trace_record, "trace_record", "TraceRecord", IBS_TRACE_RECORD_FIELDS);
IBS_DEFINE_LAYOUT(multi_path_gid, "multi_path_record.gids", "End of a path", IBS_MULTI_PATH_GID_FIELDS);
IBS_DEFINE_LAYOUT(multi_path_record, "multi_path_record", "MultiPathRecord", IBS_MULTI_PATH_RECORD_FIELDS);
