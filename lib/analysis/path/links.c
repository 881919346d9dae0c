/* From the samples that two points share: which way each lane runs between them, and how their clocks differ. */
#include <math.h>

#include "lib/analysis/path/model.h"
#include "lib/base/order.h"

enum {
    TIMINGS_OF_ALL_LINKS = 1 << 18,
    FEWEST_TIMINGS = 256, /* that a link may keep */
    FEWEST_OF_A_LANE = 8
};

/* Clocks further apart than this, some 36 years, would overflow a sum. */
#define GREATEST_LAG_NS (INT64_C(1) << 60)

#define TIMESTAMP_NOISE_NS (100 * IBS_MICROSECOND_NS)

/* What speaks for a lane running up (positive) or down. */
struct votes {
    uint32_t timings;
    int64_t by_hop_limit, by_marks, by_lag;
    double by_reverse, by_clock, by_hint, by_skew;
    struct ibs_timing latest;
    double latest_change;
    bool has_latest;
    unsigned order;
};

struct pair {
    const struct ibs_paths *paths;
    const struct ibs_site *low, *high;
    struct votes *votes; /* of each lane */
    GArray *lanes;       /* the indexes of those with timings */
    GArray *timings;
    int64_t tick_ns;
};

static void take_match(struct pair *pair, const struct ibs_sample *low, const struct ibs_sample *high, guint most)
{
    struct votes *votes = &pair->votes[low->lane];
    int64_t lag_ns = high->time_ns - low->time_ns;
    if (low->lane != high->lane || ABS(lag_ns) > GREATEST_LAG_NS || low->time_ns > IBS_CLOCK_LATEST_NS ||
        (pair->timings->len >= most && votes->timings >= FEWEST_OF_A_LANE))
        return;
    if (!votes->timings++)
        g_array_append_val(pair->lanes, low->lane);
    votes->by_hop_limit += ibs_order(low->hop_limit, high->hop_limit);
    votes->by_lag += (lag_ns > 0) - (lag_ns < 0);
    votes->by_marks += high->is_marked - low->is_marked;
    g_array_append_vals(pair->timings, &(struct ibs_timing){low->time_ns, lag_ns, .lane = low->lane}, 1);
}

static int by_time(const void *left, const void *right)
{
    return ibs_order((uint64_t)((const struct ibs_timing *)left)->time_ns,
                     (uint64_t)((const struct ibs_timing *)right)->time_ns);
}

/* The samples are in the order of a hash, so the first that match are a fair choice. */
static void match_samples(struct pair *pair)
{
    guint sites = pair->paths->site_count;
    guint most = MAX(TIMINGS_OF_ALL_LINKS / (sites * sites * 8), (guint)FEWEST_TIMINGS);
    const struct ibs_sample *low = (const void *)pair->low->samples->data;
    const struct ibs_sample *high = (const void *)pair->high->samples->data;
    for (guint i = 0, j = 0; i < pair->low->samples->len && j < pair->high->samples->len;) {
        int order = ibs_order(low[i].identity, high[j].identity);
        if (order == 0)
            take_match(pair, &low[i], &high[j], most);
        i += order <= 0;
        j += order >= 0;
    }
    g_array_sort(pair->timings, by_time);
}

static const struct ibs_lane *lane_at(const struct pair *pair, uint32_t index)
{
    return pair->paths->lanes->pdata[index];
}

/* Of two packets that ran opposite ways at one time, that with the greater lag ran up. Where the other direction's
 * packet lies between two of this one, drift cancels out; else it must be too small to matter. */
static void compare_with_reverse(const struct pair *pair, const struct ibs_timing *timing, struct votes *votes,
                                 struct votes *others)
{
    double gap = (double)(timing->time_ns - others->latest.time_ns);
    double excess = (double)(timing->lag_ns - others->latest.lag_ns);
    double doubt = IBS_GREATEST_DRIFT * gap;
    if (votes->has_latest && votes->latest.time_ns < others->latest.time_ns) {
        excess -=
            (double)(timing->lag_ns - votes->latest.lag_ns) * gap / (double)(timing->time_ns - votes->latest.time_ns);
        doubt = 0;
    }
    doubt += (double)pair->tick_ns;
    double proof = fabs(excess) > doubt ? copysign(1, excess) : 0;
    double hint = excess / (fabs(excess) + doubt);
    votes->by_reverse += proof;
    others->by_reverse -= proof;
    votes->by_hint += hint;
    others->by_hint -= hint;
}

/* A queue adds to a delay in leaps and drains by degrees, so the lag of a lane that runs up rises more steeply than it
 * falls. */
