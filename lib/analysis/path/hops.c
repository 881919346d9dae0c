#include "lib/analysis/path/hops.h"

enum {
    NEARBY_TURNS = 3
};

/* A sender that goes on for this long, beyond a few round trips, has had no complaint. */
#define PATIENCE_NS (10 * IBS_MILLISECOND_NS)

/* The clock at the hop's end, less that at its start. */
IBS_INLINE int64_t offset_across(struct ibs_stretch *stretch, int64_t time_ns)
{
    struct ibs_clock_piece *clock = &stretch->clock;
    if (G_UNLIKELY(time_ns < clock->from_ns || time_ns >= clock->until_ns)) {
        const struct ibs_clock_fit *fit = &stretch->link->clock;
        int64_t shift_ns = stretch->runs_down ? ibs_fit_offset_at_second_ns(fit, time_ns) : 0;
        *clock = *ibs_clock_piece_at(fit, time_ns - shift_ns);
        if (stretch->runs_down)
            *clock = (struct ibs_clock_piece){time_ns - IBS_SHIFT_HOLDS_NS, time_ns + IBS_SHIFT_HOLDS_NS, time_ns,
                                              -shift_ns, -clock->drift};
    }
    return ibs_piece_offset_ns(clock, time_ns);
}

static struct ibs_stretch *stretch_to(const struct ibs_journey *journey, uint32_t place)
{
    return ibs_stretch_of(journey->flow->route->path.hops[place]);
}

static int64_t within_clock(int64_t time_ns)
{
    return CLAMP(time_ns, 0, IBS_CLOCK_LATEST_NS);
}

int64_t ibs_journey_due_ns(const struct ibs_journey *journey, uint32_t place)
{
    uint32_t at = ibs_journey_nearest(journey, place);
    int64_t time_ns = journey->sightings[at].time_ns;
    while (at < place) {
        struct ibs_stretch *stretch = stretch_to(journey, ++at);
        time_ns = within_clock(time_ns + offset_across(stretch, time_ns) + stretch->latest_delay_ns);
    }
    while (at > place) {
        const struct ibs_stretch *stretch = stretch_to(journey, at--);
        const struct ibs_clock_fit *fit = &stretch->link->clock;
        time_ns += stretch->runs_down ? ibs_fit_offset_ns(fit, time_ns) : -ibs_fit_offset_at_second_ns(fit, time_ns);
        time_ns = within_clock(time_ns - stretch->latest_delay_ns);
    }
    return time_ns;
}

static struct ibs_leg_faults *faults_of(struct ibs_leg *leg)
{
    if (!leg->faults)
        leg->faults = g_new0(struct ibs_leg_faults, 1);
    return leg->faults;
}

IBS_INLINE size_t bin_of(const struct ibs_stretch *stretch, int64_t time_ns)
{
    double bin = (double)(time_ns - stretch->first_ns) * stretch->bins_per_ns;
    return (size_t)(int)CLAMP(bin, 0, IBS_DELAY_BINS - 1);
}

IBS_INLINE void count_delay(struct ibs_stretch *stretch, int64_t in_ns, int64_t out_ns)
{
    int64_t delay_ns = out_ns - in_ns - offset_across(stretch, in_ns);
    stretch->latest_delay_ns = delay_ns = CLAMP(delay_ns, 0, 3600 * IBS_SECOND_NS);
    ibs_histogram_add(&stretch->hop.delay_ns, (uint64_t)delay_ns);
    stretch->hop.least_delay_ns = MIN(stretch->hop.least_delay_ns, delay_ns);
    struct ibs_delay_bin *bin = &stretch->hop.bins[bin_of(stretch, in_ns)];
    bin->min_ns = bin->packets++ ? MIN(bin->min_ns, delay_ns) : delay_ns;
    bin->max_ns = MAX(bin->max_ns, delay_ns);
    bin->sum_ns += (double)delay_ns;
}

IBS_INLINE bool is_overtaken(uint32_t turn, uint32_t *latest)
{
    bool is_behind = ibs_is_behind(turn, *latest);
    *latest = is_behind ? *latest : turn;
    return is_behind;
}

