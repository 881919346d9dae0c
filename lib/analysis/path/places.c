/* Sums up each hop, and names the place of each fault: a hop, some of its paths, a receiver or a capture. */
#include <math.h>

#include "lib/analysis/path/model.h"
#include "lib/analysis/qp/bad_ports.h"
#include "lib/analysis/qp/congestion.h"
#include "lib/base/chance.h"
#include "lib/base/order.h"
#include "lib/base/text.h"
#include "lib/events/cases.h"

enum {
    MOST_SUBJECTS = 1 << 16,
    FEWEST_TOO_LONG = 3
};

enum sum {
    PACKETS
};

enum flag {
    CONFIRMED = 1 << 0 /* by a NAK or a resend */
};

enum fact {
    SPARED_PORTS = 0,
    THEIR_LOSSES,
    DSCP_BEFORE = 0,
    DSCP_AFTER
};

static void append_share(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_decimal(text, evidence->count);
    ibs_append_count(g_string_append(text, " of "), evidence->sums[PACKETS], "packet");
}

static void append_hop(GString *text, const char *lead, const struct ibs_case *whole)
{
    const struct ibs_hop *hop = whole->total.details;
    g_string_append_printf(text, "%s between %s and %s", lead, hop->from->name, hop->to->name);
}

static void append_hop_share(GString *text, const struct ibs_case *whole)
{
    ibs_append_decimal(text, whole->total.count);
    ibs_append_count(g_string_append(text, " of "), ((const struct ibs_hop *)whole->total.details)->packets, "packet");
}

static void sum_up_loss(GString *text, const struct ibs_case *whole)
{
    const struct ibs_hop *hop = whole->total.details;
    append_hop_share(text, whole);
    g_string_append_printf(text, " passed %s and never reached %s", hop->from->name, hop->to->name);
    if (hop->uncertain)
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " more may have been lost, or missed by the capture",
                               hop->uncertain);
    if (!(whole->total.flags & CONFIRMED))
        g_string_append_printf(text, "; no resend confirms it, so rule out that the capture at %s missed them",
                               hop->to->name);
}

static void tell_port(GString *text, const struct ibs_evidence *evidence)
{
    append_share(text, evidence);
    ibs_append_labelled(text, " from UDP source port ", (uint64_t)evidence->subject.qp.udp_source_port);
}

static void sum_up_bad_path(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(text, whole->total.count, "packet");
    ibs_append_udp_ports(text, whole);
    append_hop(text, " vanished", whole);
    ibs_append_spared_ports(text, whole->total.facts[SPARED_PORTS], whole->total.facts[THEIR_LOSSES]);
}

static void sum_up_reordering(GString *text, const struct ibs_case *whole)
{
    append_hop_share(text, whole);
    append_hop(text, " fell behind a later one of their QP", whole);
}

static void sum_up_marks(GString *text, const struct ibs_case *whole)
{
    append_hop_share(text, whole);
    append_hop(text, " got a congestion mark", whole);
}

static void sum_up_rewrites(GString *text, const struct ibs_case *whole)
{
    append_hop_share(text, whole);
    append_hop(text, " had their DSCP rewritten", whole);
    ibs_append_labelled(text, ", as from ", whole->total.facts[DSCP_BEFORE]);
    ibs_append_labelled(text, " to ", whole->total.facts[DSCP_AFTER]);
}

static void tell_packets(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
}

static void sum_up_drops(GString *text, const struct ibs_case *whole)
{
    tell_packets(text, &whole->total);
    g_string_append_printf(text, " passed %s, the last point, in order, and the receiver still asked again",
                           ((const struct ibs_capture_point *)whole->total.details)->name);
}

static void sum_up_misses(GString *text, const struct ibs_case *whole)
{
    tell_packets(text, &whole->total);
    g_string_append_printf(text, " must have passed %s, whose capture has no record of it",
                           ((const struct ibs_capture_point *)whole->total.details)->name);
}

