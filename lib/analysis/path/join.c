/* The second reading: follows each packet from point to point, and hears what its receiver says of it. */
#include "dissectors/transport.h"
#include "lib/analysis/path/equals.h"
#include "lib/analysis/path/hops.h"

enum {
    MOST_BYTES_IN_FLIGHT = 96 << 20,
    RECENT_RECORDS = 1 << 14,
    CACHE_LINE = 64
};

struct ibs_recent_record {
    uint64_t hash;
    int64_t time_ns;
    bool has_copy;
};

bool ibs_join_begin(struct ibs_paths *paths)
{
    if (!ibs_links_make(paths))
        return false;
    ibs_routes_make(paths);
    ibs_links_hold_back(paths);
    paths->journeys = ibs_journeys_new();
    paths->journeys->wait_ns = MAX(IBS_SECOND_NS, 2 * paths->longest_delay_ns);
    return paths->located.hops->len > 0;
}

static bool is_second_record(const struct ibs_passing *passing, const struct ibs_site *site)
{
    struct ibs_journeys *journeys = passing->journeys;
    if (!journeys->recent)
        journeys->recent = g_new0(struct ibs_recent_record, 2 * RECENT_RECORDS);
    uint64_t hash =
        ibs_hash_word(ibs_hash_word(site->point.index, (uint64_t)passing->flow->index << 8), passing->print);
    struct ibs_recent_record *ways = &journeys->recent[(hash >> 32) % RECENT_RECORDS * 2];
    struct ibs_recent_record *record = ways[0].hash == hash ? ways : ways + 1;
    int64_t gap_ns = record->has_copy ? IBS_CLOSE_COPY_GAP_NS : site->copy_gap_ns;
    if (record->hash == hash &&
        ABS(passing->time_ns - record->time_ns) <= (passing->flow->numbers_packets ? IBS_COPY_GAP_NS : gap_ns)) {
        *record = (struct ibs_recent_record){hash, passing->time_ns, true};
        return true;
    }
    ways[1] = ways[0];
    ways[0] = (struct ibs_recent_record){hash, passing->time_ns, false};
    return false;
}

IBS_INLINE enum ibs_run_kind run_of(const struct ibs_opcode *opcode)
{
    if (opcode->transport != IBS_RC && opcode->transport != IBS_XRC)
        return IBS_RUN_NONE;
    if (opcode->traits & IBS_OP_REQUEST)
        return IBS_RUN_REQUESTS;
    return opcode->message == IBS_READ ? IBS_RUN_READ_DATA : IBS_RUN_NONE;
}

IBS_INLINE struct ibs_journey *find_journey(const struct ibs_passing *passing, bool *may_be_late)
{
    struct ibs_journey *journey = passing->journeys->buckets[passing->hash & passing->journeys->mask];
    unsigned compared = 0;
    while (journey && !ibs_journey_awaits(journey, passing))
        journey = ++compared < IBS_COPIES_COMPARED ? journey->next : NULL;
    if (!journey || passing->flow->numbers_packets)
        return journey;
    bool is_plain = ibs_journey_is_next(journey, passing->place);
    for (const struct ibs_journey *other = journey->next; other && is_plain; other = other->next)
        is_plain = other->hash != passing->hash;
    return G_LIKELY(is_plain) ? journey : ibs_choose_among_equals(passing, journey, may_be_late);
}

/* The latest copy of a PSN, where some point still awaits it. */
static struct ibs_journey *find_copy(const struct ibs_journeys *journeys, const struct ibs_path_flow *flow,
                                     enum ibs_run_kind run, uint32_t psn)
{
    struct ibs_journey *journey =
        journeys->buckets[ibs_journey_hash(journeys, flow, run, (uint64_t)psn << 32) & journeys->mask];
    for (unsigned compared = 0; journey && compared < IBS_COPIES_COMPARED; journey = journey->next, compared++)
        if (journey->flow == flow && journey->run == run && ibs_journey_psn(journey) == psn &&
            !(journey->traits & IBS_JOURNEY_TWIN))
            return journey->traits & IBS_JOURNEY_RESENT ? NULL : journey;
    return NULL;
}

/* A sender goes back to the first packet that did not arrive. But after a timeout it goes back to the first that was
 * not acknowledged, so where its NAKs can be seen, they alone prove a loss among several packets. */
