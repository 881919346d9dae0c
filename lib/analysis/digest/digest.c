#include "lib/analysis/digest/digest.h"

#include "dissectors/opcode.h"
#include "dissectors/tunnel.h"
#include "lib/analysis/digest/parts.h"
#include "lib/base/memory.h"

enum {
    DATAGRAM_BYTES_COMPARED = 96
};
enum {
    WORD_BITS = 32,
    SYNDROME_KIND_BITS = 0x60
};

static void read_word_from(struct ibs_opcode_rule *rule, const struct ibs_opcode *opcode, enum ibs_extension extension,
                           const char *name)
{
    if (!opcode->offsets[extension])
        return;
    const struct ibs_field *field = ibs_layout_field(ibs_extension_layout(extension), name);
    uint32_t width = MIN(field->at.width, WORD_BITS);
    rule->word_offset = (uint8_t)(opcode->offsets[extension] + (field->at.first + field->at.width - width) / 8);
    rule->word_shift = (uint8_t)(WORD_BITS - width);
}

static enum ibs_shape shape_of(const struct ibs_opcode *opcode)
{
    bool last = opcode->traits & IBS_OP_LAST;
    if (opcode->transport != IBS_RC || opcode->offsets[IBS_ATOMIC_ACK_ETH])
        return IBS_SHAPE_ODD;
    if (opcode->traits & IBS_OP_RESPONSE && opcode->message == IBS_READ)
        return last ? IBS_SHAPE_READ_END : IBS_SHAPE_READ_DATA;
    if (opcode->traits & IBS_OP_RESPONSE)
        return IBS_SHAPE_ACK;
    if (!(opcode->traits & IBS_OP_REQUEST) || opcode->message > IBS_READ)
        return IBS_SHAPE_ODD;
    if (opcode->message == IBS_READ)
        return IBS_SHAPE_READ;
    if (opcode->traits & IBS_OP_FIRST)
        return last ? IBS_SHAPE_ONLY : IBS_SHAPE_FIRST;
    return last ? IBS_SHAPE_LAST : IBS_SHAPE_MIDDLE;
}

static struct ibs_opcode_rule rule_of(const struct ibs_opcode *opcode)
{
    struct ibs_opcode_rule rule = {.headers = ibs_bth_size + opcode->header_size,
                                   .word_shift = WORD_BITS,
                                   .opcode = (uint8_t)(opcode - ibs_opcodes),
                                   .shape = (uint8_t)shape_of(opcode),
                                   .message = opcode->message};
    rule.plain_headers = rule.shape ? rule.headers : UINT32_MAX;
    read_word_from(&rule, opcode, IBS_RETH, "dma_length");
    read_word_from(&rule, opcode, IBS_ATOMIC_ETH, "virtual_address");
    read_word_from(&rule, opcode, IBS_AETH, "syndrome");
    rule.odd_word_bits = opcode->offsets[IBS_AETH] ? SYNDROME_KIND_BITS : 0;
    if (opcode->message == IBS_ATOMIC_WRITE) {
        rule.least_payload = IBS_ATOMIC_SIZE;
    } else if (opcode->traits & IBS_OP_PAYLOAD) {
        bool last = opcode->traits & IBS_OP_LAST;
        rule.least_payload = last ? !(opcode->traits & IBS_OP_FIRST) : IBS_SMALLEST_MTU;
        rule.payload_range = IBS_LARGEST_MTU - rule.least_payload;
        rule.power_of_two = last ? 0 : UINT32_MAX;
    }
    return rule;
}

void ibs_digester_init(struct ibs_digester *digester, bool verify_crc, uint16_t roce_port)
{
    digester->seed = ibs_hash_seed() | 1;
    digester->second_seed = ibs_hash_seed() | 1;
    digester->verify_crc = verify_crc;
    digester->roce_port = roce_port;
    for (size_t opcode = 0; opcode < G_N_ELEMENTS(digester->rules); opcode++)
        digester->rules[opcode] = rule_of(&ibs_opcodes[opcode]);
    if (verify_crc)
        ibs_vcrc_init(&digester->vcrc);
}

IBS_INLINE uint32_t hash_gid(const struct ibs_digester *digester, const uint8_t *gid)
{
    return (uint32_t)(ibs_hash_word(ibs_hash_word(digester->seed, ibs_le64(gid)), ibs_le64(gid + 8)) >> 32);
}

IBS_INLINE uint64_t hash_gids(const struct ibs_digester *digester, const uint8_t *source, const uint8_t *destination)
{
    return join_hosts(hash_gid(digester, source), hash_gid(digester, destination));
}

