/* All that the QP analysis needs of a frame, in one cache line. Making it needs no state, so any thread can. */
#ifndef IBS_ANALYSIS_DIGEST_DIGEST_H
#define IBS_ANALYSIS_DIGEST_DIGEST_H

#include "dissectors/address.h"
#include "lib/analysis/digest/crc.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/base/hash.h"
#include "lib/base/memory.h"

/* QPNs collide between hosts, so a direction is known by both addresses and the destination QP. */
struct ibs_flow_key {
    uint64_t hosts;     /* two IPv4 addresses, two LIDs, or the hashes of two GIDs */
    uint32_t dest_qp;   /* with the enum ibs_address_kind above its 24 bits */
    uint32_t source_qp; /* of a datagram, with IBS_KEY_HAS_SOURCE; else 0 */
};

enum {
    IBS_QPN_BITS = 24,
    IBS_QPN_MASK = (1 << IBS_QPN_BITS) - 1,
    IBS_KEY_HAS_SOURCE = 1 << IBS_QPN_BITS,
    IBS_KEY_SOURCE_CUT = 2 << IBS_QPN_BITS,
    IBS_KEY_SAMPLED = 4 << IBS_QPN_BITS /* sFlow's samples of a QP have a flow of their own */
};

enum ibs_digest_flag {
    IBS_DIGEST_TRUNCATED = 1 << 0,
    IBS_DIGEST_MALFORMED = 1 << 1,
    IBS_DIGEST_BAD_ICRC = 1 << 2,
    IBS_DIGEST_BAD_VCRC = 1 << 3,
    IBS_DIGEST_ECN = 1 << 4,
    IBS_DIGEST_FECN = 1 << 5,
    IBS_DIGEST_BECN = 1 << 6,
    IBS_DIGEST_UNSOUND = 1 << 7,     /* its length leaves no room for its headers, so only its BTH is trusted */
    IBS_DIGEST_HEADERS_CUT = 1 << 8, /* `word` is unknown */
    IBS_DIGEST_MAD = 1 << 9,
    IBS_DIGEST_FILTERED = 1 << 10, /* dropped by a BPF filter: nothing else holds */
    IBS_DIGEST_CARRIED =
        1 << 11, /* what brought it needs a look: a mirror's number, a tunnel that is not read, or sFlow */
};

enum ibs_violation {
    IBS_VIOLATION_NONE,
    IBS_VIOLATION_VERSION,
    IBS_VIOLATION_PADDING,
    IBS_VIOLATION_STRAY_PAYLOAD,
    IBS_VIOLATION_ATOMIC_WRITE_LENGTH,
    IBS_VIOLATION_EMPTY_LAST,
    IBS_VIOLATION_NOT_MTU,
    IBS_VIOLATION_OVER_MTU,
    IBS_VIOLATION_RETH_LENGTH,
    IBS_VIOLATION_NO_FIRST,
    IBS_VIOLATION_NO_LAST,
    IBS_VIOLATION_PSN_REUSED,
    IBS_VIOLATIONS
};

/* What an RC packet with nothing odd about it is. Only these can take the fast path. */
enum ibs_shape {
    IBS_SHAPE_ODD,
    IBS_SHAPE_READ,
    IBS_SHAPE_ACK,
    /* Each of these pairs: without the message's last packet, and with it. */
    IBS_SHAPE_FIRST, /* of a SEND or a WRITE */
    IBS_SHAPE_ONLY,
    IBS_SHAPE_MIDDLE,
    IBS_SHAPE_LAST,
    IBS_SHAPE_READ_DATA,
    IBS_SHAPE_READ_END,
    IBS_SHAPE_NUMBERED, /* any of those, from a mirror whose sequence has to be followed */
};

IBS_INLINE bool ibs_shape_is_reply(enum ibs_shape shape)
{
    return 1U << shape & (1U << IBS_SHAPE_ACK | 1U << IBS_SHAPE_READ_DATA | 1U << IBS_SHAPE_READ_END);
}

struct ibs_digest {
    struct ibs_flow_key key;
    int64_t time_ns;
    uint64_t fingerprint; /* equal in two copies of one packet; its low 16 bits are the IPv4 identification, or 0 */
    uint32_t hash;        /* of the key */
    uint32_t psn;
    uint32_t word; /* a RETH's length, an AETH's syndrome, or the low bits of an atomic's address */
    uint32_t wire_length;
    uint16_t interface;
    uint16_t payload_length;
    uint16_t flags;     /* enum ibs_digest_flag */
    uint16_t gids;      /* where the two GIDs lie side by side in the frame, or 0 */
    uint16_t host_pair; /* a hash that both directions share; only where the frames are sharded */
    uint8_t opcode;
    uint8_t shape;   /* enum ibs_shape */
    uint8_t message; /* the opcode's */
    uint8_t content;
    uint8_t dscp;      /* 0 without an IP header */
    uint8_t violation; /* enum ibs_violation: what the packet shows by itself */
};

