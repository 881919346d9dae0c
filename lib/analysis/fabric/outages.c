/* Finds the cause of each link's fall: a dead switch, hosts that went down together, a flap, or the link alone. */
#include "lib/analysis/fabric/model.h"

#define TOGETHER_NS (15 * IBS_SECOND_NS)
/* A host that boots drops its link several times. */
#define BOOT_NS (600 * IBS_SECOND_NS)
/* The links of a switch that is back need a moment to train. */
#define TRAINING_NS (20 * IBS_SECOND_NS)
/* Until a switch has spoken, a link to it may be down because it is dead. */
#define FAR_END_NS (10 * IBS_SECOND_NS)
#define RETURNING_NS (10 * IBS_SECOND_NS)
#define FLAP_WINDOW_NS (12 * 3600 * IBS_SECOND_NS)

enum {
    /* Two that fall together may share a split cable, so their falls still count towards a flap. */
    MOST_ON_ONE_CABLE = 2
};

struct ibs_node *ibs_host_on(const struct ibs_port *port)
{
    if (port->node->type != IBS_NODE_SWITCH)
        return port->node;
    return port->peer && port->peer->node->type != IBS_NODE_SWITCH ? port->peer->node : NULL;
}

struct ibs_cause *ibs_outage_of(const struct ibs_port *port)
{
    const struct ibs_link_story *story = &port->story;
    return story->cause && story->cause->round == story->round ? story->cause : NULL;
}

static struct ibs_cause *standing(const struct ibs_port *port, enum ibs_finding_kind kind)
{
    struct ibs_cause *cause = ibs_outage_of(port);
    return ibs_cause_stands(cause) && cause->kind == kind ? cause : NULL;
}

static void note_explained(struct ibs_fabric *fabric, struct ibs_port *port, struct ibs_cause *cause)
{
    if (!cause || !port->story.has_changed)
        return;
    port->story.has_changed = false;
    struct ibs_link_news news = {cause, port->story.changed_ns};
    struct ibs_link_news *places[] = {&fabric->causes.news, &port->node->news,
                                      port->peer ? &port->peer->node->news : &news};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (news.at_ns >= places[i]->at_ns)
            *places[i] = news;
}

static void assign(struct ibs_fabric *fabric, struct ibs_port *port, struct ibs_cause *cause)
{
    if (cause && ibs_outage_of(port) != cause) {
        ibs_cause_add_link(cause, port);
        port->story.cause = cause;
        port->story.round = cause->round;
    }
    port->story.new_falls = 0;
    port->story.was_seen_down = false;
    note_explained(fabric, port, cause);
}

static void take_back_last_fall(struct ibs_link_story *story)
{
    if (!story->is_last_fall_counted)
        return;
    story->is_last_fall_counted = false;
    memmove(story->falls_ns, story->falls_ns + 1, sizeof story->falls_ns - sizeof *story->falls_ns);
    story->falls_ns[IBS_FLAP_FALLS - 1] = 0;
}

bool ibs_count_fall(struct ibs_link_story *story, int64_t now_ns)
{
    memmove(story->falls_ns + 1, story->falls_ns, sizeof story->falls_ns - sizeof *story->falls_ns);
    story->falls_ns[0] = MAX(now_ns, 1);
    story->is_last_fall_counted = true;
    int64_t first_ns = story->falls_ns[IBS_FLAP_FALLS - 1];
    return first_ns && now_ns - first_ns <= FLAP_WINDOW_NS;
}

void ibs_cause_count_flaps(struct ibs_fabric *fabric, struct ibs_cause *flap, uint32_t falls)
{
    flap->count += falls;
    ibs_cause_remind(fabric, flap, ibs_fabric_now_ns(fabric) + IBS_FLAP_QUIET_NS);
    ibs_cause_tell(fabric, flap, falls);
}

static struct ibs_cause *begin_at(struct ibs_fabric *fabric, enum ibs_finding_kind kind, struct ibs_port *port)
{
    struct ibs_cause key = ibs_cause_at(kind, ibs_port_subject(port));
    struct ibs_cause *cause = ibs_cause_begin(fabric, &key, port->story.frame);
    assign(fabric, port, cause);
    return cause;
}

