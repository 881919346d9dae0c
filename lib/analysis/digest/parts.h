/* What digest.c, for any frame, and plain_frames.c, for plain ones, both make a digest from. */
#ifndef IBS_ANALYSIS_DIGEST_PARTS_H
#define IBS_ANALYSIS_DIGEST_PARTS_H

#include "dissectors/plain.h"
#include "lib/analysis/digest/digest.h"

IBS_INLINE uint64_t join_hosts(uint32_t source, uint32_t destination)
{
    return (uint64_t)destination << 32 | source;
}

/* What the headers in front of the BTH give. */
struct envelope {
    uint64_t hosts;
    uint32_t address_kind;
    uint32_t identification; /* of IPv4; else 0 */
    uint32_t gids;
    uint32_t wire_length;
    uint16_t interface;
    uint8_t dscp;
    bool truncated;
};

IBS_INLINE void take_ipv4(struct envelope *envelope, const uint8_t *ip)
{
    envelope->address_kind = IBS_ADDRESS_IPV4;
    envelope->hosts = ibs_le64(ibs_ipv4_source(ip));
    envelope->identification = ibs_ipv4_identification(ip);
    envelope->dscp = (uint8_t)ibs_ipv4_dscp(ip);
}

IBS_INLINE void take_lids(struct envelope *envelope, const uint8_t *lrh)
{
    envelope->address_kind = IBS_ADDRESS_LID;
    envelope->hosts = join_hosts(ibs_lrh_slid(lrh), ibs_lrh_dlid(lrh));
}

IBS_INLINE bool breaks_rule(const struct ibs_opcode_rule *rule, uint32_t payload)
{
    return payload - rule->least_payload > rule->payload_range || payload & (payload - 1) & rule->power_of_two;
}

/* `size` runs from the BTH through the ICRC. The AETH's syndrome is the caller's to check. */
IBS_INLINE bool is_ordinary(const struct ibs_opcode_rule *rule, const uint8_t *bth, uint32_t size, uint32_t captured,
                            uint32_t payload)
{
    return G_LIKELY(captured >= rule->plain_headers && !ibs_bth_has_rare_bits(bth) && size % 4 == 0 &&
                    !breaks_rule(rule, payload));
}

IBS_INLINE uint64_t fingerprint_of(const struct envelope *envelope, const uint8_t *bth, uint32_t lengths)
{
    return (uint64_t)(ibs_bth_psn(bth) | ibs_bth_opcode(bth) << 24) << 32 | lengths << 16 | envelope->identification;
}

IBS_INLINE uint32_t read_word(const struct ibs_opcode_rule *rule, const uint8_t *bth)
{
    return (uint32_t)((uint64_t)ibs_be32(bth + rule->word_offset) >> rule->word_shift);
}

/* All that an ordinary packet needs. */
IBS_INLINE void digest_basics(const struct ibs_digester *digester, const struct envelope *envelope,
                              const uint8_t *restrict bth, uint32_t payload, uint32_t word,
                              struct ibs_digest *restrict digest)
{
    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(bth)];
    struct ibs_flow_key key = {envelope->hosts, envelope->address_kind << IBS_QPN_BITS | ibs_bth_dest_qp(bth), 0};
    digest->key = key;
    digest->hash = ibs_flow_key_hash(digester, &key);
    digest->fingerprint = fingerprint_of(envelope, bth, word + payload);
    digest->psn = ibs_bth_psn(bth);
    digest->word = word;
    digest->wire_length = envelope->wire_length;
    digest->interface = envelope->interface;
    digest->payload_length = (uint16_t)payload;
    digest->flags = envelope->truncated ? IBS_DIGEST_TRUNCATED : 0;
    digest->gids = (uint16_t)envelope->gids;
    digest->opcode = rule->opcode;
    digest->shape = rule->shape;
    digest->message = rule->message;
    digest->content = IBS_CONTENT_RDMA;
    digest->dscp = envelope->dscp;
    digest->violation = IBS_VIOLATION_NONE;
}

#endif
