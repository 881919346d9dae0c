/* The list of what changed, and the traps that announced it. */
#include "lib/analysis/fabric/learn.h"
#include "lib/analysis/fabric/model.h"

/* Its place in the list, from 1; 0 where it is not kept. */
static uint32_t keep(struct ibs_fabric *fabric, const struct ibs_change *change)
{
    if (fabric->changes->len == IBS_FABRIC_MAX_CHANGES) {
        fabric->changes_omitted++;
        return 0;
    }
    return g_array_append_vals(fabric->changes, change, 1)->len;
}

void ibs_fabric_add_change(struct ibs_fabric *fabric, struct ibs_change change)
{
    if (!change.frame) {
        change.frame = fabric->frame;
        change.time_ns = fabric->time_ns;
    }
    if (change.trap_frame) {
        uint32_t trap = fabric->link_traps[ibs_port_lid(change.port)].change;
        if (trap)
            g_array_index(fabric->changes, struct ibs_change, trap - 1).explained = true;
    }
    keep(fabric, &change);
    ibs_fabric_tell_change(fabric, &change);
}

void ibs_fabric_note_link_trap(struct ibs_fabric *fabric, uint32_t lid)
{
    if (!lid || lid >= IBS_UNICAST_LIDS)
        return;
    if (!fabric->link_traps)
        fabric->link_traps = g_new0(struct ibs_link_trap, IBS_UNICAST_LIDS);
    struct ibs_change trap = {
        .kind = IBS_CHANGE_LINK_TRAP, .frame = fabric->frame, .time_ns = fabric->time_ns, .after.number = lid};
    fabric->link_traps[lid].frame = fabric->frame;
    fabric->link_traps[lid].change = keep(fabric, &trap);
    ibs_fabric_add_to_burst(fabric, lid);
}

const struct ibs_link_trap *ibs_fabric_trap_since_reading(const struct ibs_fabric *fabric, const struct ibs_port *port)
{
    if (!fabric->link_traps || port->node->type != IBS_NODE_SWITCH)
        return NULL;
    const struct ibs_link_trap *trap = &fabric->link_traps[ibs_port_lid(port)];
    return trap->frame > port->frame ? trap : NULL;
}

const struct ibs_change *ibs_fabric_change(const struct ibs_fabric *fabric, size_t index)
{
    return index < fabric->changes->len ? &g_array_index(fabric->changes, struct ibs_change, index) : NULL;
}

uint64_t ibs_fabric_changes_omitted(const struct ibs_fabric *fabric)
{
    return fabric->changes_omitted;
}
