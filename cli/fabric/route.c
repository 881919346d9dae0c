/* Shows a route, hop by hop, and where it ends if it does not arrive. */
#include "cli/fabric/route.h"

#include "cli/fabric/lookup.h"
#include "cli/render/output.h"
#include "lib/records/record_json.h"

static const char *const ends[] = {
    [IBS_ROUTE_ARRIVES] = "Arrives at",
    [IBS_ROUTE_NO_TABLE] = "Unknown from here: the capture lacks this part of the forwarding table of",
    [IBS_ROUTE_NO_CABLE] = "Unknown from here: the capture does not show where this cable leads from",
    [IBS_ROUTE_NO_LID] = "May have arrived: the capture does not show the LID of",
    [IBS_ROUTE_DROPPED] = "Dropped: there is no way to this LID in the forwarding table of",
    [IBS_ROUTE_LINK_DOWN] = "Dropped: the link is down at",
    [IBS_ROUTE_WRONG_HOST] = "Dropped: the LID is not that of",
    [IBS_ROUTE_LOOP] = "Loops: it comes back to",
};

static void append_endpoint(GString *out, const struct ibs_endpoint *endpoint)
{
    if (endpoint->port)
        ibs_append(out, endpoint->port->node->name);
    if (endpoint->lid)
        g_string_append_printf(out, endpoint->port ? " (lid %u)" : "lid %u", endpoint->lid);
}

static void print_text(const struct ibs_route_row *route)
{
    GString *out = cli_output();
    append_endpoint(g_string_append(out, "From "), &route->source);
    append_endpoint(g_string_append(out, " to "), &route->destination);
    ibs_append_char(out, '\n');
    for (guint i = 0; i < route->hops->len; i++) {
        const struct ibs_port *port = route->hops->pdata[i];
        g_string_append_printf(out, "%3u  ", i + 1);
        size_t start = out->len;
        if (port->link_down)
            ibs_append(out, "down");
        else
            ibs_append_rate(out, ibs_port_rate(port));
        ibs_append_padding(out, start, strlen("12xFDR10 "));
        ibs_append_cable(out, port);
        ibs_append_char(out, '\n');
    }
    g_string_append_printf(out, "%s %s.\n", ends[route->end], route->last->name);
    if (!route->adaptive->len)
        return;
    ibs_append(out, "This is one path of several: adaptive routing may choose other ports at ");
    for (guint i = 0; i < route->adaptive->len; i++)
        ibs_append(g_string_append(out, i ? ", " : ""), ((const struct ibs_node *)route->adaptive->pdata[i])->name);
    ibs_append(out, ".\n");
}

static void print_json(const struct ibs_route_row *route)
{
    struct ibs_json json = {.text = cli_output()};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", 1);
    ibs_json_record_members(&json, &(struct ibs_schema){.columns = ibs_route_columns}, route);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

enum cli_status cli_print_route(const struct ibs_fabric *fabric, const char *source, const char *destination, bool json)
{
    g_autoptr(GPtrArray) hops = g_ptr_array_new();
    g_autoptr(GPtrArray) adaptive = g_ptr_array_new();
    struct ibs_route_row route = {.hops = hops, .adaptive = adaptive};
    if (!cli_find_endpoint(fabric, source, &route.source) ||
        !cli_find_endpoint(fabric, destination, &route.destination))
        return CLI_FAILED;
    if (!route.source.port)
        return cli_fail("--route: the capture shows no port with LID %u; 'ibscope fabric' without --route lists them",
                        route.source.lid);
    if (!route.destination.lid)
        return cli_fail("--route: the capture shows no LID for '%s'; give the destination as a LID", destination);
    route.end = ibs_fabric_route(fabric, route.source.port, route.destination.lid, hops, &route.last);
    ibs_route_adaptive_switches(hops, route.end, route.last, adaptive);
    if (json)
        print_json(&route);
    else
        print_text(&route);
    return CLI_DONE;
}
