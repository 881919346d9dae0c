/* The fabric as text: a block for each node and a line for each port, in the manner of iblinkinfo. */
#include "cli/fabric/view.h"
#include "cli/render/findings.h"
#include "cli/render/output.h"
#include "cli/render/prose.h"

enum {
    LINK_COLUMNS = 24,
    READABLE_WIDTH = 110
};

static void append_paragraph(GString *out, const char *words)
{
    cli_append_wrapped(out, "", words, MIN(cli_output_width(), READABLE_WIDTH));
}

static void append_counts(GString *out, const struct cli_fabric_view *view)
{
    uint64_t counts[IBS_NODE_ROUTER + 1] = {0};
    for (guint i = 0; i < view->nodes->len; i++)
        counts[((const struct ibs_node *)view->nodes->pdata[i])->type]++;
    cli_append_styled(out, CLI_BOLD, "Fabric");
    g_string_append_printf(out, ": %" G_GUINT64_FORMAT " switch%s, ", counts[IBS_NODE_SWITCH],
                           counts[IBS_NODE_SWITCH] == 1 ? "" : "es");
    ibs_append_count(out, counts[IBS_NODE_CA], "adapter");
    if (counts[IBS_NODE_ROUTER])
        ibs_append_count(g_string_append(out, ", "), counts[IBS_NODE_ROUTER], "router");
    ibs_append_count(g_string_append(out, ", "), view->links->len, "link");
    if (view->nodes->len < ibs_fabric_node_count(view->fabric))
        ibs_append_count(g_string_append(out, ", selected from "), ibs_fabric_node_count(view->fabric), "node");
    ibs_append_char(out, '\n');
}

static void append_gaps(GString *out, const struct cli_fabric_view *view)
{
    struct ibs_fabric_gaps gaps;
    if (!ibs_fabric_gaps(view->fabric, &gaps))
        return;
    g_autoptr(GString) words = g_string_new(NULL);
    if (ibs_fabric_node_count(view->fabric)) {
        ibs_append_fabric_gaps(g_string_append(words, "The map is partial: "), &gaps);
        ibs_append(words, ". ");
    } else {
        ibs_append(words, "The capture holds no sweep of an InfiniBand subnet. ");
    }
    ibs_append(words, "For a whole map, capture on a port while ibnetdiscover runs there, or at the subnet manager's "
                      "port during a full sweep (SIGHUP starts one in OpenSM), or add --topology.");
    append_paragraph(out, words->str);
}

static void append_managers(GString *out, const struct ibs_fabric *fabric)
{
    const struct ibs_manager *manager;
    for (size_t i = 0; (manager = ibs_fabric_manager(fabric, i)); i++) {
        ibs_append_manager(g_string_append(out, "Subnet manager: "), fabric, manager);
        ibs_append_manager_state(g_string_append(out, ", "), manager->state);
        if (manager->priority >= 0)
            g_string_append_printf(out, ", priority %d", manager->priority);
        if (manager->missed_polls)
            ibs_append_count(g_string_append(out, ", missed its last "), manager->missed_polls, "poll");
        ibs_append_char(out, '\n');
    }
}

static void append_end(GString *out, const struct ibs_port *port)
{
    if (ibs_port_lid(port))
        g_string_append_printf(out, "%5u %4u", ibs_port_lid(port), port->number);
    else
        g_string_append_printf(out, "%5s %4u", "?", port->number);
}

static void append_link(GString *out, const struct ibs_port *port)
{
    size_t start = out->len;
    enum ibs_port_state state = ibs_port_state(port);
    if (state > IBS_PORT_DOWN)
        ibs_append_rate(out, ibs_port_rate(port));
    ibs_append_padding(out, start, strlen("12xFDR10 "));
    ibs_append(out, state ? ibs_name_of(ibs_port_state_names, state) : "not read");
    const char *physical = port->physical_state ? ibs_name_of(ibs_physical_state_names, port->physical_state) : NULL;
    if (physical && port->state == state)
        g_string_append_printf(out, "/%s", physical);
    ibs_append_padding(out, start, LINK_COLUMNS);
}

