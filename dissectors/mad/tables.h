/* The tables of a port or a switch, which SMPs move one block at a time. A header's `block` is coded as in the SMP's
 * attribute modifier, inside an SA record too. */
#ifndef IBS_DISSECTORS_MAD_TABLES_H
#define IBS_DISSECTORS_MAD_TABLES_H

#include "dissectors/mad/mad.h"

enum {
    IBS_LFT_BLOCK_ENTRIES = 64,
    IBS_LFT_NO_ROUTE = 255,
    IBS_MFT_BLOCK_MASK = 0x1FF,
    IBS_TABLE_BLOCK_MASK = 0xFFFF, /* above it, a modifier may name a port */
    IBS_MFT_POSITION_SHIFT = 28,
    IBS_VL_ARBITRATION_BLOCK_SHIFT = 16
};

/* clang-format off */
#define IBS_GUID_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(guid_entry, index, IBS_NOWHERE,     NUMBER, "Place in the whole table", .compute = place_in_table) \
    WIRE(guid_entry, guid,     IBS_BYTES(0, 8), HEX64,  "GUID")

#define IBS_GUID_INFO_FIELDS(WIRE, DERIVED) \
    WIRE(guid_info, entries, IBS_BYTES(0, 64), LIST, "GUIDs", .layout = &ibs_guid_entry_layout)

#define IBS_P_KEY_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(p_key_entry, index,      IBS_NOWHERE,     NUMBER, "Place in the whole table", .compute = place_in_table) \
    WIRE(p_key_entry, p_key,         IBS_BYTES(0, 2), HEX,    "P_Key") \
    DERIVED(p_key_entry, membership, IBS_MASK16(0, IBS_PKEY_TYPE_MASK), ENUM,   "Membership", \
            .names = membership_names, .present = is_partition)

#define IBS_P_KEY_TABLE_FIELDS(WIRE, DERIVED) \
    WIRE(p_key_table, entries, IBS_BYTES(0, 64), LIST, "P_Keys", .layout = &ibs_p_key_entry_layout)

#define IBS_SL_TO_VL_ROW(n, WIRE) \
    WIRE(sl_to_vl_mapping_table, sl##n##_to_vl, IBS_BITS(0, 4 * (n), 4), NUMBER, "VL of SL " #n)
#define IBS_SL_TO_VL_MAPPING_TABLE_FIELDS(WIRE, DERIVED) \
    IBS_REPEAT_16(IBS_SL_TO_VL_ROW, WIRE)

#define IBS_VL_ARBITRATION_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(vl_arbitration_entry, index, IBS_NOWHERE,       NUMBER, "Place in the table of its priority", \
            .compute = arbitration_index) \
    WIRE(vl_arbitration_entry, vl,       IBS_BITS(0, 4, 4), NUMBER, "Virtual lane") \
    WIRE(vl_arbitration_entry, weight,   IBS_BYTES(1, 1),   NUMBER, "Weight, in units of 64 bytes")

#define IBS_VL_ARBITRATION_TABLE_FIELDS(WIRE, DERIVED) \
    DERIVED(vl_arbitration_table, priority, IBS_NOWHERE,      ENUM, "Which table", .names = priority_names, \
            .compute = arbitration_priority) \
    WIRE(vl_arbitration_table, entries,     IBS_BYTES(0, 64), LIST, "Weights", \
         .layout = &ibs_vl_arbitration_entry_layout)

#define IBS_LFT_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(lft_entry, lid, IBS_NOWHERE,     NUMBER, "Destination LID", .compute = place_in_table) \
    WIRE(lft_entry, port,   IBS_BYTES(0, 1), NUMBER, "Output port (255: none)")

#define IBS_LINEAR_FORWARDING_TABLE_FIELDS(WIRE, DERIVED) \
    WIRE(linear_forwarding_table, entries, IBS_BYTES(0, 64), LIST, "Routes", .layout = &ibs_lft_entry_layout)

