/* The state and rate of each link, from what its two ends say at different times. */
#include "lib/analysis/fabric/model.h"

#define SOON_NS (60 * IBS_SECOND_NS)

static void mark_for_review(struct ibs_fabric *fabric)
{
    if (!fabric->unreviewed)
        fabric->first_unreviewed_ns = fabric->now_ns;
    fabric->unreviewed = true;
    fabric->last_unreviewed_ns = fabric->now_ns;
}

static bool says_up(const struct ibs_port *port)
{
    return port && port->state > IBS_PORT_DOWN;
}

/* The end that last said that the link is up, or NULL. */
static const struct ibs_port *freshest_end(const struct ibs_port *port)
{
    if (says_up(port->peer) && (!says_up(port) || port->peer->frame > port->frame))
        return port->peer;
    return says_up(port) ? port : NULL;
}

enum ibs_port_state ibs_port_state(const struct ibs_port *port)
{
    if (port->link_down)
        return IBS_PORT_DOWN;
    const struct ibs_port *end = says_up(port) ? port : freshest_end(port);
    return end ? (enum ibs_port_state)end->state : IBS_PORT_NO_CHANGE;
}

static struct ibs_rate with_fdr10(struct ibs_rate rate, const struct ibs_port *port)
{
    if (rate.speed == IBS_SPEED_QDR && (port->fdr10 || (port->peer && port->peer->fdr10)))
        rate.speed = IBS_SPEED_FDR10;
    return rate;
}

struct ibs_rate ibs_port_rate(const struct ibs_port *port)
{
    const struct ibs_port *end = port->link_down ? NULL : freshest_end(port);
    return end ? with_fdr10(end->rates.active, end) : (struct ibs_rate){0};
}

const struct ibs_port *ibs_first_end(const struct ibs_port *port, const struct ibs_port *peer)
{
    if (!peer)
        return port;
    bool is_switch = port->node->type == IBS_NODE_SWITCH;
    if (is_switch != (peer->node->type == IBS_NODE_SWITCH))
        return is_switch ? port : peer;
    if (port->node == peer->node)
        return port->number < peer->number ? port : peer;
    return port->node->guid < peer->node->guid ? port : peer;
}

void ibs_fabric_note_speaker(struct ibs_fabric *fabric, struct ibs_node *node)
{
    node->spoke = fabric->moment;
    node->was_removed = false;
    if (node->is_cut_off) {
        fabric->causes.is_reach_stale = true;
        ibs_fabric_unsettle(fabric);
    }
}

/* A fall counts once, whichever end shows it first. */
static void note_state(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state, enum ibs_change_kind change)
{
    struct ibs_link_story *story = &ibs_naming_end(port)->story;
    bool is_down = state == IBS_PORT_DOWN;
    bool falls = is_down ? !port->link_down && (port->peer || says_up(port))
                         : change == IBS_CHANGE_LINK_BOUNCED && story->is_configured;
    bool rises = !is_down && (port->link_down || story->is_lost);
    if (falls || rises || change == IBS_CHANGE_RATE || (change == IBS_CHANGE_LINK_UP && !story->is_configured))
        ibs_fabric_stir_link(fabric, port);
    if (falls) {
        story->new_falls = (uint8_t)MIN(story->new_falls + 1, UINT8_MAX);
        story->was_seen_down |= is_down;
        story->lost = fabric->moment;
    }
    if (rises && port->peer)
        port->peer->node->was_removed = false;
    story->is_lost = is_down && (falls || story->is_lost);
    story->is_configured = state > IBS_PORT_INIT || (story->is_configured && !falls && !rises);
}

static void set_link_down(struct ibs_port *port, bool down)
{
    port->link_down = down;
    if (port->peer)
        port->peer->link_down = down;
}

static void respell(struct ibs_node *node)
{
    if (node->has_namesakes && node->type != IBS_NODE_SWITCH)
        ibs_node_spell_name(node);
}

