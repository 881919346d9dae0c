#include "lib/analysis/pause/pauses.h"

#include "dissectors/link.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

/* PFC pauses now and then in a healthy lossless fabric. */
enum {
    BITS_PER_QUANTUM = 512,
    HEAVY_PAUSE_PERCENT = 1
};

struct entry {
    struct ibs_pause_row row;
    uint32_t hash;
    int64_t last_ns;
    uint64_t last_pause_ns; /* what the latest frame asked for */
    /* Paused time is judged second by second, so that hours of health do not hide a storm. */
    struct spell {
        ibs_frame_id frame;
        int64_t time_ns, start_ns;
        uint64_t paused_ns;
        bool is_heavy;
    } spell;
    bool was_heavy;
};

struct ibs_pauses {
    struct ibs_event_stream *events;
    double link_gbps;
    uint64_t seed;
    GPtrArray *entries;
    GHashTable *index;
};

static unsigned entry_hash(const void *entry)
{
    return ((const struct entry *)entry)->hash;
}

static int entries_equal(const void *left, const void *right)
{
    const struct ibs_pause_row *a = left;
    const struct ibs_pause_row *b = right;
    return a->priority == b->priority && memcmp(&a->sender, &b->sender, sizeof a->sender) == 0;
}

struct ibs_pauses *ibs_pauses_new(struct ibs_event_stream *events, double link_gbps)
{
    struct ibs_pauses *pauses = g_new(struct ibs_pauses, 1);
    *pauses = (struct ibs_pauses){events, link_gbps > 0 ? link_gbps : IBS_DEFAULT_LINK_GBPS, ibs_hash_seed(),
                                  g_ptr_array_new_with_free_func(g_free), g_hash_table_new(entry_hash, entries_equal)};
    return pauses;
}

void ibs_pauses_free(struct ibs_pauses *pauses)
{
    g_hash_table_unref(pauses->index);
    g_ptr_array_unref(pauses->entries);
    g_free(pauses);
}

size_t ibs_pauses_count(const struct ibs_pauses *pauses)
{
    return pauses->entries->len;
}

const struct ibs_pause_row *ibs_pauses_at(const struct ibs_pauses *pauses, size_t index)
{
    return pauses->entries->pdata[index];
}

double ibs_pauses_link_gbps(const struct ibs_pauses *pauses)
{
    return pauses->link_gbps;
}

enum {
    PAUSED_NS
};

static void append_paused_time(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append(text, "stopped its link partner for ");
    ibs_append_duration(text, (int64_t)evidence->sums[PAUSED_NS]);
    g_string_append_printf(text, ", if the link runs at %g Gb/s", ibs_pauses_link_gbps(evidence->details));
}

static void tell_pauses(GString *text, const struct ibs_evidence *evidence)
{
    if (evidence->role == IBS_ESCALATION) {
        append_paused_time(g_string_append(text, "it "), evidence);
        return;
    }
    ibs_append_count(text, evidence->count, "pause");
    if (evidence->sums[PAUSED_NS])
        ibs_append_duration(g_string_append(text, ", "), (int64_t)evidence->sums[PAUSED_NS]);
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(text, whole->total.count, "pause request");
    append_paused_time(g_string_append(text, "; the worst sender and priority "), &whole->worst[0]);
}

static uint64_t weigh_time(const struct ibs_evidence *evidence)
{
    return evidence->sums[PAUSED_NS];
}

static const struct ibs_diagnosis paused = {IBS_FINDING_PFC_PAUSE, tell_pauses, sum_up, .weigh = weigh_time};

static void tell(struct ibs_pauses *pauses, const struct entry *entry, enum ibs_evidence_role role,
                 const struct spell *span)
{
    struct ibs_subject subject = {IBS_ABOUT_PRIORITY, .priority = {entry->row.sender, entry->row.priority}};
    struct ibs_evidence evidence = ibs_evidence_of(&paused, &subject, span->frame, span->time_ns);
    evidence.role = role;
    evidence.severity = role == IBS_ESCALATION ? IBS_WARNING : evidence.severity;
    evidence.count = role == IBS_NEWS;
    evidence.sums[PAUSED_NS] = span->paused_ns;
    evidence.details = pauses;
    ibs_stream_tell_evidence(pauses->events, &evidence);
}