static void compare_neighbours(struct pair *pair)
{
    for (guint i = 0; i < pair->timings->len; i++) {
        const struct ibs_timing *timing = &g_array_index(pair->timings, struct ibs_timing, i);
        const struct ibs_lane *reverse = lane_at(pair, timing->lane)->reverse;
        struct votes *votes = &pair->votes[timing->lane];
        if (reverse && pair->votes[reverse->index].has_latest)
            compare_with_reverse(pair, timing, votes, &pair->votes[reverse->index]);
        double change = votes->has_latest ? (double)(timing->lag_ns - votes->latest.lag_ns) : 0;
        votes->by_skew += pow(votes->latest_change - change, 3);
        votes->latest_change = change;
        votes->latest = *timing;
        votes->has_latest = true;
    }
}

static unsigned order_by(double vote, unsigned proved)
{
    return vote == 0 ? 0 : IBS_ORDER_NOTED | proved | (vote < 0 ? IBS_ORDER_DOWN : 0);
}

/* Between two mirrors of one switch, both directions of the traffic may run the same way: from ingress to egress. Or 0.
 */
static double order_within_switch(const struct pair *pair, const struct votes *votes)
{
    const struct ibs_site *low = pair->low;
    const struct ibs_site *high = pair->high;
    if (!low->mirror.sender.kind || memcmp(&low->mirror.sender, &high->mirror.sender, sizeof low->mirror.sender) != 0)
        return 0;
    if (low->mirror.direction != high->mirror.direction && low->mirror.direction != IBS_MIRROR_EITHER &&
        high->mirror.direction != IBS_MIRROR_EITHER)
        return low->mirror.direction == IBS_MIRROR_INGRESS ? 1 : -1;
    return low->recorder == high->recorder ? (double)votes->by_lag : 0;
}

/* Routers only lower the hop limit, and switches only set marks. */
static unsigned proved_order(const struct pair *pair, const struct votes *votes)
{
    if (ABS(votes->by_hop_limit) * 2 > votes->timings)
        return order_by((double)votes->by_hop_limit, IBS_ORDER_PROVED);
    double within_switch = order_within_switch(pair, votes);
    if (within_switch != 0)
        return order_by(within_switch, IBS_ORDER_PROVED);
    return order_by(votes->by_reverse != 0 ? votes->by_reverse : (double)votes->by_marks, IBS_ORDER_PROVED);
}

/* The point that has more losses in front of it lies further on. */
static unsigned guessed_order(const struct pair *pair, uint32_t lane)
{
    const struct votes *votes = &pair->votes[lane];
    if (votes->by_clock != 0)
        return order_by(votes->by_clock, IBS_ORDER_PROVED);
    double more_losses = (double)ibs_earlier_losses(pair->high, lane) - ibs_earlier_losses(pair->low, lane);
    if (more_losses != 0)
        return order_by(more_losses, 0);
    return order_by(votes->by_hint != 0 ? votes->by_hint : votes->by_skew, 0) | IBS_ORDER_NOTED;
}

/* From the lanes whose order is known by now. Its pieces are NULL where there is none. */
static struct ibs_clock_fit fit_clock(const struct pair *pair, unsigned needed)
{
    g_autofree struct ibs_timing *chosen = g_new(struct ibs_timing, pair->timings->len);
    size_t count = 0;
    for (guint i = 0; i < pair->timings->len; i++) {
        chosen[count] = g_array_index(pair->timings, struct ibs_timing, i);
        unsigned order = pair->votes[chosen[count].lane].order;
        chosen[count].runs_down = order & IBS_ORDER_DOWN;
        count += (order & needed) != 0;
    }
    return count ? ibs_clock_fit_of(chosen, count, pair->tick_ns) : (struct ibs_clock_fit){NULL, IBS_UNKNOWN};
}

static double delay_of(const struct ibs_link *link, const struct ibs_timing *timing)
{
    return (double)timing->lag_ns - (double)ibs_fit_offset_ns(&link->clock, timing->time_ns);
}

static void order_the_rest(struct pair *pair, struct ibs_link *link)
{
    for (guint i = 0; link->clock.error_ns >= 0 && i < pair->timings->len; i++) {
        const struct ibs_timing *timing = &g_array_index(pair->timings, struct ibs_timing, i);
        pair->votes[timing->lane].by_clock += copysign(1, delay_of(link, timing));
    }
    for (guint i = 0; i < pair->lanes->len; i++) {
        uint32_t lane = g_array_index(pair->lanes, uint32_t, i);
        const struct ibs_lane *reverse = lane_at(pair, lane)->reverse;
        unsigned opposite = reverse ? pair->votes[reverse->index].order : 0;
        if (!pair->votes[lane].order)
            pair->votes[lane].order = opposite ? opposite ^ IBS_ORDER_DOWN : guessed_order(pair, lane);
    }
    if (!link->clock.pieces)
        link->clock = fit_clock(pair, IBS_ORDER_NOTED);
}

