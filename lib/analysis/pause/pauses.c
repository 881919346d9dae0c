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
    ibs_frame_id first_pause;
    int64_t last_ns;
    uint64_t last_pause_ns; /* what the latest frame asked for */
};

struct ibs_pauses {
    const struct ibs_analysis_options *options;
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

struct ibs_pauses *ibs_pauses_new(const struct ibs_analysis_options *options)
{
    struct ibs_pauses *pauses = g_new(struct ibs_pauses, 1);
    *pauses = (struct ibs_pauses){options, ibs_hash_seed(), g_ptr_array_new_with_free_func(g_free),
                                  g_hash_table_new(entry_hash, entries_equal)};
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
    return pauses->options->link_gbps > 0 ? pauses->options->link_gbps : IBS_DEFAULT_LINK_GBPS;
}

static void append_sender(GString *text, const struct ibs_pause_row *row)
{
    ibs_append_address(text, &row->sender);
    if (row->priority != IBS_ALL_PRIORITIES)
        g_string_append_printf(text, " priority %d", row->priority);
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
    uint64_t since_ns = (uint64_t)MAX(now_ns - entry->last_ns, 0);
    if (since_ns < entry->last_pause_ns)
        entry->row.paused_ns -= entry->last_pause_ns - since_ns;
    entry->last_ns = now_ns;
    entry->last_pause_ns = (uint64_t)(quanta * BITS_PER_QUANTUM / ibs_pauses_link_gbps(pauses));
    entry->row.paused_ns += entry->last_pause_ns;
    entry->row.quanta += quanta;
    entry->row.pauses += quanta != 0;
    entry->row.resumes += quanta == 0;
    if (!quanta)
        return true;

    if (!entry->first_pause)
        entry->first_pause = packet->id;
    packet->verdict.findings |= 1U << IBS_FINDING_PFC_PAUSE;
    if (pauses->options->listener.sighted) {
        g_autoptr(GString) subject = g_string_new(NULL);
        append_sender(subject, &entry->row);
        ibs_listener_tell(&pauses->options->listener, IBS_FINDING_PFC_PAUSE, packet->id, now_ns, subject->str,
                          "it asked its link partner to pause");
    }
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

static int longest_first(const void *left, const void *right)
{
    const struct ibs_pause_row *a = *(struct ibs_pause_row *const *)left;
    const struct ibs_pause_row *b = *(struct ibs_pause_row *const *)right;
    return (a->paused_ns < b->paused_ns) - (a->paused_ns > b->paused_ns);
}

void ibs_pauses_findings(const struct ibs_pauses *pauses, int64_t duration_ns, GPtrArray *findings)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    struct ibs_pause_row total = {.first_frame = UINT64_MAX};
    for (unsigned i = 0; i < pauses->entries->len; i++) {
        struct entry *entry = pauses->entries->pdata[i];
        struct ibs_pause_row *row = &entry->row;
        if (!row->pauses)
            continue;
        g_ptr_array_add(rows, row);
        total.pauses += row->pauses;
        total.paused_ns = MAX(total.paused_ns, row->paused_ns);
        total.first_frame = MIN(total.first_frame, entry->first_pause);
    }
    if (!rows->len)
        return;

    g_autoptr(GString) text = g_string_new(NULL);
    ibs_append_count(text, total.pauses, "pause request");
    ibs_append(text, "; the worst sender and priority stopped its link partner for ");
    ibs_append_duration(text, (int64_t)total.paused_ns);
    struct ibs_finding *finding =
        ibs_findings_add(findings, IBS_FINDING_PFC_PAUSE, total.first_frame, total.pauses,
                         "%s, if the link runs at %g Gb/s", text->str, ibs_pauses_link_gbps(pauses));
    if (total.paused_ns >= (uint64_t)duration_ns / 100 * HEAVY_PAUSE_PERCENT)
        finding->severity = IBS_WARNING;

    g_ptr_array_sort(rows, longest_first);
    for (unsigned i = 0; i < rows->len; i++) {
        const struct ibs_pause_row *row = rows->pdata[i];
        g_string_truncate(text, 0);
        append_sender(text, row);
        ibs_append(text, ": ");
        ibs_append_count(text, row->pauses, "pause");
        ibs_append(text, ", ");
        ibs_append_duration(text, (int64_t)row->paused_ns);
        ibs_finding_add_subject(finding, "%s", text->str);
    }
}
