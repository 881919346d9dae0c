/* Which packets, sightings and changes make which events. */
#include "lib/alert/observer.h"

#include "dissectors/link.h"
#include "dissectors/mad/node.h"
#include "dissectors/mad/perf.h"

enum {
    USUAL_TIME_DIGITS = 6,
    /* For this long, a port that changed is the suspect behind its switch's traps 128. */
    SUSPECT_SECONDS = 60
};

struct suspect {
    const struct ibs_port *port;
    int64_t time_ns;
};

struct waiting_sighting {
    struct ibs_sighting sighting;
    char *subject, *detail;
};

struct ibs_observer {
    unsigned options;
    GArray *waiting; /* struct waiting_sighting */
    struct ibs_alerter *alerter;
    const struct ibs_capture_counts *capture;
    const struct ibs_management *management;
    const struct ibs_fabric *fabric;
    GHashTable *suspects;        /* struct suspect, by the LID of its switch */
    GHashTable *peers_when_down; /* by each end of a link that is down: the other, or NULL */
    struct ibs_event_counts counts;
};

static void clear_waiting(void *waiting)
{
    g_free(((struct waiting_sighting *)waiting)->subject);
    g_free(((struct waiting_sighting *)waiting)->detail);
}

struct ibs_observer *ibs_observer_new(struct ibs_alerter *alerter)
{
    struct ibs_observer *observer = g_new0(struct ibs_observer, 1);
    observer->alerter = alerter;
    observer->waiting = g_array_new(FALSE, FALSE, sizeof(struct waiting_sighting));
    g_array_set_clear_func(observer->waiting, clear_waiting);
    observer->suspects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    observer->peers_when_down = g_hash_table_new(NULL, NULL);
    return observer;
}

void ibs_observer_free(struct ibs_observer *observer)
{
    g_array_unref(observer->waiting);
    g_hash_table_unref(observer->suspects);
    g_hash_table_unref(observer->peers_when_down);
    g_free(observer);
}

const struct ibs_event_counts *ibs_observer_counts(const struct ibs_observer *observer)
{
    return &observer->counts;
}

static void start_event(const struct ibs_observer *observer, struct ibs_event *event, enum ibs_event_type type,
                        ibs_frame_id frame, int64_t time_ns)
{
    *event = (struct ibs_event){.type = type,
                                .time_ns = time_ns,
                                .time_digits =
                                    observer->capture->frames ? observer->capture->time_digits : USUAL_TIME_DIGITS,
                                .frame = observer->options & IBS_OBSERVE_NO_FRAMES ? 0 : frame,
                                .fabric = observer->fabric,
                                .port = IBS_NO_PORT};
}

static void start_packet_event(const struct ibs_observer *observer, struct ibs_event *event, enum ibs_event_type type,
                               const struct ibs_packet *packet)
{
    start_event(observer, event, type, packet->id, packet->frame.time_ns);
    event->packet = packet;
}

static void show_finding(struct ibs_observer *observer, const struct ibs_sighting *sighting)
{
    struct ibs_event event;
    start_event(observer, &event, IBS_ON_FINDING, sighting->frame, sighting->time_ns);
    event.kind = ibs_finding_types[sighting->kind].key;
    event.severity = sighting->severity;
    event.sighting = sighting;
    observer->counts.findings[sighting->kind]++;
    ibs_alerter_show(observer->alerter, &event);
}

static void on_sighting(void *context, const struct ibs_sighting *sighting)
{
    struct ibs_observer *observer = context;
    if (!(observer->options & IBS_OBSERVE_SELECTED)) {
        show_finding(observer, sighting);
        return;
    }
    struct waiting_sighting waiting = {*sighting, g_strdup(sighting->subject), g_strdup(sighting->detail)};
    waiting.sighting.subject = waiting.subject;
    waiting.sighting.detail = waiting.detail;
    g_array_append_val(observer->waiting, waiting);
}

/* `left_out` has a bit for each kind of finding. */
static void show_waiting(struct ibs_observer *observer, uint32_t left_out)
{
    for (guint i = 0; i < observer->waiting->len; i++) {
        const struct ibs_sighting *sighting = &g_array_index(observer->waiting, struct waiting_sighting, i).sighting;
        if (!(left_out & 1U << sighting->kind))
            show_finding(observer, sighting);
    }
    g_array_set_size(observer->waiting, 0);
}

void ibs_observer_tick(struct ibs_observer *observer, int64_t time_ns)
{
    show_waiting(observer, 0);
    ibs_alerter_set_time(observer->alerter, time_ns);
}

struct ibs_listener ibs_observer_listener(struct ibs_observer *observer)
{
    return (struct ibs_listener){on_sighting, observer};
}