static void unplug(struct ibs_fabric *fabric, struct ibs_port *port, const struct ibs_port *new_peer)
{
    struct ibs_port *old_peer = port->peer;
    if (!old_peer)
        return;
    if (fabric->frame) {
        old_peer->story.former_peer = port;
        old_peer->story.lost = ibs_naming_end(port)->story.is_lost ? ibs_naming_end(port)->story.lost : fabric->moment;
        port->story.former_peer = port->story.former_peer ? port->story.former_peer : old_peer;
        fabric->causes.is_reach_stale = true;
    }
    old_peer->story.is_lost = false;
    old_peer->peer = NULL;
    respell(old_peer->node);
    old_peer->link_down = old_peer->state == IBS_PORT_DOWN;
    if (!old_peer->link_down)
        old_peer->state = IBS_PORT_NO_CHANGE;
    if (fabric->frame)
        ibs_fabric_add_change(fabric, (struct ibs_change){.kind = IBS_CHANGE_CABLE,
                                                          .port = port,
                                                          .peer = new_peer,
                                                          .before.peer = old_peer,
                                                          .after.peer = new_peer});
}

/* What was known of a link by one end holds once the other is known too. */
static void join_stories(struct ibs_port *naming, const struct ibs_port *other)
{
    struct ibs_link_story *story = &naming->story;
    if (story->lost || story->former_peer || other->story.former_peer || !other->story.lost)
        return;
    bool is_listed = story->is_listed;
    *story = other->story;
    story->is_listed = is_listed;
}

void ibs_fabric_connect(struct ibs_fabric *fabric, struct ibs_port *a, struct ibs_port *b)
{
    if (a == b || !a->number || !b->number)
        return;
    if (a->peer != b) {
        unplug(fabric, a, b);
        unplug(fabric, b, a);
        a->peer = b;
        b->peer = a;
        respell(a->node);
        respell(b->node);
        join_stories(ibs_naming_end(a), ibs_naming_end(a)->peer);
        if (fabric->frame)
            ibs_fabric_stir_link(fabric, a);
        mark_for_review(fabric);
    }
    if (fabric->frame && (a->link_down || ibs_naming_end(a)->story.is_lost))
        note_state(fabric, a, IBS_PORT_INIT, IBS_CHANGE_KINDS);
    set_link_down(a, false);
}

void ibs_fabric_set_fdr10(struct ibs_fabric *fabric, struct ibs_port *port, bool fdr10)
{
    if (port->fdr10 != fdr10) {
        mark_for_review(fabric);
        ibs_fabric_stir_link(fabric, port);
    }
    port->fdr10 = fdr10;
    if (port->peer && !fdr10)
        port->peer->fdr10 = false;
}

static bool same_rate(struct ibs_rate a, struct ibs_rate b)
{
    return a.lanes == b.lanes && a.speed == b.speed;
}

/* IBS_CHANGE_KINDS where there is none. A link that has just trained waits in Init for the subnet manager. */
static enum ibs_change_kind change_between(const struct ibs_port *port, uint32_t state, struct ibs_rate rate,
                                           bool announced)
{
    bool was_up = says_up(port);
    if (state == IBS_PORT_DOWN)
        return was_up ? IBS_CHANGE_LINK_DOWN : IBS_CHANGE_KINDS;
    if (port->state == IBS_PORT_DOWN || (!was_up && state == IBS_PORT_INIT && announced))
        return IBS_CHANGE_LINK_UP;
    if (state == IBS_PORT_INIT && port->state > IBS_PORT_INIT && (port->frame || announced))
        return IBS_CHANGE_LINK_BOUNCED;
    bool rates_known = was_up && ibs_rate_mbps(port->rates.active) && ibs_rate_mbps(rate);
    return rates_known && !same_rate(port->rates.active, rate) ? IBS_CHANGE_RATE : IBS_CHANGE_KINDS;
}

/* A host's link is told once, from the switch's side, where that side is read at all. */
static bool speaks_for_link(const struct ibs_port *port)
{
    return port->node->type == IBS_NODE_SWITCH || !port->peer || port->peer->node->type != IBS_NODE_SWITCH ||
           !port->peer->frame;
}

/* A port that was first read just after a trap, was down, and is soon up again had been up before. */
static void infer_fall(struct ibs_fabric *fabric, struct ibs_port *port)
{
    struct ibs_link_story *story = &ibs_naming_end(port)->story;
    if (port->suspected_of && !story->lost && fabric->now_ns - story->changed_ns <= SOON_NS) {
        ibs_count_fall(story, story->changed_ns);
        story->lost = fabric->moment;
    }
}

