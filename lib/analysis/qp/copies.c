#include "lib/analysis/qp/copies.h"

#include "lib/base/memory.h"

enum {
    BUCKET_BITS = IBS_ROOM(15, 4),
    WAYS = 4,
    PACKETS_TO_REMEMBER = 1 << 12,
    HIGHEST_SCORE = 200,
    SCORE_OF_A_DOUBLED_CAPTURE = 8
};

/* How far apart two copies can be: on two interfaces; on one; and on one where nothing but the time speaks for a copy.
 */
#define ACROSS_INTERFACES_NS IBS_SECOND_NS
#define ON_ONE_INTERFACE_NS (10 * IBS_MILLISECOND_NS)
#define MIRROR_LAG_NS (2 * IBS_MILLISECOND_NS)
/* No adapter resends sooner. */
#define SHORTEST_TIMEOUT_NS 4000

struct ibs_recent_packet {
    uint32_t tag; /* 0: empty */
    uint32_t interface;
    int64_t time_ns;
};

void ibs_copies_init(struct ibs_copies *copies)
{
    copies->packets_to_remember = PACKETS_TO_REMEMBER;
    size_t size = sizeof *copies->recent * WAYS << BUCKET_BITS;
    copies->recent = memset(ibs_allocate_large(size), 0, size);
}

void ibs_copies_clear(struct ibs_copies *copies)
{
    ibs_free_aligned(copies->recent);
}

/* No seed: which packets push each other out must be the same in every run. */
static uint64_t hash_of(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    return ibs_hash_word(ibs_hash_word(0, flow->id), digest->fingerprint);
}

static struct ibs_recent_packet *bucket_of(const struct ibs_copies *copies, uint64_t hash)
{
    return copies->recent + (hash >> (64 - BUCKET_BITS)) * WAYS;
}

void ibs_copies_expect(const struct ibs_copies *copies, const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    if (flow)
        ibs_prefetch((uintptr_t)bucket_of(copies, hash_of(flow, digest)));
}

/* The entry of an equal packet, or else the oldest, emptied. */
static struct ibs_recent_packet *recall(const struct ibs_copies *copies, const struct ibs_flow *flow,
                                        const struct ibs_digest *digest, uint32_t *tag)
{
    uint64_t hash = hash_of(flow, digest);
    struct ibs_recent_packet *bucket = bucket_of(copies, hash);
    struct ibs_recent_packet *oldest = bucket;
    *tag = (uint32_t)(hash >> 16) | 1;
    for (struct ibs_recent_packet *entry = bucket; entry < bucket + WAYS; entry++) {
        if (entry->tag == *tag)
            return entry;
        if (oldest->tag && (!entry->tag || entry->time_ns < oldest->time_ns))
            oldest = entry;
    }
    oldest->tag = 0;
    return oldest;
}

/* Whether the sender had a reason to send an equal packet. */
static bool sender_may_repeat(const struct ibs_flow *flow, const struct ibs_digest *digest, bool same_interface)
{
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    const struct ibs_flow *peer = flow->peer;
    bool unproven = same_interface && !(flow->flags & IBS_FLOW_IDS_VARY);
    if (opcode->traits & IBS_OP_REQUEST) {
        bool answered_since = peer && peer->packets && peer->last_ns > flow->last_ns;
        return flow->flags & IBS_FLOW_NAK_PENDING || flow->following < flow->next ||
               (unproven && opcode->message == IBS_READ && answered_since);
    }
    if (opcode->traits & IBS_OP_RESPONSE && peer)
        return unproven && peer->faults && peer->faults->counters.retransmitted_packets;
    return unproven;
}

/* A mirror copies from the very first packet on. Where the capture begins in mid-stream, the first packets are the
 * copies of earlier ones, and so seem to be overtaken. */
static bool starts_doubled(const struct ibs_flow *flow, const struct ibs_digest *digest,
                           const struct ibs_recent_packet *earlier, bool adjacent)
{
    const struct ibs_flow_faults *faults = flow->faults;
    int64_t apart_ns = ABS(digest->time_ns - earlier->time_ns);
    int64_t since_first_ns = earlier->time_ns - flow->first_ns;
    if (apart_ns > MIRROR_LAG_NS || flow->path->reverse->stray_nak_count || (faults && faults->history.setbacks))
        return false;
    if (adjacent ? flow->packets == 1 : since_first_ns == 0)
        return true;
    return faults && faults->counters.reordered_packets && since_first_ns <= apart_ns;
}

