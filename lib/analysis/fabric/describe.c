/* The fabric's parts in words. */
#include "lib/analysis/fabric/fabric.h"
#include "lib/base/text.h"

const char *ibs_node_type_key(enum ibs_node_type type)
{
    static const char *const keys[] = {
        [IBS_NODE_CA] = "ca", [IBS_NODE_SWITCH] = "switch", [IBS_NODE_ROUTER] = "router"};
    return keys[type];
}

const char *ibs_port_state_key(enum ibs_port_state state)
{
    static const char *const keys[] = {
        [IBS_PORT_DOWN] = "down", [IBS_PORT_INIT] = "init", [IBS_PORT_ARMED] = "armed", [IBS_PORT_ACTIVE] = "active"};
    return keys[state];
}

const char *ibs_manager_state_key(uint32_t state)
{
    static const char *const keys[] = {[IBS_SM_NOT_ACTIVE] = "not_active",
                                       [IBS_SM_DISCOVERING] = "discovering",
                                       [IBS_SM_STANDBY] = "standby",
                                       [IBS_SM_MASTER] = "master"};
    return state < IBS_COUNT(keys) ? keys[state] : NULL;
}

const char *ibs_change_key(enum ibs_change_kind kind)
{
    static const char *const keys[IBS_CHANGE_KINDS] = {
        [IBS_CHANGE_LINK_DOWN] = "link_down",
        [IBS_CHANGE_LINK_UP] = "link_up",
        [IBS_CHANGE_LINK_BOUNCED] = "link_bounced",
        [IBS_CHANGE_RATE] = "rate",
        [IBS_CHANGE_CABLE] = "cable",
        [IBS_CHANGE_LID] = "lid",
        [IBS_CHANGE_DESCRIPTION] = "description",
        [IBS_CHANGE_MANAGER_STATE] = "sm_state",
        [IBS_CHANGE_MANAGER_SILENT] = "sm_silent",
        [IBS_CHANGE_LINK_TRAP] = "trap",
    };
    return keys[kind];
}

void ibs_append_port(GString *text, const struct ibs_port *port)
{
    g_string_append_printf(text, "%s port %u", port->node->name, port->number);
}

static void append_ends(GString *text, const struct ibs_port *port, const struct ibs_port *peer)
{
    ibs_append_port(text, port);
    if (peer)
        ibs_append_far_end(g_string_append(text, " to "), peer);
}

void ibs_append_cable(GString *text, const struct ibs_port *port)
{
    append_ends(text, port, port->peer);
}

void ibs_append_manager(GString *text, const struct ibs_fabric *fabric, const struct ibs_manager *manager)
{
    const char *name = manager->guid ? ibs_fabric_name(fabric, manager->guid) : NULL;
    if (name)
        ibs_append(text, name);
    else if (manager->guid)
        ibs_append_hex(text, manager->guid, 16);
    if (manager->lid)
        g_string_append_printf(text, manager->guid ? " (lid %u)" : "lid %u", manager->lid);
}

const struct ibs_port *ibs_change_peer(const struct ibs_change *change)
{
    return change->peer || !change->port || change->kind > IBS_CHANGE_CABLE ? change->peer : change->port->peer;
}

static void append_link_change(GString *text, const struct ibs_change *change)
{
    static const char *const verbs[] = {[IBS_CHANGE_LINK_DOWN] = " went down",
                                        [IBS_CHANGE_LINK_UP] = " came up",
                                        [IBS_CHANGE_LINK_BOUNCED] = " went down and came back",
                                        [IBS_CHANGE_RATE] = " now runs"};
    append_ends(text, change->port, ibs_change_peer(change));
    ibs_append(text, verbs[change->kind]);
    if (change->kind == IBS_CHANGE_LINK_DOWN || (change->kind != IBS_CHANGE_RATE && !ibs_rate_mbps(change->after.rate)))
        return;
    ibs_append_rate(g_string_append(text, " at "), change->after.rate);
    if (ibs_rate_mbps(change->before.rate) &&
        memcmp(&change->before.rate, &change->after.rate, sizeof(struct ibs_rate)) != 0)
        ibs_append_rate(g_string_append(text, ", no longer "), change->before.rate);
}