/* clang-format off */
#define ONCE .is_told_once = true
static const struct ibs_diagnosis
    loss       = {IBS_FINDING_PACKET_LOSS,   append_share, sum_up_loss,       ONCE,
                  .advice = "Read the error and discard counters of the ports between these two points; on RoCE, check "
                            "that PFC and ECN are on there for this traffic class."},
    bad_path   = {IBS_FINDING_BAD_PATH,      tell_port,    sum_up_bad_path,   ONCE, .lists_udp_ports = true},
    reordering = {IBS_FINDING_REORDERING,    append_share, sum_up_reordering, ONCE},
    marks      = {IBS_FINDING_CONGESTION,    append_share, sum_up_marks,      ONCE},
    rewrites   = {IBS_FINDING_DSCP_CHANGED,  append_share, sum_up_rewrites,   ONCE,
                  .advice = "Packets with another DSCP may leave the lossless class. Check the trust and remarking "
                            "settings of the switches between these two points."},
    drops      = {IBS_FINDING_RECEIVER_DROP, tell_packets, sum_up_drops,      ONCE},
    misses     = {IBS_FINDING_CAPTURE_LOSS,  tell_packets, sum_up_misses,     ONCE};
/* clang-format on */

static struct ibs_evidence evidence_of(const struct ibs_diagnosis *diagnosis, const struct ibs_path_flow *flow,
                                       struct ibs_count count, const void *place)
{
    struct ibs_subject subject = {
        IBS_ABOUT_QP, .qp = {flow->lane->source, flow->lane->destination, flow->qpn, flow->key.dest_qp & IBS_QPN_MASK,
                             .udp_source_port = flow->udp_source_port, .first_frame = flow->index}};
    struct ibs_evidence evidence = ibs_evidence_of(diagnosis, &subject, count.frame, 0);
    evidence.count = count.count;
    evidence.details = place;
    return evidence;
}

static void place_cases(struct ibs_paths *paths, struct ibs_cases *cases, const struct ibs_hop *hop,
                        const struct ibs_capture_point *point)
{
    g_autoptr(GPtrArray) findings = ibs_cases_findings(cases, false);
    while (findings->len)
        ibs_place_finding(paths, g_ptr_array_steal_index(findings, 0), hop, point);
    ibs_cases_free(cases);
}

static const struct ibs_leg *leg_of(const struct ibs_path_flow *flow, const struct ibs_hop *hop)
{
    return &flow->legs[flow->route->places[hop->to->index] - 1];
}

/* A packet that is proved lost may also have been missed at the hop's end, and lost further on. The hop is blamed only
 * for more of its senders' setbacks than that explains. */
static bool is_loss_its_own(const struct ibs_stretch *stretch)
{
    const struct ibs_capture_point *end = stretch->hop.to;
    if (!ibs_misses_packets(end))
        return true;
    if (stretch->asked_among_misses * 4 >= stretch->absent[IBS_ASKED_AGAIN] * 3)
        return false;
    double here = (double)stretch->absent[IBS_ASKED_AGAIN];
    double all = 0;
    for (guint i = 0; i < stretch->flows->len; i++)
        all += (double)((const struct ibs_path_flow *)stretch->flows->pdata[i])->setbacks;
    double missed = (double)MAX(end->missed, end->dropped);
    return ibs_log_chance(here, fmax(all, here), missed / (missed + (double)end->packets)) <= log(IBS_GREATEST_CHANCE);
}

/* Which kinds of absence count as loss on a hop. */
struct verdict {
    bool is_lost[IBS_ABSENCES];
};

static struct ibs_count sum_of(struct ibs_count a, struct ibs_count b)
{
    return !a.count ? b : !b.count ? a : (struct ibs_count){a.count + b.count, MIN(a.frame, b.frame)};
}