static struct ibs_link *link_of(struct pair *pair)
{
    struct ibs_link *link = g_new0(struct ibs_link, 1);
    link->first_ns = g_array_index(pair->timings, struct ibs_timing, 0).time_ns;
    link->last_ns = g_array_index(pair->timings, struct ibs_timing, pair->timings->len - 1).time_ns;
    link->orders = g_hash_table_new(NULL, NULL);
    compare_neighbours(pair);
    bool is_settled = true;
    for (guint i = 0; i < pair->lanes->len; i++) {
        struct votes *votes = &pair->votes[g_array_index(pair->lanes, uint32_t, i)];
        votes->order = proved_order(pair, votes);
        is_settled &= votes->order != 0;
    }
    link->clock = fit_clock(pair, IBS_ORDER_PROVED);
    if (!is_settled)
        order_the_rest(pair, link);
    for (guint i = 0; i < pair->lanes->len; i++) {
        uint32_t lane = g_array_index(pair->lanes, uint32_t, i);
        g_hash_table_insert(link->orders, GUINT_TO_POINTER(lane), GUINT_TO_POINTER(pair->votes[lane].order));
        pair->votes[lane] = (struct votes){0};
    }
    return link;
}

void ibs_link_free(struct ibs_link *link)
{
    g_array_unref(link->clock.pieces);
    g_hash_table_unref(link->orders);
    g_free(link);
}

unsigned ibs_link_order(const struct ibs_link *link, const struct ibs_lane *lane)
{
    unsigned order = GPOINTER_TO_UINT(g_hash_table_lookup(link->orders, GUINT_TO_POINTER(lane->index)));
    if (order || !lane->reverse)
        return order;
    order = GPOINTER_TO_UINT(g_hash_table_lookup(link->orders, GUINT_TO_POINTER(lane->reverse->index)));
    return order ? order ^ IBS_ORDER_DOWN : 0;
}

int64_t ibs_paths_shift_ns(const struct ibs_paths *paths, uint32_t point, int64_t time_ns)
{
    time_ns = MIN(time_ns, IBS_CLOCK_LATEST_NS);
    int64_t moved_ns = time_ns;
    for (const struct ibs_site *site = &paths->sites[point]; site->parent; site = site->parent) {
        const struct ibs_clock_fit *clock =
            &ibs_link_between(paths, site->point.index, site->parent->point.index)->clock;
        if (site->point.index < site->parent->point.index)
            moved_ns += ibs_fit_offset_ns(clock, moved_ns);
        else
            moved_ns -= ibs_fit_offset_at_second_ns(clock, moved_ns);
        moved_ns = CLAMP(moved_ns, 0, IBS_CLOCK_LATEST_NS);
    }
    return time_ns - moved_ns - paths->sites[point].held_ns;
}

/* A link that ran one way counts as worse than any that ran both. */
static double cost_of(const struct ibs_link *link)
{
    return link->clock.error_ns < 0 ? 1e17 : (double)link->clock.error_ns;
}

/* Ties each point to the reference by the links that give the least error. */
static void grow_tree(struct ibs_paths *paths, struct ibs_site *reference)
{
    double costs[IBS_MOST_POINTS];
    for (uint32_t i = 0; i < IBS_MOST_POINTS; i++)
        costs[i] = i == reference->point.index ? 0 : INFINITY;
    for (struct ibs_site *site = reference; site;) {
        uint32_t here = site->point.index;
        site->point.reference = &reference->point;
        site->point.clock_error_ns = costs[here] < 1e17 ? (int64_t)costs[here] : IBS_UNKNOWN;
        struct ibs_site *nearest = NULL;
        for (uint32_t i = 0; i < paths->site_count; i++) {
            const struct ibs_link *link = ibs_link_between(paths, here, i);
            if (paths->sites[i].point.reference)
                continue;
            if (link && costs[here] + cost_of(link) < costs[i]) {
                costs[i] = costs[here] + cost_of(link);
                paths->sites[i].parent = site;
            }
            if (isfinite(costs[i]) && (!nearest || costs[i] < costs[nearest->point.index]))
                nearest = &paths->sites[i];
        }
        site = nearest;
    }
}

