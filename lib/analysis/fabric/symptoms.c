/* Which cause explains a trap, an unanswered request or a slow link. */
#include "lib/analysis/fabric/model.h"

/* A symptom may be told this long after its cause was over. */
#define AFTERMATH_NS (5 * IBS_SECOND_NS)

static struct ibs_symptom symptom_of_trap(const struct ibs_notice_source *trap)
{
    uint32_t number = ibs_notice_is_subnet_trap(trap) ? trap->trap_number : 0;
    if (number == IBS_TRAP_LINK_STATE)
        return (struct ibs_symptom){IBS_SYMPTOM_LINK_TRAP, .at.address = ibs_address_of_lid(trap->lid)};
    if (number == IBS_TRAP_GID_OUT_OF_SERVICE || number == IBS_TRAP_GID_IN_SERVICE)
        return (struct ibs_symptom){IBS_SYMPTOM_ABSENCE, .at.address = ibs_address_of(IBS_ADDRESS_GID, trap->gid)};
    return (struct ibs_symptom){0};
}

struct ibs_symptom ibs_symptom_of(const struct ibs_event *event)
{
    if (event->type == IBS_ON_NOTICE)
        return symptom_of_trap(&event->notice->source);
    return event->type == IBS_ON_FINDING ? ibs_symptom_of_evidence(event->evidence) : (struct ibs_symptom){0};
}

struct ibs_symptom ibs_symptom_of_evidence(const struct ibs_evidence *evidence)
{
    const struct ibs_subject *subject = &evidence->subject;
    if (subject->kind == IBS_ABOUT_NOTICES)
        return symptom_of_trap(&subject->notices);
    if (evidence->diagnosis->kind == IBS_FINDING_MAD_UNANSWERED && subject->kind == IBS_ABOUT_AGENT)
        return (struct ibs_symptom){IBS_SYMPTOM_ABSENCE, .at = subject->agent.peer};
    if (evidence->diagnosis->kind != IBS_FINDING_DEGRADED_LINK || !subject->port.cable)
        return (struct ibs_symptom){0};
    uint8_t gid[16] = {0};
    ibs_write_bits(gid, 64, 64, subject->port.guid);
    return (struct ibs_symptom){IBS_SYMPTOM_SLOW_LINK, subject->port.cable->number,
                                .at.address = ibs_address_of(IBS_ADDRESS_GID, gid)};
}

static const struct ibs_link_trap *trap_of(const struct ibs_fabric *fabric, const struct ibs_symptom *symptom)
{
    uint32_t lid = ibs_be16(symptom->at.address.bytes);
    return fabric->link_traps && lid < IBS_UNICAST_LIDS ? &fabric->link_traps[lid] : NULL;
}

/* With no map, no sweep could explain it. */
bool ibs_symptom_is_undecided(const struct ibs_fabric *fabric, const struct ibs_symptom *symptom, int64_t last_time_ns)
{
    if (symptom->kind == IBS_SYMPTOM_LINK_TRAP) {
        const struct ibs_link_trap *trap = trap_of(fabric, symptom);
        return trap && trap->burst && trap->judged_time_ns < last_time_ns &&
               (fabric->has_log || ibs_fabric_port_by_address(fabric, &symptom->at.address));
    }
    if (symptom->kind == IBS_NO_SYMPTOM || !(fabric->has_log || fabric->nodes->len))
        return false;
    bool is_request = symptom->at.address.kind != IBS_ADDRESS_GID;
    return (fabric->causes.is_unsettled && fabric->causes.reviewed_time_ns <= last_time_ns) ||
           (is_request && (fabric->bursts.length || fabric->causes.stirred->len));
}

static const struct ibs_cause *if_current(const struct ibs_cause *cause, int64_t since_ns)
{
    return cause && (ibs_cause_stands(cause) || cause->ended_ns >= since_ns - AFTERMATH_NS) ? cause : NULL;
}

static const struct ibs_cause *outage_at(const struct ibs_port *port, int64_t since_ns)
{
    const struct ibs_cause *cause = if_current(port->node->outage, since_ns);
    return cause ? cause : if_current(ibs_outage_of(ibs_naming_end((struct ibs_port *)port)), since_ns);
}

static const struct ibs_cause *outage_on_route(const struct ibs_fabric *fabric, const struct ibs_mad_peer *route,
                                               int64_t since_ns)
{
    size_t hop = 0;
    const struct ibs_node *node = ibs_fabric_route_start(fabric, route, &hop);
    for (; node && route->hops != IBS_PEER_NO_ROUTE && hop < MIN(route->hops, IBS_PEER_PATH_KEPT); hop++) {
        const struct ibs_port *exit = ibs_node_port(node, route->address.bytes[hop]);
        const struct ibs_cause *cause = exit ? outage_at(exit, since_ns) : NULL;
        if (cause)
            return cause;
        node = exit && exit->peer ? exit->peer->node : NULL;
    }
    return NULL;
}

const struct ibs_cause *ibs_symptom_cause(const struct ibs_fabric *fabric, const struct ibs_symptom *symptom,
                                          int64_t first_time_ns)
{
    if (symptom->kind == IBS_NO_SYMPTOM)
        return NULL;
    if (symptom->kind == IBS_SYMPTOM_LINK_TRAP) {
        const struct ibs_link_trap *trap = trap_of(fabric, symptom);
        if (!trap || trap->unexplained_time_ns >= first_time_ns)
            return NULL;
        return trap->judged_time_ns >= first_time_ns || ibs_cause_stands(trap->cause) ? trap->cause : NULL;
    }
    const struct ibs_time_base *clock = &fabric->events->clock.current;
    int64_t since_ns = clock->at_ns - MIN(ibs_elapsed_ns(first_time_ns, clock->time_ns), clock->at_ns);
    if (symptom->at.address.kind == IBS_PEER_DIRECTED)
        return outage_on_route(fabric, &symptom->at, since_ns);
    const struct ibs_port *port = ibs_fabric_port_by_address(fabric, &symptom->at.address);
    if (!port || symptom->kind == IBS_SYMPTOM_ABSENCE)
        return port ? outage_at(port, since_ns) : NULL;
    port = ibs_node_port(port->node, symptom->port);
    if (!port)
        return NULL;
    struct ibs_cause key =
        ibs_cause_at(IBS_FINDING_LINK_DEGRADED, ibs_port_subject(ibs_naming_end((struct ibs_port *)port)));
    const struct ibs_cause *cause = if_current(ibs_cause_find(fabric, &key), since_ns);
    return cause || ibs_port_rate(port).speed != IBS_SPEED_SDR ? cause : outage_at(port, since_ns);
}
