/* Switches choose among equal paths by the UDP source port. Loss that keeps to some ports lies on their paths. */
#include "lib/analysis/qp/bad_ports.h"
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/chance.h"
#include "lib/base/text.h"

enum {
    FEWEST_LOSSES = 4,
    TIMES_WORSE = 10, /* than the ports that are spared */
    TIMES_BETTER = 5  /* than the worst ports, at most, for a port to be counted among them */
};

enum fact {
    SPARED_PORTS,
    THEIR_LOSSES
};

void ibs_append_spared_ports(GString *text, uint64_t ports, uint64_t losses)
{
    ibs_append_count(g_string_append(text, ", while "), ports, "other port");
    ibs_append(text, " between these hosts had ");
    if (losses)
        ibs_append_decimal(text, losses);
    else
        ibs_append(text, "none");
}

static void tell_port(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "loss event");
    ibs_append_labelled(text, " from UDP source port ", (uint64_t)evidence->subject.qp.udp_source_port);
    ibs_append_spared_ports(text, evidence->facts[SPARED_PORTS], evidence->facts[THEIR_LOSSES]);
}

void ibs_append_udp_ports(GString *text, const struct ibs_case *whole)
{
    ibs_append(text, whole->udp_ports->len > 1 ? " from UDP source ports" : " from UDP source port");
    for (guint i = 0; i < MIN(whole->udp_ports->len, (guint)IBS_FINDING_SUBJECTS); i++)
        ibs_append_labelled(text, i ? ", " : " ", GPOINTER_TO_UINT(whole->udp_ports->pdata[i]));
    ibs_append(text, whole->udp_ports->len > IBS_FINDING_SUBJECTS ? " and more" : "");
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(g_string_append(text, "On "), whole->subject_count, "QP");
    ibs_append_count(g_string_append(text, ": "), whole->total.count, "loss event");
    ibs_append_udp_ports(text, whole);
    ibs_append_spared_ports(text, whole->worst[0].facts[SPARED_PORTS], whole->worst[0].facts[THEIR_LOSSES]);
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
static double packets_at_risk(const struct ibs_flow *flow, int8_t dscp)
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
    const struct ibs_port_losses *a = left;
    const struct ibs_port_losses *b = right;
    double order = b->losses * a->packets - a->losses * b->packets;
    return order != 0 ? (order > 0) - (order < 0) : a->number - b->number;
}

/* Those of one traffic class, since another may be lossy by design. */
static GArray *ports_of(const struct ibs_path *path, int8_t dscp)
{
    GArray *ports = g_array_new(FALSE, FALSE, sizeof(struct ibs_port_losses));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (const struct ibs_flow *flow = path->flows; flow; flow = flow->older) {
        double packets = flow->packets ? packets_at_risk(flow, dscp) : 0;
        if (packets <= 0)
            continue;
        void *key = GINT_TO_POINTER(flow->udp_source_port);
        if (!g_hash_table_contains(places, key)) {
            g_hash_table_insert(places, key, GUINT_TO_POINTER(ports->len));
            g_array_append_vals(ports, &(struct ibs_port_losses){.number = flow->udp_source_port}, 1);
        }
        struct ibs_port_losses *port =
            &g_array_index(ports, struct ibs_port_losses, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)));
        port->packets += packets;
        port->losses += flow->faults ? (double)flow->faults->losses.count : 0;
    }
    return ports;
}

guint ibs_count_bad_ports(GArray *ports, struct ibs_port_losses *spared)
{
    g_array_sort(ports, worst_first);
    const struct ibs_port_losses *port = (const void *)ports->data;
    struct ibs_port_losses all = {0};
    for (guint i = 0; i < ports->len; i++)
        all = (struct ibs_port_losses){0, all.losses + port[i].losses, all.packets + port[i].packets};
    struct ibs_port_losses worst = {0};
    double log_choices = 0;
    guint count = 0;
    for (guint i = 0; i + 1 < ports->len && port[i].losses > 0; i++) {
        if (count && port[i].losses * TIMES_BETTER * worst.packets < worst.losses * port[i].packets)
            break;
        worst = (struct ibs_port_losses){0, worst.losses + port[i].losses, worst.packets + port[i].packets};
        struct ibs_port_losses rest = {0, all.losses - worst.losses, all.packets - worst.packets};
        log_choices += log((double)(ports->len - i) / (i + 1));
        if (worst.losses * rest.packets >= TIMES_WORSE * rest.losses * worst.packets &&
            ibs_log_chance(worst.losses, all.losses, worst.packets / all.packets) + log_choices <=
                log(IBS_GREATEST_CHANCE)) {
            count = i + 1;
            *spared = rest;
        }
    }
    return count;
}

static void examine(struct ibs_path *path, int8_t dscp, struct ibs_qp_context *context)
{
    path->losses.examined = path->losses.proved;
    if (path->losses.proved * 2 < path->losses.count)
        return;
    g_autoptr(GArray) ports = ports_of(path, dscp);
    struct ibs_port_losses spared;
    guint count = ibs_count_bad_ports(ports, &spared);
    g_autoptr(GHashTable) bad = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(bad, GINT_TO_POINTER(g_array_index(ports, struct ibs_port_losses, i).number));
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
