/* The fabric as one JSON document. */
#include "cli/fabric/view.h"
#include "cli/render/findings.h"
#include "cli/render/output.h"

static void write_guid(struct cli_json *json, const char *key, uint64_t guid)
{
    if (guid)
        cli_json_hex64(json, key, guid);
    else
        cli_json_null(json, key);
}

static void write_end(struct cli_json *json, const char *key, const struct ibs_port *port)
{
    if (!port) {
        cli_json_null(json, key);
        return;
    }
    cli_json_begin_object(json, key);
    cli_json_hex64(json, "guid", port->node->guid);
    cli_json_number(json, "port", port->number);
    cli_json_string(json, "name", port->node->name);
    cli_json_end_object(json);
}

static void write_rate_members(struct cli_json *json, struct ibs_rate rate)
{
    g_autofree char *width = rate.lanes ? g_strdup_printf("%ux", rate.lanes) : NULL;
    cli_json_string(json, "width", width);
    cli_json_string(json, "speed", ibs_speed_key(rate.speed));
}

static void write_rate(struct cli_json *json, const char *key, struct ibs_rate rate)
{
    if (!rate.lanes && !rate.speed) {
        cli_json_null(json, key);
        return;
    }
    cli_json_begin_object(json, key);
    write_rate_members(json, rate);
    cli_json_end_object(json);
}

void cli_json_link_members(struct cli_json *json, const struct ibs_port *port)
{
    write_end(json, "a", port);
    write_end(json, "b", port->peer);
    write_rate_members(json, ibs_port_rate(port));
}

static void write_port(struct cli_json *json, const struct ibs_port *port)
{
    cli_json_begin_object(json, NULL);
    cli_json_number(json, "port", port->number);
    cli_json_string(json, "state", ibs_port_state_key(ibs_port_state(port)));
    write_rate_members(json, ibs_port_rate(port));
    if (port->faces_capture)
        cli_json_bool(json, "faces_capture", true);
    if (port->node->type != IBS_NODE_SWITCH) {
        write_guid(json, "guid", port->guid);
        cli_json_number_or_null(json, "lid", port->lid, port->lid);
        cli_json_number_or_null(json, "lmc", port->lid, port->lmc);
    }
    cli_json_end_object(json);
}

static void write_node(struct cli_json *json, const struct ibs_node *node)
{
    uint32_t lid = ibs_node_main_port(node)->lid;
    cli_json_begin_object(json, NULL);
    cli_json_hex64(json, "guid", node->guid);
    cli_json_string(json, "type", ibs_node_type_key(node->type));
    cli_json_string(json, "description", node->description);
    cli_json_number_or_null(json, "lid", lid, lid);
    cli_json_string(json, "name", node->name);
    write_guid(json, "system_guid", node->system_guid);
    cli_json_number_or_null(json, "vendor_id", node->frame || node->vendor_id, node->vendor_id);
    cli_json_number_or_null(json, "device_id", node->frame || node->device_id, node->device_id);
    cli_json_frame(json, "frame", node->frame);
    cli_json_bool(json, "cut_off", ibs_node_is_cut_off(node));
    cli_json_begin_array(json, "ports");
    for (uint32_t number = 1; number <= node->port_count; number++)
        write_port(json, &node->ports[number]);
    cli_json_end_array(json);
    cli_json_end_object(json);
}

