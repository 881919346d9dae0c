/* Decides what each burst of traps 128 meant. Where nothing shows the ports, the traps themselves are the evidence. */
#include "lib/analysis/fabric/model.h"
#include "lib/base/memory.h"

#define BURST_GAP_NS (500 * IBS_MILLISECOND_NS)
#define LONGEST_BURST_NS (2 * IBS_SECOND_NS)
/* For the sweep. The SM's log tells of nodes that are back only once it has routed. */
#define PATIENCE_NS (8 * IBS_SECOND_NS)
#define PATIENCE_IN_AN_OUTAGE_NS (20 * IBS_SECOND_NS)
#define LATE_TRAP_NS (5 * IBS_SECOND_NS)
#define BOTH_ENDS_NS IBS_SECOND_NS
#define TALLY_NS (600 * IBS_SECOND_NS)
#define STEP_NS (100 * IBS_MILLISECOND_NS)

enum {
    BURSTS_OF_A_FLAP = 2 * IBS_FLAP_FALLS - 1,
    BURSTS_SEARCHED = 64
};

struct ibs_trap_burst {
    GList link;
    uint32_t lid;
    ibs_frame_id frame;
    uint64_t moment;
    int64_t first_ns, last_ns; /* on the clock */
    int64_t last_time_ns;
};

/* A burst is asked for one turn after the entry that points to it. */
void ibs_fabric_expect_link_trap(struct ibs_fabric *fabric, uint32_t lid)
{
    if (!fabric->link_traps || lid >= IBS_UNICAST_LIDS)
        return;
    ibs_prefetch((uintptr_t)&fabric->link_traps[lid]);
    ibs_prefetch((uintptr_t)&fabric->link_traps[lid].unexplained_time_ns);
    uintptr_t burst = (uintptr_t)fabric->link_traps[fabric->expected_lid].burst;
    ibs_prefetch(burst + offsetof(struct ibs_trap_burst, first_ns));
    ibs_prefetch(burst + offsetof(struct ibs_trap_burst, last_time_ns));
    fabric->expected_lid = lid;
}

void ibs_fabric_add_to_burst(struct ibs_fabric *fabric, uint32_t lid)
{
    struct ibs_trap_burst *burst = fabric->link_traps[lid].burst;
    int64_t now_ns = ibs_fabric_now_ns(fabric);
    if (!burst || now_ns - burst->last_ns > BURST_GAP_NS || now_ns - burst->first_ns > LONGEST_BURST_NS) {
        burst = fabric->link_traps[lid].burst = g_new(struct ibs_trap_burst, 1);
        *burst = (struct ibs_trap_burst){{burst, NULL, NULL}, lid, fabric->frame, fabric->moment, now_ns, 0, 0};
        if (!fabric->bursts.length)
            fabric->bursts_due_ns = now_ns + STEP_NS;
        g_queue_push_tail_link(&fabric->bursts, &burst->link);
    }
    burst->last_ns = now_ns;
    burst->last_time_ns = fabric->time_ns;
}

void ibs_fabric_clear_bursts(struct ibs_fabric *fabric)
{
    while (fabric->bursts.length)
        g_free(g_queue_pop_head_link(&fabric->bursts)->data);
}

static void decide(struct ibs_fabric *fabric, struct ibs_trap_burst *burst, const struct ibs_cause *cause)
{
    struct ibs_link_trap *trap = &fabric->link_traps[burst->lid];
    trap->judged_time_ns = burst->last_time_ns;
    if (cause)
        trap->cause = cause;
    else
        trap->unexplained_time_ns = burst->last_time_ns;
    if (trap->burst == burst)
        trap->burst = NULL;
    g_queue_unlink(&fabric->bursts, &burst->link);
    g_free(burst);
}

static struct ibs_node *switch_of(const struct ibs_fabric *fabric, const struct ibs_trap_burst *burst)
{
    const struct ibs_port *port = ibs_fabric_lid_owner(fabric, burst->lid);
    return port && port->node->type == IBS_NODE_SWITCH ? port->node : NULL;
}

/* Without its cables, any change in the fabric may be that of the switch. */
static const struct ibs_link_news *news_for(const struct ibs_fabric *fabric, const struct ibs_node *node)
{
    return node && !node->is_hearsay ? &node->news : &fabric->causes.news;
}

