/* The fabric as a graph for Graphviz, with the hosts on the left and each tier of switches further right. */
#include "cli/fabric/view.h"
#include "cli/render/output.h"

/* In a label, Graphviz expands backslash escapes and HTML entities. */
static void append_label_text(GString *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            ibs_append_char(out, '\\');
        ibs_append_char(out, *text);
        if (*text == '&')
            ibs_append(out, "amp;");
    }
}

static void append_id(GString *out, const struct ibs_node *node)
{
    ibs_append_hex(g_string_append_c(out, '"'), node->guid, 16);
    ibs_append_char(out, '"');
}

static void append_node(GString *out, const struct ibs_node *node, bool *drawn)
{
    if (drawn[node->index])
        return;
    drawn[node->index] = true;
    append_id(g_string_append(out, "  "), node);
    append_label_text(g_string_append(out, " [label=\""), node->name);
    if (ibs_node_main_port(node)->lid)
        g_string_append_printf(out, "\\nlid %u", ibs_node_main_port(node)->lid);
    ibs_append(out, ibs_node_is_cut_off(node) ? "\\ncut off\"" : "\"");
    if (node->type == IBS_NODE_SWITCH)
        ibs_append(out, ", style=filled, fillcolor=\"#dbe7f5\"");
    ibs_append(out, "];\n");
}

static void append_link(GString *out, const struct cli_fabric_view *view, const uint32_t *tiers,
                        const struct ibs_port *port)
{
    const struct ibs_port *lower = tiers[port->node->index] <= tiers[port->peer->node->index] ? port : port->peer;
    append_id(g_string_append(out, "  "), lower->node);
    append_id(g_string_append(out, " -- "), lower->peer->node);
    g_string_append_printf(out, " [label=\"%u - %u  ", lower->number, lower->peer->number);
    ibs_append_rate(out, ibs_port_rate(port));
    ibs_append_char(out, '"');
    const struct ibs_degraded_link *degraded = cli_fabric_degradation(view, port);
    if (degraded)
        ibs_append(out, degraded->cause == IBS_DEGRADED_HELD_BACK ? ", style=dashed"
                                                                  : ", color=red, fontcolor=red, penwidth=2");
    if (tiers[port->node->index] == tiers[port->peer->node->index])
        ibs_append(out, ", constraint=false");
    ibs_append(out, "];\n");
}

void cli_print_fabric_dot(const struct cli_fabric_view *view)
{
    GString *out = cli_output();
    g_autofree uint32_t *tiers = ibs_fabric_tiers(view->fabric);
    g_autofree bool *drawn = g_new0(bool, ibs_fabric_node_count(view->fabric) + 1);
    ibs_append(out, "graph fabric {\n"
                    "  graph [rankdir=LR, fontname=Helvetica];\n"
                    "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];\n"
                    "  edge [fontname=Helvetica, fontsize=9];\n");
    struct ibs_fabric_gaps gaps;
    if (ibs_fabric_gaps(view->fabric, &gaps)) {
        ibs_append(out, "  label=\"");
        ibs_append(out, ibs_fabric_node_count(view->fabric) ? "The map is partial: " : "The capture holds no sweep. ");
        ibs_append_fabric_gaps(out, &gaps);
        ibs_append(out, "\";\n");
    }
    for (guint i = 0; i < view->nodes->len && cli_output_drain(); i++)
        append_node(out, view->nodes->pdata[i], drawn);
    for (guint i = 0; i < view->links->len && cli_output_drain(); i++) {
        const struct ibs_port *port = view->links->pdata[i];
        append_node(out, port->node, drawn);
        append_node(out, port->peer->node, drawn);
        append_link(out, view, tiers, port);
    }
    ibs_append(out, "}\n");
}
