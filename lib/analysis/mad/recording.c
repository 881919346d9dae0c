#include "lib/analysis/mad/recording.h"

#include "dissectors/link.h"
#include "dissectors/transport.h"
#include "lib/base/hash.h"
#include "lib/base/memory.h"

enum {
    BUCKET_BITS = IBS_ROOM(12, 2),
    WAYS = 4,
    TRAPS_TO_EXAMINE = 1 << 12, /* each second, and after each copy */
    PSN_MASK = 0xFFFFFF,
    /* Not every sender numbers its datagrams, and one that does may send to others too. The longer a run, the further
     * ahead a PSN is taken to belong to it. */
    TELLING_RUN = 3,
    LONGEST_RUN = 1 << 12,
    REACH_OF_EACH_PACKET = 32,
};

/* A retry has a new PSN where its sender numbers them, and else follows a timeout of milliseconds at the least. */
#define COPY_NS (2 * IBS_MILLISECOND_NS)

struct ibs_recent_mad {
    uint32_t tag;
    uint16_t content, times_seen;
    int64_t time_ns;
};

void ibs_recording_clear(struct ibs_mad_recording *recording)
{
    ibs_free_aligned(recording->recent);
}

static uint64_t hash_of(const struct ibs_mad_view *mad, uint32_t qp, uint32_t psn)
{
    uint64_t hash = ibs_hash_word(0, (uint64_t)qp << 32 | psn << 8 | mad->topic.method);
    return ibs_hash_word(hash, ibs_mad_transaction_id(mad->bytes));
}

static struct ibs_recent_mad *bucket_of(const struct ibs_mad_recording *recording, uint64_t hash)
{
    return recording->recent + (hash >> (64 - BUCKET_BITS)) * WAYS;
}

void ibs_recording_expect(const struct ibs_mad_recording *recording, const struct ibs_mad_view *mad, uint32_t qp,
                          uint32_t psn)
{
    if (recording->recent)
        ibs_prefetch((uintptr_t)bucket_of(recording, hash_of(mad, qp, psn)));
}

/* The entry of the same sender, PSN, transaction ID and method, or else a new one. */
static struct ibs_recent_mad *recall(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                                     const struct ibs_mad_view *mad)
{
    const size_t size = sizeof *recording->recent * WAYS << BUCKET_BITS;
    if (!recording->recent)
        recording->recent = memset(ibs_allocate_aligned(1, size, IBS_CACHE_LINE), 0, size);
    uint32_t psn = ibs_bth_psn(packet->dissection.bytes + packet->dissection.bth);
    uint64_t hash = hash_of(mad, packet->verdict.qp, psn);
    struct ibs_recent_mad *bucket = bucket_of(recording, hash);
    uint32_t tag = (uint32_t)(hash >> 16);
    for (struct ibs_recent_mad *entry = bucket; entry < bucket + WAYS; entry++)
        if (entry->tag == tag && ABS(mad->time_ns - entry->time_ns) <= COPY_NS)
            return entry;
    memmove(bucket + 1, bucket, (WAYS - 1) * sizeof *bucket);
    *bucket = (struct ibs_recent_mad){.tag = tag};
    return bucket;
}

/* A storm that shows no copies is spared the search, which would miss the cache each time. */
static bool is_spared(struct ibs_mad_recording *recording, const struct ibs_mad_view *mad)
{
    if (!((mad->role.opens | mad->role.answers) & IBS_EXCHANGE_TRAP))
        return false;
    if (ABS(mad->time_ns - recording->counted_since_ns) >= IBS_SECOND_NS) {
        recording->counted_since_ns = mad->time_ns;
        recording->traps_without_copy = 0;
    }
    return ++recording->traps_without_copy > TRAPS_TO_EXAMINE;
}

/* Only the second of its kind can be a copy. A third, or other content, shows a sender that gives all the same numbers.
 */
