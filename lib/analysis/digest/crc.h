/* The invariant and variant CRCs. */
#ifndef IBS_ANALYSIS_DIGEST_CRC_H
#define IBS_ANALYSIS_DIGEST_CRC_H

#include "dissectors/dissect.h"

/* Of a whole, well-formed RDMA packet. On the wire it is little-endian. */
uint32_t ibs_icrc(const struct ibs_dissection *packet);

struct ibs_vcrc_tables {
    uint16_t slices[8][256];
    uint64_t fold_16[2], fold_64[2]; /* multipliers that move 16 bytes of data that many bytes on */
    bool has_carryless_multiply;
};

void ibs_vcrc_init(struct ibs_vcrc_tables *tables);
/* Over the LRH through the ICRC. On the wire it is little-endian. */
uint16_t ibs_vcrc(const struct ibs_vcrc_tables *tables, const uint8_t *bytes, size_t size);

#endif