static void show_manager(struct ibs_observer *observer, struct ibs_event *event, uint32_t state, uint32_t missed)
{
    event->type = IBS_ON_SM;
    event->kind = missed ? IBS_SM_SILENT : IBS_SM_ANSWERED;
    event->severity = missed ? IBS_WARNING : IBS_INFO;
    event->sm.state = state;
    event->sm.missed = missed;
    ibs_alerter_show(observer->alerter, event);
}

void ibs_observer_master(struct ibs_observer *observer, uint32_t lid, uint32_t missed, int64_t time_ns)
{
    struct ibs_event event;
    start_event(observer, &event, IBS_ON_SM, 0, time_ns);
    event.lid = lid;
    show_manager(observer, &event, IBS_SM_MASTER, missed);
}

static void suspect(struct ibs_observer *observer, const struct ibs_port *port, int64_t time_ns)
{
    if (port && port->node->type == IBS_NODE_SWITCH && ibs_port_lid(port))
        g_hash_table_insert(observer->suspects, GUINT_TO_POINTER(ibs_port_lid(port)),
                            g_memdup2(&(struct suspect){port, time_ns}, sizeof(struct suspect)));
}

/* Either end may tell of a link, and it is one source: a switch's end, then that of the lower GUID. */
static const struct ibs_port *first_end(const struct ibs_port *port, const struct ibs_port *peer)
{
    if (!peer)
        return port;
    bool is_switch = port->node->type == IBS_NODE_SWITCH;
    if (is_switch != (peer->node->type == IBS_NODE_SWITCH))
        return is_switch ? port : peer;
    return port->node->guid <= peer->node->guid ? port : peer;
}

/* A link comes up under the name that it went down by, even where its far end was replaced or learnt meanwhile. */
static const struct ibs_port *naming_end(struct ibs_observer *observer, const struct ibs_change *change)
{
    GHashTable *peers = observer->peers_when_down;
    void *port = (void *)change->port;
    void *peer = (void *)change->peer;
    if (change->kind == IBS_CHANGE_LINK_DOWN) {
        g_hash_table_insert(peers, port, peer);
        if (peer)
            g_hash_table_insert(peers, peer, port);
        return first_end(port, peer);
    }
    void *known = g_hash_table_contains(peers, port) ? port : peer;
    if (!g_hash_table_contains(peers, known))
        return first_end(port, peer);
    void *other = g_hash_table_lookup(peers, known);
    g_hash_table_remove(peers, known);
    g_hash_table_remove(peers, other);
    return first_end(known, other);
}

static void place_change(struct ibs_observer *observer, const struct ibs_change *change, struct ibs_event *event)
{
    const struct ibs_port *port = change->port;
    if (change->kind == IBS_CHANGE_LINK_DOWN || change->kind == IBS_CHANGE_LINK_UP ||
        change->kind == IBS_CHANGE_LINK_BOUNCED) {
        suspect(observer, port, change->time_ns);
        suspect(observer, change->peer, change->time_ns);
        port = naming_end(observer, change);
    }
    event->guid = port->node->guid;
    event->lid = ibs_port_lid(port);
    if (port->number) {
        event->port = port->number;
        event->cable = port;
    }
}

static void on_change(void *context, const struct ibs_change *change)
{
    struct ibs_observer *observer = context;
    struct ibs_event event;
    start_event(observer, &event, IBS_ON_CHANGE, change->frame, change->time_ns);
    bool is_trouble = change->kind == IBS_CHANGE_LINK_DOWN || change->kind == IBS_CHANGE_LINK_BOUNCED ||
                      change->kind == IBS_CHANGE_MANAGER_SILENT;
    event.kind = ibs_change_key(change->kind);
    event.severity = is_trouble ? IBS_WARNING : IBS_INFO;
    event.change = change;
    if (change->manager) {
        event.guid = change->manager->guid;
        event.lid = change->manager->lid;
    } else if (change->port) {
        place_change(observer, change, &event);
    }
    ibs_alerter_show(observer->alerter, &event);
    if (change->manager && change->kind == IBS_CHANGE_MANAGER_SILENT)
        show_manager(observer, &event, change->manager->state, change->after.number);
}

void ibs_observer_attach(struct ibs_observer *observer, struct ibs_analysis *analysis, unsigned options)
{
    struct ibs_management *management = ibs_analysis_management(analysis);
    observer->options = options;
    observer->capture = ibs_analysis_counts(analysis);
    observer->management = management;
    observer->fabric = ibs_management_fabric(management);
    ibs_management_observe(management, &(struct ibs_management_observer){.changed = on_change, .context = observer});
}

static const struct ibs_port *cable_at(const struct ibs_observer *observer, uint32_t lid, int number)
{
    const struct ibs_port *port = ibs_fabric_port_by_lid(observer->fabric, lid);
    return port && number > 0 ? ibs_node_port(port->node, (uint32_t)number) : NULL;
}