/* Counts its new falls, and is true where a flap stands for them. */
static bool flaps(struct ibs_fabric *fabric, struct ibs_port *port)
{
    struct ibs_cause *flap = standing(port, IBS_FINDING_LINK_FLAP);
    uint32_t falls = 0;
    for (uint32_t left = port->story.new_falls; left; left--)
        if (ibs_count_fall(&port->story, port->story.changed_ns) || flap || falls)
            falls += flap || falls ? 1 : IBS_FLAP_FALLS;
    if (!flap && !falls)
        return false;
    flap = begin_at(fabric, IBS_FINDING_LINK_FLAP, port);
    if (flap)
        ibs_cause_count_flaps(fabric, flap, falls);
    return true;
}

static void blame_link_alone(struct ibs_fabric *fabric, struct ibs_port *port)
{
    bool bounced = !port->story.is_lost && !port->story.was_seen_down;
    struct ibs_cause *cause = begin_at(fabric, bounced ? IBS_FINDING_LINK_BOUNCED : IBS_FINDING_LINK_DOWN, port);
    if (cause)
        ibs_cause_tell(fabric, cause, 1);
}

static bool is_out_of_reach(const struct ibs_port *port)
{
    return port && port->node->is_cut_off;
}

/* A link that was down long before keeps its own cause. */
static void blame_switch(struct ibs_fabric *fabric, struct ibs_port *port, struct ibs_cause *cause)
{
    struct ibs_cause *own = ibs_outage_of(port);
    bool is_recent = ibs_fabric_now_ns(fabric) - port->story.changed_ns <= TOGETHER_NS;
    if (ibs_cause_stands(own) && own->kind == IBS_FINDING_SWITCH_DOWN && port->peer &&
        (own == port->node->outage || own == port->peer->node->outage))
        cause = own;
    else if (ibs_cause_stands(own) && own->kind != IBS_FINDING_SWITCH_DOWN && port->story.is_lost && !is_recent)
        return;
    else if (ibs_cause_stands(own) && is_recent)
        take_back_last_fall(&port->story);
    port->story.is_configured = false;
    assign(fabric, port, cause);
}

static bool waits(struct ibs_fabric *fabric, struct ibs_port *port, int64_t until_ns)
{
    if (fabric->has_ended || ibs_fabric_now_ns(fabric) >= until_ns)
        return false;
    ibs_fabric_list_link(fabric, port);
    fabric->causes.due_ns = MIN(fabric->causes.due_ns, until_ns);
    return true;
}

static bool awaits_far_end(struct ibs_fabric *fabric, struct ibs_port *port)
{
    return port->story.is_lost && port->peer && port->peer->node->type == IBS_NODE_SWITCH &&
           MIN(port->node->spoke, port->peer->node->spoke) < port->story.lost &&
           waits(fabric, port, port->story.changed_ns + FAR_END_NS);
}

/* Without its cable, a host that left with a switch is taken to have been behind it. */
static struct ibs_cause *switch_that_left_with(const struct ibs_fabric *fabric, const struct ibs_port *port)
{
    struct ibs_cause *cause = fabric->causes.last_switch;
    bool is_loose = port->node->is_hearsay && port->node->type != IBS_NODE_SWITCH && port->story.new_falls;
    return is_loose && ibs_cause_stands(cause) && cause->began_ns == ibs_fabric_now_ns(fabric) ? cause : NULL;
}

/* True where that settles it for now. */
static bool follows_from_a_switch(struct ibs_fabric *fabric, struct ibs_port *port)
{
    if (ibs_is_own_cable(port))
        return false;
    const struct ibs_port *dead = is_out_of_reach(port) ? port : port->peer;
    struct ibs_cause *cause = switch_that_left_with(fabric, port);
    if (cause || is_out_of_reach(dead)) {
        blame_switch(fabric, port, cause ? cause : dead->node->outage);
        return true;
    }
    cause = ibs_outage_of(port);
    if (!cause || cause->kind != IBS_FINDING_SWITCH_DOWN)
        return awaits_far_end(fabric, port);
    int64_t trained_ns = (ibs_cause_stands(cause) ? cause->active_ns : cause->ended_ns) + TRAINING_NS;
    if (port->story.changed_ns > trained_ns && port->story.new_falls)
        return awaits_far_end(fabric, port);
    assign(fabric, port, cause);
    return !port->story.is_lost || (ibs_cause_stands(cause) && !port->peer) || waits(fabric, port, trained_ns);
}