/* Its digest is not enough. */
IBS_INLINE bool ibs_digest_needs_dissection(const struct ibs_digest *digest)
{
    return digest->flags & (IBS_DIGEST_MAD | IBS_DIGEST_CARRIED) || digest->content == IBS_CONTENT_PAUSE ||
           digest->content == IBS_CONTENT_PFC;
}

/* What the opcode table means for the digest, in a form that needs no branch. */
struct ibs_opcode_rule {
    uint32_t headers;       /* the size of the BTH and its extensions */
    uint32_t plain_headers; /* the same, or more than any frame holds where the opcode's shape is odd */
    uint32_t least_payload, payload_range;
    uint32_t power_of_two; /* all ones where the payload must be an MTU */
    uint8_t word_offset, word_shift;
    uint8_t odd_word_bits; /* those that make a NAK */
    uint8_t opcode, shape, message;
    uint8_t unused[6];
};

/* Read-only once made. */
struct ibs_digester {
    uint64_t seed, second_seed; /* odd */
    bool verify_crc;
    uint16_t roce_port; /* as for ibs_dissect() */
    struct ibs_opcode_rule rules[256];
    struct ibs_vcrc_tables vcrc;
};

void ibs_digester_init(struct ibs_digester *digester, bool verify_crc, uint16_t roce_port);
/* `mad` is filled in where the digest has IBS_DIGEST_MAD. */
void ibs_digest_packet(const struct ibs_digester *digester, const struct ibs_frame *frame,
                       const struct ibs_dissection *packet, struct ibs_digest *digest, struct ibs_mad_view *mad);
/* The same for a frame that is not dissected yet. */
void ibs_digest_frame(const struct ibs_digester *digester, const struct ibs_frame *frame, struct ibs_digest *digest,
                      struct ibs_mad_view *mad);
/* The same for many, and faster. `mads` has a place for each. */
void ibs_digest_frames(const struct ibs_digester *digester, const struct ibs_frame *frames, size_t count,
                       struct ibs_digest *digests, struct ibs_mad_view *mads);

struct ibs_digested {
    const struct ibs_digest *digests; /* of consecutive frames, as ibs_digest_frames() makes them */
    const struct ibs_mad_view *mads;  /* beside them */
    size_t count;
};

enum {
    /* How many frames before its own turn a frame's memory is asked for. A storm from many sources would otherwise wait
     * for memory a dozen times at every trap. */
    IBS_TURNS_AHEAD = 3
};

IBS_INLINE struct ibs_digested ibs_digested_from(const struct ibs_digested *all, size_t index)
{
    return (struct ibs_digested){all->digests + index, all->mads + index, all->count - index};
}

/* Starts to fetch the frames that follow, and their headers, which another core may have read from the file. */
IBS_INLINE void ibs_expect_frames(const struct ibs_frame *next, size_t count)
{
    if (count <= 2 * IBS_TURNS_AHEAD)
        return;
    ibs_prefetch((uintptr_t)(next + 2 * IBS_TURNS_AHEAD));
    ibs_prefetch((uintptr_t)next[IBS_TURNS_AHEAD].bytes);
    ibs_prefetch((uintptr_t)next[IBS_TURNS_AHEAD].bytes + IBS_CACHE_LINE);
}

/* NULL where that digest is not there, or not of a MAD. */
IBS_INLINE const struct ibs_mad_view *ibs_mad_ahead(const struct ibs_digested *next, size_t turns)
{
    return turns < next->count && next->digests[turns].flags & IBS_DIGEST_MAD ? &next->mads[turns] : NULL;
}

/* The key that a connected QP's packets between these hosts have. */
struct ibs_flow_key ibs_flow_key_of(const struct ibs_digester *digester, const struct ibs_address *source,
                                    const struct ibs_address *destination, uint32_t dest_qp);

IBS_INLINE uint32_t ibs_flow_key_hash(const struct ibs_digester *digester, const struct ibs_flow_key *key)
{
    uint64_t qps = (uint64_t)key->source_qp << 32 | key->dest_qp;
    uint64_t sum = key->hosts * digester->seed + qps * digester->second_seed;
    return (uint32_t)((sum ^ sum >> 32) * digester->seed >> 32);
}

#endif