/* A link that comes up at another rate has changed in both ways, though the list of changes needs only one. */
static void tell_new_rate(struct ibs_fabric *fabric, struct ibs_change change, struct ibs_rate last_told)
{
    if (change.kind == IBS_CHANGE_RATE || !ibs_rate_mbps(change.before.rate) || !ibs_rate_mbps(change.after.rate) ||
        same_rate(change.before.rate, change.after.rate) || same_rate(last_told, change.after.rate))
        return;
    change.kind = IBS_CHANGE_RATE;
    change.frame = fabric->frame;
    change.time_ns = fabric->time_ns;
    ibs_fabric_tell_change(fabric, &change);
}

void ibs_fabric_take_link(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state,
                          const struct ibs_port_rates *rates)
{
    const struct ibs_link_trap *trap = ibs_fabric_trap_since_reading(fabric, port);
    struct ibs_change change = {.kind = change_between(port, state, rates->active, trap != NULL),
                                .port = port,
                                .peer = port->peer,
                                .trap_frame = trap ? trap->frame : 0,
                                .before.rate = with_fdr10(port->rates.active, port)};
    if (change.kind != IBS_CHANGE_KINDS || !port->frame)
        mark_for_review(fabric);
    if (port->state == IBS_PORT_NO_CHANGE && state == IBS_PORT_DOWN) {
        port->suspected_of = change.trap_frame;
        port->story.changed_ns = fabric->now_ns;
    }
    if (change.kind == IBS_CHANGE_LINK_UP)
        infer_fall(fabric, port);
    struct ibs_link_story *story = &ibs_naming_end(port)->story;
    if (!ibs_rate_mbps(story->best_rate) && !story->former_peer)
        story->best_rate = change.before.rate;
    note_state(fabric, port, state, change.kind);
    port->state = (uint8_t)state;
    set_link_down(port, state == IBS_PORT_DOWN);
    if (state != IBS_PORT_DOWN) {
        if (!port->rate_frame || !same_rate(port->rates.active, rates->active)) {
            port->rate_frame = fabric->frame;
            port->told_mbps = 0;
            ibs_fabric_list_link(fabric, port);
            ibs_fabric_unsettle(fabric);
        }
        port->rates = *rates;
        change.after.rate = with_fdr10(rates->active, port);
    }
    if (change.kind == IBS_CHANGE_KINDS || !speaks_for_link(port))
        return;
    ibs_fabric_add_change(fabric, change);
    bool peer_tells = port->peer && speaks_for_link(port->peer);
    tell_new_rate(fabric, change, peer_tells ? with_fdr10(port->peer->rates.active, port) : (struct ibs_rate){0});
}

void ibs_fabric_read_link(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *port_info)
{
    uint32_t state = MIN(ibs_port_info_port_state(port_info), IBS_PORT_ACTIVE);
    if (state == IBS_PORT_NO_CHANGE)
        return;
    const struct ibs_port *end = ibs_node_end_port(port->node, port->number);
    struct ibs_port_rates rates = ibs_port_rates_of(port_info, end->capabilities, end->capabilities2);
    port->physical_state = (uint8_t)ibs_port_info_port_physical_state(port_info);
    ibs_fabric_take_link(fabric, port, state, &rates);
}

void ibs_fabric_hear_link(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state)
{
    const struct ibs_link_trap *trap = ibs_fabric_trap_since_reading(fabric, port);
    struct ibs_rate rate = with_fdr10(port->rates.active, port);
    struct ibs_change change = {.kind = change_between(port, state, port->rates.active, true),
                                .port = port,
                                .peer = port->peer,
                                .trap_frame = trap ? trap->frame : 0,
                                .before.rate = rate};
    note_state(fabric, port, state, change.kind);
    port->state = (uint8_t)state;
    port->frame = fabric->frame;
    if (port->peer)
        port->peer->state = port->state;
    set_link_down(port, state == IBS_PORT_DOWN);
    if (change.kind != IBS_CHANGE_KINDS)
        ibs_fabric_add_change(fabric, change);
}
