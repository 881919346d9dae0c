/* Digests frames in bulk: plain framings at constant offsets, and packets that go on with one message as one burst. */
#include "lib/analysis/digest_parts.h"

struct progress {
    const struct ibs_frame *frame, *end;
    struct ibs_digest *digest; /* the next to write */
    uint32_t open;             /* what the packet before opened */
};

/* Two frames come before this one, so that no time in a burst lies before one that was counted already. */
IBS_INLINE bool goes_on_with(const struct ibs_digest *burst, const struct ibs_frame *frame,
                             const struct envelope *envelope, const uint8_t *bth)
{
    return burst->key.hosts == envelope->hosts && (burst->key.dest_qp & IBS_QPN_MASK) == ibs_bth_dest_qp(bth) &&
           burst->psn + burst->earlier + 1 == ibs_bth_psn(bth) && burst->interface == envelope->interface &&
           burst->earlier < UINT8_MAX && frame->time_ns >= frame[-1].time_ns && frame[-1].time_ns >= frame[-2].time_ns;
}

IBS_INLINE void join(struct ibs_digest *burst, const struct ibs_opcode_rule *rule, const struct envelope *envelope,
                     uint32_t payload)
{
    burst->earlier++;
    burst->earlier_truncated = (uint8_t)(burst->earlier_truncated + burst->flags);
    burst->earlier_shift = (uint8_t)__builtin_ctz(burst->payload_length);
    burst->flags = envelope->truncated ? IBS_DIGEST_TRUNCATED : 0;
    burst->wire_length += envelope->wire_length;
    burst->payload_length = (uint16_t)payload;
    burst->message = rule->message;
    burst->lane = (uint8_t)(burst->lane + !rule->opens);
}

/* `size` runs from the BTH through the ICRC. False, with nothing written, where the packet can take no lane. */
IBS_INLINE bool add_packet(const struct ibs_digester *digester, struct progress *progress,
                           const struct envelope *envelope, const uint8_t *bth, uint32_t size, uint32_t captured)
{
    const struct ibs_opcode_rule *rule = &digester->rules[ibs_bth_opcode(bth)];
    uint32_t payload = size - rule->headers - ibs_bth_pad_count(bth) - IBS_ICRC_SIZE;
    if (!fits_lane(rule, bth, size, captured, payload))
        return false;
    uint32_t word = read_word(rule, bth);
    if (G_UNLIKELY(word & rule->odd_word_bits))
        return false;

    struct ibs_digest *digest = progress->digest - 1;
    if (rule->joins == progress->open && goes_on_with(digest, progress->frame, envelope, bth) &&
        (payload == digest->payload_length || (payload < digest->payload_length && !rule->opens))) {
        join(digest, rule, envelope, payload);
        digest->fingerprint = fingerprint_of(envelope, bth, word + payload);
    } else {
        digest = progress->digest++;
        digest_basics(digester, envelope, bth, payload, word, digest);
    }
    digest->time_ns = progress->frame->time_ns;
    progress->open = rule->opens;
    return true;
}

IBS_INLINE bool add_roce_at(const struct ibs_digester *digester, struct progress *progress, uint32_t network)
{
    const struct ibs_frame *frame = progress->frame;
    if (G_UNLIKELY(!ibs_is_plain_roce(frame, network)))
        return false;
    const uint32_t bth = network + ibs_ipv4_size + ibs_udp_size;
    const uint8_t *ip = frame->bytes + network;
    uint32_t end = network + ibs_ipv4_total_length(ip);
    if (G_UNLIKELY(end > frame->length || ibs_ipv4_ecn(ip) == IBS_ECN_CONGESTED))
        return false;
    struct envelope envelope = {.interface = (uint16_t)frame->interface,
                                .wire_length = end - network + ibs_ethernet_size,
                                .truncated = frame->captured < end};
    take_ipv4(&envelope, ip);
    return add_packet(digester, progress, &envelope, frame->bytes + bth, end - bth, frame->captured - bth);
}

IBS_INLINE bool add_untagged_roce(const struct ibs_digester *digester, struct progress *progress)
{
    return add_roce_at(digester, progress, ibs_ethernet_size);
}

IBS_INLINE bool add_tagged_roce(const struct ibs_digester *digester, struct progress *progress)
{
    return add_roce_at(digester, progress, ibs_ethernet_size + ibs_vlan_size);
}

IBS_INLINE bool add_infiniband(const struct ibs_digester *digester, struct progress *progress)
{
    const struct ibs_frame *frame = progress->frame;
    if (G_UNLIKELY(!ibs_is_plain_infiniband(frame)))
        return false;
    const uint8_t *lrh = frame->bytes + IBS_ERF_FIXED_SIZE;
    uint32_t size = ibs_lrh_packet_length(lrh) * 4;
    uint32_t captured = frame->captured - IBS_ERF_FIXED_SIZE;
    struct envelope envelope = {.interface = (uint16_t)frame->interface,
                                .wire_length = size + IBS_VCRC_SIZE,
                                .truncated = captured < size + IBS_VCRC_SIZE};
    take_lids(&envelope, lrh);
    return add_packet(digester, progress, &envelope, lrh + ibs_lrh_size, size - ibs_lrh_size, captured - ibs_lrh_size);
}

/* A loop for each plain framing, which goes on for as long as frames are plain. */
#define DEFINE_PLAIN_LOOP(add) \
    G_GNUC_NO_INLINE static void add##_frames(const struct ibs_digester *restrict digester, struct progress *shared) \
    { \
        struct progress progress = {shared->frame, shared->end, shared->digest, 0}; \
        while (progress.frame < progress.end && add(digester, &progress)) \
            progress.frame++; \
        shared->frame = progress.frame; \
        shared->digest = progress.digest; \
    }

DEFINE_PLAIN_LOOP(add_untagged_roce)
DEFINE_PLAIN_LOOP(add_tagged_roce)
DEFINE_PLAIN_LOOP(add_infiniband)

size_t ibs_digest_frames(const struct ibs_digester *digester, const struct ibs_frame *frames, size_t count,
                         struct ibs_digest *digests)
{
    struct progress progress = {frames, frames + count, digests, 0};
    while (progress.frame < progress.end) {
        struct ibs_digest *digest = progress.digest++;
        ibs_digest_frame(digester, progress.frame++, digest);
        if (!digest->lane || digest->gids || digester->verify_crc)
            continue;
        add_untagged_roce_frames(digester, &progress);
        add_tagged_roce_frames(digester, &progress);
        add_infiniband_frames(digester, &progress);
    }
    return (size_t)(progress.digest - digests);
}
