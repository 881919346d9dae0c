/* The layouts of the GUID, partition, QoS and forwarding tables. */
#include "dissectors/mad/tables.h"

enum {
    FIRST_MULTICAST_LID = 0xC000,
    PORTS_PER_MASK = 16,
    ARBITRATION_BLOCKS = 4,
};

static const struct ibs_name membership_names[] = {{0, "limited"}, {1, "full"}, {0}};
static const struct ibs_name priority_names[] = {{0, "low"}, {1, "high"}, {0}};

static uint32_t place(const struct ibs_header *entry, uint32_t block)
{
    return block * (IBS_SMP_DATA_SIZE / entry->layout->size) + entry->index;
}

static bool place_in_table(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = place(header, header->block & IBS_TABLE_BLOCK_MASK);
    return true;
}

static bool multicast_lid(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = FIRST_MULTICAST_LID + place(header, header->block & IBS_MFT_BLOCK_MASK);
    return true;
}

static bool first_port(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = (uint64_t)(header->block >> IBS_MFT_POSITION_SHIFT) * PORTS_PER_MASK;
    return true;
}

/* From 0: the two halves of the low-priority table, then those of the high-priority one. */
static uint32_t arbitration_block(const struct ibs_header *header)
{
    return (header->block >> IBS_VL_ARBITRATION_BLOCK_SHIFT) - 1;
}

static bool arbitration_priority(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = arbitration_block(header) / 2;
    return arbitration_block(header) < ARBITRATION_BLOCKS;
}

static bool arbitration_index(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = place(header, arbitration_block(header) % 2);
    return arbitration_block(header) < ARBITRATION_BLOCKS;
}

static bool is_partition(const struct ibs_header *header)
{
    return (ibs_p_key_entry_p_key(header->bytes) & IBS_NTOH16(IBS_PKEY_BASE_MASK)) != 0;
}

IBS_DEFINE_LAYOUTS(tables, IBS_TABLES_LAYOUTS);