static bool is_unread(const struct ibs_fabric *fabric, const struct ibs_trap_burst *burst)
{
    const struct ibs_node *node = switch_of(fabric, burst);
    return !node || (node->spoke < burst->moment && news_for(fabric, node)->at_ns < burst->first_ns - LATE_TRAP_NS);
}

/* The first of the live cables between two switches, and how many there are. */
static struct ibs_port *cable_between(struct ibs_node *node, const struct ibs_node *far, guint *count)
{
    struct ibs_port *first = NULL;
    *count = 0;
    for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
        if (port->peer && port->peer->node == far && far != node && !port->link_down && !(*count)++)
            first = port;
    return first;
}

static struct ibs_cause *begin_inferred(struct ibs_fabric *fabric, struct ibs_cause *key, enum ibs_finding_kind kind,
                                        const struct ibs_port *port, ibs_frame_id frame)
{
    key->kind = kind;
    key->is_inferred = true;
    struct ibs_cause *cause = ibs_cause_begin(fabric, key, frame);
    if (cause && !cause->links->len)
        ibs_cause_add_link(cause, port);
    return cause;
}

/* A link between them has changed: down if all were up, and else, presumably, up again. */
static struct ibs_cause *toggle_link(struct ibs_fabric *fabric, struct ibs_node *a, struct ibs_node *b,
                                     const struct ibs_trap_burst *burst)
{
    guint cables;
    struct ibs_port *port = a->guid < b->guid ? cable_between(a, b, &cables) : cable_between(b, a, &cables);
    struct ibs_cause key =
        ibs_cause_at(IBS_FINDING_LINK_DOWN, ibs_port_subject(cables == 1 ? port : port->node->ports));
    size_t size = strlen(key.source);
    g_snprintf(key.source + size, sizeof key.source - size, " to 0x%016" G_GINT64_MODIFIER "x", port->peer->node->guid);
    struct ibs_cause *down = ibs_cause_find(fabric, &key);
    key.kind = IBS_FINDING_LINK_FLAP;
    struct ibs_cause *flap = ibs_cause_find(fabric, &key);
    bool falls = port->story.is_presumed_down = !port->story.is_presumed_down;
    if (!falls && ibs_cause_stands(down)) {
        ibs_cause_end(fabric, down, IBS_CAUSE_OVER);
        return down;
    }
    if (!falls)
        return flap;
    if (ibs_count_fall(&port->story, burst->first_ns) || ibs_cause_stands(flap)) {
        if ((flap = begin_inferred(fabric, &key, IBS_FINDING_LINK_FLAP, port, burst->frame)))
            ibs_cause_count_flaps(fabric, flap, flap->count ? 1 : IBS_FLAP_FALLS);
        return flap;
    }
    if ((down = begin_inferred(fabric, &key, IBS_FINDING_LINK_DOWN, port, burst->frame)))
        ibs_cause_tell(fabric, down, 1);
    return down;
}

/* The one burst that a neighbour sent at the same time, or NULL. */
static struct ibs_trap_burst *other_end_of(const struct ibs_fabric *fabric, const struct ibs_trap_burst *burst)
{
    struct ibs_node *node = switch_of(fabric, burst);
    struct ibs_trap_burst *found = NULL;
    const GList *next = node ? burst->link.next : NULL;
    for (guint i = 0, cables; next && i < BURSTS_SEARCHED; next = next->next, i++) {
        struct ibs_trap_burst *other = next->data;
        if (other->first_ns - burst->first_ns > BOTH_ENDS_NS)
            break;
        if (!is_unread(fabric, other) || !cable_between(node, switch_of(fabric, other), &cables))
            continue;
        if (found && found->lid != other->lid)
            return NULL;
        found = found ? found : other;
    }
    return found;
}