static void note_overtaken(const struct ibs_journey *journey, struct ibs_leg *leg, ibs_frame_id frame)
{
    struct ibs_path_flow *flow = journey->flow;
    ibs_count_one(&faults_of(leg)->reordered, frame);
    flow->was_resent_for_disorder |= (journey->traits & (IBS_JOURNEY_ASKED_AGAIN | IBS_JOURNEY_RESENT)) != 0;
    flow->was_overtaken |= journey->run != IBS_RUN_NONE;
    flow->overtaken_psn = journey->run != IBS_RUN_NONE ? ibs_journey_psn(journey) : flow->overtaken_psn;
}

void ibs_hop_count_passage(const struct ibs_journey *journey, uint32_t place)
{
    const struct ibs_sighting *in = &journey->sightings[place - 1];
    const struct ibs_sighting *out = in + 1;
    struct ibs_stretch *stretch = stretch_to(journey, place);
    struct ibs_leg *leg = &journey->flow->legs[place];
    leg->packets++;
    leg->longest_passed = MAX(leg->longest_passed, ibs_journey_payload_length(journey));
    count_delay(stretch, in->time_ns, out->time_ns);
    stretch->hop.reordered += is_overtaken(in->turn, &stretch->latest_turn);
    if (G_UNLIKELY(is_overtaken(in->turn, &leg->latest_turn)))
        note_overtaken(journey, leg, in->frame);
    else
        leg->latest_exit = out->turn;
    if (G_UNLIKELY(out->is_marked > in->is_marked))
        ibs_count_one(&faults_of(leg)->marked, in->frame);
    if (G_UNLIKELY(out->dscp != in->dscp)) {
        ibs_count_one(&faults_of(leg)->rewritten, in->frame);
        leg->dscp_before = in->dscp;
        leg->dscp_after = out->dscp;
    }
}

/* At the edges of a recording, by a margin that the delay's spread and the clock's error may need. */
static bool was_recording(const struct ibs_journey *journey, uint32_t place)
{
    const struct ibs_capture_point *point = journey->flow->route->path.points[place];
    const struct ibs_hop *hop = &stretch_to(journey, MAX(place, 1))->hop;
    int64_t margin_ns = hop->delay_ns.max ? (int64_t)hop->delay_ns.max - hop->least_delay_ns : 0;
    margin_ns += IBS_MICROSECOND_NS;
    int64_t due_ns = ibs_journey_due_ns(journey, place);
    if (due_ns - margin_ns >= point->first_ns && due_ns + margin_ns <= point->last_ns)
        return true;
    /* What the receiver asked for again was not merely early or late. */
    return journey->traits & IBS_JOURNEY_ASKED_AGAIN && due_ns >= point->first_ns && due_ns <= point->last_ns;
}

/* Whether the first and only copy of a reliable packet was followed by others that arrived, and drew no resend. */
static bool went_unmourned(const struct ibs_journey *journey)
{
    if (journey->run == IBS_RUN_NONE || journey->traits & (IBS_JOURNEY_REPEAT | IBS_JOURNEY_RESENT))
        return false;
    const struct ibs_leg *last = &journey->flow->legs[journey->flow->route->path.length - 1];
    return last->has_psn[journey->run] && ibs_psn_lead(last->highest_psn[journey->run], ibs_journey_psn(journey)) > 0;
}

static bool is_proved_to_have_arrived(const struct ibs_journey *journey)
{
    const struct ibs_path_flow *flow = journey->flow;
    if (journey->traits & IBS_JOURNEY_ACKNOWLEDGED)
        return true;
    if (journey->run == IBS_RUN_REQUESTS && flow->answers.has_acknowledged)
        return !journey->traits && ibs_psn_lead(flow->answers.acknowledged_psn, ibs_journey_psn(journey)) >= 0;
    if (journey->traits || !went_unmourned(journey))
        return false;
    const struct ibs_sent_run *run = &flow->runs[journey->run];
    if (run->has_restarted && ibs_psn_lead(run->restart, ibs_journey_psn(journey)) > 0)
        return true;
    int64_t wait_ns = PATIENCE_NS;
    for (uint32_t place = 1; place < flow->route->path.length; place++)
        wait_ns += 4 * (int64_t)stretch_to(journey, place)->hop.delay_ns.max;
    return run->grown_ns - journey->since_ns > wait_ns;
}