static struct ibs_count losses_of(const struct ibs_leg *leg, const struct verdict *verdict)
{
    struct ibs_count lost = {0};
    for (size_t kind = 0; leg->faults && kind < IBS_ABSENCES; kind++)
        lost = verdict->is_lost[kind] ? sum_of(lost, leg->faults->absent[kind]) : lost;
    return lost;
}

static void sum_up_hop(struct ibs_stretch *stretch, const struct verdict *verdict)
{
    struct ibs_hop *hop = &stretch->hop;
    for (size_t kind = 0; kind < IBS_ABSENCES; kind++) {
        *(verdict->is_lost[kind] ? &hop->lost : &hop->uncertain) += stretch->absent[kind];
        for (guint i = 0; verdict->is_lost[kind] && i < stretch->absent_frames[kind]->len; i++)
            ibs_keep_frame(hop->lost_frames, g_array_index(stretch->absent_frames[kind], ibs_frame_id, i));
        for (size_t bin = 0; verdict->is_lost[kind] && bin < IBS_DELAY_BINS; bin++)
            hop->bins[bin].lost += stretch->absent_by_bin[kind][bin];
    }
    for (guint i = 0; i < stretch->flows->len; i++) {
        const struct ibs_leg *leg = leg_of(stretch->flows->pdata[i], hop);
        hop->packets += leg->packets;
        if (!leg->faults)
            continue;
        hop->reordered_within_qp += leg->faults->reordered.count;
        hop->ce_marked += leg->faults->marked.count;
        hop->dscp_changed += leg->faults->rewritten.count;
    }
}

static void explain_lane(struct ibs_lane *lane)
{
    lane->is_explained = true;
    if (lane->reverse)
        lane->reverse->is_explained = true;
}

static int by_lane_and_port(const void *left, const void *right)
{
    const struct ibs_path_flow *a = *(struct ibs_path_flow *const *)left;
    const struct ibs_path_flow *b = *(struct ibs_path_flow *const *)right;
    return a->lane != b->lane ? ibs_order(a->lane->index, b->lane->index) : a->udp_source_port - b->udp_source_port;
}

static GArray *ports_of(struct ibs_path_flow *const *flows, size_t count, const struct ibs_hop *hop,
                        const struct verdict *verdict)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(struct ibs_port_losses));
    for (size_t i = 0; i < count; i++) {
        const struct ibs_leg *leg = leg_of(flows[i], hop);
        if (flows[i]->udp_source_port == IBS_UNKNOWN || !leg->packets)
            continue;
        if (!ports->len ||
            g_array_index(ports, struct ibs_port_losses, ports->len - 1).number != flows[i]->udp_source_port)
            g_array_append_vals(ports, &(struct ibs_port_losses){.number = flows[i]->udp_source_port}, 1);
        struct ibs_port_losses *port = &g_array_index(ports, struct ibs_port_losses, ports->len - 1);
        port->packets += (double)leg->packets;
        port->losses += (double)losses_of(leg, verdict).count;
    }
    return ports;
}