bool ibs_recording_is_copy(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                           const struct ibs_mad_view *mad, uint64_t fingerprint)
{
    if (is_spared(recording, mad))
        return false;
    struct ibs_recent_mad *entry = recall(recording, packet, mad);
    uint16_t content = (uint16_t)(ibs_hash_word(0, fingerprint) >> 48);
    bool is_copy = entry->times_seen == 1 && entry->content == content;
    *entry = (struct ibs_recent_mad){entry->tag, content, entry->times_seen ? 2 : 1, mad->time_ns};
    if (is_copy)
        recording->traps_without_copy = 0;
    return is_copy;
}

/* A port's directed routes have no LID, and take their numbers in turn with its other SMPs. */
static bool may_be_of(const struct ibs_psn_run *run, uint32_t sender)
{
    return run->length && (sender == run->sender || sender == IBS_PERMISSIVE_LID || run->sender == IBS_PERMISSIVE_LID);
}

static bool is_within_reach(const struct ibs_psn_run *run, uint32_t distance)
{
    return run->length >= TELLING_RUN && (distance & PSN_MASK) <= run->length * REACH_OF_EACH_PACKET;
}

/* The lower, the better the packet fits the run. From SKIPS on, it is SKIPS plus the PSNs that it skips. */
enum {
    COMES_NEXT,
    COMES_LATE,
    SKIPS,
    NO_FIT = PSN_MASK
};

static uint32_t fit_of(const struct ibs_psn_run *run, uint32_t sender, uint32_t psn)
{
    if (psn == run->next)
        return COMES_NEXT;
    if (run->missing && is_within_reach(run, run->next - psn))
        return COMES_LATE;
    return is_within_reach(run, psn - run->next) && sender == run->sender ? SKIPS + ((psn - run->next) & PSN_MASK)
                                                                          : NO_FIT;
}

static void settle_run(struct ibs_psn_run *run, struct ibs_event_stream *events)
{
    if (run->missing)
        ibs_stream_note_gap(events, run->missing_since_ns);
    run->missing = 0;
}

void ibs_recording_follow_psn(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                              struct ibs_event_stream *events)
{
    const struct ibs_dissection *headers = &packet->dissection;
    const uint8_t *bth = headers->bytes + headers->bth;
    uint32_t sender = headers->lrh == IBS_ABSENT ? packet->verdict.qp : ibs_lrh_slid(headers->bytes + headers->lrh);
    uint32_t psn = ibs_bth_psn(bth);
    struct ibs_psn_run *runs = recording->runs[ibs_bth_dest_qp(bth) != 0];
    size_t best = IBS_PSN_RUNS - 1;
    uint32_t best_fit = NO_FIT;
    for (size_t i = 0; i < IBS_PSN_RUNS; i++) {
        if (!may_be_of(&runs[i], sender))
            continue;
        uint32_t fit = fit_of(&runs[i], sender, psn);
        best = fit < best_fit ? i : best;
        best_fit = MIN(best_fit, fit);
        if (fit == COMES_NEXT)
            break;
    }
    struct ibs_psn_run run = runs[best];
    if (best_fit == COMES_LATE) {
        runs[best].missing--;
        return;
    }
    if (best_fit == NO_FIT) {
        settle_run(&run, events);
        run.length = 0;
    } else if (best_fit > SKIPS) {
        run.missing_since_ns = run.missing ? run.missing_since_ns : events->clock.now_ns;
        run.missing += best_fit - SKIPS;
    }
    run.next = (psn + 1) & PSN_MASK;
    run.length = MIN(run.length + 1, LONGEST_RUN);
    run.sender = sender;
    if (best)
        memmove(runs + 1, runs, best * sizeof *runs);
    runs[0] = run;
}

void ibs_recording_settle(struct ibs_mad_recording *recording, struct ibs_event_stream *events, bool ended)
{
    for (size_t qp = 0; qp < G_N_ELEMENTS(recording->runs); qp++)
        for (struct ibs_psn_run *run = recording->runs[qp]; run < recording->runs[qp] + IBS_PSN_RUNS; run++)
            if (ended || events->clock.now_ns - run->missing_since_ns >= IBS_MAD_DISORDER_NS)
                settle_run(run, events);
}