struct ibs_flow_key ibs_flow_key_of(const struct ibs_digester *digester, const struct ibs_address *source,
                                    const struct ibs_address *destination, uint32_t dest_qp)
{
    struct ibs_flow_key key = {.dest_qp = (uint32_t)source->kind << IBS_QPN_BITS | dest_qp};
    if (source->kind == IBS_ADDRESS_GID)
        key.hosts = hash_gids(digester, source->bytes, destination->bytes);
    else if (source->kind == IBS_ADDRESS_LID)
        key.hosts = join_hosts(ibs_be16(source->bytes), ibs_be16(destination->bytes));
    else
        key.hosts = join_hosts(ibs_le32(source->bytes), ibs_le32(destination->bytes));
    return key;
}

IBS_INLINE bool has_ecn_mark(const struct ibs_dissection *packet)
{
    if (packet->network_kind == IBS_NETWORK_IPV4)
        return ibs_ipv4_ecn(packet->bytes + packet->network) == IBS_ECN_CONGESTED;
    return packet->network_kind == IBS_NETWORK_IPV6 &&
           ibs_ipv6_ecn(packet->bytes + packet->network) == IBS_ECN_CONGESTED;
}

static struct envelope envelope_of(const struct ibs_digester *digester, const struct ibs_dissection *packet)
{
    struct envelope envelope = {
        .interface = (uint16_t)packet->interface, .wire_length = packet->wire_length, .truncated = packet->truncated};
    if (packet->network_kind == IBS_NETWORK_IPV4) {
        take_ipv4(&envelope, packet->bytes + packet->network);
    } else if (packet->network_kind == IBS_NETWORK_NONE) {
        take_lids(&envelope, packet->bytes + packet->lrh);
    } else {
        const uint8_t *grh = packet->bytes + packet->network;
        envelope.address_kind = IBS_ADDRESS_GID;
        envelope.dscp = packet->network_kind == IBS_NETWORK_IPV6 ? (uint8_t)ibs_ipv6_dscp(grh) : 0;
        envelope.hosts = hash_gids(digester, ibs_grh_sgid(grh), ibs_dissection_destination_gid(packet));
        envelope.gids = packet->outer.final_segment ? 0 : (uint32_t)(ibs_grh_sgid(grh) - packet->bytes);
    }
    return envelope;
}

static enum ibs_violation find_violation(const struct ibs_opcode_rule *rule, const struct ibs_dissection *packet)
{
    const struct ibs_opcode *opcode = ibs_dissection_opcode(packet);
    const uint8_t *bth = packet->bytes + packet->bth;
    if (!(opcode->traits & (IBS_OP_REQUEST | IBS_OP_RESPONSE)))
        return IBS_VIOLATION_NONE;
    if (ibs_bth_version(bth))
        return IBS_VIOLATION_VERSION;
    if ((packet->end - packet->bth) % 4)
        return IBS_VIOLATION_PADDING;
    /* The sizes of DC's headers are not certain enough to blame a packet by. */
    if (opcode->transport == IBS_DC || !breaks_rule(rule, packet->payload_length))
        return IBS_VIOLATION_NONE;
    if (!(opcode->traits & IBS_OP_PAYLOAD))
        return IBS_VIOLATION_STRAY_PAYLOAD;
    if (opcode->message == IBS_ATOMIC_WRITE)
        return IBS_VIOLATION_ATOMIC_WRITE_LENGTH;
    if (!(opcode->traits & IBS_OP_LAST))
        return ibs_bth_pad_count(bth) ? IBS_VIOLATION_PADDING : IBS_VIOLATION_NOT_MTU;
    return packet->payload_length ? IBS_VIOLATION_OVER_MTU : IBS_VIOLATION_EMPTY_LAST;
}

/* Each word is hashed by itself, with its place, so that none waits for the one before. */
static uint64_t hash_content(const uint8_t *bytes, uint32_t size)
{
    uint64_t sum = 0;
    uint64_t key = 0;
#pragma GCC unroll 4
    for (; size >= sizeof sum; bytes += sizeof sum, size -= (uint32_t)sizeof sum) {
        key += UINT64_C(0xD6E8FEB86659FD93);
        uint64_t word = ibs_le64(bytes) + key;
        sum += (word >> 32) * (uint32_t)word;
    }
    return ibs_hash_bytes(sum, bytes, size);
}

static void digest_datagram(const struct ibs_digester *digester, const struct ibs_dissection *packet,
                            struct ibs_digest *digest)
{
    const uint8_t *deth = ibs_dissection_extension(packet, IBS_DETH);
    digest->key.source_qp = deth ? IBS_KEY_HAS_SOURCE | ibs_deth_source_qp(deth) : IBS_KEY_SOURCE_CUT;
    digest->hash = ibs_flow_key_hash(digester, &digest->key);
    uint32_t size;
    if (ibs_dissection_mad(packet, &size))
        digest->flags |= IBS_DIGEST_MAD;
    /* Datagrams need not number their packets, so their content tells them apart. */
    const uint8_t *payload = ibs_dissection_payload(packet, &size);
    digest->fingerprint ^= hash_content(payload, MIN(size, DATAGRAM_BYTES_COMPARED)) & ~(uint64_t)UINT16_MAX;
}

