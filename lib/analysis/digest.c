#include "lib/analysis/digest.h"

#include "dissectors/link.h"
#include "dissectors/opcode.h"
#include "dissectors/transport.h"

enum {
    SMALLEST_MTU = 256,
    LARGEST_MTU = 4096,
    ATOMIC_SIZE = 8,
    DATAGRAM_BYTES_COMPARED = 96
};

void ibs_digester_init(struct ibs_digester *digester, bool verify_crc)
{
    digester->seed = ibs_hash_seed();
    digester->verify_crc = verify_crc;
    if (verify_crc)
        ibs_vcrc_init(&digester->vcrc);
}

IBS_INLINE uint64_t hash_gids(const struct ibs_digester *digester, const uint8_t *source, const uint8_t *destination)
{
    uint64_t first = ibs_hash_word(ibs_hash_word(digester->seed, ibs_le64(source)), ibs_le64(source + 8));
    uint64_t second = ibs_hash_word(ibs_hash_word(~digester->seed, ibs_le64(destination)), ibs_le64(destination + 8));
    return first ^ second;
}

IBS_INLINE uint64_t join_hosts(uint32_t source, uint32_t destination)
{
    return (uint64_t)source << 32 | destination;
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
        key.hosts = join_hosts(ibs_be32(source->bytes), ibs_be32(destination->bytes));
    return key;
}

IBS_INLINE void digest_network(const struct ibs_digester *digester, const struct ibs_dissection *packet,
                               struct ibs_digest *digest)
{
    const uint8_t *bytes = packet->bytes;
    uint32_t kind;
    bool congested = false;
    if (packet->network_kind == IBS_NETWORK_IPV4) {
        const uint8_t *ip = bytes + packet->network;
        kind = IBS_ADDRESS_IPV4;
        digest->key.hosts = join_hosts(ibs_be32(ibs_ipv4_source(ip)), ibs_be32(ibs_ipv4_destination(ip)));
        digest->fingerprint = ibs_ipv4_identification(ip);
        congested = ibs_ipv4_ecn(ip) == IBS_ECN_CONGESTED;
    } else if (packet->network_kind == IBS_NETWORK_NONE) {
        kind = IBS_ADDRESS_LID;
        digest->key.hosts = join_hosts(ibs_lrh_slid(bytes + packet->lrh), ibs_lrh_dlid(bytes + packet->lrh));
    } else {
        const uint8_t *grh = bytes + packet->network;
        kind = IBS_ADDRESS_GID;
        digest->key.hosts = hash_gids(digester, ibs_grh_sgid(grh), ibs_grh_dgid(grh));
        digest->gids = (uint16_t)(ibs_grh_sgid(grh) - bytes);
        congested = packet->network_kind == IBS_NETWORK_IPV6 && ibs_ipv6_ecn(grh) == IBS_ECN_CONGESTED;
    }
    digest->key.dest_qp = kind << IBS_QPN_BITS | ibs_bth_dest_qp(bytes + packet->bth);
    digest->flags |= congested ? IBS_DIGEST_ECN : 0;
    if (packet->udp != IBS_ABSENT)
        digest->udp_source_port = (uint16_t)ibs_udp_source_port(bytes + packet->udp);
}

IBS_INLINE bool is_mtu(uint32_t size)
{
    return (size >= SMALLEST_MTU) & (size <= LARGEST_MTU) & ((size & (size - 1)) == 0);
}

/* The common packets pass with one branch; name_violation() sorts out the rest. */
IBS_INLINE bool may_violate(const struct ibs_opcode *opcode, const uint8_t *bth, uint32_t payload)
{
    bool first = opcode->traits & IBS_OP_FIRST;
    bool last = opcode->traits & IBS_OP_LAST;
    bool carries = opcode->traits & IBS_OP_PAYLOAD;
    return (ibs_bth_version(bth) != 0) | ((payload + ibs_bth_pad_count(bth)) % 4 != 0) | (payload > LARGEST_MTU) |
           (!last & !is_mtu(payload)) | (!carries & (payload != 0)) | (!first & (payload == 0)) |
           (opcode->message == IBS_ATOMIC_WRITE);
}

static enum ibs_violation name_violation(const struct ibs_opcode *opcode, const uint8_t *bth, uint32_t payload)
{
    if (!(opcode->traits & (IBS_OP_REQUEST | IBS_OP_RESPONSE)))
        return IBS_VIOLATION_NONE;
    if (ibs_bth_version(bth))
        return IBS_VIOLATION_VERSION;
    if ((payload + ibs_bth_pad_count(bth)) % 4)
        return IBS_VIOLATION_PADDING;
    /* Mellanox's DC transport reuses the RD opcodes with longer headers. */
    if (opcode->transport == IBS_RD)
        return IBS_VIOLATION_NONE;
    if (!(opcode->traits & IBS_OP_PAYLOAD))
        return payload ? IBS_VIOLATION_STRAY_PAYLOAD : IBS_VIOLATION_NONE;
    if (opcode->message == IBS_ATOMIC_WRITE)
        return payload == ATOMIC_SIZE ? IBS_VIOLATION_NONE : IBS_VIOLATION_ATOMIC_WRITE_LENGTH;
    if (!(opcode->traits & IBS_OP_LAST))
        return ibs_bth_pad_count(bth) ? IBS_VIOLATION_PADDING : IBS_VIOLATION_NOT_MTU;
    return payload ? IBS_VIOLATION_OVER_MTU : IBS_VIOLATION_EMPTY_LAST;
}