/* Of the flows of one lane. */
static void tell_losses(struct ibs_cases *cases, struct ibs_path_flow *const *flows, size_t count,
                        struct ibs_stretch *stretch, const struct verdict *verdict)
{
    const struct ibs_hop *hop = &stretch->hop;
    g_autoptr(GArray) ports = ports_of(flows, count, hop, verdict);
    struct ibs_port_losses spared = {0};
    /* Where size decides what arrives, the ports of the QPs that send large packets are not to blame. */
    guint bad_count = flows[0]->lane->black_holed ? 0 : ibs_count_bad_ports(ports, &spared);
    g_autoptr(GHashTable) bad = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < bad_count; i++)
        g_hash_table_add(bad, GINT_TO_POINTER(g_array_index(ports, struct ibs_port_losses, i).number));
    for (size_t i = 0; i < count; i++) {
        const struct ibs_leg *leg = leg_of(flows[i], hop);
        bool is_bad = g_hash_table_contains(bad, GINT_TO_POINTER(flows[i]->udp_source_port));
        struct ibs_evidence evidence = evidence_of(is_bad ? &bad_path : &loss, flows[i], losses_of(leg, verdict), hop);
        if (!evidence.count)
            continue;
        explain_lane(flows[i]->lane);
        /* The black hole's own finding speaks for these. */
        if (flows[i]->lane->black_holed && leg->faults->too_long >= FEWEST_TOO_LONG &&
            leg->faults->too_long * 2 > evidence.count) {
            stretch->lost_for_size += evidence.count;
            continue;
        }
        evidence.flags = flows[i]->setbacks || (flows[i]->reverse && flows[i]->reverse->setbacks) ? CONFIRMED : 0;
        evidence.variant = is_bad ? flows[i]->lane->index : 0;
        evidence.sums[PACKETS] = leg->packets;
        evidence.facts[SPARED_PORTS] = ports->len - bad_count;
        evidence.facts[THEIR_LOSSES] = (uint64_t)spared.losses;
        ibs_cases_add(cases, &evidence);
    }
}

static void tell_changes(struct ibs_cases *cases, const struct ibs_path_flow *flow, const struct ibs_hop *hop)
{
    const struct ibs_leg *leg = leg_of(flow, hop);
    if (!leg->faults)
        return;
    struct ibs_evidence overtaken = evidence_of(&reordering, flow, leg->faults->reordered, hop);
    struct ibs_evidence marked = evidence_of(&marks, flow, leg->faults->marked, hop);
    struct ibs_evidence rewritten = evidence_of(&rewrites, flow, leg->faults->rewritten, hop);
    if (overtaken.count && flow->was_resent_for_disorder) {
        overtaken.severity = IBS_WARNING;
        explain_lane(flow->lane);
    }
    if (ibs_is_heavily_marked(marked.count, leg->packets))
        marked.severity = IBS_WARNING;
    rewritten.facts[DSCP_BEFORE] = leg->dscp_before;
    rewritten.facts[DSCP_AFTER] = leg->dscp_after;
    struct ibs_evidence *all[] = {&overtaken, &marked, &rewritten};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        all[i]->sums[PACKETS] = leg->packets;
        if (all[i]->count)
            ibs_cases_add(cases, all[i]);
    }
}

static void judge_hop(struct ibs_paths *paths, struct ibs_stretch *stretch)
{
    const struct ibs_hop *hop = &stretch->hop;
    const struct verdict verdict = {
        {[IBS_ASKED_AGAIN] = is_loss_its_own(stretch), [IBS_UNTOLD] = !ibs_misses_packets(hop->to)}};
    sum_up_hop(stretch, &verdict);
    g_ptr_array_sort(stretch->flows, by_lane_and_port);
    struct ibs_path_flow *const *flows = (void *)stretch->flows->pdata;
    struct ibs_cases *cases = ibs_cases_new(MOST_SUBJECTS);
    for (guint start = 0, end = 0; start < stretch->flows->len; start = end) {
        for (; end < stretch->flows->len && flows[end]->lane == flows[start]->lane; end++)
            tell_changes(cases, flows[end], hop);
        if (hop->lost)
            tell_losses(cases, flows + start, end - start, stretch, &verdict);
    }
    place_cases(paths, cases, hop, NULL);
}

static bool had_faultless_passage(const struct ibs_path_flow *flow)
{
    for (uint32_t at = 1; flow && flow->route && at < flow->route->path.length; at++) {
        const struct ibs_leg_faults *faults = flow->legs[at].faults;
        if (faults &&
            (faults->absent[IBS_ASKED_AGAIN].count || faults->absent[IBS_UNTOLD].count || faults->reordered.count))
            return false;
    }
    return true;
}