static const struct ibs_port *suspect_on(const struct ibs_observer *observer, uint32_t lid, int64_t time_ns)
{
    const struct suspect *suspect = g_hash_table_lookup(observer->suspects, GUINT_TO_POINTER(lid));
    return suspect && ABS(time_ns - suspect->time_ns) <= SUSPECT_SECONDS * IBS_SECOND_NS ? suspect->port : NULL;
}

static void show_notice(struct ibs_observer *observer, const struct ibs_packet *packet,
                        const struct ibs_notice_view *notice)
{
    struct ibs_event event;
    start_packet_event(observer, &event, IBS_ON_NOTICE, packet);
    event.notice = notice;
    const struct ibs_notice_source *source = &notice->source;
    event.severity = notice->severity;
    event.lid = ibs_notice_lid(source);

    bool is_trap = ibs_notice_is_subnet_trap(source) && source->trap_number < IBS_COUNTED_TRAPS;
    if (is_trap)
        observer->counts.traps[source->trap_number]++;
    else
        ++*(source->generic ? &observer->counts.other_notices : &observer->counts.vendor_notices);
    if (source->has_port) {
        event.port = source->port;
        event.cable = cable_at(observer, source->issuer_lid, source->port);
    } else if (is_trap && source->trap_number == IBS_TRAP_LINK_STATE) {
        event.cable = suspect_on(observer, event.lid, event.time_ns);
    }
    ibs_alerter_show(observer->alerter, &event);
}

static uint32_t sender_lid(const struct ibs_dissection *packet)
{
    uint32_t lid = packet->lrh == IBS_ABSENT ? 0 : ibs_lrh_slid(packet->bytes + packet->lrh);
    return lid == IBS_PERMISSIVE_LID ? 0 : lid;
}

/* The SMInfo in an answer, or in the first try of a Set, is its sender's own. */
static void show_attribute(struct ibs_observer *observer, const struct ibs_packet *packet, const uint8_t *mad,
                           uint32_t size)
{
    struct ibs_header attribute;
    bool is_answer = ibs_mad_method(mad) == IBS_METHOD_GET_RESP;
    bool is_set = ibs_mad_method(mad) == IBS_METHOD_SET && !(packet->verdict.marks & IBS_MARK_MAD_RETRY);
    if (!(is_answer || is_set) || ibs_mad_status(mad) != 0 || !ibs_mad_attribute(mad, size, &attribute) ||
        attribute.size < attribute.layout->size)
        return;
    struct ibs_event event;
    start_packet_event(observer, &event, IBS_ON_COUNTERS, packet);
    event.lid = sender_lid(&packet->dissection);
    if (attribute.layout == &ibs_sm_info_layout && ibs_sm_info_guid(attribute.bytes)) {
        event.guid = ibs_sm_info_guid(attribute.bytes);
        show_manager(observer, &event, MIN(ibs_sm_info_sm_state(attribute.bytes), IBS_SM_STATE_UNKNOWN), 0);
    } else if (attribute.layout == &ibs_port_counters_layout && is_answer) {
        event.port = (int)ibs_port_counters_port_select(attribute.bytes);
        event.cable = cable_at(observer, event.lid, event.port);
        ibs_alerter_show(observer->alerter, &event);
    }
}

static void show_whole(struct ibs_observer *observer, enum ibs_event_type type, const struct ibs_packet *packet)
{
    struct ibs_event event;
    start_packet_event(observer, &event, type, packet);
    event.lid = sender_lid(&packet->dissection);
    ibs_alerter_show(observer->alerter, &event);
}

void ibs_observer_packet(struct ibs_observer *observer, const struct ibs_packet *packet, bool selected)
{
    if (observer->waiting->len)
        show_waiting(observer, selected ? 0 : packet->verdict.findings);
    ibs_alerter_set_time(observer->alerter, packet->frame.time_ns);
    if (!selected || packet->dissection.content != IBS_CONTENT_RDMA || packet->verdict.marks & IBS_MARK_DUPLICATE)
        return;
    unsigned wanted = ibs_alerter_wanted_types(observer->alerter);
    if (wanted & 1U << IBS_ON_PACKET)
        show_whole(observer, IBS_ON_PACKET, packet);
    const struct ibs_mad_view *mad = ibs_management_view_of(observer->management, packet);
    if (!mad)
        return;
    if (wanted & 1U << IBS_ON_MAD)
        show_whole(observer, IBS_ON_MAD, packet);
    if (packet->verdict.marks & IBS_MARK_NOTICE)
        show_notice(observer, packet, &mad->notice);
    else
        show_attribute(observer, packet, mad->bytes, mad->size);
}
