/* The subnet managers: from their SMInfo, and else from what PortInfo says of them. */
#include "lib/analysis/fabric/model.h"

static struct ibs_manager *find_manager(struct ibs_fabric *fabric, uint64_t guid)
{
    for (size_t i = 0; i < fabric->manager_count; i++)
        if (fabric->managers[i].guid == guid)
            return &fabric->managers[i];
    return NULL;
}

static struct ibs_manager *manager_for(struct ibs_fabric *fabric, uint64_t guid)
{
    struct ibs_manager *manager = find_manager(fabric, guid);
    if (manager || !guid || fabric->manager_count == IBS_FABRIC_MAX_MANAGERS)
        return manager;
    manager = &fabric->managers[fabric->manager_count++];
    *manager = (struct ibs_manager){.guid = guid, .state = IBS_SM_STATE_UNKNOWN, .priority = -1};
    return manager;
}

static bool told_its_state(const struct ibs_manager *manager)
{
    return manager->priority >= 0;
}

static void set_state(struct ibs_fabric *fabric, struct ibs_manager *manager, uint32_t state, bool is_change)
{
    struct ibs_change change = {
        .kind = IBS_CHANGE_MANAGER_STATE, .manager = manager, .before.number = manager->state, .after.number = state};
    manager->state = state;
    manager->frame = fabric->frame;
    if (is_change && change.before.number != state)
        ibs_fabric_add_change(fabric, change);
}

void ibs_fabric_read_sm_info(struct ibs_fabric *fabric, const uint8_t *sm_info, uint32_t lid,
                             const struct ibs_mad_peer *route)
{
    struct ibs_manager *manager = manager_for(fabric, ibs_sm_info_guid(sm_info));
    if (!manager)
        return;
    const struct ibs_port *port = ibs_fabric_port_by_guid(fabric, manager->guid);
    if (port && port->lid)
        lid = port->lid;
    if (lid)
        manager->lid = (uint16_t)lid;
    if (route)
        manager->route = *route;
    bool is_change = told_its_state(manager);
    manager->priority = (int)ibs_sm_info_priority(sm_info);
    manager->missed_polls = 0;
    uint32_t state = ibs_sm_info_sm_state(sm_info);
    set_state(fabric, manager, state <= IBS_SM_MASTER ? state : IBS_SM_STATE_UNKNOWN, is_change);
}

/* A rotated log may no longer name its SM's port. */
void ibs_fabric_hear_manager(struct ibs_fabric *fabric, uint32_t state)
{
    struct ibs_event event = ibs_stream_event(fabric->events, IBS_ON_SM, fabric->frame, fabric->time_ns);
    struct ibs_manager *manager = manager_for(fabric, fabric->logging_manager);
    if (manager) {
        const struct ibs_port *port = ibs_fabric_port_by_guid(fabric, manager->guid);
        manager->lid = port ? port->lid : manager->lid;
        set_state(fabric, manager, state, manager->state != IBS_SM_STATE_UNKNOWN);
        event.subject.port.guid = manager->guid;
        event.subject.port.lid = manager->lid;
    } else {
        static char *const unnamed = (char *)"the SM that writes the log";
        event.subject.port.name = &unnamed;
    }
    ibs_event_set_sm(&event, state, 0);
    event.sm.took_over = state == IBS_SM_MASTER && fabric->logged_standby;
    if (state == IBS_SM_MASTER || state == IBS_SM_STANDBY)
        fabric->logged_standby = state == IBS_SM_STANDBY;
    ibs_stream_tell(fabric->events, &event);
}

static void name_master(struct ibs_fabric *fabric, uint32_t lid)
{
    const struct ibs_port *port = ibs_fabric_lid_owner(fabric, lid);
    fabric->named_master = (struct ibs_manager){.guid = port ? port->guid : 0,
                                                .lid = (uint16_t)lid,
                                                .state = IBS_SM_MASTER,
                                                .priority = -1,
                                                .frame = fabric->frame};
}

void ibs_fabric_read_manager_hints(struct ibs_fabric *fabric, const struct ibs_port *port, uint32_t master_lid)
{
    if (master_lid && master_lid < IBS_UNICAST_LIDS)
        name_master(fabric, master_lid);
    bool is_manager = (port->capabilities & IBS_NTOH32(IBS_PORT_CAP_IS_SM)) != 0;
    struct ibs_manager *own = is_manager ? manager_for(fabric, port->guid) : find_manager(fabric, port->guid);
    if (own) {
        own->lid = port->lid;
        if (!is_manager)
            set_state(fabric, own, IBS_SM_NOT_ACTIVE, true);
        else if (!told_its_state(own))
            set_state(fabric, own, IBS_SM_STATE_UNKNOWN, false);
    }
    for (struct ibs_manager *manager = fabric->managers; manager < fabric->managers + fabric->manager_count; manager++)
        if (!told_its_state(manager) && manager->state != IBS_SM_NOT_ACTIVE)
            manager->state =
                manager->lid && manager->lid == fabric->named_master.lid ? IBS_SM_MASTER : IBS_SM_STATE_UNKNOWN;
}

static bool is_reached_by(const struct ibs_manager *manager, const struct ibs_mad_peer *peer)
{
    if (peer->address.kind == IBS_ADDRESS_LID)
        return manager->lid && manager->lid == ibs_be16(peer->address.bytes);
    return peer->hops != IBS_PEER_NO_ROUTE && memcmp(&manager->route, peer, sizeof *peer) == 0;
}

void ibs_fabric_note_silence(struct ibs_fabric *fabric, const struct ibs_unanswered *request)
{
    if (!ibs_mad_class_is_smp(request->topic.mgmt_class) || request->topic.attribute_id != IBS_ATTR_SM_INFO)
        return;
    for (struct ibs_manager *manager = fabric->managers; manager < fabric->managers + fabric->manager_count; manager++)
        if (is_reached_by(manager, &request->responder) && manager->frame < request->frame)
            ibs_fabric_add_change(fabric, (struct ibs_change){.kind = IBS_CHANGE_MANAGER_SILENT,
                                                              .frame = request->frame,
                                                              .time_ns = request->time_ns,
                                                              .manager = manager,
                                                              .after.number = ++manager->missed_polls});
}

const struct ibs_manager *ibs_fabric_manager(const struct ibs_fabric *fabric, size_t index)
{
    if (index < fabric->manager_count)
        return &fabric->managers[index];
    for (size_t i = 0; i < fabric->manager_count; i++)
        if (fabric->managers[i].lid == fabric->named_master.lid)
            return NULL;
    return index == fabric->manager_count && fabric->named_master.lid ? &fabric->named_master : NULL;
}