/* False for a host's link that fell, which is judged together with the others. */
static bool judge_alone(struct ibs_fabric *fabric, struct ibs_port *port)
{
    if (follows_from_a_switch(fabric, port))
        return true;
    struct ibs_cause *own = ibs_outage_of(port);
    struct ibs_cause *reboot = standing(port, IBS_FINDING_HOSTS_DOWN);
    bool boots =
        reboot && reboot->links->len > MOST_ON_ONE_CABLE && ibs_fabric_now_ns(fabric) - reboot->began_ns <= BOOT_NS;
    if (boots || (!port->story.new_falls && (!port->story.is_lost || ibs_cause_stands(own)))) {
        if (reboot)
            reboot->active_ns = ibs_fabric_now_ns(fabric);
        bool was_expected = ibs_cause_stands(own) || (own && port->story.changed_ns - own->ended_ns <= TOGETHER_NS);
        assign(fabric, port, was_expected ? own : NULL);
        return true;
    }
    if (ibs_host_on(port) && !standing(port, IBS_FINDING_LINK_FLAP))
        return false;
    if (!flaps(fabric, port))
        blame_link_alone(fabric, port);
    return true;
}

static int by_place(const void *left, const void *right)
{
    const struct ibs_port *a = *(const struct ibs_port *const *)left;
    const struct ibs_port *b = *(const struct ibs_port *const *)right;
    return a->node == b->node ? ibs_order(a->number, b->number) : ibs_order(a->node->guid, b->node->guid);
}

/* Its source is the first of its links that is not that of another. */
static struct ibs_cause *begin_group(struct ibs_fabric *fabric, GPtrArray *fallen)
{
    g_ptr_array_sort(fallen, by_place);
    for (guint i = 0;; i++) {
        const struct ibs_port *port = fallen->pdata[i];
        struct ibs_cause key = ibs_cause_at(IBS_FINDING_HOSTS_DOWN, ibs_port_subject(port));
        if (i + 1 == fallen->len || !ibs_cause_stands(ibs_cause_find(fabric, &key)))
            return ibs_cause_begin(fabric, &key, port->story.frame);
    }
}

static void join(struct ibs_fabric *fabric, struct ibs_cause *group, GPtrArray *fallen)
{
    guint before = group->links->len;
    for (guint i = 0; i < fallen->len; i++)
        assign(fabric, fallen->pdata[i], group);
    for (guint i = 0; before <= MOST_ON_ONE_CABLE && group->links->len > MOST_ON_ONE_CABLE && i < group->links->len;
         i++)
        take_back_last_fall(&((struct ibs_port *)ibs_cause_link(group, i)->port)->story);
    group->active_ns = ibs_fabric_now_ns(fabric);
}

static void judge_together(struct ibs_fabric *fabric, GPtrArray *fallen)
{
    struct ibs_causes *causes = &fabric->causes;
    struct ibs_cause *open = causes->last_hosts;
    if (!ibs_cause_stands(open) || ibs_fabric_now_ns(fabric) - causes->last_hosts_ns > TOGETHER_NS)
        open = NULL;
    guint size = open ? open->links->len : 0;
    for (guint i = 0; i < fallen->len; i++)
        size += !open || ibs_outage_of(fallen->pdata[i]) != open;
    for (guint i = fallen->len; i--;) {
        struct ibs_port *port = fallen->pdata[i];
        port->story.is_last_fall_counted = false;
        if (size > MOST_ON_ONE_CABLE)
            continue;
        bool flapped = flaps(fabric, port);
        if (!flapped && !port->story.is_lost)
            blame_link_alone(fabric, port);
        if (flapped || !port->story.is_lost)
            g_ptr_array_remove_index(fallen, i);
    }
    if (!fallen->len)
        return;
    if (open && open->kind == IBS_FINDING_LINK_DOWN) {
        struct ibs_port *first = (struct ibs_port *)ibs_cause_link(open, 0)->port;
        if (first->story.is_lost && ibs_outage_of(first) == open && !g_ptr_array_find(fallen, first, NULL))
            g_ptr_array_add(fallen, first);
        open = NULL;
    }
    if (!open && fallen->len == 1)
        blame_link_alone(fabric, fallen->pdata[0]);
    else if (open || (open = begin_group(fabric, fallen)))
        join(fabric, open, fallen);
    causes->last_hosts = open ? open : standing(fallen->pdata[0], IBS_FINDING_LINK_DOWN);
    causes->last_hosts_ns = ibs_fabric_now_ns(fabric);
}

