/* Fills the open interval and hands it on. */
#include "lib/analysis/series/intervals.h"

#include <glib.h>
#include <string.h>

struct ibs_intervals {
    struct ibs_interval_options options;
    bool started;
    int64_t origin_ns;
    int64_t start_ns;  /* of the open interval, or of the last one where `rows` is empty */
    int64_t latest_ns; /* the latest start so far; before the first packet, that of the interval before the origin */
    GArray *rows;
    GArray *row_of_qp; /* uint32_t by id: 1 + its index in `rows`, or 0 */
    uint64_t late_packets;
};

struct ibs_intervals *ibs_intervals_new(const struct ibs_interval_options *options)
{
    struct ibs_intervals *intervals = g_new0(struct ibs_intervals, 1);
    intervals->options = *options;
    intervals->rows = g_array_new(FALSE, TRUE, sizeof(struct ibs_interval_row));
    intervals->row_of_qp = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    return intervals;
}

void ibs_intervals_free(struct ibs_intervals *intervals)
{
    g_array_unref(intervals->rows);
    g_array_unref(intervals->row_of_qp);
    g_free(intervals);
}

static struct ibs_interval_row *row_at(const struct ibs_intervals *intervals, size_t index)
{
    return &g_array_index(intervals->rows, struct ibs_interval_row, index);
}

static struct ibs_interval_row empty_row(const struct ibs_intervals *intervals, int64_t start_ns)
{
    return (struct ibs_interval_row){.start_ns = MAX(start_ns, 0),
                                     .length_ns = intervals->options.length_ns,
                                     .offset_ns = start_ns < 0 ? IBS_UNKNOWN : start_ns - intervals->origin_ns,
                                     .qpn = IBS_UNKNOWN};
}

static int by_hosts(const void *left, const void *right)
{
    const struct ibs_interval_row *a = left;
    const struct ibs_interval_row *b = right;
    int order = memcmp(&a->address, &b->address, sizeof a->address);
    return order ? order : memcmp(&a->peer_address, &b->peer_address, sizeof a->peer_address);
}

static int busiest_first(const void *left, const void *right)
{
    uint64_t a = ((const struct ibs_interval_row *)left)->traffic.wire_bytes;
    uint64_t b = ((const struct ibs_interval_row *)right)->traffic.wire_bytes;
    return (a < b) - (a > b);
}

static void fold_hosts(struct ibs_intervals *intervals)
{
    g_array_sort(intervals->rows, by_hosts);
    guint last = 0;
    for (guint i = 1; i < intervals->rows->len; i++) {
        if (by_hosts(row_at(intervals, last), row_at(intervals, i)) == 0)
            ibs_traffic_merge(&row_at(intervals, last)->traffic, &row_at(intervals, i)->traffic);
        else
            *row_at(intervals, ++last) = *row_at(intervals, i);
    }
    g_array_set_size(intervals->rows, last + 1);
}

/* At its first packet and again at the end, by when the QP may have been paired, or forgotten. */
static void name_row(const struct ibs_intervals *intervals, struct ibs_interval_row *row)
{
    struct ibs_qp_row qp;
    if (!row->id || row->qpn != IBS_UNKNOWN || !ibs_qps_row(intervals->options.qps, row->id, &qp))
        return;
    row->address = qp.address;
    row->peer_address = qp.peer_address;
    row->qpn = qp.qpn;
    row->peer_qpn = qp.peer_qpn;
}

static void end_interval(struct ibs_intervals *intervals)
{
    if (intervals->rows->len == 0)
        return;
    for (guint i = 0; i < intervals->rows->len; i++) {
        name_row(intervals, row_at(intervals, i));
        g_array_index(intervals->row_of_qp, uint32_t, row_at(intervals, i)->id) = 0;
    }
    if (intervals->options.grouping == IBS_BY_HOST)
        fold_hosts(intervals);
    g_array_sort(intervals->rows, busiest_first);
    intervals->options.ended(intervals->options.context, row_at(intervals, 0), intervals->rows->len);
    g_array_set_size(intervals->rows, 0);
}

static void move_to(struct ibs_intervals *intervals, int64_t time_ns)
{
    int64_t length_ns = intervals->options.length_ns;
    int64_t into_ns = (time_ns - intervals->origin_ns) % length_ns;
    end_interval(intervals);
    intervals->start_ns = time_ns - into_ns - (into_ns < 0 ? length_ns : 0);
    if (intervals->start_ns <= intervals->latest_ns)
        return;
    uint64_t empty = ((uint64_t)intervals->start_ns - (uint64_t)intervals->latest_ns) / (uint64_t)length_ns - 1;
    if (intervals->options.grouping == IBS_IN_TOTAL && empty <= IBS_MAX_EMPTY_INTERVALS) {
        for (int64_t start_ns = intervals->latest_ns + length_ns; empty-- > 0; start_ns += length_ns) {
            struct ibs_interval_row row = empty_row(intervals, start_ns);
            intervals->options.ended(intervals->options.context, &row, 1);
        }
    }
    intervals->latest_ns = intervals->start_ns;
}

static struct ibs_interval_row *row_for(struct ibs_intervals *intervals, uint32_t id)
{
    if (id >= intervals->row_of_qp->len)
        g_array_set_size(intervals->row_of_qp, id + 1);
    uint32_t *place = &g_array_index(intervals->row_of_qp, uint32_t, id);
    if (*place == 0) {
        struct ibs_interval_row row = empty_row(intervals, intervals->start_ns);
        row.id = id;
        name_row(intervals, &row);
        *place = g_array_append_val(intervals->rows, row)->len;
    }
    return row_at(intervals, *place - 1);
}

void ibs_intervals_feed(struct ibs_intervals *intervals, const struct ibs_brief *brief, bool counted)
{
    int64_t time_ns = brief->time_ns;
    int64_t length_ns = intervals->options.length_ns;
    if (!intervals->started) {
        intervals->started = true;
        intervals->origin_ns = time_ns;
        intervals->start_ns = intervals->latest_ns = time_ns - length_ns;
    }
    bool in_total = intervals->options.grouping == IBS_IN_TOTAL;
    if (!counted || !ibs_is_traffic(brief) || !(in_total || brief->qp))
        return;
    bool past = time_ns - length_ns >= intervals->start_ns;
    bool long_before = time_ns < intervals->start_ns && intervals->start_ns - time_ns > IBS_MAX_LATE_NS;
    if (past || long_before || intervals->rows->len == 0)
        move_to(intervals, time_ns);
    intervals->late_packets += time_ns < intervals->start_ns;
    ibs_traffic_add(&row_for(intervals, in_total ? 0 : brief->qp)->traffic, brief);
}

void ibs_intervals_flush(struct ibs_intervals *intervals, int64_t now_ns)
{
    if (now_ns == INT64_MAX || now_ns - IBS_MAX_LATE_NS - intervals->options.length_ns >= intervals->start_ns)
        end_interval(intervals);
}

uint64_t ibs_intervals_late_packets(const struct ibs_intervals *intervals)
{
    return intervals->late_packets;
}