/* A repeated READ proves less than a NAK. It may follow from a timeout that is too short, or from any other loss. */
static struct ibs_count drops_of(const struct ibs_path_flow *flow, const struct ibs_capture_point *last)
{
    struct ibs_count reads = flow->arrivals[IBS_RUN_READ_DATA].dropped;
    bool are_reads_dropped = reads.count && flow->reverse &&
                             flow->reverse->lane->suspecting & ibs_point_bit(last->index) &&
                             had_faultless_passage(flow) && had_faultless_passage(flow->reverse);
    return sum_of(flow->arrivals[IBS_RUN_REQUESTS].dropped, are_reads_dropped ? reads : (struct ibs_count){0});
}

static void judge_points(struct ibs_paths *paths)
{
    struct ibs_cases *cases[IBS_MOST_POINTS];
    for (uint32_t i = 0; i < IBS_MOST_POINTS; i++)
        cases[i] = ibs_cases_new(MOST_SUBJECTS);
    struct ibs_aging_table *flows = &paths->flows;
    for (struct ibs_path_flow *flow = ibs_aging_oldest(flows); flow; flow = ibs_aging_newer(flows, flow)) {
        for (uint32_t at = 0; flow->route && at < flow->route->path.length; at++) {
            const struct ibs_capture_point *point = flow->route->path.points[at];
            const struct ibs_leg_faults *faults = flow->legs[at].faults;
            struct ibs_evidence evidence;
            if (faults && faults->missed.count) {
                evidence = evidence_of(&misses, flow, faults->missed, point);
                ibs_cases_add(cases[point->index], &evidence);
            }
            if (at + 1 == flow->route->path.length && drops_of(flow, point).count) {
                evidence = evidence_of(&drops, flow, drops_of(flow, point), point);
                ibs_cases_add(cases[point->index], &evidence);
                explain_lane(flow->lane);
            }
        }
    }
    for (uint32_t i = 0; i < IBS_MOST_POINTS; i++)
        place_cases(paths, cases[i], NULL, &paths->sites[i].point);
}

static int worst_first(const void *left, const void *right)
{
    return ibs_finding_order(&(*(struct ibs_placed_finding *const *)left)->finding,
                             &(*(struct ibs_placed_finding *const *)right)->finding);
}

static int slowest_first(const void *left, const void *right)
{
    return ibs_order(ibs_histogram_percentile(&(*(struct ibs_responder *const *)right)->turnaround_ns, 50),
                     ibs_histogram_percentile(&(*(struct ibs_responder *const *)left)->turnaround_ns, 50));
}

static int most_lost_first(const void *left, const void *right)
{
    return ibs_order((*(struct ibs_hop *const *)right)->lost, (*(struct ibs_hop *const *)left)->lost);
}

static uint64_t lost_on(const struct ibs_point_path *path)
{
    uint64_t lost = 0;
    for (uint32_t i = 1; i < path->length; i++)
        lost += path->hops[i]->lost;
    return lost;
}

static int lossiest_first(const void *left, const void *right)
{
    return ibs_order(lost_on(*(struct ibs_point_path *const *)right), lost_on(*(struct ibs_point_path *const *)left));
}

void ibs_places_find(struct ibs_paths *paths)
{
    const struct ibs_located *located = &paths->located;
    for (guint i = 0; i < located->hops->len; i++)
        judge_hop(paths, located->hops->pdata[i]);
    judge_points(paths);
    ibs_adopt_findings(paths);
    g_ptr_array_sort(located->findings, worst_first);
    g_ptr_array_sort(located->hops, most_lost_first);
    g_ptr_array_sort(located->paths, lossiest_first);
    for (guint i = located->responders->len; i-- > 0;)
        if (!ibs_histogram_count(&((struct ibs_responder *)located->responders->pdata[i])->turnaround_ns))
            g_ptr_array_remove_index_fast(located->responders, i);
    g_ptr_array_sort(located->responders, slowest_first);
}
