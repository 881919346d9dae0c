/* Switches choose among equal paths by the UDP source port. Loss that keeps to some ports lies on their paths. */
#include <math.h>

#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum {
    FEWEST_LOSSES = 4,
    TIMES_WORSE = 10, /* than the ports that are spared */
    TIMES_BETTER = 5  /* than the worst ports, at most, for a port to be counted among them */
};

#define GREATEST_CHANCE 1e-3

enum fact {
    SPARED_PORTS,
    THEIR_LOSSES
};

struct port {
    int32_t number;
    double losses, packets;
};

static void append_spared(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(g_string_append(text, ", while "), evidence->facts[SPARED_PORTS], "other port");
    ibs_append(text, " between these hosts had ");
    if (evidence->facts[THEIR_LOSSES])
        ibs_append_decimal(text, evidence->facts[THEIR_LOSSES]);
    else
        ibs_append(text, "none");
}

static void tell_port(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "loss event");
    ibs_append_labelled(text, " from UDP source port ", (uint64_t)evidence->subject.qp.udp_source_port);
    append_spared(text, evidence);
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(g_string_append(text, "On "), whole->subject_count, "QP");
    ibs_append_count(g_string_append(text, ": "), whole->total.count, "loss event");
    ibs_append(text, whole->udp_ports->len > 1 ? " from UDP source ports" : " from UDP source port");
    for (guint i = 0; i < MIN(whole->udp_ports->len, (guint)IBS_FINDING_SUBJECTS); i++)
        ibs_append_labelled(text, i ? ", " : " ", GPOINTER_TO_UINT(whole->udp_ports->pdata[i]));
    ibs_append(text, whole->udp_ports->len > IBS_FINDING_SUBJECTS ? " and more" : "");
    append_spared(text, &whole->worst[0]);
}

static const struct ibs_diagnosis bad_path = {IBS_FINDING_BAD_PATH, tell_port, sum_up, .lists_udp_ports = true};

void ibs_path_count_loss(struct ibs_flow *flow, ibs_frame_id frame, int64_t time_ns)
{
    struct ibs_path *path = flow->path;
    ibs_flow_faults(flow)->losses.count++;
    path->losses.first_ns = path->losses.count++ ? MIN(path->losses.first_ns, time_ns) : time_ns;
    path->losses.last_ns = MAX(path->losses.last_ns, time_ns);
    if (!flow->faults->losses.frame) {
        flow->faults->losses.frame = frame;
        flow->faults->losses.time_ns = time_ns;
    }
}

void ibs_path_discount_loss(struct ibs_flow *flow)
{
    if (!flow->faults || !flow->faults->losses.count)
        return;
    flow->faults->losses.count--;
    flow->path->losses.count--;
}

/* Its packets during the losses, if it sent evenly. Bare ACKs are left out, since a later one makes up for a lost one.
 */
static double packets_at_risk(const struct ibs_flow *flow, int dscp)
{
    int64_t from_ns = MAX(flow->first_ns, flow->path->losses.first_ns);
    int64_t to_ns = MIN(flow->last_ns, flow->path->losses.last_ns);
    if (flow->udp_source_port == IBS_UNKNOWN || flow->dscp != dscp || !ibs_is_reliable_connection(flow->transport) ||
        !(flow->flags & IBS_FLOW_REQUESTED || flow->payload_bytes) || from_ns > to_ns)
        return 0;
    return (double)flow->packets * (double)(to_ns - from_ns + 1) / (double)(ABS(flow->last_ns - flow->first_ns) + 1);
}

static int worst_first(const void *left, const void *right)
{
    const struct port *a = left;
    const struct port *b = right;
    double order = b->losses * a->packets - a->losses * b->packets;
    return order != 0 ? (order > 0) - (order < 0) : a->number - b->number;
}

