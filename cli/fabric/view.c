/* Applies the selection to the fabric. The whole capture builds the map, whatever is selected. */
#include "cli/fabric/view.h"

#include "dissectors/link.h"
#include "lib/analysis/mad/management.h"

struct selected {
    GHashTable *speakers; /* nodes that told of themselves in a selected packet */
    GHashTable *lids;     /* at either end of a selected packet */
    GHashTable *changes;  /* the places of those that a selected packet showed */
};

static void note_packet(struct selected *selected, const struct ibs_fabric *fabric, const struct ibs_packet *packet)
{
    if (packet->verdict.speaker)
        g_hash_table_add(selected->speakers, (void *)ibs_fabric_node(fabric, packet->verdict.speaker - 1));
    if (packet->dissection.lrh == IBS_ABSENT)
        return;
    const uint8_t *lrh = packet->dissection.bytes + packet->dissection.lrh;
    g_hash_table_add(selected->lids, GUINT_TO_POINTER(ibs_lrh_slid(lrh)));
    g_hash_table_add(selected->lids, GUINT_TO_POINTER(ibs_lrh_dlid(lrh)));
}

static void read_selected(struct cli_input *input, const struct ibs_fabric *fabric, struct selected *selected)
{
    size_t next_change = 0;
    const struct ibs_packet *packet;
    for (enum ibs_scan_step step; (step = cli_input_next(input, &packet)) != IBS_SCAN_END;) {
        if (step != IBS_SCAN_PACKET)
            continue;
        bool chosen = cli_input_selects(input, packet);
        if (chosen)
            note_packet(selected, fabric, packet);
        for (; ibs_fabric_change(fabric, next_change); next_change++)
            if (chosen)
                g_hash_table_add(selected->changes, GSIZE_TO_POINTER(next_change));
    }
}

/* Directed routes carry no address, so --host is put to the node's own. */
static bool has_selected_address(const struct cli_input *input, const struct ibs_port *port)
{
    uint8_t gid[16] = {0xFE, 0x80};
    ibs_write_bits(gid, 64, 64, port->guid);
    struct ibs_qp_row row = {.address = ibs_address_of_lid(port->lid),
                             .peer_address = ibs_address_of(IBS_ADDRESS_GID, gid),
                             .qpn = IBS_UNKNOWN,
                             .peer_qpn = UINT32_MAX};
    return (port->lid || port->guid) && cli_input_selects_row(input, &row);
}

static bool selects_node(const struct cli_input *input, const struct selected *selected, const struct ibs_node *node)
{
    if (!cli_input_is_selective(input))
        return true;
    bool by_packets = cli_input_selection_needs_packets(input);
    for (const struct ibs_port *port = node->ports; port <= node->ports + node->port_count; port++)
        if (by_packets ? port->lid && g_hash_table_contains(selected->lids, GUINT_TO_POINTER(port->lid))
                       : has_selected_address(input, port))
            return true;
    return g_hash_table_contains(selected->speakers, node);
}

static bool touches(const bool *shown, const struct ibs_port *port, const struct ibs_port *peer)
{
    return port && (shown[port->node->index] || (peer && shown[peer->node->index]));
}

static const struct ibs_port *port_concerned(const struct ibs_fabric *fabric, const struct ibs_change *change)
{
    if (change->manager)
        return ibs_fabric_port_by_guid(fabric, change->manager->guid);
    return change->port ? change->port : ibs_fabric_port_by_lid(fabric, change->after.number);
}

static void choose_changes(struct cli_fabric_view *view, const struct cli_input *input, const struct selected *selected,
                           const bool *shown)
{
    view->changes = g_ptr_array_new();
    const struct ibs_change *change;
    for (size_t i = 0; (change = ibs_fabric_change(view->fabric, i)); i++) {
        bool chosen = cli_input_selection_needs_packets(input)
                          ? g_hash_table_contains(selected->changes, GSIZE_TO_POINTER(i))
                          : touches(shown, port_concerned(view->fabric, change), ibs_change_peer(change));
        if (chosen || !cli_input_is_selective(input))
            g_ptr_array_add(view->changes, (void *)change);
    }
}

