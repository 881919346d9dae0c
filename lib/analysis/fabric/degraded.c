/* Finds the links that run below what they should. */
#include <stdlib.h>

#include "lib/analysis/fabric/model.h"
#include "lib/base/text.h"

/* A review waits for a pause in the changes, so that it judges a whole sweep, but not for ever. */
#define SETTLED_NS IBS_SECOND_NS
#define LONGEST_DELAY_NS (10 * IBS_SECOND_NS)

enum {
    PORTS_REVIEWED_FOR_EACH_MAD = 256,
    LINKS_IN_MESSAGE = 3
};

/* Links to hosts and links between switches often differ by design, so each is compared with its own kind. */
enum link_kind {
    TO_HOST,
    TO_SWITCH,
    ANY_LINK,
    LINK_KINDS
};

/* The rate that at least half of a switch's links reach; 0 where it has fewer than two of that kind. */
struct usual_rates {
    uint32_t mbps[LINK_KINDS];
};

static enum link_kind kind_of(const struct ibs_port *port)
{
    return port->peer && port->peer->node->type == IBS_NODE_SWITCH ? TO_SWITCH : TO_HOST;
}

static int slowest_number_first(const void *a, const void *b)
{
    return ibs_order(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint32_t usual_mbps(const struct ibs_node *node, enum link_kind kind)
{
    uint32_t rates[IBS_MAX_PORT_NUMBER];
    size_t count = 0;
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        uint32_t mbps = ibs_rate_mbps(ibs_port_rate(port));
        if (mbps && (kind == ANY_LINK || kind == kind_of(port)))
            rates[count++] = mbps;
    }
    qsort(rates, count, sizeof *rates, slowest_number_first);
    return count < 2 ? 0 : rates[count / 2];
}

static bool is_below_neighbours(const struct ibs_port *port, const struct usual_rates *usual, uint32_t mbps)
{
    bool compared = false;
    const struct ibs_port *ends[] = {port, port->peer};
    for (size_t i = 0; i < IBS_COUNT(ends) && ends[i]; i++) {
        const uint32_t *rates = usual[ends[i]->node->index].mbps;
        uint32_t theirs = rates[kind_of(ends[i])] ? rates[kind_of(ends[i])] : rates[ANY_LINK];
        if (theirs && theirs <= mbps)
            return false;
        compared |= theirs != 0;
    }
    return compared;
}

static bool knows_abilities(const struct ibs_port *port)
{
    return port && port->rates.supported.widths;
}

/* A port may support widths that no cable of this fabric has. */
static struct ibs_rate best_common(struct ibs_ability a, struct ibs_ability b, uint32_t widest_in_use)
{
    if (widest_in_use <= ibs_width_lanes(IBS_WIDTH_4X))
        a.widths &= (uint8_t) ~(IBS_WIDTH_8X | IBS_WIDTH_12X);
    return ibs_best_common_rate(a, b);
}

static ibs_frame_id evidence_of(const struct ibs_port *port)
{
    return port->rate_frame || !port->peer ? port->rate_frame : port->peer->rate_frame;
}

static bool judge(const struct ibs_port *port, const struct usual_rates *usual, uint32_t widest,
                  struct ibs_degraded_link *link)
{
    struct ibs_rate rate = ibs_port_rate(port);
    uint32_t mbps = ibs_rate_mbps(rate);
    const struct ibs_port *a = knows_abilities(port) ? port : port->peer;
    const struct ibs_port *b = knows_abilities(port->peer) ? port->peer : port;
    if (!mbps || !knows_abilities(a))
        return false;
    struct ibs_rate supported = best_common(a->rates.supported, b->rates.supported, widest);
    struct ibs_rate enabled = best_common(a->rates.enabled, b->rates.enabled, widest);
    if (rate.lanes == 1 && supported.lanes > 1) {
        *link = (struct ibs_degraded_link){port, IBS_DEGRADED_ONE_LANE, rate, supported, evidence_of(port)};
        return true;
    }
    /* Of a slow link with one end unread, that end may simply be older hardware. */
    if (a == b || !is_below_neighbours(port, usual, mbps))
        return false;
    bool trained_down = ibs_rate_mbps(enabled) > mbps;
    *link = (struct ibs_degraded_link){port, trained_down ? IBS_DEGRADED_TRAINED_DOWN : IBS_DEGRADED_HELD_BACK, rate,
                                       trained_down ? enabled : supported, evidence_of(port)};
    return ibs_rate_mbps(link->expected) > mbps;
}

/* By vendor and device ID, the best rate at which any such node runs. */
static GHashTable *best_rates_of_models(const struct ibs_fabric *fabric)
{
    GHashTable *models = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const struct ibs_node *node;
    for (size_t i = 0; fabric->judges_by_model && (node = ibs_fabric_node(fabric, i)); i++) {
        uint64_t model = (uint64_t)node->vendor_id << 32 | node->device_id;
        const struct ibs_port *best = g_hash_table_lookup(models, &model);
        for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
            if (!best || ibs_rate_mbps(ibs_port_rate(port)) > ibs_rate_mbps(ibs_port_rate(best)))
                best = port;
        g_hash_table_insert(models, g_memdup2(&model, sizeof model), (void *)best);
    }
    return models;
}

static struct ibs_rate best_rate_of(GHashTable *models, const struct ibs_port *port)
{
    const struct ibs_port *best =
        port ? g_hash_table_lookup(models, &(uint64_t){(uint64_t)port->node->vendor_id << 32 | port->node->device_id})
             : NULL;
    return best ? ibs_port_rate(best) : (struct ibs_rate){0};
}

/* A switch's port that is split gives two neighbours two lanes each. */
static bool has_other_half(const struct ibs_port *port)
{
    const struct ibs_port *next = ibs_node_port(port->node, port->number + 1U);
    return ibs_port_rate(port - 1).lanes == 2 || (next && ibs_port_rate(next).lanes == 2);
}

static bool judge_by_model(const struct ibs_port *port, const struct usual_rates *usual, GHashTable *models,
                           struct ibs_degraded_link *link)
{
    struct ibs_rate rate = ibs_port_rate(port);
    struct ibs_rate a = best_rate_of(models, port);
    struct ibs_rate b = best_rate_of(models, port->peer);
    struct ibs_rate expected = {MIN(a.lanes, b.lanes), MIN(a.speed, b.speed)};
    bool has_one_lane = rate.lanes == 1 && expected.lanes > 1;
    bool is_split = rate.lanes == 2 && rate.speed == expected.speed && has_other_half(port);
    *link = (struct ibs_degraded_link){port, has_one_lane ? IBS_DEGRADED_ONE_LANE : IBS_DEGRADED_BELOW_MODELS, rate,
                                       expected, 0};
    return ibs_rate_mbps(rate) && ibs_rate_mbps(expected) > ibs_rate_mbps(rate) && !is_split &&
           (has_one_lane || is_below_neighbours(port, usual, ibs_rate_mbps(rate)));
}

static int worst_first(const void *left, const void *right)
{
    const struct ibs_degraded_link *a = left;
    const struct ibs_degraded_link *b = right;
    if (a->cause != b->cause)
        return ibs_order(a->cause, b->cause);
    return ibs_order(ibs_rate_mbps(a->rate), ibs_rate_mbps(b->rate));
}

GArray *ibs_fabric_degraded_links(const struct ibs_fabric *fabric)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(struct ibs_degraded_link));
    g_autofree struct usual_rates *usual = g_new0(struct usual_rates, fabric->nodes->len);
    g_autoptr(GHashTable) models = best_rates_of_models(fabric);
    uint32_t best_mbps = 0;
    uint32_t widest = 0;
    const struct ibs_node *node;
    for (size_t i = 0; (node = ibs_fabric_node(fabric, i)); i++) {
        for (enum link_kind kind = 0; node->type == IBS_NODE_SWITCH && kind < LINK_KINDS; kind++)
            usual[i].mbps[kind] = usual_mbps(node, kind);
        for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            struct ibs_rate rate = ibs_port_rate(port);
            best_mbps = MAX(best_mbps, ibs_rate_mbps(rate));
            widest = MAX(widest, rate.lanes);
        }
    }
    for (size_t i = 0; (node = ibs_fabric_node(fabric, i)); i++) {
        for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
            struct ibs_degraded_link link;
            if (ibs_port_leads_link(port) && ibs_rate_mbps(ibs_port_rate(port)) < best_mbps &&
                (knows_abilities(port) || knows_abilities(port->peer) ? judge(port, usual, widest, &link)
                                                                      : judge_by_model(port, usual, models, &link)))
                g_array_append_val(links, link);
        }
    }
    g_array_sort(links, worst_first);
    return links;
}