static void note_resend(const struct ibs_passing *passing, struct ibs_sent_run *run)
{
    struct ibs_path_flow *flow = passing->flow;
    uint32_t psn = passing->digest->psn;
    struct ibs_journey *copy = find_copy(passing->journeys, flow, passing->run, psn);
    flow->was_resent_for_disorder |= flow->was_overtaken && flow->overtaken_psn == psn;
    flow->answers.is_awaiting = false;
    bool goes_back = ibs_psn_lead(psn, run->latest) <= 0;
    if (goes_back) {
        flow->setbacks++;
        run->restart = psn;
        run->has_restarted = true;
    }
    if (!copy)
        return;
    bool hears_answers = passing->run == IBS_RUN_REQUESTS && flow->answers.has_acknowledged;
    if (hears_answers && ibs_psn_lead(flow->answers.acknowledged_psn, psn) >= 0)
        copy->traits |= copy->traits ? 0 : IBS_JOURNEY_ACKNOWLEDGED;
    else if (goes_back && (!hears_answers || psn == run->highest))
        copy->traits |= IBS_JOURNEY_ASKED_AGAIN;
    copy->traits |= IBS_JOURNEY_RESENT;
}

/* Whether this packet passed the last point in its turn, so that only what lies behind that can have dropped it. */
static bool passed_in_sequence(const struct ibs_arrivals *arrivals, uint32_t psn)
{
    int32_t lead = ibs_psn_lead(arrivals->latest_psn, psn);
    if (!arrivals->has_begun || lead < 0 || (uint32_t)lead > arrivals->in_sequence)
        return false;
    for (size_t i = 0; i < MIN(arrivals->jump_count, IBS_JUMPS_KEPT); i++) {
        if (ibs_psn_lead(psn, arrivals->jumps[i].from) >= 0 && ibs_psn_lead(psn, arrivals->jumps[i].to) <= 0)
            return false;
    }
    /* Of the jumps before those, nothing is known. */
    return arrivals->jump_count <= IBS_JUMPS_KEPT ||
           ibs_psn_lead(psn, arrivals->jumps[arrivals->jump_count % IBS_JUMPS_KEPT].to) > 0;
}

static void note_asked_again(struct ibs_arrivals *arrivals, uint32_t psn, ibs_frame_id frame)
{
    if (!passed_in_sequence(arrivals, psn) || (arrivals->dropped.count && arrivals->dropped_psn == psn))
        return;
    arrivals->dropped_psn = psn;
    ibs_count_one(&arrivals->dropped, frame);
}

static void hear_sequence_nak(const struct ibs_passing *passing, struct ibs_path_flow *asked, ibs_frame_id frame)
{
    const struct ibs_answers *answers = &asked->answers;
    uint32_t psn = passing->digest->psn;
    struct ibs_journey *copy = find_copy(passing->journeys, asked, IBS_RUN_REQUESTS, psn);
    /* Some responders answer what follows a request that they were not ready for with a sequence NAK. */
    if (answers->was_unready && answers->unready_psn == psn)
        return;
    if (copy && !(copy->seen >> (asked->route->path.length - 1)))
        copy->traits |= IBS_JOURNEY_ASKED_AGAIN;
    else
        note_asked_again(&asked->arrivals[IBS_RUN_REQUESTS], psn, frame);
}

/* At the first point that shows it. */
IBS_INLINE void hear_response(const struct ibs_passing *passing, struct ibs_path_flow *asked, ibs_frame_id frame)
{
    const struct ibs_digest *digest = passing->digest;
    struct ibs_answers *answers = &asked->answers;
    bool is_refusal = ibs_opcodes[digest->opcode].offsets[IBS_AETH] && ibs_syndrome_kind(digest->word);
    /* With its syndrome cut off, it may be a NAK. */
    uint32_t acknowledged = digest->psn - (is_refusal || digest->flags & IBS_DIGEST_HEADERS_CUT);
    if (!answers->has_acknowledged || ibs_psn_lead(acknowledged, answers->acknowledged_psn) > 0)
        answers->acknowledged_psn = acknowledged;
    answers->has_acknowledged = true;
    if (G_LIKELY(!is_refusal))
        return;
    if (ibs_syndrome_kind(digest->word) == IBS_AETH_RNR_NAK) {
        answers->was_unready = true;
        answers->unready_psn = digest->psn;
    } else if (ibs_syndrome_kind(digest->word) == IBS_AETH_NAK &&
               ibs_syndrome_value(digest->word) == IBS_NAK_SEQUENCE) {
        hear_sequence_nak(passing, asked, frame);
    }
}

