/* Scores every requester, and samples the few that score highest. */
#include "lib/analysis/series/traces.h"

#include "dissectors/transport.h"
#include "lib/analysis/series/traffic.h"

enum {
    TRACED = 32,
    RING = 1 << 16,
    PSN_BITS = 24,
};

/* A trouble outweighs any number of good packets. */
struct score {
    uint64_t trouble, packets;
};

struct requester {
    struct score score;
    int64_t psn;
    uint64_t latest; /* the number of its latest point in the ring, from 1 */
    uint32_t place;  /* 1 + its index among the traced, or 0 */
};

/* Every `stride`th point, and the latest. */
struct sample {
    uint64_t seen, stride;
    size_t count;
    struct ibs_point points[IBS_POINTS_OF_A_KIND], latest;
};

struct traced {
    uint32_t qp;
    struct sample samples[IBS_POINT_KINDS];
    size_t close_count, close_limit;
    struct ibs_point close[2 * IBS_POINTS_BESIDE_TROUBLE];
};

struct ibs_traces {
    GArray *requesters; /* by id */
    struct score least; /* no traced QP scores less */
    size_t count;
    struct traced traced[TRACED];
    uint64_t points;
    struct {
        struct ibs_point point;
        uint64_t previous; /* of the same requester */
    } ring[RING];
    const struct ibs_point *recalled[RING];
};

struct ibs_traces *ibs_traces_new(void)
{
    struct ibs_traces *traces = g_new0(struct ibs_traces, 1);
    traces->requesters = g_array_new(FALSE, TRUE, sizeof(struct requester));
    return traces;
}

void ibs_traces_free(struct ibs_traces *traces)
{
    g_array_unref(traces->requesters);
    g_free(traces);
}

static struct requester *requester_of(const struct ibs_traces *traces, uint32_t id)
{
    return &g_array_index(traces->requesters, struct requester, id);
}

static int compare_scores(struct score a, struct score b)
{
    if (a.trouble != b.trouble)
        return a.trouble < b.trouble ? -1 : 1;
    return (a.packets > b.packets) - (a.packets < b.packets);
}

/* By a margin, so that near equals do not keep taking each other's place. */
static bool displaces(struct score newcomer, struct score holder)
{
    if (holder.trouble > 0)
        return newcomer.trouble > holder.trouble + holder.trouble / 2;
    return newcomer.trouble > 0 || newcomer.packets > 2 * holder.packets;
}

static void sample(struct traced *traced, const struct ibs_point *point)
{
    struct sample *sample = &traced->samples[point->kind];
    sample->latest = *point;
    sample->stride = MAX(sample->stride, 1);
    if (sample->seen++ % sample->stride != 0)
        return;
    if (sample->count == IBS_POINTS_OF_A_KIND) {
        sample->count /= 2;
        sample->stride *= 2;
        for (size_t i = 0; i < sample->count; i++)
            sample->points[i] = sample->points[2 * i];
    }
    sample->points[sample->count++] = *point;
}

/* Until the first trouble, `close` is a ring of the latest points; then it fills up. */
static void take(struct traced *traced, const struct ibs_point *point)
{
    sample(traced, point);
    if (traced->close_limit == 0 && point->kind >= IBS_POINT_OUT_OF_ORDER) {
        traced->close_count = MIN(traced->close_count, IBS_POINTS_BESIDE_TROUBLE);
        traced->close_limit = traced->close_count + IBS_POINTS_BESIDE_TROUBLE;
    }
    if (traced->close_limit == 0)
        traced->close[traced->close_count++ % IBS_POINTS_BESIDE_TROUBLE] = *point;
    else if (traced->close_count < traced->close_limit)
        traced->close[traced->close_count++] = *point;
}

static void start_tracing(struct ibs_traces *traces, uint32_t id, size_t place)
{
    struct traced *traced = &traces->traced[place];
    traced->qp = id;
    traced->close_count = traced->close_limit = 0;
    for (struct sample *sample = traced->samples; sample < traced->samples + IBS_POINT_KINDS; sample++)
        sample->seen = sample->stride = sample->count = 0;
    requester_of(traces, id)->place = (uint32_t)place + 1;

    size_t count = 0;
    uint64_t number = requester_of(traces, id)->latest;
    for (; number > 0 && traces->points - number < RING; number = traces->ring[number % RING].previous)
        traces->recalled[count++] = &traces->ring[number % RING].point;
    while (count > 0)
        take(traced, traces->recalled[--count]);
}

