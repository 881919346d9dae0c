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

IBS_DEFINE_LAYOUTS(sa_records, IBS_SA_RECORDS_LAYOUTS);
