/* The fabric as one JSON document. */
#include "cli/fabric/view.h"
#include "cli/render/findings.h"
#include "cli/render/output.h"

static void write_guid(struct ibs_json *json, const char *key, uint64_t guid)
{
    if (guid)
        ibs_json_hex64(json, key, guid);
    else
        ibs_json_null(json, key);
}

static void write_end(struct ibs_json *json, const char *key, const struct ibs_port *port)
{
    if (!port) {
        ibs_json_null(json, key);
        return;
    }
    ibs_json_begin_object(json, key);
    ibs_json_hex64(json, "guid", port->node->guid);
    ibs_json_number(json, "port", port->number);
    ibs_json_string(json, "name", port->node->name);
    ibs_json_end_object(json);
}

static void write_rate_members(struct ibs_json *json, struct ibs_rate rate)
{
    g_autofree char *width = rate.lanes ? g_strdup_printf("%ux", rate.lanes) : NULL;
    ibs_json_string(json, "width", width);
    ibs_json_string(json, "speed", ibs_speed_key(rate.speed));
}

static void write_rate(struct ibs_json *json, const char *key, struct ibs_rate rate)
{
    if (!rate.lanes && !rate.speed) {
        ibs_json_null(json, key);
        return;
    }
    ibs_json_begin_object(json, key);
    write_rate_members(json, rate);
    ibs_json_end_object(json);
}

void cli_json_link_members(struct ibs_json *json, const struct ibs_port *port)
{
    write_end(json, "a", port);
    write_end(json, "b", port->peer);
    write_rate_members(json, ibs_port_rate(port));
}

static void write_port(struct ibs_json *json, const struct ibs_port *port)
{
    ibs_json_begin_object(json, NULL);
    ibs_json_number(json, "port", port->number);
    ibs_json_string(json, "state", ibs_port_state_key(ibs_port_state(port)));
    write_rate_members(json, ibs_port_rate(port));
    if (port->faces_capture)
        ibs_json_bool(json, "faces_capture", true);
    if (port->node->type != IBS_NODE_SWITCH) {
        write_guid(json, "guid", port->guid);
        ibs_json_number_or_null(json, "lid", port->lid, port->lid);
        ibs_json_number_or_null(json, "lmc", port->lid, port->lmc);
    }
    ibs_json_end_object(json);
}