void ibs_fabric_judge_outages(struct ibs_fabric *fabric, const GPtrArray *links)
{
    g_autoptr(GPtrArray) fallen = g_ptr_array_new();
    for (guint i = 0; i < links->len; i++)
        if (!judge_alone(fabric, links->pdata[i]))
            g_ptr_array_add(fallen, links->pdata[i]);
    if (fallen->len)
        judge_together(fabric, fallen);
}

bool ibs_host_may_be_booting(struct ibs_fabric *fabric, struct ibs_port *port)
{
    const struct ibs_cause *cause = ibs_outage_of(port);
    return cause && cause->kind == IBS_FINDING_HOSTS_DOWN && waits(fabric, port, cause->began_ns + BOOT_NS);
}

/* A port whose far end has turned up elsewhere is merely empty. */
static enum ibs_cause_state state_of_link(const struct ibs_cause *cause, const struct ibs_cause_link *link)
{
    const struct ibs_port *port = link->port;
    if (link->peer && port->peer != link->peer)
        return IBS_CAUSE_REPLACED;
    if (!port->link_down)
        return IBS_CAUSE_OVER;
    return ibs_outage_of(ibs_naming_end((struct ibs_port *)port)) == cause ? IBS_CAUSE_STANDS : IBS_CAUSE_ABSORBED;
}

void ibs_follow_link(struct ibs_fabric *fabric, struct ibs_cause *cause)
{
    enum ibs_cause_state state = state_of_link(cause, ibs_cause_link(cause, 0));
    if (state != IBS_CAUSE_STANDS)
        ibs_cause_end(fabric, cause, state);
}

/* Lists the hosts that are down, and those of all links from `first_new` on. */
static GPtrArray *hosts_of(const struct ibs_cause *cause, guint first_new)
{
    GPtrArray *hosts = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cause->links->len; i++) {
        const struct ibs_cause_link *link = ibs_cause_link(cause, i);
        struct ibs_node *host = link->port->node->type == IBS_NODE_SWITCH ? link->peer->node : link->port->node;
        if ((i >= first_new || state_of_link(cause, link) == IBS_CAUSE_STANDS) && g_hash_table_add(seen, host))
            g_ptr_array_add(hosts, host);
    }
    return hosts;
}

static void set_hosts(struct ibs_cause *cause, guint first_new)
{
    g_ptr_array_unref(cause->hosts);
    cause->hosts = hosts_of(cause, first_new);
}

/* More hosts are news at once, and fewer once they have stopped coming back. */
void ibs_follow_hosts(struct ibs_fabric *fabric, struct ibs_cause *cause)
{
    guint joined = cause->links->len - cause->count;
    if (joined) {
        set_hosts(cause, cause->count);
        cause->count = cause->links->len;
        cause->is_untold = true;
        ibs_cause_tell(fabric, cause, joined);
    }
    g_autoptr(GPtrArray) down = hosts_of(cause, G_MAXUINT);
    if (!down->len) {
        enum ibs_cause_state state = IBS_CAUSE_OVER;
        for (guint i = 0; i < cause->links->len; i++)
            state = MAX(state, state_of_link(cause, ibs_cause_link(cause, i)));
        set_hosts(cause, 0);
        ibs_cause_end(fabric, cause, state);
    } else if (down->len == cause->hosts->len &&
               memcmp(down->pdata, cause->hosts->pdata, down->len * sizeof *down->pdata) == 0) {
        cause->due_ns = 0;
    } else if (fabric->has_ended || ibs_fabric_now_ns(fabric) >= cause->active_ns + RETURNING_NS) {
        set_hosts(cause, G_MAXUINT);
        cause->is_untold = true;
        cause->due_ns = 0;
        ibs_cause_tell(fabric, cause, 0);
    } else {
        ibs_cause_remind(fabric, cause, cause->active_ns + RETURNING_NS);
    }
}