/* Those of one traffic class, since another may be lossy by design. */
static GArray *ports_of(const struct ibs_path *path, int dscp)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(struct port));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (const struct ibs_flow *flow = path->flows; flow; flow = flow->older) {
        double packets = flow->packets ? packets_at_risk(flow, dscp) : 0;
        if (packets <= 0)
            continue;
        void *key = GINT_TO_POINTER(flow->udp_source_port);
        if (!g_hash_table_contains(places, key)) {
            g_hash_table_insert(places, key, GUINT_TO_POINTER(ports->len));
            g_array_append_vals(ports, &(struct port){.number = flow->udp_source_port}, 1);
        }
        struct port *port = &g_array_index(ports, struct port, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)));
        port->packets += packets;
        port->losses += flow->faults ? (double)flow->faults->losses.count : 0;
    }
    g_array_sort(ports, worst_first);
    return ports;
}

/* The logarithm of a bound on the chance that so many of the losses fall on these packets, if loss is blind. */
static double log_chance(const struct port *worst, const struct port *all)
{
    double share = worst->packets / all->packets;
    double others = all->losses - worst->losses;
    double sum = worst->losses * log(share * all->losses / worst->losses);
    return others > 0 ? sum + others * log((1 - share) * all->losses / others) : sum;
}

/* How many of the worst ports stand out beyond chance, given how many such choices there are; or 0. */
static guint count_bad(const GArray *ports, struct port *spared)
{
    const struct port *port = (const void *)ports->data;
    struct port all = {0};
    for (guint i = 0; i < ports->len; i++)
        all = (struct port){0, all.losses + port[i].losses, all.packets + port[i].packets};
    struct port worst = {0};
    double log_choices = 0;
    guint count = 0;
    for (guint i = 0; i + 1 < ports->len && port[i].losses > 0; i++) {
        if (count && port[i].losses * TIMES_BETTER * worst.packets < worst.losses * port[i].packets)
            break;
        worst = (struct port){0, worst.losses + port[i].losses, worst.packets + port[i].packets};
        struct port rest = {0, all.losses - worst.losses, all.packets - worst.packets};
        log_choices += log((double)(ports->len - i) / (i + 1));
        if (worst.losses * rest.packets >= TIMES_WORSE * rest.losses * worst.packets &&
            log_chance(&worst, &all) + log_choices <= log(GREATEST_CHANCE)) {
            count = i + 1;
            *spared = rest;
        }
    }
    return count;
}

static void examine(struct ibs_path *path, int dscp, struct ibs_qp_context *context)
{
    path->losses.examined = path->losses.proved;
    if (path->losses.proved * 2 < path->losses.count)
        return;
    g_autoptr(GArray) ports = ports_of(path, dscp);
    struct port spared;
    guint count = count_bad(ports, &spared);
    g_autoptr(GHashTable) bad = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(bad, GINT_TO_POINTER(g_array_index(ports, struct port, i).number));
    for (struct ibs_flow *flow = path->flows; count && flow; flow = flow->older) {
        struct ibs_flow_faults *faults = flow->faults;
        if (!faults || faults->losses.count <= faults->losses.told ||
            !g_hash_table_contains(bad, GINT_TO_POINTER(flow->udp_source_port)))
            continue;
        struct ibs_evidence evidence = ibs_flow_evidence(flow, &bad_path, faults->losses.frame, faults->losses.time_ns);
        evidence.variant = ibs_hash_bytes(ibs_hash_bytes(0, &path->source, sizeof path->source), &path->destination,
                                          sizeof path->destination) >>
                           1;
        evidence.count = faults->losses.count - faults->losses.told;
        evidence.facts[SPARED_PORTS] = ports->len - count;
        evidence.facts[THEIR_LOSSES] = (uint64_t)spared.losses;
        faults->losses.told = faults->losses.count;
        ibs_stream_tell_evidence(context->events, &evidence);
    }
}

/* Each look visits all flows of the path, so it waits for half as many losses again. */
void ibs_path_note_proved_loss(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    struct ibs_path *path = flow->path;
    path->losses.dscp = flow->dscp;
    if (++path->losses.proved >= MAX(path->losses.examined + path->losses.examined / 2, (uint64_t)FEWEST_LOSSES))
        examine(path, flow->dscp, context);
}

void ibs_path_conclude(struct ibs_path *path, struct ibs_qp_context *context)
{
    if (path->losses.proved > MAX(path->losses.examined, (uint64_t)FEWEST_LOSSES - 1))
        examine(path, path->losses.dscp, context);
}