static void write_node(struct ibs_json *json, const struct ibs_node *node)
{
    uint32_t lid = ibs_node_main_port(node)->lid;
    ibs_json_begin_object(json, NULL);
    ibs_json_hex64(json, "guid", node->guid);
    ibs_json_string(json, "type", ibs_node_type_key(node->type));
    ibs_json_string(json, "description", node->description);
    ibs_json_number_or_null(json, "lid", lid, lid);
    ibs_json_string(json, "name", node->name);
    write_guid(json, "system_guid", node->system_guid);
    ibs_json_number_or_null(json, "vendor_id", node->frame || node->vendor_id, node->vendor_id);
    ibs_json_number_or_null(json, "device_id", node->frame || node->device_id, node->device_id);
    ibs_json_frame(json, "frame", node->frame);
    ibs_json_bool(json, "cut_off", ibs_node_is_cut_off(node));
    ibs_json_begin_array(json, "ports");
    for (uint32_t number = 1; number <= node->port_count; number++)
        write_port(json, &node->ports[number]);
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static void write_managers(struct ibs_json *json, const struct ibs_fabric *fabric)
{
    ibs_json_begin_array(json, "subnet_managers");
    const struct ibs_manager *manager;
    for (size_t i = 0; (manager = ibs_fabric_manager(fabric, i)); i++) {
        ibs_json_begin_object(json, NULL);
        write_guid(json, "port_guid", manager->guid);
        ibs_json_string(json, "name", ibs_fabric_name(fabric, manager->guid));
        ibs_json_number_or_null(json, "lid", manager->lid, manager->lid);
        ibs_json_string(json, "state", ibs_manager_state_key(manager->state));
        ibs_json_number_or_null(json, "priority", manager->priority >= 0, (uint64_t)manager->priority);
        ibs_json_number(json, "missed_polls", manager->missed_polls);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
}

static void write_difference(struct ibs_json *json, const struct ibs_change *change)
{
    switch (change->kind) {
    case IBS_CHANGE_CABLE:
        write_end(json, "before", change->before.peer);
        write_end(json, "after", change->after.peer);
        break;
    case IBS_CHANGE_LID:
        ibs_json_number(json, "before", change->before.number);
        ibs_json_number(json, "after", change->after.number);
        break;
    case IBS_CHANGE_MANAGER_STATE:
        ibs_json_string(json, "before", ibs_manager_state_key(change->before.number));
        ibs_json_string(json, "after", ibs_manager_state_key(change->after.number));
        break;
    case IBS_CHANGE_MANAGER_SILENT:
        ibs_json_number(json, "missed_polls", change->after.number);
        break;
    case IBS_CHANGE_LINK_TRAP:
        ibs_json_number(json, "lid", change->after.number);
        ibs_json_bool(json, "explained", change->explained);
        break;
    case IBS_CHANGE_DESCRIPTION:
        break;
    default:
        write_rate(json, "before", change->before.rate);
        write_rate(json, "after", change->after.rate);
        ibs_json_frame(json, "trap_frame", change->trap_frame);
    }
}

static void write_change(struct ibs_json *json, const struct cli_fabric_view *view, const struct ibs_change *change)
{
    g_autoptr(GString) message = g_string_new(NULL);
    ibs_append_change(message, view->fabric, change);
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "kind", ibs_change_key(change->kind));
    ibs_json_time(json, "time", change->time_ns, view->time_digits);
    ibs_json_frame(json, "frame", change->frame);
    ibs_json_string(json, "message", message->str);
    if (change->port) {
        write_end(json, "a", change->port);
        write_end(json, "b", ibs_change_peer(change));
    }
    if (change->manager)
        ibs_json_hex64(json, "port_guid", change->manager->guid);
    write_difference(json, change);
    ibs_json_end_object(json);
}

static void write_gaps(struct ibs_json *json, const struct ibs_fabric *fabric)
{
    struct ibs_fabric_gaps gaps;
    ibs_json_bool(json, "partial", ibs_fabric_gaps(fabric, &gaps));
    ibs_json_begin_object(json, "gaps");
    ibs_json_number(json, "open_ends", gaps.open_ends);
    ibs_json_number(json, "unread_ports", gaps.unread_ports);
    ibs_json_number(json, "unlinked_nodes", gaps.unlinked_nodes);
    ibs_json_number(json, "unnamed_nodes", gaps.unnamed_nodes);
    ibs_json_number(json, "unplaced_answers", gaps.unplaced_answers);
    ibs_json_end_object(json);
}

static void write_findings(struct ibs_json *json, const struct cli_fabric_view *view)
{
    ibs_json_begin_array(json, "findings");
    for (guint i = 0, next_link = 0; i < view->findings->len; i++) {
        const struct ibs_finding *finding = view->findings->pdata[i];
        ibs_json_begin_object(json, NULL);
        cli_json_finding_members(json, finding);
        ibs_json_begin_array(json, "links");
        for (uint64_t n = 0; n < finding->count; n++) {
            const struct ibs_degraded_link *link =
                &g_array_index(view->degraded, struct ibs_degraded_link, next_link++);
            ibs_json_begin_object(json, NULL);
            cli_json_link_members(json, link->port);
            write_rate(json, "could_be", link->expected);
            ibs_json_end_object(json);
        }
        ibs_json_end_array(json);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
}

void cli_print_fabric_json(const struct cli_fabric_view *view)
{
    struct ibs_json json = {.text = cli_output(), .files = view->files};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", 1);
    write_gaps(&json, view->fabric);
    ibs_json_begin_array(&json, "nodes");
    for (guint i = 0; i < view->nodes->len && cli_output_drain(); i++)
        write_node(&json, view->nodes->pdata[i]);
    ibs_json_end_array(&json);
    ibs_json_begin_array(&json, "links");
    for (guint i = 0; i < view->links->len && cli_output_drain(); i++) {
        ibs_json_begin_object(&json, NULL);
        cli_json_link_members(&json, view->links->pdata[i]);
        ibs_json_end_object(&json);
    }
    ibs_json_end_array(&json);
    write_managers(&json, view->fabric);
    ibs_json_begin_array(&json, "changes");
    for (guint i = 0; i < view->changes->len && cli_output_drain(); i++)
        write_change(&json, view, view->changes->pdata[i]);
    ibs_json_end_array(&json);
    ibs_json_number(&json, "changes_omitted", ibs_fabric_changes_omitted(view->fabric));
    write_findings(&json, view);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}
