/* Scores every requester, and samples the few that score highest. */
#include "lib/analysis/series/traces.h"

#include "dissectors/transport.h"
#include "lib/analysis/series/traffic.h"
#include "lib/base/order.h"
#include "lib/base/room.h"

enum {
    TRACED = IBS_ROOM(32, 2),
    RING = IBS_ROOM(1 << 16, 16),
    RING_AHEAD = 32,
    PSN_BITS = 24,
    POINTS_OF_A_KIND = IBS_ROOM(512, 4),
    /* On each side of a first trouble. Once the pool is spent, the trouble is kept alone. */
    BESIDE_TRACED = 256,
    BESIDE_OTHERS = 24,
    CLOSE_UP_POOL = 1 << 19,
};

/* A trouble outweighs any number of good packets. */
struct score {
    uint64_t trouble, packets;
};

struct close_up {
    uint32_t count;
    struct ibs_point points[];
};

struct requester {
    struct score score;
    int64_t psn;
    uint64_t latest; /* the number of its latest point in the ring, from 1 */
    struct close_up *close_up;
    uint16_t place;         /* 1 + its index among the traced, or 0 */
    uint16_t close_up_room; /* for further points */
};

/* Every `stride`th point, and the latest. */
struct sample {
    uint64_t seen, stride;
    size_t count;
    struct ibs_point points[POINTS_OF_A_KIND], latest;
};

struct traced {
    uint32_t qp;
    struct sample samples[IBS_POINT_KINDS];
    bool starts_late;
    int64_t from_ns;
};

struct ibs_traces {
    GArray *requesters; /* by id */
    struct score least; /* no traced QP scores less */
    size_t count, close_up_points;
    struct traced traced[TRACED];
    uint64_t points;
    struct {
        struct ibs_point point;
        uint64_t previous; /* of the same requester */
    } ring[RING];
    const struct ibs_point *recalled[RING];
};

static void clear_requester(void *requester)
{
    g_free(((struct requester *)requester)->close_up);
}

struct ibs_traces *ibs_traces_new(void)
{
    struct ibs_traces *traces = g_new0(struct ibs_traces, 1);
    traces->requesters = g_array_new(FALSE, TRUE, sizeof(struct requester));
    g_array_set_clear_func(traces->requesters, clear_requester);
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
    return a.trouble != b.trouble ? ibs_order(a.trouble, b.trouble) : ibs_order(a.packets, b.packets);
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
    if (sample->seen++ & (sample->stride - 1))
        return;
    if (sample->count == POINTS_OF_A_KIND) {
        sample->count /= 2;
        sample->stride *= 2;
        for (size_t i = 0; i < sample->count; i++)
            sample->points[i] = sample->points[2 * i];
    }
    sample->points[sample->count++] = *point;
}

/* Fills `recalled` with its latest points, the latest first, and returns how many. */
static size_t recall(struct ibs_traces *traces, const struct requester *requester, size_t most)
{
    size_t count = 0;
    uint64_t number = requester->latest;
    for (; count < most && number > 0 && traces->points - number < RING; number = traces->ring[number % RING].previous)
        traces->recalled[count++] = &traces->ring[number % RING].point;
    return count;
}

/* Its latest point is its first trouble. */
static void begin_close_up(struct ibs_traces *traces, struct requester *requester)
{
    uint16_t beside = requester->place ? BESIDE_TRACED : BESIDE_OTHERS;
    if (traces->close_up_points >= CLOSE_UP_POOL)
        beside = 0;
    size_t count = recall(traces, requester, beside + 1U);
    traces->close_up_points += count + beside;
    requester->close_up_room = beside;
    requester->close_up = g_malloc(sizeof(struct close_up) + (count + beside) * sizeof(struct ibs_point));
    requester->close_up->count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        requester->close_up->points[i] = *traces->recalled[count - 1 - i];
}

static void start_tracing(struct ibs_traces *traces, uint32_t id, size_t place)
{
    struct traced *traced = &traces->traced[place];
    struct requester *requester = requester_of(traces, id);
    traced->qp = id;
    for (struct sample *sample = traced->samples; sample < traced->samples + IBS_POINT_KINDS; sample++)
        sample->seen = sample->stride = sample->count = 0;
    requester->place = (uint16_t)(place + 1);

    size_t count = recall(traces, requester, RING);
    traced->starts_late = count < requester->score.packets;
    traced->from_ns = traces->recalled[count - 1]->time_ns;
    while (count > 0)
        sample(traced, traces->recalled[--count]);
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

static void take(struct ibs_traces *traces, const struct ibs_brief *brief)
{
    uint32_t id = ibs_is_traffic(brief) ? brief->requester : 0;
    if (id == 0)
        return;
    if (id >= traces->requesters->len)
        g_array_set_size(traces->requesters, id + 1);
    struct requester *requester = requester_of(traces, id);
    enum ibs_point_kind kind = kind_of(brief->marks, brief->is_request);
    advance(requester, brief->psn, kind);

    size_t slot = ++traces->points % RING;
    struct ibs_point *point = &traces->ring[slot].point;
    __builtin_prefetch(&traces->ring[(slot + RING_AHEAD) % RING], 1);
    *point = (struct ibs_point){brief->time_ns, requester->psn, brief->frame, kind};
    traces->ring[slot].previous = requester->latest;
    requester->latest = traces->points;
    if (requester->close_up_room > 0) {
        requester->close_up_room--;
        requester->close_up->points[requester->close_up->count++] = *point;
    } else if (kind >= IBS_POINT_OUT_OF_ORDER && !requester->close_up) {
        begin_close_up(traces, requester);
    }
    if (requester->place)
        sample(&traces->traced[requester->place - 1], point);
    else
        contend(traces, id);
}

void ibs_traces_feed(struct ibs_traces *traces, const struct ibs_brief *briefs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        take(traces, &briefs[i]);
}

static int by_frame(const void *left, const void *right)
{
    return ibs_order(((const struct ibs_point *)left)->frame, ((const struct ibs_point *)right)->frame);
}

/* Either may be NULL. */
static GArray *points_of(const struct traced *traced, const struct close_up *close_up)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct ibs_point));
    if (close_up)
        g_array_append_vals(points, close_up->points, close_up->count);
    for (size_t kind = 0; traced && kind < IBS_POINT_KINDS; kind++) {
        const struct sample *sample = &traced->samples[kind];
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

bool ibs_trace_of(const struct ibs_traces *traces, uint32_t qp, bool is_whole, struct ibs_trace *trace)
{
    const struct requester *requester = qp < traces->requesters->len ? requester_of(traces, qp) : NULL;
    if (!requester || (is_whole ? !requester->place : !requester->close_up))
        return false;
    const struct traced *traced = is_whole ? &traces->traced[requester->place - 1] : NULL;
    *trace = (struct ibs_trace){.packets = requester->score.packets,
                                .troubled = requester->score.trouble > 0,
                                .starts_late = traced && traced->starts_late,
                                .sampled_from_ns = traced ? traced->from_ns : 0,
                                .points = points_of(traced, requester->close_up)};
    return true;
}

static int worst_first(const void *a, const void *b, void *traces)
{
    return compare_scores(requester_of(traces, *(const uint32_t *)b)->score,
                          requester_of(traces, *(const uint32_t *)a)->score);
}

GArray *ibs_traces_worst(const struct ibs_traces *traces)
{
    GArray *worst = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t place = 0; place < traces->count; place++)
        g_array_append_val(worst, traces->traced[place].qp);
    g_array_sort_with_data(worst, worst_first, (void *)traces);
    return worst;
}