GArray *ibs_fabric_ever_degraded_links(const struct ibs_fabric *fabric)
{
    GArray *links = g_array_copy(fabric->ever_degraded);
    g_array_sort(links, worst_first);
    return links;
}

static const struct {
    const char *one, *several;
} causes[IBS_DEGRADATIONS] = {
    [IBS_DEGRADED_ONE_LANE] = {"runs on one lane, though its ports can do more",
                               "run on one lane, though their ports can do more"},
    [IBS_DEGRADED_TRAINED_DOWN] = {"runs below its neighbours and below what both of its ports have enabled",
                                   "run below their neighbours and below what both of their ports have enabled"},
    [IBS_DEGRADED_HELD_BACK] = {"runs below its neighbours because a port has its better widths or speeds disabled",
                                "run below their neighbours because ports have their better widths or speeds disabled"},
    [IBS_DEGRADED_BELOW_MODELS] = {"runs below its neighbours and below what the same models reach elsewhere",
                                   "run below their neighbours and below what the same models reach elsewhere"},
};

/* The facts. The variant is the cause. */
enum {
    LANES,
    SPEED
};

static struct ibs_rate rate_in(const struct ibs_evidence *evidence)
{
    return (struct ibs_rate){(uint8_t)evidence->facts[LANES], (uint8_t)evidence->facts[SPEED]};
}