/* What a packet says of the others, once for each that was sent. Returns its own traits. */
IBS_INLINE uint8_t hear_packet(const struct ibs_passing *passing, ibs_frame_id frame)
{
    struct ibs_path_flow *flow = passing->flow;
    uint32_t psn = passing->digest->psn;
    bool is_repeat = false;
    if (passing->run != IBS_RUN_NONE) {
        struct ibs_sent_run *run = &flow->runs[passing->run];
        is_repeat = run->has_begun && ibs_psn_lead(psn, run->highest) <= 0;
        /* A READ has no NAK: its requester goes back to the first response that it lacks. */
        if (passing->run == IBS_RUN_REQUESTS && passing->digest->message == IBS_READ && flow->reverse &&
            (!is_repeat || ibs_psn_lead(psn, run->latest) <= 0))
            note_asked_again(&flow->reverse->arrivals[IBS_RUN_READ_DATA], psn, frame);
        if (G_UNLIKELY(is_repeat)) {
            note_resend(passing, run);
        } else {
            run->highest = psn;
            run->grown_ns = passing->journeys->now_ns;
        }
        run->latest = psn;
        run->has_begun = true;
    }
    if (ibs_opcodes[passing->digest->opcode].traits & IBS_OP_RESPONSE && flow->reverse && flow->reverse->route)
        hear_response(passing, flow->reverse, frame);
    return is_repeat ? IBS_JOURNEY_REPEAT : 0;
}

IBS_INLINE struct ibs_journey *journey_of(const struct ibs_passing *passing, ibs_frame_id frame)
{
    bool may_be_late = false;
    struct ibs_journey *journey = find_journey(passing, &may_be_late);
    if (journey) {
        if (G_UNLIKELY(journey->traits & IBS_JOURNEY_TWIN) &&
            ibs_journey_nearest(journey, passing->place) > passing->place)
            journey->traits = hear_packet(passing, frame);
        return journey;
    }
    uint8_t traits = G_UNLIKELY(may_be_late) ? IBS_JOURNEY_TWIN | IBS_JOURNEY_REPEAT : hear_packet(passing, frame);
    journey = ibs_journey_open(passing->journeys, passing->flow, passing->hash);
    journey->print = passing->print;
    journey->run = (uint8_t)passing->run;
    journey->traits = traits;
    return journey;
}

/* At the last point of its route. */
IBS_INLINE void note_arrival(const struct ibs_passing *passing)
{
    struct ibs_arrivals *arrivals = &passing->flow->arrivals[passing->run];
    uint32_t psn = passing->digest->psn;
    int32_t lead = arrivals->has_begun ? ibs_psn_lead(psn, arrivals->latest_psn) : 0;
    if (G_UNLIKELY(lead > 1)) {
        /* The count keeps its place in the ring, and stays above its size. */
        arrivals->jumps[arrivals->jump_count % IBS_JUMPS_KEPT].from = arrivals->latest_psn + 1;
        arrivals->jumps[arrivals->jump_count % IBS_JUMPS_KEPT].to = psn;
        arrivals->jump_count =
            (uint8_t)(arrivals->jump_count + 1 - (arrivals->jump_count >= 2 * IBS_JUMPS_KEPT) * IBS_JUMPS_KEPT);
    }
    arrivals->in_sequence = lead > 0 ? MIN(arrivals->in_sequence + (uint32_t)lead, UINT32_C(1) << 22) : 0;
    arrivals->latest_psn = psn;
    arrivals->has_begun = true;
    struct ibs_answers *answers = &passing->flow->answers;
    if (passing->run == IBS_RUN_REQUESTS && !answers->is_awaiting && !passing->is_repeat &&
        ibs_opcodes[passing->digest->opcode].traits & IBS_OP_LAST) {
        answers->is_awaiting = true;
        answers->awaited_psn = psn;
        answers->awaited_ns = passing->time_ns;
    }
}

/* One request of a QP is timed at a time, and only by an answer to that very PSN. */
IBS_INLINE void time_responder(const struct ibs_passing *passing, struct ibs_path_flow *asked, uint32_t point)
{
    struct ibs_answers *answers = &asked->answers;
    if (!answers->is_awaiting || !asked->responder || asked->responder->point->index != point)
        return;
    int32_t lead = ibs_psn_lead(passing->digest->psn, answers->awaited_psn);
    if (lead == 0 && passing->digest->shape != IBS_SHAPE_ODD)
        ibs_histogram_add(&asked->responder->turnaround_ns,
                          (uint64_t)ibs_elapsed_ns(answers->awaited_ns, passing->time_ns));
    answers->is_awaiting = lead < 0;
}