/* Some link of this switch keeps changing, unless many hosts come and go. */
static struct ibs_cause *tally(struct ibs_fabric *fabric, const struct ibs_trap_burst *burst)
{
    struct ibs_link_trap *trap = &fabric->link_traps[burst->lid];
    if (fabric->churn_ns && fabric->churn_ns >= burst->first_ns - PATIENCE_IN_AN_OUTAGE_NS)
        return NULL;
    bool flaps = ibs_cause_stands(trap->cause) && trap->cause->kind == IBS_FINDING_LINK_FLAP &&
                 trap->cause->is_inferred && !ibs_cause_link(trap->cause, 0)->peer;
    if (!flaps && (!trap->tally || burst->first_ns - trap->tally_ns > TALLY_NS)) {
        trap->tally = 0;
        trap->tally_ns = burst->first_ns;
    }
    if (++trap->tally < BURSTS_OF_A_FLAP)
        return NULL;
    if (flaps && trap->tally % 2 == 0)
        return (struct ibs_cause *)trap->cause;
    const struct ibs_node *node = switch_of(fabric, burst);
    struct ibs_subject by_lid = {IBS_ABOUT_PORT, .port = {.lid = burst->lid, .number = IBS_NO_PORT}};
    struct ibs_cause key = ibs_cause_at(IBS_FINDING_LINK_FLAP, node ? ibs_port_subject(node->ports) : by_lid);
    struct ibs_cause *flap = begin_inferred(fabric, &key, key.kind, node ? node->ports : NULL, burst->frame);
    if (flap)
        ibs_cause_count_flaps(fabric, flap, flap->count ? 1 : IBS_FLAP_FALLS);
    return flap;
}

/* Sweeps miss some of a flap's falls, and OpenSM stops sweeping for a switch that keeps trapping. */
static const struct ibs_cause *flap_on(struct ibs_node *node)
{
    for (uint32_t number = 1; node && number <= node->port_count; number++) {
        const struct ibs_cause *cause = ibs_outage_of(ibs_naming_end(&node->ports[number]));
        if (ibs_cause_stands(cause) && cause->kind == IBS_FINDING_LINK_FLAP)
            return cause;
    }
    return NULL;
}

static void decide_unseen(struct ibs_fabric *fabric, struct ibs_trap_burst *burst)
{
    struct ibs_trap_burst *other = is_unread(fabric, burst) ? other_end_of(fabric, burst) : NULL;
    const struct ibs_cause *cause = NULL;
    if (other) {
        cause = toggle_link(fabric, switch_of(fabric, burst), switch_of(fabric, other), burst);
        decide(fabric, other, cause);
    } else if (!(cause = flap_on(switch_of(fabric, burst)))) {
        cause = tally(fabric, burst);
    }
    decide(fabric, burst, cause);
}

/* Returns when to try again, or 0 once it is decided. */
static int64_t judge(struct ibs_fabric *fabric, struct ibs_trap_burst *burst)
{
    const struct ibs_link_news *news = news_for(fabric, switch_of(fabric, burst));
    int64_t now_ns = ibs_fabric_now_ns(fabric);
    bool in_outage = ibs_cause_stands(news->cause) &&
                     (news->cause->kind == IBS_FINDING_SWITCH_DOWN || news->cause->kind == IBS_FINDING_HOSTS_DOWN);
    bool may_be_shown = in_outage || fabric->causes.is_unsettled || fabric->causes.stirred->len;
    int64_t until_ns = burst->first_ns + (may_be_shown ? PATIENCE_IN_AN_OUTAGE_NS : PATIENCE_NS);
    bool is_late = fabric->has_ended || now_ns >= until_ns;
    if (news->cause && news->at_ns >= burst->first_ns - (is_late ? LATE_TRAP_NS : 0))
        decide(fabric, burst, news->cause);
    else if (is_late)
        decide_unseen(fabric, burst);
    else
        return MAX(now_ns < burst->first_ns + PATIENCE_NS ? burst->first_ns + PATIENCE_NS : until_ns, now_ns + STEP_NS);
    return 0;
}

void ibs_fabric_judge_link_traps(struct ibs_fabric *fabric)
{
    while (fabric->bursts.length && !(fabric->bursts_due_ns = judge(fabric, fabric->bursts.head->data)))
        continue;
}

int64_t ibs_link_traps_due_ns(const struct ibs_fabric *fabric)
{
    return fabric->bursts.length ? fabric->bursts_due_ns : INT64_MAX;
}
