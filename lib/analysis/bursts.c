/* Digests frames in bulk: plain framings at constant offsets, and packets that go on with one message as one burst. */
#include "lib/analysis/digest_parts.h"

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
    return G_LIKELY(end <= frame->length && ibs_ipv4_ecn(ip) != IBS_ECN_CONGESTED);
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

IBS_INLINE bool follows(const struct ibs_digest *burst, const struct ibs_frame *frame,
                        const struct plain_packet *packet, uint32_t earlier)
{
    return G_LIKELY(burst->key.hosts == packet->envelope.hosts &&
                    (burst->key.dest_qp & IBS_QPN_MASK) == ibs_bth_dest_qp(packet->bth) &&
                    burst->psn + earlier + 1 == ibs_bth_psn(packet->bth) &&
                    burst->interface == packet->envelope.interface && frame->time_ns >= frame[-1].time_ns &&
                    !ibs_bth_has_rare_bits(packet->bth));
}

/* The MIDDLE packets that follow the burst's first, which are all as long as a full MTU makes them. Returns how many.
 */
IBS_INLINE uint32_t count_middles(read_plain *read, const struct ibs_digester *digester, const struct ibs_frame *frame,
                                  size_t most, const struct ibs_digest *burst, uint32_t *wire_length,
                                  uint32_t *truncated)
{
    const uint32_t middle = digester->rules[burst->opcode].middle;
    const uint32_t size = ibs_bth_size + burst->payload_length + IBS_ICRC_SIZE;
    uint32_t count = 0;
    struct plain_packet packet;
    for (; count < most && read(frame, &packet) && ibs_bth_opcode(packet.bth) == middle && packet.size == size &&
           !ibs_bth_pad_count(packet.bth) && follows(burst, frame, &packet, count);
         count++, frame++) {
        *wire_length += packet.envelope.wire_length;
        *truncated += packet.envelope.truncated;
    }
    return count;
}

IBS_INLINE bool is_last_of(const struct ibs_digester *digester, const struct ibs_digest *burst,
                           const struct plain_packet *packet)
{
    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(packet->bth)];
    return rule->ends == digester->rules[burst->opcode].middle && packet->captured >= rule->lane_headers &&
           packet->size % 4 == 0 && payload_of(packet, rule) - 1 < burst->payload_length &&
           !(read_word(rule, packet->bth) & rule->odd_word_bits);
}

/* Joins the frames from `frame` on that go on with the message of `burst`. Returns how many. */
IBS_INLINE uint32_t join(read_plain *read, const struct ibs_digester *digester, const struct ibs_frame *frame,
                         size_t left, struct ibs_digest *restrict burst)
{
    uint32_t wire_length = burst->wire_length;
    uint32_t truncated = burst->flags & IBS_DIGEST_TRUNCATED;
    uint32_t count =
        count_middles(read, digester, frame, MIN(left, (size_t)UINT8_MAX - 1), burst, &wire_length, &truncated);
    struct plain_packet packet;
    bool ends = count < left && read(&frame[count], &packet) && is_last_of(digester, burst, &packet) &&
                follows(burst, &frame[count], &packet, count);
    if (ends) {
        wire_length += packet.envelope.wire_length;
        truncated += packet.envelope.truncated;
        count++;
    } else if (!count || !read(&frame[count - 1], &packet)) {
        return 0;
    }

    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(packet.bth)];
    uint32_t payload = payload_of(&packet, rule);
    burst->earlier = (uint8_t)count;
    burst->earlier_truncated = (uint8_t)(truncated - packet.envelope.truncated);
    burst->earlier_shift = (uint8_t)__builtin_ctz(burst->payload_length);
    burst->flags = packet.envelope.truncated ? IBS_DIGEST_TRUNCATED : 0;
    burst->wire_length = wire_length;
    burst->payload_length = (uint16_t)payload;
    burst->message = rule->message;
    burst->lane = (uint8_t)(burst->lane + ends);
    burst->fingerprint = fingerprint_of(&packet.envelope, packet.bth, read_word(rule, packet.bth) + payload);
    burst->time_ns = frame[count - 1].time_ns;
    return count;
}

struct progress {
    const struct ibs_frame *frame, *end;
    struct ibs_digest *digest; /* the next to write */
};

/* Goes on for as long as frames can take a lane. A frame comes before the first. */
IBS_INLINE void digest_plain(read_plain *read, const struct ibs_digester *restrict digester, struct progress *progress)
{
    const struct ibs_frame *frame = progress->frame;
    const struct ibs_frame *end = progress->end;
    struct ibs_digest *digest = progress->digest;
    for (struct plain_packet packet; frame < end && read(frame, &packet); frame++, digest++) {
        const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(packet.bth)];
        uint32_t payload = payload_of(&packet, rule);
        if (!fits_lane(rule, packet.bth, packet.size, packet.captured, payload))
            break;
        uint32_t word = read_word(rule, packet.bth);
        if (G_UNLIKELY(word & rule->odd_word_bits))
            break;
        digest_basics(digester, &packet.envelope, packet.bth, payload, word, digest);
        digest->time_ns = frame->time_ns;
        /* A burst tells only its last time, so none of its times may lie before one that was counted already. */
        if (rule->middle && frame->time_ns >= frame[-1].time_ns)
            frame += join(read, digester, frame + 1, (size_t)(end - frame - 1), digest);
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

size_t ibs_digest_frames(const struct ibs_digester *digester, const struct ibs_frame *frames, size_t count,
                         struct ibs_digest *digests, struct ibs_mad_view *mads)
{
    struct progress progress = {frames, frames + count, digests};
    while (progress.frame < progress.end) {
        struct ibs_digest *digest = progress.digest++;
        ibs_digest_frame(digester, progress.frame++, digest, &mads[digest - digests]);
        if (!digest->lane || digest->gids || digester->verify_crc)
            continue;
        digest_untagged_roce(digester, &progress);
        digest_tagged_roce(digester, &progress);
        digest_infiniband(digester, &progress);
    }
    return (size_t)(progress.digest - digests);
}
