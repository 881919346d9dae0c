#include "lib/analysis/mad/recording.h"

#include "dissectors/link.h"
#include "dissectors/transport.h"
#include "lib/base/hash.h"

enum {
    BUCKET_BITS = 12,
    WAYS = 4,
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
    uint16_t content, sightings;
    int64_t time_ns;
};

void ibs_recording_clear(struct ibs_mad_recording *recording)
{
    g_free(recording->recent);
}

/* The entry of the same sender, PSN, transaction ID and method, or else a new one. */
static struct ibs_recent_mad *recall(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                                     const struct ibs_mad_view *mad)
{
    if (!recording->recent)
        recording->recent = g_new0(struct ibs_recent_mad, WAYS << BUCKET_BITS);
    uint32_t psn = ibs_bth_psn(packet->dissection.bytes + packet->dissection.bth);
    uint64_t hash = ibs_hash_word(0, (uint64_t)packet->verdict.qp << 32 | psn << 8 | mad->topic.method);
    hash = ibs_hash_word(hash, ibs_mad_transaction_id(mad->bytes));
    struct ibs_recent_mad *bucket = recording->recent + (hash >> (64 - BUCKET_BITS)) * WAYS;
    uint32_t tag = (uint32_t)(hash >> 16);
    for (struct ibs_recent_mad *entry = bucket; entry < bucket + WAYS; entry++)
        if (entry->tag == tag && ABS(mad->time_ns - entry->time_ns) <= COPY_NS)
            return entry;
    memmove(bucket + 1, bucket, (WAYS - 1) * sizeof *bucket);
    *bucket = (struct ibs_recent_mad){.tag = tag};
    return bucket;
}

/* Only the second sighting can be a copy. A third, or other content, shows a sender that gives all the same numbers. */
bool ibs_recording_is_copy(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                           const struct ibs_mad_view *mad, uint64_t fingerprint)
{
    struct ibs_recent_mad *entry = recall(recording, packet, mad);
    uint16_t content = (uint16_t)(ibs_hash_word(0, fingerprint) >> 48);
    bool is_copy = entry->sightings == 1 && entry->content == content;
    *entry = (struct ibs_recent_mad){entry->tag, content, entry->sightings ? 2 : 1, mad->time_ns};
    return is_copy;
}

/* How many PSNs are missing if the packet belongs to the run, or UINT32_MAX. A port's directed routes have no LID, and
 * take their numbers in turn with its other SMPs. */
static uint32_t skipped_in(const struct ibs_psn_run *run, uint32_t sender, uint32_t psn)
{
    uint32_t skipped = (psn - run->next) & PSN_MASK;
    if (!skipped && run->length &&
        (sender == run->sender || sender == IBS_PERMISSIVE_LID || run->sender == IBS_PERMISSIVE_LID))
        return 0;
    bool belongs = sender == run->sender && run->length >= TELLING_RUN && skipped <= run->length * REACH_OF_EACH_PACKET;
    return belongs ? skipped : UINT32_MAX;
}

bool ibs_recording_skips_psns(struct ibs_mad_recording *recording, const struct ibs_packet *packet)
{
    const struct ibs_dissection *headers = &packet->dissection;
    const uint8_t *bth = headers->bytes + headers->bth;
    uint32_t sender = headers->lrh == IBS_ABSENT ? packet->verdict.qp : ibs_lrh_slid(headers->bytes + headers->lrh);
    uint32_t psn = ibs_bth_psn(bth);
    struct ibs_psn_run *runs = recording->runs[ibs_bth_dest_qp(bth) != 0];
    size_t nearest = IBS_PSN_RUNS - 1;
    uint32_t fewest = UINT32_MAX;
    for (size_t i = 0; i < IBS_PSN_RUNS && fewest; i++) {
        uint32_t skipped = skipped_in(&runs[i], sender, psn);
        nearest = skipped < fewest ? i : nearest;
        fewest = MIN(fewest, skipped);
    }
    bool is_new = fewest == UINT32_MAX;
    uint32_t length = is_new ? 1 : MIN(runs[nearest].length + 1, LONGEST_RUN);
    memmove(runs + 1, runs, nearest * sizeof *runs);
    runs[0] = (struct ibs_psn_run){(psn + 1) & PSN_MASK, length, sender};
    return fewest && !is_new;
}