static void digest_datagram(const struct ibs_dissection *packet, struct ibs_digest *digest)
{
    const uint8_t *deth = ibs_dissection_extension(packet, IBS_DETH);
    digest->key.source_qp = IBS_KEY_HAS_SOURCE | (deth ? ibs_deth_source_qp(deth) : IBS_KEY_HAS_SOURCE << 1);
    uint32_t size;
    if (ibs_dissection_mad(packet, &size))
        digest->flags |= IBS_DIGEST_MAD;
    /* Datagrams need not number their packets, so their content tells them apart. */
    const uint8_t *payload = ibs_dissection_payload(packet, &size);
    uint64_t content = ibs_hash_bytes(0, payload, MIN(size, DATAGRAM_BYTES_COMPARED));
    digest->fingerprint ^= content & ~(uint64_t)UINT16_MAX;
}

static uint16_t check_crcs(const struct ibs_digester *digester, const struct ibs_dissection *packet)
{
    if (packet->truncated || packet->malformed)
        return 0;
    const uint8_t *end = packet->bytes + packet->end;
    uint16_t flags = ibs_icrc(packet) != ibs_le32(end - IBS_ICRC_SIZE) ? IBS_DIGEST_BAD_ICRC : 0;
    if (packet->captured == packet->end + IBS_VCRC_SIZE &&
        ibs_vcrc(&digester->vcrc, packet->bytes + packet->lrh, packet->end - packet->lrh) != ibs_le16(end))
        flags |= IBS_DIGEST_BAD_VCRC;
    return flags;
}

/* No opcode has two of these headers. */
IBS_INLINE uint32_t read_word(const struct ibs_opcode *opcode, const uint8_t *bth)
{
    if (G_UNLIKELY(opcode->offsets[IBS_ATOMIC_ETH]))
        return (uint32_t)ibs_atomic_eth_virtual_address(bth + opcode->offsets[IBS_ATOMIC_ETH]);
    if (opcode->offsets[IBS_RETH])
        return ibs_reth_dma_length(bth + opcode->offsets[IBS_RETH]);
    return opcode->offsets[IBS_AETH] ? ibs_aeth_syndrome(bth + opcode->offsets[IBS_AETH]) : 0;
}

void ibs_digest_packet(const struct ibs_digester *digester, const struct ibs_frame *frame,
                       const struct ibs_dissection *packet, struct ibs_digest *digest)
{
    *digest =
        (struct ibs_digest){.time_ns = frame->time_ns, .content = packet->content, .time_digits = frame->time_digits};
    if (G_UNLIKELY(packet->content != IBS_CONTENT_RDMA))
        return;

    const uint8_t *bth = packet->bytes + packet->bth;
    const struct ibs_opcode *opcode = ibs_dissection_opcode(packet);
    digest->opcode = (uint8_t)ibs_bth_opcode(bth);
    digest->psn = ibs_bth_psn(bth);
    digest->interface = packet->interface;
    digest->wire_length = packet->wire_length;
    digest->payload_length = (uint16_t)packet->payload_length;
    digest->flags = (uint16_t)(packet->truncated * IBS_DIGEST_TRUNCATED | packet->malformed * IBS_DIGEST_MALFORMED |
                               ibs_bth_fecn(bth) * IBS_DIGEST_FECN | ibs_bth_becn(bth) * IBS_DIGEST_BECN);
    digest_network(digester, packet, digest);

    if (G_LIKELY(packet->captured >= packet->payload))
        digest->word = read_word(opcode, bth);
    else
        digest->flags |= IBS_DIGEST_HEADERS_CUT;
    if (G_UNLIKELY(packet->end < packet->payload + ibs_bth_pad_count(bth) + IBS_ICRC_SIZE))
        digest->flags |= IBS_DIGEST_UNSOUND;
    else if (G_UNLIKELY(may_violate(opcode, bth, packet->payload_length)))
        digest->violation = (uint8_t)name_violation(opcode, bth, packet->payload_length);

    uint16_t lengths = (uint16_t)(digest->word + digest->payload_length);
    digest->fingerprint |= (uint64_t)digest->psn << 40 | (uint64_t)digest->opcode << 32 | (uint32_t)lengths << 16;
    if (G_UNLIKELY(opcode->offsets[IBS_DETH]))
        digest_datagram(packet, digest);
    digest->hash = ibs_flow_key_hash(digester, &digest->key);
    if (digester->verify_crc)
        digest->flags |= check_crcs(digester, packet);
}

__attribute__((flatten)) void ibs_digest_frames(const struct ibs_digester *digester, const struct ibs_frame *frames,
                                                size_t count, struct ibs_digest *digests)
{
    for (size_t i = 0; i < count; i++) {
        struct ibs_dissection packet;
        ibs_dissect(&frames[i], &packet);
        ibs_digest_packet(digester, &frames[i], &packet, &digests[i]);
    }
}