#define IBS_RFT_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(rft_entry, index, IBS_NOWHERE,       NUMBER, "Place in the whole table", .compute = place_in_table) \
    WIRE(rft_entry, lid,      IBS_BYTES(0, 2),   NUMBER, "Base destination LID") \
    WIRE(rft_entry, valid,    IBS_BITS(2, 0, 1), BIT,    "Valid") \
    WIRE(rft_entry, lmc,      IBS_BITS(2, 1, 3), NUMBER, "LID mask control") \
    WIRE(rft_entry, port,     IBS_BYTES(3, 1),   NUMBER, "Output port")

#define IBS_RANDOM_FORWARDING_TABLE_FIELDS(WIRE, DERIVED) \
    WIRE(random_forwarding_table, entries, IBS_BYTES(0, 64), LIST, "Routes", .layout = &ibs_rft_entry_layout)

#define IBS_MFT_ENTRY_FIELDS(WIRE, DERIVED) \
    DERIVED(mft_entry, lid,    IBS_NOWHERE,     NUMBER, "Multicast LID", .compute = multicast_lid) \
    WIRE(mft_entry, port_mask, IBS_BYTES(0, 2), HEX,    "Output ports, the lowest bit being the table's first port")

#define IBS_MULTICAST_FORWARDING_TABLE_FIELDS(WIRE, DERIVED) \
    DERIVED(multicast_forwarding_table, first_port, IBS_NOWHERE,      NUMBER, \
            "First of the 16 ports that the masks cover", .compute = first_port) \
    WIRE(multicast_forwarding_table, entries, IBS_BYTES(0, 64), LIST,   "Routes", .layout = &ibs_mft_entry_layout)

#define IBS_TABLES_LAYOUTS(LAYOUT) \
    LAYOUT(guid_entry, 8, "guid_info.entries", "GUID table entry", IBS_GUID_ENTRY_FIELDS) \
    LAYOUT(guid_info, 64, "guid_info", "GUIDInfo", IBS_GUID_INFO_FIELDS) \
    LAYOUT(p_key_entry, 2, "p_key_table.entries", "Partition table entry", IBS_P_KEY_ENTRY_FIELDS) \
    LAYOUT(p_key_table, 64, "p_key_table", "P_KeyTable", IBS_P_KEY_TABLE_FIELDS) \
    LAYOUT(sl_to_vl_mapping_table, 8, "sl_to_vl_mapping_table", "SLtoVLMappingTable", \
           IBS_SL_TO_VL_MAPPING_TABLE_FIELDS) \
    LAYOUT(vl_arbitration_entry, 2, "vl_arbitration_table.entries", "VL arbitration entry", \
           IBS_VL_ARBITRATION_ENTRY_FIELDS) \
    LAYOUT(vl_arbitration_table, 64, "vl_arbitration_table", "VLArbitrationTable", IBS_VL_ARBITRATION_TABLE_FIELDS) \
    LAYOUT(lft_entry, 1, "linear_forwarding_table.entries", "Linear forwarding entry", IBS_LFT_ENTRY_FIELDS) \
    LAYOUT(linear_forwarding_table, 64, "linear_forwarding_table", "LinearForwardingTable", \
           IBS_LINEAR_FORWARDING_TABLE_FIELDS) \
    LAYOUT(rft_entry, 4, "random_forwarding_table.entries", "Random forwarding entry", IBS_RFT_ENTRY_FIELDS) \
    LAYOUT(random_forwarding_table, 64, "random_forwarding_table", "RandomForwardingTable", \
           IBS_RANDOM_FORWARDING_TABLE_FIELDS) \
    LAYOUT(mft_entry, 2, "multicast_forwarding_table.entries", "Multicast forwarding entry", IBS_MFT_ENTRY_FIELDS) \
    LAYOUT(multicast_forwarding_table, 64, "multicast_forwarding_table", "MulticastForwardingTable", \
           IBS_MULTICAST_FORWARDING_TABLE_FIELDS)
IBS_DECLARE_LAYOUTS(tables, IBS_TABLES_LAYOUTS);
/* clang-format on */

#endif
