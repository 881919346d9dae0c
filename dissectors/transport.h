/* The BTH, its extension headers and the CRCs. */
#ifndef IBS_DISSECTORS_TRANSPORT_H
#define IBS_DISSECTORS_TRANSPORT_H

#include "dissectors/field.h"

enum ibs_aeth_kind {
    IBS_AETH_ACK = 0,
    IBS_AETH_RNR_NAK = 1,
    IBS_AETH_NAK = 3
};
enum ibs_nak_code {
    IBS_NAK_SEQUENCE,
    IBS_NAK_INVALID_REQUEST,
    IBS_NAK_REMOTE_ACCESS,
    IBS_NAK_REMOTE_OPERATIONAL,
    IBS_NAK_INVALID_RD_REQUEST,
    IBS_NAK_CODES
};
enum {
    IBS_PSN_MASK = 0xFFFFFF,
    IBS_NO_CREDIT_COUNT = 31,
    IBS_SMALLEST_MTU = 256,
    IBS_LARGEST_MTU = 4096,
    IBS_ATOMIC_SIZE = 8
};

/* clang-format off */
#define IBS_BTH_FIELDS(WIRE, DERIVED) \
    WIRE(bth, opcode,          IBS_BYTES(0, 1),   ENUM,   "Opcode", .names = ibs_opcode_names) \
    WIRE(bth, solicited_event, IBS_BITS(1, 0, 1), BIT,    "Solicited event") \
    WIRE(bth, mig_req,         IBS_BITS(1, 1, 1), BIT,    "Migration state") \
    WIRE(bth, pad_count,       IBS_BITS(1, 2, 2), NUMBER, "Pad count") \
    WIRE(bth, version,         IBS_BITS(1, 4, 4), NUMBER, "Transport header version") \
    WIRE(bth, p_key,           IBS_BYTES(2, 2),   HEX,    "Partition key") \
    WIRE(bth, fecn,            IBS_BITS(4, 0, 1), BIT,    "Forward congestion notification") \
    WIRE(bth, becn,            IBS_BITS(4, 1, 1), BIT,    "Backward congestion notification") \
    WIRE(bth, dest_qp,         IBS_BYTES(5, 3),   HEX,    "Destination QP") \
    WIRE(bth, ack_req,         IBS_BITS(8, 0, 1), BIT,    "Acknowledge request") \
    WIRE(bth, psn,             IBS_BYTES(9, 3),   NUMBER, "Packet sequence number")
IBS_DECLARE_LAYOUT(bth, 12, IBS_BTH_FIELDS);

#define IBS_RDETH_FIELDS(WIRE, DERIVED) \
    WIRE(rdeth, ee_context, IBS_BYTES(1, 3), HEX, "End-to-end context")
IBS_DECLARE_LAYOUT(rdeth, 4, IBS_RDETH_FIELDS);

#define IBS_DETH_FIELDS(WIRE, DERIVED) \
    WIRE(deth, q_key,        IBS_BYTES(0, 4), HEX,  "Queue key") \
    DERIVED(deth, q_key_use, IBS_BYTES(0, 4), ENUM, "Use of the queue key", .names = q_key_uses, .compute = q_key_use) \
    WIRE(deth, source_qp,    IBS_BYTES(5, 3), HEX,  "Source QP")
IBS_DECLARE_LAYOUT(deth, 8, IBS_DETH_FIELDS);

#define IBS_XRCETH_FIELDS(WIRE, DERIVED) \
    WIRE(xrceth, srq, IBS_BYTES(1, 3), HEX, "Shared receive queue")
IBS_DECLARE_LAYOUT(xrceth, 4, IBS_XRCETH_FIELDS);

#define IBS_FETH_FIELDS(WIRE, DERIVED) \
    WIRE(feth, selectivity_level, IBS_BITS(3, 2, 2), ENUM,  "Selectivity level", .names = selectivity_names) \
    WIRE(feth, placement_type,    IBS_BITS(3, 4, 4), FLAGS, "Placement type", .names = placement_names)
IBS_DECLARE_LAYOUT(feth, 4, IBS_FETH_FIELDS);