static uint64_t weigh_slowness(const struct ibs_evidence *evidence)
{
    return UINT32_MAX - ibs_rate_mbps(rate_in(evidence));
}

static void append_link(GString *text, const struct ibs_evidence *evidence)
{
    struct ibs_rate now = ibs_port_rate(evidence->subject.port.cable);
    ibs_append_cable(text, evidence->subject.port.cable);
    ibs_append_rate(g_string_append(text, " at "), rate_in(evidence));
    if (ibs_rate_mbps(now) > ibs_rate_mbps(rate_in(evidence)))
        ibs_append_rate(g_string_append(text, ", later at "), now);
}

static void tell_link(GString *text, const struct ibs_evidence *evidence)
{
    append_link(text, evidence);
    g_string_append_printf(text, " %s", causes[evidence->variant].one);
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    uint64_t count = whole->subject_count;
    uint64_t cause = whole->total.variant;
    ibs_append_count(text, count, "link");
    g_string_append_printf(text, " %s: ", count == 1 ? causes[cause].one : causes[cause].several);
    for (size_t i = 0; i < MIN(whole->worst_count, (size_t)LINKS_IN_MESSAGE); i++)
        append_link(g_string_append(text, i ? "; " : ""), &whole->worst[i]);
    if (count > LINKS_IN_MESSAGE)
        g_string_append_printf(text, "; and %" G_GUINT64_FORMAT " more", count - LINKS_IN_MESSAGE);
}

static const struct ibs_diagnosis degraded = {IBS_FINDING_DEGRADED_LINK, tell_link, sum_up, .lists_bare_subjects = true,
                                              .weigh = weigh_slowness};

static struct ibs_evidence evidence_for(const struct ibs_degraded_link *link, int64_t time_ns)
{
    struct ibs_subject subject = ibs_port_subject(link->port);
    struct ibs_evidence evidence = ibs_evidence_of(&degraded, &subject, link->frame, time_ns);
    evidence.variant = link->cause;
    evidence.count = 1;
    evidence.facts[LANES] = link->rate.lanes;
    evidence.facts[SPEED] = link->rate.speed;
    if (link->cause == IBS_DEGRADED_HELD_BACK) {
        evidence.severity = IBS_INFO;
        evidence.advice =
            "If that is not meant, compare what is enabled with what is supported: ibportstate LID PORT query.";
    }
    return evidence;
}

GPtrArray *ibs_degraded_link_findings(const GArray *links)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(ibs_finding_free);
    for (enum ibs_degradation cause = 0; cause < IBS_DEGRADATIONS; cause++) {
        struct ibs_cases *cases = ibs_cases_new(IBS_FABRIC_MAX_PORTS);
        for (guint i = 0; i < links->len; i++) {
            struct ibs_evidence evidence = evidence_for(&g_array_index(links, struct ibs_degraded_link, i), 0);
            if (evidence.variant == cause)
                ibs_cases_add(cases, &evidence);
        }
        g_ptr_array_extend_and_steal(findings, ibs_cases_findings(cases, false));
        ibs_cases_free(cases);
    }
    return findings;
}

/* A review visits every port, so a large fabric gets one only after traffic in proportion. */
static bool review_is_due(const struct ibs_fabric *fabric, int64_t now_ns)
{
    return fabric->mads_since_review >= fabric->port_count / PORTS_REVIEWED_FOR_EACH_MAD &&
           (now_ns - fabric->last_unreviewed_ns >= SETTLED_NS ||
            now_ns - fabric->first_unreviewed_ns >= LONGEST_DELAY_NS);
}

static void tell_if_new(struct ibs_fabric *fabric, const struct ibs_degraded_link *link)
{
    struct ibs_port *port = &link->port->node->ports[link->port->number];
    bool is_first = !(port->told_causes >> link->cause & 1);
    if (!is_first && port->told_mbps == ibs_rate_mbps(link->rate))
        return;
    port->told_mbps = ibs_rate_mbps(link->rate);
    port->told_causes |= (uint8_t)(1U << link->cause);
    if (is_first)
        g_array_append_vals(fabric->ever_degraded, link, 1);
    struct ibs_evidence evidence = evidence_for(link, fabric->events->clock.current.time_ns);
    evidence.count = is_first;
    ibs_stream_tell_evidence(fabric->events, &evidence);
}

void ibs_fabric_review_links(struct ibs_fabric *fabric, bool ended)
{
    if (!ended && !(fabric->unreviewed && review_is_due(fabric, fabric->events->clock.now_ns)))
        return;
    fabric->unreviewed = false;
    fabric->mads_since_review = 0;
    g_autoptr(GArray) links = ibs_fabric_degraded_links(fabric);
    for (guint i = 0; i < links->len; i++)
        tell_if_new(fabric, &g_array_index(links, struct ibs_degraded_link, i));
}