void ibs_append_manager_state(GString *text, uint32_t state)
{
    const char *key = state == IBS_SM_NOT_ACTIVE ? "not active" : ibs_manager_state_key(state);
    ibs_append(text, key ? key : "in an unknown state");
}

static void append_manager_change(GString *text, const struct ibs_fabric *fabric, const struct ibs_change *change)
{
    ibs_append_manager(g_string_append(text, "subnet manager "), fabric, change->manager);
    if (change->kind == IBS_CHANGE_MANAGER_SILENT) {
        ibs_append_count(g_string_append(text, " has missed "), change->after.number, "SMInfo poll");
        return;
    }
    ibs_append_manager_state(g_string_append(text, " is "), change->after.number);
    ibs_append_manager_state(g_string_append(text, ", no longer "), change->before.number);
}

static void append_suspects(GString *text, const struct ibs_node *node, ibs_frame_id trap)
{
    const char *separator = ", but of those never read before, these were down afterwards: ";
    for (uint32_t number = 1; number <= node->port_count; number++) {
        if (node->ports[number].suspected_of == trap) {
            g_string_append_printf(text, "%s%u", separator, number);
            separator = ", ";
        }
    }
}

static void append_trap(GString *text, const struct ibs_fabric *fabric, const struct ibs_change *change)
{
    const struct ibs_port *port = ibs_fabric_port_by_lid(fabric, change->after.number);
    if (port)
        g_string_append_printf(text, "trap 128 from %s (lid %u)", port->node->name, change->after.number);
    else
        g_string_append_printf(text, "trap 128 from lid %u", change->after.number);
    if (change->explained)
        return;
    g_string_append_printf(text, "; the %s does not show which port",
                           ibs_frame_shown(change->frame) ? "capture" : "log");
    if (port)
        append_suspects(text, port->node, change->frame);
}

void ibs_append_change(GString *text, const struct ibs_fabric *fabric, const struct ibs_change *change)
{
    switch (change->kind) {
    case IBS_CHANGE_CABLE:
        ibs_append_port(text, change->port);
        ibs_append_far_end(g_string_append(text, " now leads to "), change->after.peer);
        ibs_append_port(g_string_append(text, ", no longer to "), change->before.peer);
        break;
    case IBS_CHANGE_LID:
        ibs_append_port(text, change->port);
        g_string_append_printf(text, " has lid %u, no longer %u", change->after.number, change->before.number);
        break;
    case IBS_CHANGE_DESCRIPTION:
        g_string_append_printf(text, "%s changed its description", change->port->node->name);
        break;
    case IBS_CHANGE_MANAGER_STATE:
    case IBS_CHANGE_MANAGER_SILENT:
        append_manager_change(text, fabric, change);
        break;
    case IBS_CHANGE_LINK_TRAP:
        append_trap(text, fabric, change);
        break;
    default:
        append_link_change(text, change);
    }
}

void ibs_append_fabric_gaps(GString *text, const struct ibs_fabric_gaps *gaps)
{
    const struct {
        uint64_t count;
        const char *noun, *lack;
    } parts[] = {
        {gaps->open_ends, "live port", " with an unknown far end"},
        {gaps->unread_ports, "switch port", " never read"},
        {gaps->unlinked_nodes, "node", " with no known cable"},
        {gaps->unnamed_nodes, "node", " with no description"},
        {gaps->unplaced_answers, "answer", " from nodes that had not said who they are"},
    };
    const char *separator = "";
    for (size_t i = 0; i < IBS_COUNT(parts); i++) {
        if (!parts[i].count)
            continue;
        ibs_append_count(g_string_append(text, separator), parts[i].count, parts[i].noun);
        ibs_append(text, parts[i].lack);
        separator = ", ";
    }
}
