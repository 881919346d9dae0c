/* One flat item for each source of notices, with enough of its recent past to know a copy. */
#include "lib/analysis/mad/notice_log.h"

#include "lib/analysis/mad/trap_finding.h"
#include "lib/base/aging_table.h"

enum {
    MAX_SOURCES = 1 << 17,
    RECENT_TRAPS = 4
};

struct source {
    struct ibs_notice_row row; /* starts with the key */
    int64_t trap_ns;           /* of the latest Trap */
    uint32_t trap_kinds; /* different notices in the current burst of Traps; RECENT_TRAPS + 1: more than are kept */
    uint32_t trap_digests[RECENT_TRAPS];
    uint32_t report_digest; /* these four are of the latest Report that counted */
    uint32_t subscriber;    /* a hash of its address */
    uint64_t report_id;
    int64_t report_ns;
};

struct ibs_notice_log {
    struct ibs_notice_totals totals;
    struct ibs_aging_table sources;
    const struct ibs_event_stream *events;
};

struct ibs_notice_log *ibs_notice_log_new(const struct ibs_event_stream *events)
{
    struct ibs_notice_log *log = g_new0(struct ibs_notice_log, 1);
    log->events = events;
    ibs_aging_init(&log->sources, sizeof(struct ibs_notice_source), sizeof(struct source), MAX_SOURCES);
    return log;
}

void ibs_notice_log_free(struct ibs_notice_log *log)
{
    ibs_aging_clear(&log->sources);
    g_free(log);
}

void ibs_notice_log_expect(struct ibs_notice_log *log, const struct ibs_notice_view *notice)
{
    ibs_aging_expect(&log->sources, notice->source_hash);
}

static struct source *source_for(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    const struct ibs_notice_view *notice = &mad->notice;
    struct source *source = ibs_aging_find_hashed(&log->sources, &notice->source, notice->source_hash);
    if (source) {
        ibs_aging_keep(&log->sources, source);
        return source;
    }
    if (ibs_aging_is_full(&log->sources)) {
        struct source *idlest = ibs_aging_oldest(&log->sources);
        log->totals.unlisted += idlest->row.count;
        ibs_add_trap_evidence(log->events->fabric, log->events->cases, &idlest->row);
        ibs_aging_remove(&log->sources, idlest);
    }
    source = ibs_aging_add_hashed(&log->sources, &notice->source, notice->source_hash, 0);
    source->row.first_frame = mad->packet->id;
    source->row.first_ns = mad->time_ns;
    return source;
}

static void count_in(struct ibs_notice_row *row, const struct ibs_mad_view *mad)
{
    row->count++;
    row->severity = MAX(row->severity, mad->notice.severity);
    row->first_ns = MIN(row->first_ns, mad->time_ns);
    row->last_ns = MAX(row->last_ns, mad->time_ns);
}

static bool is_recent(int64_t then_ns, const struct ibs_mad_view *mad)
{
    return ABS(mad->time_ns - then_ns) < IBS_NOTICE_COPY_NS;
}

static bool was_seen_as_trap(const struct source *source, const struct ibs_mad_view *mad)
{
    if (!is_recent(source->trap_ns, mad))
        return false;
    for (uint32_t i = 0; i < MIN(source->trap_kinds, RECENT_TRAPS); i++)
        if (source->trap_digests[i] == mad->notice.digest)
            return true;
    return source->trap_kinds > RECENT_TRAPS;
}

static void take_trap(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    struct source *source = source_for(log, mad);
    count_in(&source->row, mad);
    if (!is_recent(source->trap_ns, mad))
        source->trap_kinds = 0;
    source->trap_ns = mad->time_ns;
    if (was_seen_as_trap(source, mad))
        return;
    if (source->trap_kinds < RECENT_TRAPS)
        source->trap_digests[source->trap_kinds] = mad->notice.digest;
    source->trap_kinds++;
}

/* False for a copy. The SA sends a Report again, with the same ID, where the ReportResp is lost on its way. It also
 * sends one to each subscriber, so while a notice repeats, the Reports to one of them count. */
static bool take_report(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    struct source *source = source_for(log, mad);
    uint64_t id = ibs_mad_transaction_id(mad->bytes);
    uint32_t subscriber = (uint32_t)(ibs_hash_bytes(0, &mad->destination, sizeof mad->destination) >> 32);
    if (is_recent(source->report_ns, mad) && (source->subscriber != subscriber || source->report_id == id) &&
        source->report_digest == mad->notice.digest)
        return false;
    source->subscriber = subscriber;
    source->report_id = id;
    source->report_digest = mad->notice.digest;
    source->report_ns = mad->time_ns;
    if (was_seen_as_trap(source, mad))
        return false;
    count_in(&source->row, mad);
    return true;
}

void ibs_notice_log_feed(struct ibs_notice_log *log, const struct ibs_mad_view *mad, bool resent)
{
    if (mad->topic.method == IBS_METHOD_REPORT_RESP)
        return;
    bool is_new = !resent && mad->topic.method != IBS_METHOD_TRAP_REPRESS;
    if (is_new && mad->topic.method == IBS_METHOD_TRAP)
        take_trap(log, mad);
    else if (is_new)
        is_new = take_report(log, mad);
    mad->packet->verdict.marks |= is_new ? IBS_MARK_NOTICE : IBS_MARK_NOTICE_COPY;
    ++*(is_new ? &log->totals.notices : &log->totals.copies);
}

static int worst_first(const void *left, const void *right)
{
    const struct ibs_notice_row *a = *(const struct ibs_notice_row *const *)left;
    const struct ibs_notice_row *b = *(const struct ibs_notice_row *const *)right;
    if (a->severity != b->severity)
        return ibs_order(b->severity, a->severity);
    return a->count != b->count ? ibs_order(b->count, a->count) : ibs_order(a->first_frame, b->first_frame);
}

const struct ibs_notice_totals *ibs_notice_log_totals(const struct ibs_notice_log *log)
{
    return &log->totals;
}

GPtrArray *ibs_notice_log_rows(const struct ibs_notice_log *log)
{
    return ibs_aging_sorted(&log->sources, offsetof(struct source, row), worst_first);
}

void ibs_notice_log_add_evidence(const struct ibs_notice_log *log, struct ibs_cases *cases)
{
    for (struct source *source = ibs_aging_oldest(&log->sources); source;
         source = ibs_aging_newer(&log->sources, source))
        ibs_add_trap_evidence(log->events->fabric, cases, &source->row);
}
