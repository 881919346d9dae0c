/* One flat item for each source of notices, with enough of its recent past to know a copy. */
#include "lib/analysis/management/notice_log.h"

enum {
    MAX_SOURCES = 1 << 17,
    RECENT_TRAPS = 4
};

struct source {
    struct ibs_notice_row row;  /* starts with the key */
    int64_t trap_ns, report_ns; /* the latest of each */
    uint64_t report_id;
    uint32_t report_digest;
    uint32_t trap_kinds; /* different notices in the current burst of Traps; RECENT_TRAPS + 1: more than are kept */
    uint32_t trap_digests[RECENT_TRAPS];
};

void ibs_notice_log_init(struct ibs_notice_log *log)
{
    ibs_aging_init(&log->sources, sizeof(struct ibs_notice_source), sizeof(struct source), MAX_SOURCES);
}

void ibs_notice_log_clear(struct ibs_notice_log *log)
{
    ibs_aging_clear(&log->sources);
}

/* Leaves out the toggle, the count and the issuer's GID, in which a copy may differ. */
static uint32_t digest_of(const uint8_t *notice)
{
    uint64_t sum = ibs_hash_word(0, ibs_le64(notice)) + ibs_hash_word(1, ibs_be64(notice + sizeof sum) << 16);
    for (size_t offset = 2 * sizeof sum; offset < IBS_SMP_NOTICE_SIZE; offset += sizeof sum)
        sum += ibs_hash_word(offset * UINT64_C(0x9E3779B97F4A7C15), ibs_le64(notice + offset));
    return (uint32_t)(sum >> 32);
}

void ibs_find_notice(struct ibs_mad_view *mad)
{
    uint32_t method = mad->topic.method;
    mad->has_notice = (method == IBS_METHOD_TRAP || method == IBS_METHOD_TRAP_REPRESS || method == IBS_METHOD_REPORT ||
                       method == IBS_METHOD_REPORT_RESP) &&
                      ibs_mad_notice(mad->bytes, mad->size, &mad->notice) && mad->notice.size >= IBS_SMP_NOTICE_SIZE;
    if (!mad->has_notice)
        return;
    ibs_notice_source_of(&mad->notice, &mad->notice_source);
    mad->notice_digest = digest_of(mad->notice.bytes);
}

void ibs_notice_log_prefetch(const struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    if (mad->topic.method == IBS_METHOD_TRAP)
        ibs_aging_prefetch(&log->sources, &mad->notice_source);
}

static struct source *source_for(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    struct source *source = ibs_aging_find(&log->sources, &mad->notice_source);
    if (source) {
        ibs_aging_keep(&log->sources, source);
        return source;
    }
    if (ibs_aging_is_full(&log->sources)) {
        struct source *idlest = ibs_aging_oldest(&log->sources);
        log->totals.unlisted += idlest->row.count;
        ibs_aging_remove(&log->sources, idlest);
    }
    source = ibs_aging_add(&log->sources, &mad->notice_source, mad->now_ns);
    source->row.first_frame = mad->packet->id;
    source->row.first_ns = mad->time_ns;
    return source;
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
        if (source->trap_digests[i] == mad->notice_digest)
            return true;
    return source->trap_kinds > RECENT_TRAPS;
}

static void remember_trap(struct source *source, const struct ibs_mad_view *mad)
{
    if (!is_recent(source->trap_ns, mad))
        source->trap_kinds = 0;
    source->trap_ns = mad->time_ns;
    if (was_seen_as_trap(source, mad))
        return;
    if (source->trap_kinds < RECENT_TRAPS)
        source->trap_digests[source->trap_kinds] = mad->notice_digest;
    source->trap_kinds++;
}

/* The SA sends a Report again, with the same ID, where the ReportResp is lost on its way. */
static bool report_is_copy(struct source *source, const struct ibs_mad_view *mad)
{
    uint64_t id = ibs_mad_transaction_id(mad->bytes);
    if (source->report_id == id && source->report_digest == mad->notice_digest && is_recent(source->report_ns, mad))
        return true;
    source->report_id = id;
    source->report_digest = mad->notice_digest;
    source->report_ns = mad->time_ns;
    return was_seen_as_trap(source, mad);
}

static bool take_notice(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    struct source *source = source_for(log, mad);
    if (mad->topic.method == IBS_METHOD_TRAP)
        remember_trap(source, mad);
    else if (report_is_copy(source, mad))
        return false;
    struct ibs_notice_row *row = &source->row;
    enum ibs_severity severity = ibs_notice_severity(&mad->notice);
    row->count++;
    row->severity = MAX(row->severity, severity);
    row->first_ns = MIN(row->first_ns, mad->time_ns);
    row->last_ns = MAX(row->last_ns, mad->time_ns);
    return true;
}

void ibs_notice_log_feed(struct ibs_notice_log *log, const struct ibs_mad_view *mad, bool resent)
{
    if (mad->topic.method == IBS_METHOD_REPORT_RESP)
        return;
    bool is_new = !resent && mad->topic.method != IBS_METHOD_TRAP_REPRESS && take_notice(log, mad);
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

GPtrArray *ibs_notice_log_rows(const struct ibs_notice_log *log)
{
    return ibs_aging_sorted(&log->sources, offsetof(struct source, row), worst_first);
}
