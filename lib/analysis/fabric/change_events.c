/* Tells a change as an event, about the port or the link by which people know it. */
#include "lib/analysis/fabric/model.h"

/* For this long, a port that changed is the suspect behind its switch's traps 128. */
#define SUSPECT_NS (60 * IBS_SECOND_NS)

struct suspect {
    const struct ibs_port *port;
    int64_t time_ns;
};

static void suspect(struct ibs_fabric *fabric, const struct ibs_port *port, int64_t time_ns)
{
    if (port && port->node->type == IBS_NODE_SWITCH && ibs_port_lid(port))
        g_hash_table_insert(fabric->suspects, GUINT_TO_POINTER(ibs_port_lid(port)),
                            g_memdup2(&(struct suspect){port, time_ns}, sizeof(struct suspect)));
}

const struct ibs_port *ibs_fabric_suspect(const struct ibs_fabric *fabric, uint32_t lid, int64_t time_ns)
{
    const struct suspect *suspect = g_hash_table_lookup(fabric->suspects, GUINT_TO_POINTER(lid));
    return suspect && ABS(time_ns - suspect->time_ns) <= SUSPECT_NS ? suspect->port : NULL;
}

/* A link comes up under the name that it went down by, even where its far end was replaced or learnt meanwhile. */
static const struct ibs_port *naming_end(GHashTable *peers, const struct ibs_change *change)
{
    void *port = (void *)change->port;
    void *peer = (void *)change->peer;
    if (change->kind == IBS_CHANGE_LINK_DOWN) {
        g_hash_table_insert(peers, port, peer);
        if (peer)
            g_hash_table_insert(peers, peer, port);
        return ibs_first_end(port, peer);
    }
    void *known = g_hash_table_contains(peers, port) ? port : peer;
    if (!g_hash_table_contains(peers, known))
        return ibs_first_end(port, peer);
    void *other = g_hash_table_lookup(peers, known);
    g_hash_table_remove(peers, known);
    g_hash_table_remove(peers, other);
    return ibs_first_end(known, other);
}

struct ibs_subject ibs_port_subject(const struct ibs_port *port)
{
    return (struct ibs_subject){IBS_ABOUT_PORT, .port = {.lid = ibs_port_lid(port),
                                                         .number = port->number ? port->number : IBS_NO_PORT,
                                                         .guid = port->node->guid,
                                                         .cable = port->number ? port : NULL,
                                                         .name = &port->node->name}};
}

void ibs_fabric_tell_change(struct ibs_fabric *fabric, const struct ibs_change *change)
{
    enum ibs_change_kind kind = change->kind;
    bool is_lost = kind == IBS_CHANGE_LINK_DOWN || kind == IBS_CHANGE_LINK_BOUNCED;
    struct ibs_event event = ibs_stream_event(fabric->events, IBS_ON_CHANGE, change->frame, change->time_ns);
    event.kind = ibs_change_key(kind);
    event.severity = is_lost || kind == IBS_CHANGE_MANAGER_SILENT ? IBS_WARNING : IBS_INFO;
    event.change = change;
    if (change->manager) {
        event.subject.port.guid = change->manager->guid;
        event.subject.port.lid = change->manager->lid;
    } else if (is_lost || kind == IBS_CHANGE_LINK_UP) {
        suspect(fabric, change->port, change->time_ns);
        suspect(fabric, change->peer, change->time_ns);
        event.subject = ibs_port_subject(naming_end(fabric->peers_when_down, change));
    } else {
        event.subject = ibs_port_subject(change->port);
    }
    ibs_stream_tell(fabric->events, &event);
    if (change->manager && kind == IBS_CHANGE_MANAGER_SILENT) {
        ibs_event_set_sm(&event, change->manager->state, change->after.number);
        ibs_stream_tell(fabric->events, &event);
    }
}
