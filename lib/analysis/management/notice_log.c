/* One flat item for each source of notices, with enough of its recent past to know a copy. */
#include "lib/analysis/management/notice_log.h"

#include "lib/analysis/management/aging_table.h"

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

struct notice {
    struct ibs_notice_source source;
    ibs_frame_id frame;
    int64_t time_ns;
    uint32_t digest;
    enum ibs_severity severity;
};

struct ibs_notice_log {
    struct ibs_notice_totals totals;
    struct ibs_aging_table sources;
    /* In a storm the sources do not fit the cache. A Trap's verdict does not depend on its source, so the latest few
     * wait here, and theirs are fetched together. */
    struct notice backlog[IBS_AGING_BATCH];
    size_t waiting;
};

struct ibs_notice_log *ibs_notice_log_new(void)
{
    struct ibs_notice_log *log = g_new0(struct ibs_notice_log, 1);
    ibs_aging_init(&log->sources, sizeof(struct ibs_notice_source), sizeof(struct source), MAX_SOURCES);
    return log;
}

void ibs_notice_log_free(struct ibs_notice_log *log)
{
    ibs_aging_clear(&log->sources);
    g_free(log);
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
    mad->notice_digest = digest_of(mad->notice.bytes);
}

static void read_notice(const struct ibs_mad_view *mad, struct notice *notice)
{
    ibs_notice_source_of(&mad->notice, &notice->source);
    notice->frame = mad->packet->id;
    notice->time_ns = mad->time_ns;
    notice->digest = mad->notice_digest;
    notice->severity = ibs_notice_severity(&mad->notice);
}

static struct source *source_for(struct ibs_notice_log *log, const struct notice *notice)
{
    struct source *source = ibs_aging_find(&log->sources, &notice->source);
    if (source) {
        ibs_aging_keep(&log->sources, source);
        return source;
    }
    if (ibs_aging_is_full(&log->sources)) {
        struct source *idlest = ibs_aging_oldest(&log->sources);
        log->totals.unlisted += idlest->row.count;
        ibs_aging_remove(&log->sources, idlest);
    }
    source = ibs_aging_add(&log->sources, &notice->source, 0);
    source->row.first_frame = notice->frame;
    source->row.first_ns = notice->time_ns;
    return source;
}

static void count_in(struct ibs_notice_row *row, const struct notice *notice)
{
    row->count++;
    row->severity = MAX(row->severity, notice->severity);
    row->first_ns = MIN(row->first_ns, notice->time_ns);
    row->last_ns = MAX(row->last_ns, notice->time_ns);
}

static bool is_recent(int64_t then_ns, const struct notice *notice)
{
    return ABS(notice->time_ns - then_ns) < IBS_NOTICE_COPY_NS;
}

static bool was_seen_as_trap(const struct source *source, const struct notice *notice)
{
    if (!is_recent(source->trap_ns, notice))
        return false;
    for (uint32_t i = 0; i < MIN(source->trap_kinds, RECENT_TRAPS); i++)
        if (source->trap_digests[i] == notice->digest)
            return true;
    return source->trap_kinds > RECENT_TRAPS;
}

static void enter_trap(struct ibs_notice_log *log, const struct notice *notice)
{
    struct source *source = source_for(log, notice);
    count_in(&source->row, notice);
    if (!is_recent(source->trap_ns, notice))
        source->trap_kinds = 0;
    source->trap_ns = notice->time_ns;
    if (was_seen_as_trap(source, notice))
        return;
    if (source->trap_kinds < RECENT_TRAPS)
        source->trap_digests[source->trap_kinds] = notice->digest;
    source->trap_kinds++;
}

static void catch_up(struct ibs_notice_log *log)
{
    const void *keys[IBS_AGING_BATCH] = {0};
    for (size_t i = 0; i < log->waiting; i++)
        keys[i] = &log->backlog[i].source;
    ibs_aging_prefetch(&log->sources, keys, log->waiting);
    for (size_t i = 0; i < log->waiting; i++)
        enter_trap(log, &log->backlog[i]);
    log->waiting = 0;
}

static void take_trap(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    read_notice(mad, &log->backlog[log->waiting++]);
    if (log->waiting == IBS_AGING_BATCH)
        catch_up(log);
}

/* False for a copy. The SA sends a Report again, with the same ID, where the ReportResp is lost on its way. */
static bool take_report(struct ibs_notice_log *log, const struct ibs_mad_view *mad)
{
    struct notice notice;
    read_notice(mad, &notice);
    catch_up(log);
    struct source *source = source_for(log, &notice);
    uint64_t id = ibs_mad_transaction_id(mad->bytes);
    if (source->report_id == id && source->report_digest == notice.digest && is_recent(source->report_ns, &notice))
        return false;
    source->report_id = id;
    source->report_digest = notice.digest;
    source->report_ns = notice.time_ns;
    if (was_seen_as_trap(source, &notice))
        return false;
    count_in(&source->row, &notice);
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

const struct ibs_notice_totals *ibs_notice_log_totals(struct ibs_notice_log *log)
{
    catch_up(log);
    return &log->totals;
}

GPtrArray *ibs_notice_log_rows(struct ibs_notice_log *log)
{
    catch_up(log);
    return ibs_aging_sorted(&log->sources, offsetof(struct source, row), worst_first);
}
