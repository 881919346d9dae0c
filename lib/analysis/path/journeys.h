/* The packets in flight: seen at some points of their route, and still awaited at others. */
#ifndef IBS_ANALYSIS_PATH_JOURNEYS_H
#define IBS_ANALYSIS_PATH_JOURNEYS_H

#include "lib/analysis/path/model.h"

struct ibs_sighting {
    int64_t time_ns; /* on its point's clock */
    ibs_frame_id frame;
    uint32_t turn; /* counts the packets of its point, and wraps */
    uint8_t dscp;
    bool is_marked;
};

enum ibs_journey_trait {
    IBS_JOURNEY_REPEAT = 1 << 0, /* its PSN was sent before */
    IBS_JOURNEY_RESENT = 1 << 1, /* and after */
    IBS_JOURNEY_ASKED_AGAIN = 1 << 2,
    IBS_JOURNEY_ACKNOWLEDGED = 1 << 3, /* before any other copy was sent */
    IBS_JOURNEY_TWIN = 1 << 4,         /* see equals.h */
    IBS_JOURNEY_IN_DOUBT = 1 << 5,     /* an equal packet that came out may be this one */
};

struct ibs_journey {
    struct ibs_journey *next; /* in its bucket, the newest first; or among the spares */
    struct ibs_journey *older, *newer;
    struct ibs_path_flow *flow;
    uint64_t print;
    uint64_t seen; /* a bit for each place on the route */
    int64_t since_ns;
    uint32_t hash;
    uint8_t run, traits;
    struct ibs_sighting sightings[]; /* by place */
};

struct ibs_journeys {
    struct ibs_journey **buckets;
    uint32_t mask, count;
    size_t bytes; /* of those in flight */
    struct ibs_journey *oldest, *newest;
    struct ibs_journey *spares[IBS_MOST_POINTS + 1]; /* by the length of the route */
    uint64_t seed;
    int64_t now_ns;
    int64_t wait_ns;                  /* for a packet to come out */
    struct ibs_recent_record *recent; /* NULL until a point records packets twice */
};

/* One packet at one point. */
struct ibs_passing {
    struct ibs_journeys *journeys;
    struct ibs_path_flow *flow;
    const struct ibs_digest *digest;
    int64_t time_ns;
    uint64_t print;
    uint32_t hash, place;
    enum ibs_run_kind run;
    bool is_repeat; /* at this point */
};

enum {
    IBS_SPARSE_BUCKETS = (1 << 14) - 1,
    IBS_COPIES_COMPARED = 256 /* bounds each search of a bucket */
};

struct ibs_journeys *ibs_journeys_new(void);
void ibs_journeys_grow(struct ibs_journeys *journeys);

IBS_INLINE uint32_t ibs_journey_psn(const struct ibs_journey *journey)
{
    return journey->print >> 32 & IBS_QPN_MASK;
}

IBS_INLINE uint16_t ibs_journey_payload_length(const struct ibs_journey *journey)
{
    return (uint16_t)(journey->print >> 16);
}

IBS_INLINE bool ibs_journey_awaits(const struct ibs_journey *journey, const struct ibs_passing *passing)
{
    return journey->print == passing->print && journey->flow == passing->flow && !(journey->seen >> passing->place & 1);
}

/* The last place before `place` that has seen it, or else the first behind. */
IBS_INLINE uint32_t ibs_journey_nearest(const struct ibs_journey *journey, uint32_t place)
{
    uint64_t before = journey->seen & (ibs_point_bit(place) - 1);
    return (uint32_t)(before ? 63 - __builtin_clzll(before) : __builtin_ctzll(journey->seen));
}

/* Turns wrap, so one that seems very far behind is in truth ahead. */
IBS_INLINE bool ibs_is_behind(uint32_t turn, uint32_t latest)
{
    return latest - turn < UINT32_C(1) << 24;
}

/* Whether it has entered the hop that leads to `place`, and no later packet of its flow has come out. */
IBS_INLINE bool ibs_journey_is_next(const struct ibs_journey *journey, uint32_t place)
{
    return place && journey->seen >> (place - 1) & 1 &&
           !ibs_is_behind(journey->sightings[place - 1].turn, journey->flow->legs[place].latest_turn);
}

/* All copies of a PSN share a bucket. */
IBS_INLINE uint32_t ibs_journey_hash(const struct ibs_journeys *journeys, const struct ibs_path_flow *flow,
                                     enum ibs_run_kind run, uint64_t print)
{
    uint64_t name = run == IBS_RUN_NONE ? print : print >> 32 & IBS_QPN_MASK;
    return (uint32_t)(ibs_hash_word(journeys->seed * flow->index, name) >> 32);
}

IBS_INLINE size_t ibs_journey_size(const struct ibs_path_flow *flow)
{
    return sizeof(struct ibs_journey) + flow->route->path.length * sizeof(struct ibs_sighting);
}

IBS_INLINE struct ibs_journey *ibs_journey_open(struct ibs_journeys *journeys, struct ibs_path_flow *flow,
                                                uint32_t hash)
{
    /* Sparse while that is cheap, since lost packets stay for long and lengthen every search. */
    if (G_UNLIKELY(++journeys->count > journeys->mask / 8) &&
        (journeys->mask < IBS_SPARSE_BUCKETS || journeys->count > journeys->mask / 2))
        ibs_journeys_grow(journeys);
    struct ibs_journey **spares = &journeys->spares[flow->route->path.length];
    struct ibs_journey **bucket = &journeys->buckets[hash & journeys->mask];
    struct ibs_journey *journey = *spares;
    if (journey)
        *spares = journey->next;
    else
        journey = g_malloc(ibs_journey_size(flow));
    *journey = (struct ibs_journey){*bucket, journeys->newest, NULL, flow, .since_ns = journeys->now_ns, .hash = hash};
    *(journeys->newest ? &journeys->newest->newer : &journeys->oldest) = journey;
    journeys->bytes += ibs_journey_size(flow);
    return *bucket = journeys->newest = journey;
}

IBS_INLINE void ibs_journey_close(struct ibs_journeys *journeys, struct ibs_journey *journey)
{
    struct ibs_journey **link = &journeys->buckets[journey->hash & journeys->mask];
    while (*link != journey)
        link = &(*link)->next;
    *link = journey->next;
    *(journey->older ? &journey->older->newer : &journeys->oldest) = journey->newer;
    *(journey->newer ? &journey->newer->older : &journeys->newest) = journey->older;
    struct ibs_journey **spares = &journeys->spares[journey->flow->route->path.length];
    journey->next = *spares;
    *spares = journey;
    journeys->count--;
    journeys->bytes -= ibs_journey_size(journey->flow);
}

#endif