static void escalate_if_heavy(struct ibs_pauses *pauses, struct entry *entry, int64_t duration_ns)
{
    if (entry->spell.is_heavy || entry->spell.paused_ns < (uint64_t)duration_ns / 100 * HEAVY_PAUSE_PERCENT)
        return;
    entry->was_heavy = entry->spell.is_heavy = true;
    tell(pauses, entry, IBS_ESCALATION, &entry->spell);
}

/* How long a pause lasted is known only at the sender's next frame. */
static void end_pause(struct ibs_pauses *pauses, struct entry *entry, uint64_t since_ns)
{
    uint64_t lasted_ns = MIN(since_ns, entry->last_pause_ns);
    entry->row.paused_ns -= entry->last_pause_ns - lasted_ns;
    if (!lasted_ns)
        return;
    entry->spell.paused_ns += lasted_ns;
    tell(pauses, entry, IBS_ADDENDUM, &(struct spell){.paused_ns = lasted_ns});
    escalate_if_heavy(pauses, entry, IBS_SECOND_NS);
}

static struct entry *entry_for(struct ibs_pauses *pauses, const struct ibs_packet *packet, int priority)
{
    struct entry wanted = {.row = {.priority = priority, .first_frame = packet->id}};
    struct ibs_address destination;
    ibs_dissection_addresses(&packet->dissection, &wanted.row.sender, &destination);
    wanted.hash =
        (uint32_t)(ibs_hash_bytes(pauses->seed ^ (uint8_t)priority, &wanted.row.sender, sizeof destination) >> 32);
    struct entry *entry = g_hash_table_lookup(pauses->index, &wanted);
    if (entry || pauses->entries->len == IBS_MAX_PAUSE_ROWS)
        return entry;
    entry = g_memdup2(&wanted, sizeof wanted);
    g_ptr_array_add(pauses->entries, entry);
    g_hash_table_add(pauses->index, entry);
    return entry;
}

static bool count_frame(struct ibs_pauses *pauses, struct ibs_packet *packet, int priority, uint32_t quanta,
                        struct ibs_error *error)
{
    struct entry *entry = entry_for(pauses, packet, priority);
    if (!entry)
        return ibs_fail(error, IBS_FAULT_DAMAGED,
                        "pause frames from more than %d senders and priorities, which is the "
                        "limit: drop them with -f 'not ether proto 0x8808'",
                        IBS_MAX_PAUSE_ROWS);
    int64_t now_ns = packet->frame.time_ns;
    end_pause(pauses, entry, (uint64_t)ibs_elapsed_ns(entry->last_ns, now_ns));
    entry->last_ns = now_ns;
    entry->last_pause_ns = (uint64_t)(quanta * BITS_PER_QUANTUM / ibs_pauses_link_gbps(pauses));
    entry->row.paused_ns += entry->last_pause_ns;
    entry->row.quanta += quanta;
    entry->row.pauses += quanta != 0;
    entry->row.resumes += quanta == 0;
    if (!quanta)
        return true;

    struct spell from_here = {.frame = packet->id, .time_ns = now_ns, .start_ns = pauses->events->clock.now_ns};
    if (!entry->spell.frame || from_here.start_ns - entry->spell.start_ns >= IBS_SECOND_NS)
        entry->spell = from_here;
    ibs_finding_set_add(&packet->verdict.findings, IBS_FINDING_PFC_PAUSE);
    tell(pauses, entry, IBS_NEWS, &from_here);
    return true;
}

bool ibs_pauses_feed(struct ibs_pauses *pauses, struct ibs_packet *packet, struct ibs_error *error)
{
    const uint8_t *control = packet->dissection.bytes + packet->dissection.control;
    if (packet->dissection.content == IBS_CONTENT_PAUSE)
        return count_frame(pauses, packet, IBS_ALL_PRIORITIES, ibs_pause_quanta(control), error);
    for (uint32_t priority = 0; priority < IBS_PRIORITIES; priority++)
        if (ibs_pfc_priorities(control) >> priority & 1 &&
            !count_frame(pauses, packet, (int)priority, ibs_pfc_quanta(control, priority), error))
            return false;
    return true;
}

void ibs_pauses_finish(struct ibs_pauses *pauses, int64_t duration_ns)
{
    for (guint i = 0; i < pauses->entries->len; i++) {
        struct entry *entry = pauses->entries->pdata[i];
        end_pause(pauses, entry, UINT64_MAX);
        entry->spell.paused_ns = entry->row.paused_ns;
        if (entry->row.pauses && !entry->was_heavy)
            escalate_if_heavy(pauses, entry, duration_ns);
    }
}