static void state_clock(const struct ibs_paths *paths, struct ibs_site *site)
{
    struct ibs_capture_point *point = &site->point;
    const struct ibs_link *link = ibs_link_between(paths, point->index, point->reference->index);
    uint32_t other = link ? point->reference->index : site->parent->point.index;
    link = ibs_link_between(paths, point->index, other);
    int64_t first_ns = link->first_ns + (point->index > other ? ibs_fit_offset_ns(&link->clock, link->first_ns) : 0);
    int64_t span_ns = MAX(link->last_ns - link->first_ns, IBS_SECOND_NS);
    point->clock_offset_ns = ibs_paths_shift_ns(paths, point->index, first_ns);
    int64_t later_ns = ibs_paths_shift_ns(paths, point->index, MIN(first_ns, INT64_MAX - span_ns) + span_ns);
    point->clock_drift_ppm = round(((double)later_ns - (double)point->clock_offset_ns) / (double)span_ns * 1e8) / 100;
}

static void link_points(struct ibs_paths *paths, struct pair *pair, struct ibs_site *low, struct ibs_site *high)
{
    pair->low = low;
    pair->high = high;
    pair->tick_ns = MAX(low->tick_ns, high->tick_ns);
    g_array_set_size(pair->lanes, 0);
    g_array_set_size(pair->timings, 0);
    match_samples(pair);
    if (!pair->timings->len)
        return;
    struct ibs_link *link = paths->links[low->point.index][high->point.index] = link_of(pair);
    low->point.is_linked = high->point.is_linked = true;
    int64_t least_ns = INT64_MAX;
    int64_t most_ns = 0;
    guint impossible = 0;
    for (guint i = 0; i < pair->timings->len; i++) {
        const struct ibs_timing *timing = &g_array_index(pair->timings, struct ibs_timing, i);
        bool runs_down = ibs_link_order(link, lane_at(pair, timing->lane)) & IBS_ORDER_DOWN;
        double delay_ns = runs_down ? -delay_of(link, timing) : delay_of(link, timing);
        impossible += delay_ns < -(double)(TIMESTAMP_NOISE_NS + pair->tick_ns);
        least_ns = MIN(least_ns, (int64_t)fmin(fabs(delay_ns), 1e10));
        most_ns = MAX(most_ns, (int64_t)fmin(fabs(delay_ns), 1e10));
    }
    link->spread_ns = MAX(most_ns, MIN(link->clock.error_ns, 10 * IBS_SECOND_NS)) - least_ns;
    if (impossible * 10 > pair->timings->len)
        high->point.at_odds_with = &low->point;
    paths->longest_delay_ns = MAX(paths->longest_delay_ns, most_ns);
}

void ibs_links_hold_back(struct ibs_paths *paths)
{
    int64_t step_ns = 0;
    uint32_t earlier[IBS_MOST_POINTS] = {0};
    for (guint i = 0; i < paths->located.paths->len; i++) {
        const struct ibs_point_path *path = paths->located.paths->pdata[i];
        for (uint32_t place = 1; place < path->length; place++) {
            const struct ibs_link *link = ibs_stretch_of(path->hops[place])->link;
            if (link->clock.error_ns >= 0)
                return;
            step_ns = MAX(step_ns, MIN(link->spread_ns, IBS_MILLISECOND_NS) + 10 * IBS_MICROSECOND_NS);
            earlier[path->points[place]->index] = MAX(earlier[path->points[place]->index], place);
        }
    }
    for (uint32_t i = 0; i < paths->site_count; i++)
        paths->sites[i].held_ns = earlier[i] * step_ns;
}

bool ibs_links_make(struct ibs_paths *paths)
{
    g_autofree struct votes *votes = g_new0(struct votes, paths->lanes->len + 1);
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) timings = g_array_new(FALSE, FALSE, sizeof(struct ibs_timing));
    struct pair pair = {paths, .votes = votes, lanes, .timings = timings};
    struct ibs_site *end = paths->sites + paths->site_count;
    for (struct ibs_site *low = paths->sites; low < end; low++)
        for (struct ibs_site *high = low + 1; high < end; high++)
            link_points(paths, &pair, low, high);
    bool has_link = false;
    for (struct ibs_site *site = paths->sites; site < end; site++) {
        g_clear_pointer(&site->samples, g_array_unref);
        has_link |= site->point.is_linked;
        if (site->point.reference)
            state_clock(paths, site);
        else
            grow_tree(paths, site);
    }
    return has_link;
}
