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
        *link = (struct ibs_degraded_link){port, IBS_DEGRADED_ONE_LANE, supported};
        return true;
    }
    /* Of a slow link with one end unread, that end may simply be older hardware. */
    if (a == b || !is_below_neighbours(port, usual, mbps))
        return false;
    bool trained_down = ibs_rate_mbps(enabled) > mbps;
    *link = (struct ibs_degraded_link){port, trained_down ? IBS_DEGRADED_TRAINED_DOWN : IBS_DEGRADED_HELD_BACK,
                                       trained_down ? enabled : supported};
    return ibs_rate_mbps(link->expected) > mbps;
}

static int worst_first(const void *left, const void *right)
{
    const struct ibs_degraded_link *a = left;
    const struct ibs_degraded_link *b = right;
    if (a->cause != b->cause)
        return ibs_order(a->cause, b->cause);
    return ibs_order(ibs_rate_mbps(ibs_port_rate(a->port)), ibs_rate_mbps(ibs_port_rate(b->port)));
}

GArray *ibs_fabric_degraded_links(const struct ibs_fabric *fabric)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(struct ibs_degraded_link));
    g_autofree struct usual_rates *usual = g_new0(struct usual_rates, fabric->nodes->len);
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
                judge(port, usual, widest, &link))
                g_array_append_val(links, link);
        }
    }
    g_array_sort(links, worst_first);
    return links;
}

static const struct {
    const char *one, *several;
    enum ibs_severity severity;
    const char *advice;
} causes[IBS_DEGRADATIONS] = {
    [IBS_DEGRADED_ONE_LANE] = {"runs on one lane, though its ports can do more",
                               "run on one lane, though their ports can do more", IBS_WARNING, NULL},
    [IBS_DEGRADED_TRAINED_DOWN] = {"runs below its neighbours and below what both of its ports have enabled",
                                   "run below their neighbours and below what both of their ports have enabled",
                                   IBS_WARNING, NULL},
    [IBS_DEGRADED_HELD_BACK] = {"runs below its neighbours because a port has its better widths or speeds disabled",
                                "run below their neighbours because ports have their better widths or speeds disabled",
                                IBS_INFO,
                                "If that is not meant, compare what is enabled with what is supported: "
                                "ibportstate LID PORT query."},
};

static ibs_frame_id evidence_of(const struct ibs_port *port)
{
    return port->rate_frame || !port->peer ? port->rate_frame : port->peer->rate_frame;
}

static void append_link(GString *text, const struct ibs_degraded_link *link)
{
    ibs_append_cable(text, link->port);
    ibs_append(text, " at ");
    ibs_append_rate(text, ibs_port_rate(link->port));
}

static void add_finding(GPtrArray *findings, const struct ibs_degraded_link *links, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ibs_append_count(text, count, "link");
    g_string_append_printf(text, " %s: ", count == 1 ? causes[links->cause].one : causes[links->cause].several);
    ibs_frame_id first = evidence_of(links->port);
    for (size_t i = 0; i < count; i++) {
        first = MIN(first, evidence_of(links[i].port));
        if (i < LINKS_IN_MESSAGE)
            append_link(g_string_append(text, i ? "; " : ""), &links[i]);
    }
    if (count > LINKS_IN_MESSAGE)
        g_string_append_printf(text, "; and %zu more", count - LINKS_IN_MESSAGE);
    struct ibs_finding *finding = ibs_findings_add(findings, IBS_FINDING_DEGRADED_LINK, first, count, "%s", text->str);
    finding->severity = causes[links->cause].severity;
    if (causes[links->cause].advice)
        finding->advice = causes[links->cause].advice;
    for (size_t i = 0; i < count; i++) {
        ibs_append_port(g_string_truncate(text, 0), links[i].port);
        ibs_finding_add_subject(finding, "%s", text->str);
    }
}

void ibs_degraded_link_findings(const GArray *links, GPtrArray *findings)
{
    const struct ibs_degraded_link *all = (const void *)links->data;
    for (size_t start = 0, end = 0; start < links->len; start = end) {
        while (end < links->len && all[end].cause == all[start].cause)
            end++;
        add_finding(findings, all + start, end - start);
    }
}

static void tell(const struct ibs_listener *listener, const struct ibs_degraded_link *link, int64_t time_ns)
{
    g_autoptr(GString) subject = g_string_new(NULL);
    g_autoptr(GString) detail = g_string_new(NULL);
    ibs_append_port(subject, link->port);
    append_link(detail, link);
    g_string_append_printf(detail, " %s", causes[link->cause].one);
    listener->sighted(listener->context,
                      &(struct ibs_sighting){IBS_FINDING_DEGRADED_LINK, causes[link->cause].severity,
                                             evidence_of(link->port), time_ns, subject->str, detail->str});
}

/* A review visits every port, so a large fabric gets one only after traffic in proportion. */
static bool review_is_due(const struct ibs_fabric *fabric, int64_t now_ns)
{
    return fabric->mads_since_review >= fabric->port_count / PORTS_REVIEWED_FOR_EACH_MAD &&
           (now_ns - fabric->last_unreviewed_ns >= SETTLED_NS ||
            now_ns - fabric->first_unreviewed_ns >= LONGEST_DELAY_NS);
}

void ibs_fabric_tell_degraded(struct ibs_fabric *fabric, const struct ibs_listener *listener,
                              const struct ibs_clock *clock, bool ended)
{
    if (!fabric->unreviewed || !listener->sighted || !(ended || review_is_due(fabric, clock->now_ns)))
        return;
    fabric->unreviewed = false;
    fabric->mads_since_review = 0;
    g_autoptr(GArray) links = ibs_fabric_degraded_links(fabric);
    for (guint i = 0; i < links->len; i++) {
        const struct ibs_degraded_link *link = &g_array_index(links, struct ibs_degraded_link, i);
        struct ibs_port *port = &link->port->node->ports[link->port->number];
        uint32_t mbps = ibs_rate_mbps(ibs_port_rate(port));
        if (port->told_mbps != mbps)
            tell(listener, link, clock->current.time_ns);
        port->told_mbps = mbps;
    }
}