static void contend(struct ibs_traces *traces, uint32_t id)
{
    struct score score = requester_of(traces, id)->score;
    if (traces->count < TRACED) {
        start_tracing(traces, id, traces->count++);
        return;
    }
    if (!displaces(score, traces->least))
        return;
    struct requester *weakest = requester_of(traces, traces->traced[0].qp);
    for (size_t place = 1; place < TRACED; place++) {
        struct requester *holder = requester_of(traces, traces->traced[place].qp);
        if (compare_scores(holder->score, weakest->score) < 0)
            weakest = holder;
    }
    traces->least = weakest->score;
    if (displaces(score, weakest->score)) {
        start_tracing(traces, id, weakest->place - 1);
        weakest->place = 0;
    }
}

static enum ibs_point_kind kind_of(uint32_t marks, bool request)
{
    if (marks & IBS_MARK_RNR_NAK)
        return IBS_POINT_RNR_NAK;
    if (marks & IBS_MARK_NAK)
        return IBS_POINT_NAK;
    if (!request)
        return IBS_POINT_RESPONSE;
    if (marks & IBS_MARK_RETRANSMISSION)
        return IBS_POINT_RETRANSMISSION;
    return marks & (IBS_MARK_PSN_GAP | IBS_MARK_REORDERED) ? IBS_POINT_OUT_OF_ORDER : IBS_POINT_REQUEST;
}

static void advance(struct requester *requester, uint32_t psn, enum ibs_point_kind kind)
{
    static const uint64_t trouble[IBS_POINT_KINDS] = {
        [IBS_POINT_OUT_OF_ORDER] = 1, [IBS_POINT_RETRANSMISSION] = 16, [IBS_POINT_RNR_NAK] = 16, [IBS_POINT_NAK] = 64};
    int64_t step = (psn - requester->psn) & IBS_PSN_MASK;
    bool back = requester->score.packets > 0 && step > IBS_PSN_MASK / 2;
    requester->psn += back ? step - (1 << PSN_BITS) : step;
    requester->score.packets++;
    requester->score.trouble += trouble[kind];
}

void ibs_traces_feed(struct ibs_traces *traces, const struct ibs_brief *brief)
{
    uint32_t id = ibs_is_traffic(brief) ? brief->requester : 0;
    if (id == 0)
        return;
    if (id >= traces->requesters->len)
        g_array_set_size(traces->requesters, id + 1);
    struct requester *requester = requester_of(traces, id);
    enum ibs_point_kind kind = kind_of(brief->marks, brief->is_request);
    advance(requester, brief->psn, kind);

    struct ibs_point point = {brief->time_ns, requester->psn, brief->frame, kind};
    size_t slot = ++traces->points % RING;
    traces->ring[slot].point = point;
    traces->ring[slot].previous = requester->latest;
    requester->latest = traces->points;
    if (requester->place)
        take(&traces->traced[requester->place - 1], &point);
    else
        contend(traces, id);
}

static int by_frame(const void *left, const void *right)
{
    ibs_frame_id a = ((const struct ibs_point *)left)->frame;
    ibs_frame_id b = ((const struct ibs_point *)right)->frame;
    return (a > b) - (a < b);
}

static GArray *points_of(const struct traced *traced)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct ibs_point));
    if (traced->close_limit)
        g_array_append_vals(points, traced->close, (guint)traced->close_count);
    for (const struct sample *sample = traced->samples; sample < traced->samples + IBS_POINT_KINDS; sample++) {
        g_array_append_vals(points, sample->points, (guint)sample->count);
        g_array_append_vals(points, &sample->latest, sample->seen > 0);
    }
    g_array_sort(points, by_frame);
    struct ibs_point *point = (struct ibs_point *)points->data;
    guint kept = 0;
    for (guint i = 0; i < points->len; i++)
        if (kept == 0 || point[i].frame != point[kept - 1].frame)
            point[kept++] = point[i];
    return g_array_set_size(points, kept);
}

static int worst_first(const void *a, const void *b, void *traces)
{
    return compare_scores(requester_of(traces, ((const struct ibs_trace *)b)->qp)->score,
                          requester_of(traces, ((const struct ibs_trace *)a)->qp)->score);
}

static void clear_trace(void *trace)
{
    g_array_unref(((struct ibs_trace *)trace)->points);
}

GArray *ibs_traces_worst(const struct ibs_traces *traces)
{
    GArray *worst = g_array_new(FALSE, FALSE, sizeof(struct ibs_trace));
    g_array_set_clear_func(worst, clear_trace);
    for (const struct traced *traced = traces->traced; traced < traces->traced + traces->count; traced++) {
        struct score score = requester_of(traces, traced->qp)->score;
        struct ibs_trace trace = {traced->qp, score.packets, score.trouble > 0, points_of(traced)};
        g_array_append_val(worst, trace);
    }
    g_array_sort_with_data(worst, worst_first, (void *)traces);
    return worst;
}
