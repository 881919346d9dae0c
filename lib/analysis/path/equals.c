#include "lib/analysis/path/equals.h"

#include "lib/analysis/path/hops.h"

/* Clocks and timestamps are not so exact that a packet could not seem to come out this long before it went in. */
#define SLOP_NS (2 * IBS_MICROSECOND_NS)

/* How far the delay may stray between the journey's nearest sighting and `place`. */
static int64_t leeway_ns(const struct ibs_journey *journey, uint32_t place)
{
    uint32_t nearest = ibs_journey_nearest(journey, place);
    int64_t sum_ns = 0;
    for (uint32_t at = MIN(nearest, place) + 1; at <= MAX(nearest, place); at++)
        sum_ns += SLOP_NS + ibs_stretch_of(journey->flow->route->path.hops[at])->link->spread_ns;
    return sum_ns;
}

/* Whether a later packet of its flow has come out of the hop behind its last sighting. */
static bool is_passed_by(const struct ibs_journey *journey, uint32_t last_seen)
{
    return ibs_is_behind(journey->sightings[last_seen].turn, journey->flow->legs[last_seen + 1].latest_turn);
}

/* A flow keeps its order on a hop, as a rule. So the order decides where it is known, and else the time. */
static bool is_overdue(const struct ibs_journey *journey, uint32_t place, int64_t lateness_ns)
{
    const struct ibs_path_flow *flow = journey->flow;
    uint32_t nearest = ibs_journey_nearest(journey, place);
    if (nearest + 1 == place)
        return is_passed_by(journey, nearest);
    if (nearest < place)
        return journey->traits & IBS_JOURNEY_ASKED_AGAIN || lateness_ns > leeway_ns(journey, place);
    if (nearest == place + 1 && ibs_is_behind(journey->sightings[nearest].turn, flow->legs[nearest].latest_exit))
        return true;
    /* It would have gone in after it came out. */
    for (uint32_t at = place + 1; at <= nearest; at++)
        lateness_ns -= ibs_stretch_of(flow->route->path.hops[at])->latest_delay_ns;
    return lateness_ns > leeway_ns(journey, place);
}

struct ibs_journey *ibs_choose_among_equals(const struct ibs_passing *passing, struct ibs_journey *newest,
                                            bool *may_be_late)
{
    struct ibs_journey *best = NULL;
    int64_t least_miss_ns = 0;
    unsigned compared = 0;
    uint32_t place = passing->place;
    for (struct ibs_journey *journey = newest; journey && compared++ < IBS_COPIES_COMPARED; journey = journey->next) {
        if (!ibs_journey_awaits(journey, passing))
            continue;
        int64_t lateness_ns = passing->time_ns - ibs_journey_due_ns(journey, place);
        uint32_t nearest = ibs_journey_nearest(journey, place);
        if (is_overdue(journey, place, lateness_ns)) {
            *may_be_late |= nearest < place;
            continue;
        }
        if (best && nearest < place && is_passed_by(journey, nearest))
            continue;
        /* The earliest, unless a later one is due much nearer to this time. */
        int64_t doubt_ns = ibs_journey_is_next(journey, place) ? leeway_ns(journey, place) : 0;
        if (!best || ABS(lateness_ns) <= least_miss_ns + doubt_ns) {
            least_miss_ns = best ? MIN(least_miss_ns, ABS(lateness_ns)) : ABS(lateness_ns);
            best = journey;
        }
    }
    return best;
}

/* Whether all points that saw `front` come before all that saw `back`. */
static bool lies_before(const struct ibs_journey *front, const struct ibs_journey *back)
{
    return front->seen < (back->seen & -back->seen);
}

static struct ibs_journey *find_twin(const struct ibs_journeys *journeys, const struct ibs_journey *journey)
{
    struct ibs_journey *twin = NULL;
    unsigned compared = 0;
    for (struct ibs_journey *other = journeys->buckets[journey->hash & journeys->mask];
         other != journey && compared++ < IBS_COPIES_COMPARED; other = other->next)
        if (other->flow == journey->flow && other->print == journey->print &&
            (lies_before(journey, other) || lies_before(other, journey)))
            twin = other;
    return twin;
}

void ibs_reunite_with_twin(struct ibs_journeys *journeys, struct ibs_journey *journey)
{
    struct ibs_journey *twin = find_twin(journeys, journey);
    if (!twin)
        return;
    uint32_t place = (uint32_t)__builtin_ctzll(twin->seen);
    bool is_resend_unseen =
        (journey->traits & (IBS_JOURNEY_ASKED_AGAIN | IBS_JOURNEY_RESENT)) == IBS_JOURNEY_ASKED_AGAIN;
    if (!lies_before(journey, twin)) {
        twin->traits |= IBS_JOURNEY_IN_DOUBT;
    } else if (is_resend_unseen || !(journey->seen >> (place - 1)) ||
               ibs_misses_packets(journey->flow->route->path.points[place - 1])) {
        journey->traits |= IBS_JOURNEY_IN_DOUBT;
    } else {
        memcpy(&journey->sightings[place], &twin->sightings[place],
               (journey->flow->route->path.length - place) * sizeof *twin->sightings);
        journey->seen |= twin->seen;
        ibs_journey_close(journeys, twin);
        struct ibs_stretch *stretch = ibs_stretch_of(journey->flow->route->path.hops[place]);
        int64_t latest_delay_ns = stretch->latest_delay_ns;
        ibs_hop_count_passage(journey, place);
        stretch->latest_delay_ns = latest_delay_ns;
    }
}
