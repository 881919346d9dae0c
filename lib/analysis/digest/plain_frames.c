/* Digests frames in bulk, and reads the framings that nearly all of them have at constant offsets. */
#include "lib/analysis/digest/parts.h"

struct plain_packet {
    struct envelope envelope;
    const uint8_t *bth;
    uint32_t size, captured; /* from the BTH: through the ICRC, and to the end of the frame */
};

/* False where the frame has another framing, a length that lies, or an ECN mark. */
typedef bool read_plain(const struct ibs_frame *frame, struct plain_packet *packet);

IBS_INLINE bool read_roce_at(const struct ibs_frame *frame, uint32_t network, struct plain_packet *packet)
{
    if (G_UNLIKELY(!ibs_is_plain_roce(frame, network)))
        return false;
    const uint32_t bth = network + ibs_ipv4_size + ibs_udp_size;
    const uint8_t *ip = frame->bytes + network;
    uint32_t end = network + ibs_ipv4_total_length(ip);
    *packet = (struct plain_packet){{.interface = (uint16_t)frame->interface,
                                     .wire_length = end - network + ibs_ethernet_size,
                                     .truncated = frame->captured < end},
                                    frame->bytes + bth,
                                    end - bth,
                                    frame->captured - bth};
    take_ipv4(&packet->envelope, ip);
    const uint32_t udp = bth - ibs_udp_size;
    bool is_sound =
        G_LIKELY(end <= frame->length) || ibs_udp_shows_mirror_cut(frame->bytes + udp, end - udp, frame->length);
    return G_LIKELY(is_sound && ibs_ipv4_ecn(ip) != IBS_ECN_CONGESTED);
}

IBS_INLINE bool read_untagged_roce(const struct ibs_frame *frame, struct plain_packet *packet)
{
    return read_roce_at(frame, ibs_ethernet_size, packet);
}

IBS_INLINE bool read_tagged_roce(const struct ibs_frame *frame, struct plain_packet *packet)
{
    return read_roce_at(frame, ibs_ethernet_size + ibs_vlan_size, packet);
}

IBS_INLINE bool read_infiniband(const struct ibs_frame *frame, struct plain_packet *packet)
{
    if (G_UNLIKELY(!ibs_is_plain_infiniband(frame)))
        return false;
    const uint8_t *lrh = frame->bytes + IBS_ERF_FIXED_SIZE;
    uint32_t size = ibs_lrh_packet_length(lrh) * 4;
    uint32_t captured = frame->captured - IBS_ERF_FIXED_SIZE;
    *packet = (struct plain_packet){{.interface = (uint16_t)frame->interface,
                                     .wire_length = size + IBS_VCRC_SIZE,
                                     .truncated = captured < size + IBS_VCRC_SIZE},
                                    lrh + ibs_lrh_size,
                                    size - ibs_lrh_size,
                                    captured - ibs_lrh_size};
    take_lids(&packet->envelope, lrh);
    return true;
}

IBS_INLINE uint32_t payload_of(const struct plain_packet *packet, const struct ibs_opcode_rule *rule)
{
    return packet->size - rule->headers - ibs_bth_pad_count(packet->bth) - IBS_ICRC_SIZE;
}

struct progress {
    const struct ibs_frame *frame, *end;
    struct ibs_digest *digest; /* the next to write */
};

/* Goes on for as long as frames are ordinary. */
IBS_INLINE void digest_plain(read_plain *read, const struct ibs_digester *restrict digester, struct progress *progress)
{
    const struct ibs_frame *frame = progress->frame;
    const struct ibs_frame *end = progress->end;
    struct ibs_digest *digest = progress->digest;
    for (struct plain_packet packet; frame < end && read(frame, &packet); frame++, digest++) {
        const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(packet.bth)];
        uint32_t payload = payload_of(&packet, rule);
        if (!is_ordinary(rule, packet.bth, packet.size, packet.captured, payload))
            break;
        uint32_t word = read_word(rule, packet.bth);
        if (G_UNLIKELY(word & rule->odd_word_bits))
            break;
        digest_basics(digester, &packet.envelope, packet.bth, payload, word, digest);
        digest->time_ns = frame->time_ns;
    }
    progress->frame = frame;
    progress->digest = digest;
}

G_GNUC_NO_INLINE static void digest_untagged_roce(const struct ibs_digester *digester, struct progress *progress)
{
    digest_plain(read_untagged_roce, digester, progress);
}

G_GNUC_NO_INLINE static void digest_tagged_roce(const struct ibs_digester *digester, struct progress *progress)
{
    digest_plain(read_tagged_roce, digester, progress);
}

G_GNUC_NO_INLINE static void digest_infiniband(const struct ibs_digester *digester, struct progress *progress)
{
    digest_plain(read_infiniband, digester, progress);
}

void ibs_digest_frames(const struct ibs_digester *digester, const struct ibs_frame *frames, size_t count,
                       struct ibs_digest *digests, struct ibs_mad_view *mads)
{
    struct progress progress = {frames, frames + count, digests};
    while (progress.frame < progress.end) {
        struct ibs_digest *digest = progress.digest++;
        ibs_digest_frame(digester, progress.frame++, digest, &mads[digest - digests]);
        if (!digest->shape || digest->gids || digester->verify_crc)
            continue;
        digest_untagged_roce(digester, &progress);
        digest_tagged_roce(digester, &progress);
        digest_infiniband(digester, &progress);
    }
}