static void write_managers(struct cli_json *json, const struct ibs_fabric *fabric)
{
    cli_json_begin_array(json, "subnet_managers");
    const struct ibs_manager *manager;
    for (size_t i = 0; (manager = ibs_fabric_manager(fabric, i)); i++) {
        cli_json_begin_object(json, NULL);
        write_guid(json, "port_guid", manager->guid);
        cli_json_string(json, "name", ibs_fabric_name(fabric, manager->guid));
        cli_json_number_or_null(json, "lid", manager->lid, manager->lid);
        cli_json_string(json, "state", ibs_manager_state_key(manager->state));
        cli_json_number_or_null(json, "priority", manager->priority >= 0, (uint64_t)manager->priority);
        cli_json_number(json, "missed_polls", manager->missed_polls);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

static void write_difference(struct cli_json *json, const struct ibs_change *change)
{
    switch (change->kind) {
    case IBS_CHANGE_CABLE:
        write_end(json, "before", change->before.peer);
        write_end(json, "after", change->after.peer);
        break;
    case IBS_CHANGE_LID:
        cli_json_number(json, "before", change->before.number);
        cli_json_number(json, "after", change->after.number);
        break;
    case IBS_CHANGE_MANAGER_STATE:
        cli_json_string(json, "before", ibs_manager_state_key(change->before.number));
        cli_json_string(json, "after", ibs_manager_state_key(change->after.number));
        break;
    case IBS_CHANGE_MANAGER_SILENT:
        cli_json_number(json, "missed_polls", change->after.number);
        break;
    case IBS_CHANGE_LINK_TRAP:
        cli_json_number(json, "lid", change->after.number);
        cli_json_bool(json, "explained", change->explained);
        break;
    case IBS_CHANGE_DESCRIPTION:
        break;
    default:
        write_rate(json, "before", change->before.rate);
        write_rate(json, "after", change->after.rate);
        cli_json_frame(json, "trap_frame", change->trap_frame);
    }
}

static void write_change(struct cli_json *json, const struct cli_fabric_view *view, const struct ibs_change *change)
{
    g_autoptr(GString) message = g_string_new(NULL);
    ibs_append_change(message, view->fabric, change);
    cli_json_begin_object(json, NULL);
    cli_json_string(json, "kind", ibs_change_key(change->kind));
    cli_json_time(json, "time", change->time_ns, view->time_digits);
    cli_json_frame(json, "frame", change->frame);
    cli_json_string(json, "message", message->str);
    if (change->port) {
        write_end(json, "a", change->port);
        write_end(json, "b", ibs_change_peer(change));
    }
    if (change->manager)
        cli_json_hex64(json, "port_guid", change->manager->guid);
    write_difference(json, change);
    cli_json_end_object(json);
}

static void write_gaps(struct cli_json *json, const struct ibs_fabric *fabric)
{
    struct ibs_fabric_gaps gaps;
    cli_json_bool(json, "partial", ibs_fabric_gaps(fabric, &gaps));
    cli_json_begin_object(json, "gaps");
    cli_json_number(json, "open_ends", gaps.open_ends);
    cli_json_number(json, "unread_ports", gaps.unread_ports);
    cli_json_number(json, "unlinked_nodes", gaps.unlinked_nodes);
    cli_json_number(json, "unnamed_nodes", gaps.unnamed_nodes);
    cli_json_number(json, "unplaced_answers", gaps.unplaced_answers);
    cli_json_end_object(json);
}

static void write_findings(struct cli_json *json, const struct cli_fabric_view *view)
{
    cli_json_begin_array(json, "findings");
    for (guint i = 0, next_link = 0; i < view->findings->len; i++) {
        const struct ibs_finding *finding = view->findings->pdata[i];
        cli_json_begin_object(json, NULL);
        cli_json_finding_members(json, finding);
        cli_json_begin_array(json, "links");
        for (uint64_t n = 0; n < finding->count; n++) {
            const struct ibs_degraded_link *link =
                &g_array_index(view->degraded, struct ibs_degraded_link, next_link++);
            cli_json_begin_object(json, NULL);
            cli_json_link_members(json, link->port);
            write_rate(json, "could_be", link->expected);
            cli_json_end_object(json);
        }
        cli_json_end_array(json);
        cli_json_end_object(json);
    }
    cli_json_end_array(json);
}

void cli_print_fabric_json(const struct cli_fabric_view *view)
{
    struct cli_json json = {.text = cli_output(), .files = view->files};
    cli_json_begin_object(&json, NULL);
    cli_json_number(&json, "schema", 1);
    write_gaps(&json, view->fabric);
    cli_json_begin_array(&json, "nodes");
    for (guint i = 0; i < view->nodes->len && cli_output_drain(); i++)
        write_node(&json, view->nodes->pdata[i]);
    cli_json_end_array(&json);
    cli_json_begin_array(&json, "links");
    for (guint i = 0; i < view->links->len && cli_output_drain(); i++) {
        cli_json_begin_object(&json, NULL);
        cli_json_link_members(&json, view->links->pdata[i]);
        cli_json_end_object(&json);
    }
    cli_json_end_array(&json);
    write_managers(&json, view->fabric);
    cli_json_begin_array(&json, "changes");
    for (guint i = 0; i < view->changes->len && cli_output_drain(); i++)
        write_change(&json, view, view->changes->pdata[i]);
    cli_json_end_array(&json);
    cli_json_number(&json, "changes_omitted", ibs_fabric_changes_omitted(view->fabric));
    write_findings(&json, view);
    cli_json_end_object(&json);
    cli_json_end_line(&json);
}