static void append_far_end(GString *out, const struct ibs_port *port)
{
    if (port->peer) {
        append_end(g_string_append_c(out, ' '), port->peer);
        g_string_append_printf(out, "  %s%s", port->peer->node->name, port->link_down ? " (before it went down)" : "");
    } else if (ibs_port_state(port) > IBS_PORT_DOWN) {
        ibs_append(out, port->faces_capture ? "  the port where the capture was taken" : "  unknown");
    }
}

static void append_port(GString *out, const struct cli_fabric_view *view, const struct ibs_port *port)
{
    append_end(g_string_append(out, "  "), port);
    ibs_append(out, " ==( ");
    append_link(out, port);
    ibs_append(out, " )==>");
    append_far_end(out, port);
    const struct ibs_degraded_link *degraded = cli_fabric_degradation(view, port);
    if (degraded) {
        ibs_append(out, cli_style(degraded->cause == IBS_DEGRADED_HELD_BACK ? CLI_DIM : CLI_YELLOW));
        ibs_append_rate(g_string_append(out, "  (could be "), degraded->expected);
        g_string_append_printf(out, ")%s", cli_style(CLI_PLAIN));
    }
    ibs_append_char(out, '\n');
}

static void append_node(GString *out, const struct cli_fabric_view *view, const struct ibs_node *node)
{
    g_string_append_printf(out, "%s ", ibs_name_of(ibs_node_type_names, node->type));
    size_t guid_at = out->len;
    ibs_append_hex(out, node->guid, 16);
    if (!g_str_equal(out->str + guid_at, node->name))
        cli_append_styled(g_string_append_c(out, ' '), CLI_BOLD, node->name);
    if (node->is_hearsay)
        ibs_append(out, " (from the log)");
    else if (!node->frame)
        ibs_append(out, " (from the topology file)");
    ibs_append(out, ibs_node_is_cut_off(node) ? " (cut off)\n" : "\n");
    for (const struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++)
        if (ibs_port_state(port) || port->peer || port->lid)
            append_port(out, view, port);
}

static void append_change(GString *out, const struct cli_fabric_view *view, const struct ibs_change *change)
{
    ibs_append_time(g_string_append(out, "  "), change->time_ns, view->time_digits);
    if (ibs_frame_shown(change->frame))
        cli_append_frame(g_string_append(out, "  "), change->frame, view->files);
    ibs_append_change(g_string_append(out, ": "), view->fabric, change);
    if (ibs_frame_shown(change->trap_frame)) {
        cli_append_frame(g_string_append(out, " (trap 128 in "), change->trap_frame, view->files);
        ibs_append_char(out, ')');
    }
    ibs_append_char(out, '\n');
}

static void append_changes(GString *out, const struct cli_fabric_view *view)
{
    cli_append_styled(g_string_append_c(out, '\n'), CLI_BOLD, "Changes");
    ibs_append(out, view->changes->len ? "\n" : ": none\n");
    for (guint i = 0; i < view->changes->len && cli_output_drain(); i++) {
        const struct ibs_change *change = view->changes->pdata[i];
        if (!change->explained)
            append_change(out, view, change);
    }
    if (ibs_fabric_changes_omitted(view->fabric))
        g_string_append_printf(out, "  and %" G_GUINT64_FORMAT " later ones, past the limit\n",
                               ibs_fabric_changes_omitted(view->fabric));
}

void cli_print_fabric_text(const struct cli_fabric_view *view)
{
    GString *out = cli_output();
    append_counts(out, view);
    append_managers(out, view->fabric);
    append_gaps(out, view);
    if (view->nodes->len) {
        g_autofree char *heading =
            g_strdup_printf("\n%7s %4s %-*s %5s %4s  Far end\n", "LID", "Port", LINK_COLUMNS + 9, "", "LID", "Port");
        cli_append_styled(out, CLI_DIM, heading);
    }
    for (guint i = 0; i < view->nodes->len && cli_output_drain(); i++)
        append_node(out, view, view->nodes->pdata[i]);
    append_changes(out, view);
    cli_append_findings(g_string_append_c(out, '\n'), view->findings, view->files);
}