#define IBS_RETH_FIELDS(WIRE, DERIVED) \
    WIRE(reth, virtual_address, IBS_BYTES(0, 8),  HEX64,  "Virtual address") \
    WIRE(reth, r_key,           IBS_BYTES(8, 4),  HEX,    "Remote key") \
    WIRE(reth, dma_length,      IBS_BYTES(12, 4), NUMBER, "DMA length")
IBS_DECLARE_LAYOUT(reth, 16, IBS_RETH_FIELDS);

#define IBS_ATOMIC_ETH_FIELDS(WIRE, DERIVED) \
    WIRE(atomic_eth, virtual_address,  IBS_BYTES(0, 8),  HEX64, "Virtual address") \
    WIRE(atomic_eth, r_key,            IBS_BYTES(8, 4),  HEX,   "Remote key") \
    WIRE(atomic_eth, swap_or_add_data, IBS_BYTES(12, 8), HEX64, "Swap or add data") \
    WIRE(atomic_eth, compare_data,     IBS_BYTES(20, 8), HEX64, "Compare data")
IBS_DECLARE_LAYOUT(atomic_eth, 28, IBS_ATOMIC_ETH_FIELDS);

#define IBS_AETH_FIELDS(WIRE, DERIVED) \
    WIRE(aeth, syndrome,        IBS_BYTES(0, 1),   HEX,      "Syndrome") \
    DERIVED(aeth, kind,         IBS_BITS(0, 1, 2), ENUM,     "Kind", .names = aeth_kinds) \
    DERIVED(aeth, credit_code,  IBS_BITS(0, 3, 5), NUMBER,   "Credit code (31: none given)", .present = is_ack) \
    DERIVED(aeth, rnr_timer_ns, IBS_BITS(0, 3, 5), DURATION, "RNR wait", .present = is_rnr_nak, .compute = rnr_timer) \
    DERIVED(aeth, nak_code,     IBS_BITS(0, 3, 5), ENUM,     "NAK code", .names = ibs_nak_names, .present = is_nak) \
    WIRE(aeth, msn,             IBS_BYTES(1, 3),   NUMBER,   "Message sequence number")
IBS_DECLARE_LAYOUT(aeth, 4, IBS_AETH_FIELDS);

#define IBS_ATOMIC_ACK_ETH_FIELDS(WIRE, DERIVED) \
    WIRE(atomic_ack_eth, original_remote_data, IBS_BYTES(0, 8), HEX64, "Original remote data")
IBS_DECLARE_LAYOUT(atomic_ack_eth, 8, IBS_ATOMIC_ACK_ETH_FIELDS);

#define IBS_IMMDT_FIELDS(WIRE, DERIVED) \
    WIRE(immdt, immediate_data, IBS_BYTES(0, 4), HEX, "Immediate data")
IBS_DECLARE_LAYOUT(immdt, 4, IBS_IMMDT_FIELDS);

#define IBS_IETH_FIELDS(WIRE, DERIVED) \
    WIRE(ieth, r_key, IBS_BYTES(0, 4), HEX, "Remote key to invalidate")
IBS_DECLARE_LAYOUT(ieth, 4, IBS_IETH_FIELDS);

/* The CRCs are shown in the order of their bytes on the wire, as other tools show them. */
#define IBS_CRC_FIELDS(WIRE, DERIVED) \
    WIRE(crc, icrc, IBS_BYTES(0, 4), HEX, "Invariant CRC") \
    WIRE(crc, vcrc, IBS_BYTES(4, 2), HEX, "Variant CRC")
IBS_DECLARE_LAYOUT(crc, 6, IBS_CRC_FIELDS);
/* clang-format on */

extern const struct ibs_name ibs_nak_names[];

IBS_INLINE enum ibs_aeth_kind ibs_syndrome_kind(uint32_t syndrome)
{
    return (enum ibs_aeth_kind)(syndrome >> 5 & 3);
}

/* The credit code, the RNR timer code or the NAK code. */
IBS_INLINE uint32_t ibs_syndrome_value(uint32_t syndrome)
{
    return syndrome & 0x1F;
}

uint64_t ibs_rnr_timer_ns(uint32_t code);

#endif