static uint16_t check_crcs(const struct ibs_digester *digester, const struct ibs_dissection *packet)
{
    /* Nothing defines the ICRC over IPv6's extension headers, which routers add and change. */
    bool has_extensions = packet->network_kind == IBS_NETWORK_IPV6 && packet->udp != packet->network + ibs_ipv6_size;
    if (packet->truncated || packet->malformed || has_extensions)
        return 0;
    const uint8_t *end = packet->bytes + packet->end;
    uint16_t flags = ibs_icrc(packet) != ibs_le32(end - IBS_ICRC_SIZE) ? IBS_DIGEST_BAD_ICRC : 0;
    if (packet->captured == packet->end + IBS_VCRC_SIZE &&
        ibs_vcrc(&digester->vcrc, packet->bytes + packet->lrh, packet->end - packet->lrh) != ibs_le16(end))
        flags |= IBS_DIGEST_BAD_VCRC;
    return flags;
}

static void digest_oddities(const struct ibs_digester *digester, const struct ibs_dissection *packet,
                            struct ibs_digest *digest)
{
    const uint8_t *bth = packet->bytes + packet->bth;
    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(bth)];
    bool cut = packet->captured < packet->payload;
    digest->shape = IBS_SHAPE_ODD;
    digest->flags |= (uint16_t)(packet->malformed * IBS_DIGEST_MALFORMED | has_ecn_mark(packet) * IBS_DIGEST_ECN |
                                cut * IBS_DIGEST_HEADERS_CUT);
    digest->flags |= (uint16_t)(ibs_bth_fecn(bth) * IBS_DIGEST_FECN | ibs_bth_becn(bth) * IBS_DIGEST_BECN);
    if (packet->end < packet->payload + ibs_bth_pad_count(bth) + IBS_ICRC_SIZE)
        digest->flags |= IBS_DIGEST_UNSOUND;
    else
        digest->violation = (uint8_t)find_violation(rule, packet);
    if (ibs_dissection_opcode(packet)->offsets[IBS_DETH])
        digest_datagram(digester, packet, digest);
    else if (digest->opcode == IBS_DC_ACK && !cut)
        digest->word = ibs_aeth_syndrome(ibs_dissection_extension(packet, IBS_AETH));
}

static void view_mad(const struct ibs_dissection *packet, int64_t time_ns, struct ibs_mad_view *mad)
{
    /* In a batch, the other core was the last to read the places that follow. */
    for (size_t offset = 0; offset < sizeof *mad; offset += IBS_CACHE_LINE)
        ibs_prefetch((uintptr_t)mad + 2 * sizeof *mad + offset);
    uint32_t size;
    const uint8_t *bytes = ibs_dissection_mad(packet, &size);
    ibs_mad_view_of(packet, bytes, size, time_ns, mad);
}

void ibs_digest_packet(const struct ibs_digester *digester, const struct ibs_frame *frame,
                       const struct ibs_dissection *packet, struct ibs_digest *digest, struct ibs_mad_view *mad)
{
    if (packet->content != IBS_CONTENT_RDMA) {
        bool is_carried = packet->outer.is_mirrored || packet->outer.unread || packet->outer.sflow;
        *digest = (struct ibs_digest){
            .time_ns = frame->time_ns, .flags = is_carried ? IBS_DIGEST_CARRIED : 0, .content = packet->content};
        return;
    }
    const uint8_t *bth = packet->bytes + packet->bth;
    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(bth)];
    struct envelope envelope = envelope_of(digester, packet);
    uint32_t word = packet->captured < packet->payload ? 0 : read_word(rule, bth);
    digest_basics(digester, &envelope, bth, packet->payload_length, word, digest);
    digest->time_ns = frame->time_ns;
    if (packet->malformed || has_ecn_mark(packet) || word & rule->odd_word_bits ||
        !is_ordinary(rule, bth, packet->end - packet->bth, packet->captured - packet->bth, packet->payload_length))
        digest_oddities(digester, packet, digest);
    if (digest->flags & IBS_DIGEST_MAD)
        view_mad(packet, frame->time_ns, mad);
    if (G_UNLIKELY(ibs_is_numbered_by_mirror(packet))) {
        digest->flags |= IBS_DIGEST_CARRIED;
        digest->shape = digest->shape ? IBS_SHAPE_NUMBERED : IBS_SHAPE_ODD;
    }
    uint16_t bad_crcs = digester->verify_crc ? check_crcs(digester, packet) : 0;
    if (bad_crcs) {
        digest->flags |= bad_crcs;
        digest->shape = IBS_SHAPE_ODD;
    }
}

void ibs_digest_frame(const struct ibs_digester *digester, const struct ibs_frame *frame, struct ibs_digest *digest,
                      struct ibs_mad_view *mad)
{
    struct ibs_dissection packet;
    ibs_dissect(frame, digester->roce_port, &packet);
    ibs_digest_packet(digester, frame, &packet, digest, mad);
}
