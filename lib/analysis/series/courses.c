/* Thousands of timelines do not fit the cache, so plain packets add up beside them until their bin is over. */
#include "lib/analysis/series/courses.h"

#include <glib.h>

#include "lib/base/room.h"

enum {
    TOTAL_BINS = IBS_ROOM(512, 32),
    QP_BINS = 32,
    FROM_THEIR_START = IBS_ROOM(1 << 14, 4),
    FROM_THEIR_TROUBLE = 1 << 14,
    TROUBLE = IBS_MARK_RETRANSMISSION | IBS_MARK_NAK | IBS_MARK_RNR_NAK,
};

/* Of the packets from the timeline's `last_ns` to this `last_ns`, which all lie in its last bin. */
struct pending {
    int64_t last_ns, until_ns;
    uint32_t packets, wire_bytes, payload_bytes;
    uint32_t bin; /* that bin's index */
};

/* The total has the place of id 0. */
struct ibs_courses {
    struct pending pending[FROM_THEIR_START + 1];
    struct ibs_timeline *timelines[FROM_THEIR_START + 1];
    GHashTable *late; /* the timelines of higher ids */
};

struct ibs_courses *ibs_courses_new(void)
{
    struct ibs_courses *courses = g_new0(struct ibs_courses, 1);
    courses->timelines[0] = ibs_timeline_new(TOTAL_BINS);
    courses->late = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return courses;
}

void ibs_courses_free(struct ibs_courses *courses)
{
    for (size_t id = 0; id <= FROM_THEIR_START; id++)
        g_free(courses->timelines[id]);
    g_hash_table_unref(courses->late);
    g_free(courses);
}

static struct ibs_timeline *settle(struct ibs_courses *courses, uint32_t id)
{
    struct pending *pending = &courses->pending[id];
    if (pending->packets > 0) {
        struct ibs_traffic *bin = &courses->timelines[id]->bins[pending->bin];
        courses->timelines[id]->last_ns = pending->last_ns;
        bin->packets += pending->packets;
        bin->wire_bytes += pending->wire_bytes;
        bin->payload_bytes += pending->payload_bytes;
        pending->packets = pending->wire_bytes = pending->payload_bytes = 0;
    }
    return courses->timelines[id];
}

static void add_directly(struct ibs_courses *courses, uint32_t id, const struct ibs_brief *brief)
{
    struct ibs_timeline *timeline = settle(courses, id);
    if (!timeline)
        timeline = courses->timelines[id] = ibs_timeline_new(QP_BINS);
    ibs_traffic_add(ibs_timeline_reach(timeline, brief->time_ns), brief);
    int64_t start_ns = timeline->last * timeline->bin_ns;
    courses->pending[id] = (struct pending){.last_ns = timeline->last_ns,
                                            .until_ns = start_ns + MIN(timeline->bin_ns, INT64_MAX - start_ns),
                                            .bin = (uint32_t)(timeline->last & timeline->mask)};
}

IBS_INLINE void add(struct ibs_courses *courses, uint32_t id, const struct ibs_brief *brief, bool is_plain)
{
    struct pending *pending = &courses->pending[id];
    bool may_overflow =
        (pending->packets | pending->wire_bytes | pending->payload_bytes | brief->wire_length | brief->new_bytes) >> 31;
    if (G_UNLIKELY(!is_plain || may_overflow || brief->time_ns < pending->last_ns ||
                   brief->time_ns >= pending->until_ns)) {
        add_directly(courses, id, brief);
        return;
    }
    pending->last_ns = brief->time_ns;
    pending->packets++;
    pending->wire_bytes += brief->wire_length;
    pending->payload_bytes += brief->new_bytes;
}

static void add_late(struct ibs_courses *courses, const struct ibs_brief *brief)
{
    struct ibs_timeline *timeline = g_hash_table_lookup(courses->late, GUINT_TO_POINTER(brief->qp));
    if (!timeline && brief->marks & TROUBLE && g_hash_table_size(courses->late) < FROM_THEIR_TROUBLE) {
        timeline = ibs_timeline_new(QP_BINS);
        g_hash_table_insert(courses->late, GUINT_TO_POINTER(brief->qp), timeline);
    }
    if (timeline)
        ibs_traffic_add(ibs_timeline_reach(timeline, brief->time_ns), brief);
}

/* Fetches the timeline whose bin this packet will end. */
IBS_INLINE void expect(const struct ibs_courses *courses, const struct ibs_brief *brief)
{
    if (G_LIKELY(brief->qp > FROM_THEIR_START || brief->time_ns < courses->pending[brief->qp].until_ns))
        return;
    const struct ibs_timeline *timeline = courses->timelines[brief->qp];
    if (timeline) {
        __builtin_prefetch(timeline, 1);
        __builtin_prefetch(&timeline->mask, 1);
        __builtin_prefetch(&timeline->bins[courses->pending[brief->qp].bin], 1);
        __builtin_prefetch(&timeline->bins[(courses->pending[brief->qp].bin + 1) % QP_BINS], 1);
    }
}

void ibs_courses_feed(struct ibs_courses *courses, const struct ibs_brief *briefs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect(courses, &briefs[i]);
    for (const struct ibs_brief *brief = briefs; brief < briefs + count; brief++) {
        bool is_plain = brief->content == IBS_CONTENT_RDMA && !brief->marks;
        if (!is_plain && !ibs_is_traffic(brief))
            continue;
        add(courses, 0, brief, is_plain);
        if (G_UNLIKELY(brief->qp > FROM_THEIR_START))
            add_late(courses, brief);
        else if (brief->qp)
            add(courses, brief->qp, brief, is_plain);
    }
}

const struct ibs_timeline *ibs_courses_total(struct ibs_courses *courses)
{
    return settle(courses, 0);
}

const struct ibs_timeline *ibs_course_of(struct ibs_courses *courses, uint32_t qp)
{
    return qp > FROM_THEIR_START ? g_hash_table_lookup(courses->late, GUINT_TO_POINTER(qp)) : settle(courses, qp);
}