static void choose_links(struct cli_fabric_view *view, const bool *shown)
{
    g_autoptr(GPtrArray) links = ibs_fabric_links(view->fabric);
    view->links = g_ptr_array_new();
    for (guint i = 0; i < links->len; i++) {
        const struct ibs_port *port = links->pdata[i];
        if (touches(shown, port, port->peer))
            g_ptr_array_add(view->links, links->pdata[i]);
    }
}

static void choose_degraded(struct cli_fabric_view *view, const bool *shown)
{
    g_autoptr(GArray) all = ibs_fabric_ever_degraded_links(view->fabric);
    view->degraded = g_array_new(FALSE, FALSE, sizeof(struct ibs_degraded_link));
    for (guint i = 0; i < all->len; i++) {
        const struct ibs_degraded_link *link = &g_array_index(all, struct ibs_degraded_link, i);
        if (touches(shown, link->port, link->port->peer))
            g_array_append_vals(view->degraded, link, 1);
    }
    view->degraded_by_port = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < view->degraded->len; i++) {
        struct ibs_degraded_link *link = &g_array_index(view->degraded, struct ibs_degraded_link, i);
        uint32_t mbps = ibs_rate_mbps(ibs_port_rate(link->port));
        if (!mbps || mbps >= ibs_rate_mbps(link->expected))
            continue;
        g_hash_table_insert(view->degraded_by_port, (void *)link->port, link);
        if (link->port->peer)
            g_hash_table_insert(view->degraded_by_port, link->port->peer, link);
    }
}

static void choose_findings(struct cli_fabric_view *view)
{
    view->link_findings = ibs_degraded_link_findings(view->degraded);
    view->of_analysis = ibs_analysis_findings(view->analysis);
    view->findings = g_ptr_array_new();
    g_ptr_array_extend(view->findings, view->link_findings, NULL, NULL);
    for (guint i = 0; i < view->of_analysis->len; i++)
        if (((const struct ibs_finding *)view->of_analysis->pdata[i])->kind != IBS_FINDING_DEGRADED_LINK)
            g_ptr_array_add(view->findings, view->of_analysis->pdata[i]);
    g_ptr_array_sort(view->findings, ibs_finding_order);
}

static void choose(struct cli_fabric_view *view, const struct cli_input *input, const struct selected *selected)
{
    g_autoptr(GPtrArray) nodes = ibs_fabric_sorted_nodes(view->fabric);
    g_autofree bool *shown = g_new0(bool, nodes->len + 1);
    view->nodes = g_ptr_array_new();
    for (guint i = 0; i < nodes->len; i++) {
        const struct ibs_node *node = nodes->pdata[i];
        shown[node->index] = selects_node(input, selected, node);
        if (shown[node->index])
            g_ptr_array_add(view->nodes, nodes->pdata[i]);
    }
    choose_links(view, shown);
    choose_changes(view, input, selected, shown);
    choose_degraded(view, shown);
    choose_findings(view);
}

bool cli_fabric_view_read(struct cli_fabric_view *view, struct cli_input *input)
{
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    *view = (struct cli_fabric_view){.analysis = analysis,
                                     .fabric = ibs_management_fabric(ibs_analysis_management(analysis)),
                                     .files = cli_input_files(input)};
    g_autoptr(GHashTable) speakers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) changes = g_hash_table_new(NULL, NULL);
    struct selected selected = {speakers, lids, changes};
    if (cli_input_selection_needs_packets(input))
        read_selected(input, view->fabric, &selected);
    else
        cli_input_read_all(input);
    if (!cli_input_has_results(input))
        return false;
    view->time_digits = ibs_analysis_counts(analysis)->time_digits;
    choose(view, input, &selected);
    return true;
}

void cli_fabric_view_clear(struct cli_fabric_view *view)
{
    g_ptr_array_unref(view->nodes);
    g_ptr_array_unref(view->links);
    g_ptr_array_unref(view->changes);
    g_array_unref(view->degraded);
    g_hash_table_unref(view->degraded_by_port);
    g_ptr_array_unref(view->findings);
    g_ptr_array_unref(view->link_findings);
    g_ptr_array_unref(view->of_analysis);
}

const struct ibs_degraded_link *cli_fabric_degradation(const struct cli_fabric_view *view, const struct ibs_port *port)
{
    return g_hash_table_lookup(view->degraded_by_port, port);
}