IBS_INLINE void follow_sequence(struct ibs_passing *passing, uint32_t point)
{
    struct ibs_path_flow *flow = passing->flow;
    uint32_t psn = passing->digest->psn;
    if (ibs_opcodes[passing->digest->opcode].traits & IBS_OP_RESPONSE && flow->reverse)
        time_responder(passing, flow->reverse, point);
    if (passing->run == IBS_RUN_NONE)
        return;
    struct ibs_leg *leg = &flow->legs[passing->place];
    passing->is_repeat = leg->has_psn[passing->run] && ibs_psn_lead(psn, leg->highest_psn[passing->run]) <= 0;
    leg->highest_psn[passing->run] = passing->is_repeat ? leg->highest_psn[passing->run] : psn;
    leg->has_psn[passing->run] = true;
    if (passing->place + 1 == flow->route->path.length)
        note_arrival(passing);
}

static void give_up_oldest(struct ibs_journeys *journeys)
{
    if (!journeys->oldest->flow->numbers_packets)
        ibs_reunite_with_twin(journeys, journeys->oldest);
    ibs_hops_count_absence(journeys, journeys->oldest);
    ibs_journey_close(journeys, journeys->oldest);
}

IBS_INLINE void pass_time(struct ibs_journeys *journeys, int64_t now_ns)
{
    journeys->now_ns = MAX(journeys->now_ns, now_ns);
    while (G_UNLIKELY(journeys->oldest && (journeys->now_ns - journeys->oldest->since_ns > journeys->wait_ns ||
                                           journeys->bytes > MOST_BYTES_IN_FLIGHT)))
        give_up_oldest(journeys);
}

/* Thousands of flows outgrow the cache: first a flow is fetched, and then what it points to. */
IBS_INLINE void expect_flows(struct ibs_path_flow *const *flows)
{
    const struct ibs_path_flow *far = flows[IBS_FLOWS_AHEAD];
    const struct ibs_path_flow *near = flows[IBS_FLOWS_AHEAD / 2];
#pragma GCC unroll 8
    for (size_t offset = 0; offset < offsetof(struct ibs_path_flow, setbacks) + CACHE_LINE - 1; offset += CACHE_LINE)
        ibs_prefetch((uintptr_t)far + offset);
    if (!near)
        return;
    ibs_prefetch((uintptr_t)near->legs);
    ibs_prefetch((uintptr_t)near->legs + CACHE_LINE);
    ibs_prefetch((uintptr_t)near->reverse + offsetof(struct ibs_path_flow, answers));
    ibs_prefetch((uintptr_t)near->reverse + offsetof(struct ibs_path_flow, responder));
}

void ibs_join_feed(struct ibs_paths *paths, uint32_t point, ibs_frame_id frame, const struct ibs_digest *digest,
                   struct ibs_path_flow *const *flows, int64_t now_ns)
{
    struct ibs_site *site = &paths->sites[point];
    struct ibs_path_flow *flow = *flows;
    expect_flows(flows);
    if (!flow->route || !flow->route->places[point])
        return;
    struct ibs_passing passing = {paths->journeys,
                                  flow,
                                  digest,
                                  MIN(digest->time_ns, IBS_CLOCK_LATEST_NS),
                                  ibs_packet_print(digest),
                                  .place = flow->route->places[point] - 1U,
                                  .run = run_of(&ibs_opcodes[digest->opcode])};
    if (G_UNLIKELY(site->copy_gap_ns >= 0) && is_second_record(&passing, site))
        return;
    passing.hash = ibs_journey_hash(passing.journeys, flow, passing.run, passing.print);
    pass_time(passing.journeys, now_ns);
    follow_sequence(&passing, point);

    struct ibs_journey *journey = journey_of(&passing, frame);
    journey->sightings[passing.place] = (struct ibs_sighting){passing.time_ns, frame, ++site->turns, digest->dscp,
                                                              digest->flags & (IBS_DIGEST_ECN | IBS_DIGEST_FECN)};
    journey->seen |= ibs_point_bit(passing.place);
    if (passing.place && journey->seen >> (passing.place - 1) & 1)
        ibs_hop_count_passage(journey, passing.place);
    if (journey->seen >> passing.place & 2)
        ibs_hop_count_passage(journey, passing.place + 1);
    if (journey->seen == UINT64_MAX >> (IBS_MOST_POINTS - flow->route->path.length))
        ibs_journey_close(passing.journeys, journey);
}

const struct ibs_located *ibs_join_end(struct ibs_paths *paths)
{
    struct ibs_journeys *journeys = paths->journeys;
    journeys->now_ns = IBS_CLOCK_LATEST_NS;
    while (journeys->oldest)
        give_up_oldest(journeys);
    ibs_places_find(paths);
    return &paths->located;
}