void ibs_keep_frame(GArray *frames, ibs_frame_id frame)
{
    guint at = frames->len;
    while (at > 0 && g_array_index(frames, ibs_frame_id, at - 1) > frame)
        at--;
    if (at == IBS_LOST_FRAMES)
        return;
    g_array_insert_val(frames, at, frame);
    g_array_set_size(frames, MIN(frames->len, (guint)IBS_LOST_FRAMES));
}

/* A capture that goes blind in a burst of traffic also misses what that burst loses further on. So the packets that
 * were asked for again are counted apart where one next to them is proved missed. Absences come in the order of entry.
 */
static void note_absence_nearby(struct ibs_stretch *stretch, uint32_t turn, bool is_missed)
{
    if (turn - stretch->nearby.turn > NEARBY_TURNS)
        stretch->nearby = (struct ibs_absences_nearby){0};
    stretch->nearby.turn = turn;
    stretch->nearby.has_miss |= is_missed;
    stretch->nearby.asked_again += !is_missed;
    if (stretch->nearby.has_miss) {
        stretch->asked_among_misses += stretch->nearby.asked_again;
        stretch->nearby.asked_again = 0;
    }
}

static void count_vanished(const struct ibs_journeys *journeys, const struct ibs_journey *journey, uint32_t place)
{
    const struct ibs_sighting *in = &journey->sightings[place - 1];
    struct ibs_stretch *stretch = stretch_to(journey, place);
    struct ibs_leg *leg = &journey->flow->legs[place];
    bool was_hurried = journeys->now_ns - journey->since_ns < PATIENCE_NS + 2 * (int64_t)stretch->hop.delay_ns.max;
    enum ibs_absence absence = IBS_UNTOLD;
    if ((journey->traits & (IBS_JOURNEY_ASKED_AGAIN | IBS_JOURNEY_IN_DOUBT)) == IBS_JOURNEY_ASKED_AGAIN)
        absence = IBS_ASKED_AGAIN;
    else if (journey->traits & IBS_JOURNEY_IN_DOUBT || was_hurried || went_unmourned(journey) ||
             (leg->is_order_guessed && !journey->traits))
        absence = IBS_DOUBTFUL;
    leg->packets++;
    ibs_count_one(&faults_of(leg)->absent[absence], in->frame);
    leg->faults->too_long += ibs_journey_payload_length(journey) > leg->longest_passed;
    stretch->absent[absence]++;
    if (absence == IBS_ASKED_AGAIN)
        note_absence_nearby(stretch, in->turn, false);
    if (absence == IBS_DOUBTFUL)
        return;
    ibs_keep_frame(stretch->absent_frames[absence], in->frame);
    stretch->absent_by_bin[absence][bin_of(stretch, in->time_ns)]++;
}

void ibs_hops_count_absence(const struct ibs_journeys *journeys, const struct ibs_journey *journey)
{
    struct ibs_path_flow *flow = journey->flow;
    const struct ibs_point_path *path = &flow->route->path;
    uint32_t last_seen = (uint32_t)(63 - __builtin_clzll(journey->seen));
    uint32_t passed = is_proved_to_have_arrived(journey) ? path->length : last_seen + 1;
    bool was_in_view = false; /* at the point before */
    for (uint32_t place = 0; place < passed; place++) {
        bool is_seen = journey->seen >> place & 1;
        bool is_in_view = is_seen || was_recording(journey, place);
        if (is_in_view && !is_seen && !(journey->traits & IBS_JOURNEY_TWIN)) {
            path->points[place]->missed++;
            if (place && journey->seen >> (place - 1) & 1)
                note_absence_nearby(stretch_to(journey, place), journey->sightings[place - 1].turn, true);
            ibs_count_one(&faults_of(&flow->legs[place])->missed, journey->sightings[last_seen].frame);
        }
        if (is_in_view && was_in_view && !(is_seen && journey->seen >> (place - 1) & 1))
            flow->legs[place].packets++;
        was_in_view = is_in_view;
    }
    if (passed < path->length && was_recording(journey, passed))
        count_vanished(journeys, journey, passed);
}