static bool is_copy_of(const struct ibs_copies *copies, const struct ibs_flow *flow, const struct ibs_digest *digest,
                       const struct ibs_recent_packet *earlier, bool adjacent)
{
    int64_t apart_ns = ABS(digest->time_ns - earlier->time_ns);
    bool same_interface = earlier->interface == digest->interface;
    bool doubled = flow->copy_score > 0 || copies->score >= SCORE_OF_A_DOUBLED_CAPTURE;
    bool is_read_request = digest->message == IBS_READ && ibs_opcodes[digest->opcode].traits & IBS_OP_REQUEST;
    if (!doubled && sender_may_repeat(flow, digest, same_interface))
        return is_read_request && !(flow->flags & (IBS_FLOW_RESPONSE_GAP | IBS_FLOW_NAK_PENDING)) &&
               starts_doubled(flow, digest, earlier, adjacent);
    if (!same_interface)
        return apart_ns <= ACROSS_INTERFACES_NS;
    if (doubled || flow->flags & IBS_FLOW_IDS_VARY)
        return apart_ns <= ON_ONE_INTERFACE_NS;
    return (adjacent && apart_ns < SHORTEST_TIMEOUT_NS) || starts_doubled(flow, digest, earlier, adjacent);
}

/* Many originals may pass before the copy of the first, so one speaks against doubling only once that is overdue. */
static bool copy_is_overdue(struct ibs_flow_faults *faults, int64_t time_ns)
{
    if (!faults->copies.is_awaited)
        faults->copies.awaited_ns = time_ns;
    faults->copies.is_awaited = true;
    return ABS(time_ns - faults->copies.awaited_ns) > 2 * faults->copies.lag_ns;
}

static void renew_memory(struct ibs_copies *copies, struct ibs_path *path)
{
    if (copies->packets_to_remember) {
        copies->packets_to_remember = PACKETS_TO_REMEMBER;
        return;
    }
    copies->renewals += !copies->is_renewed;
    copies->is_renewed = true;
    path->copies_renewal = path->reverse->copies_renewal = copies->renewals;
}

void ibs_copies_tick(struct ibs_copies *copies)
{
    if (copies->is_renewed)
        copies->packets_to_remember = PACKETS_TO_REMEMBER;
    copies->is_renewed = false;
}

bool ibs_copies_examine(struct ibs_copies *copies, struct ibs_flow *flow, const struct ibs_digest *digest)
{
    uint32_t tag;
    struct ibs_recent_packet *entry = recall(copies, flow, digest, &tag);
    bool adjacent = flow->packets && flow->fingerprint == digest->fingerprint;
    struct ibs_recent_packet latest = {tag, flow->interface, flow->last_ns};
    const struct ibs_recent_packet *earlier = adjacent ? &latest : entry;

    if (flow->packets && earlier->tag && is_copy_of(copies, flow, digest, earlier, adjacent)) {
        struct ibs_flow_faults *faults = ibs_flow_faults(flow);
        faults->copies.lag_ns = ABS(digest->time_ns - earlier->time_ns);
        faults->copies.is_awaited = false;
        /* With no identification to tell them apart, a third equal packet on one interface was sent. */
        bool is_identified = flow->flags & IBS_FLOW_IDS_VARY || (flow->packets == 1 && (uint16_t)digest->fingerprint);
        if (earlier->interface == digest->interface && !is_identified) {
            entry->tag = 0;
            flow->fingerprint ^= adjacent ? ~(uint64_t)UINT16_MAX : 0;
        }
        flow->copy_score = (uint8_t)MIN(flow->copy_score + 2, HIGHEST_SCORE);
        copies->score = MIN(copies->score + 3, HIGHEST_SCORE);
        renew_memory(copies, flow->path);
        return true;
    }

    if (flow->packets && flow->interface != digest->interface)
        renew_memory(copies, flow->path);
    else if (copies->packets_to_remember)
        copies->packets_to_remember--;
    if (flow->packets && (uint16_t)flow->fingerprint != (uint16_t)digest->fingerprint)
        flow->flags |= IBS_FLOW_IDS_VARY;
    *entry = (struct ibs_recent_packet){tag, digest->interface, digest->time_ns};
    flow->fingerprint = digest->fingerprint;
    flow->interface = digest->interface;
    if (flow->copy_score && copy_is_overdue(flow->faults, digest->time_ns))
        flow->copy_score /= 2;
    copies->score -= MIN(copies->score, 2);
    return false;
}
