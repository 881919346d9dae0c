/* Finds where a directed route ends.
 *
 * A route is known by the ports that it leaves by together with those that it enters by, which the response lists.
 * That keeps apart the routes of other requesters, whose answers pass the same cable but start somewhere else. */
#include "dissectors/link.h"
#include "lib/analysis/fabric/model.h"

enum {
    MAX_ROUTES = 1 << 19
};

struct known_route {
    uint64_t digest;
    struct ibs_port *entry;
};

struct route {
    const uint8_t *exits, *entries; /* by hop, from 1 */
    uint32_t hops;
    uint32_t start_lid;                     /* where the SMP went by LID before its first hop, else 0 */
    uint64_t digests[IBS_SMP_MAX_HOPS + 1]; /* of each of its beginnings */
};

void ibs_fabric_init_routes(struct ibs_fabric *fabric)
{
    ibs_aging_init(&fabric->by_route, sizeof(uint64_t), sizeof(struct known_route), MAX_ROUTES);
}

/* False where the route is cut off, impossible, or goes on by LID after its last hop. */
static bool read_route(const struct ibs_mad_view *response, struct route *route)
{
    const uint8_t *mad = response->bytes;
    const struct ibs_dissection *packet = &response->packet->dissection;
    if (response->size < IBS_MAD_BYTES || ibs_dr_smp_hop_count(mad) > IBS_SMP_MAX_HOPS ||
        ibs_dr_smp_dr_dlid(mad) != IBS_PERMISSIVE_LID)
        return false;
    route->exits = ibs_dr_smp_initial_path(mad);
    route->entries = ibs_dr_smp_return_path(mad);
    route->hops = ibs_dr_smp_hop_count(mad);
    bool starts_by_lid = ibs_dr_smp_dr_slid(mad) != IBS_PERMISSIVE_LID && packet->lrh != IBS_ABSENT;
    route->start_lid = starts_by_lid ? ibs_lrh_slid(packet->bytes + packet->lrh) : 0;
    route->digests[0] = route->start_lid;
    for (uint32_t hop = 1; hop <= route->hops; hop++) {
        uint64_t step = hop << 16 | (uint32_t)route->exits[hop] << 8 | route->entries[hop];
        route->digests[hop] = ibs_hash_word(route->digests[hop - 1], step << 16);
    }
    return true;
}

static struct ibs_port *exit_port(const struct ibs_port *entry, uint32_t number)
{
    return entry && number && number <= entry->node->port_count ? &entry->node->ports[number] : NULL;
}

static struct ibs_port *known_end(const struct ibs_fabric *fabric, const struct route *route, uint32_t hops)
{
    const struct known_route *known = ibs_aging_find(&fabric->by_route, &route->digests[hops]);
    if (known)
        return known->entry;
    return hops ? NULL : ibs_fabric_lid_owner(fabric, route->start_lid);
}

/* Goes on from the longest beginning that NodeInfo has vouched for, along known cables that the response confirms. */
static struct ibs_port *end_after(const struct ibs_fabric *fabric, const struct route *route, uint32_t hops)
{
    uint32_t done = hops;
    struct ibs_port *entry = known_end(fabric, route, done);
    while (!entry && done)
        entry = known_end(fabric, route, --done);
    while (entry && done++ < hops) {
        const struct ibs_port *exit = exit_port(entry, route->exits[done]);
        entry = exit ? exit->peer : NULL;
        if (entry && route->entries[done] && route->entries[done] != entry->number)
            return NULL;
    }
    return entry;
}

struct ibs_port *ibs_fabric_follow(const struct ibs_fabric *fabric, const struct ibs_mad_view *response)
{
    struct route route;
    return read_route(response, &route) ? end_after(fabric, &route, route.hops) : NULL;
}

static void remember(struct ibs_fabric *fabric, uint64_t digest, struct ibs_port *entry)
{
    struct ibs_aging_table *routes = &fabric->by_route;
    struct known_route *known = ibs_aging_find(routes, &digest);
    if (known) {
        ibs_aging_keep(routes, known);
    } else {
        if (ibs_aging_is_full(routes))
            ibs_aging_remove(routes, ibs_aging_oldest(routes));
        known = ibs_aging_add(routes, &digest, 0);
    }
    known->entry = entry;
}

/* The capture's own node is known only from SMPs of no hops, which a real port never puts on its cable. */
static bool is_own_port(const struct ibs_fabric *fabric, const struct route *route, const struct ibs_port *port)
{
    return port->node->type != IBS_NODE_SWITCH && !route->start_lid && port == known_end(fabric, route, 0);
}

void ibs_fabric_arrive(struct ibs_fabric *fabric, const struct ibs_mad_view *response, struct ibs_port *entry)
{
    struct route route;
    if (!read_route(response, &route))
        return;
    bool answers_another = route.hops && is_own_port(fabric, &route, entry);
    remember(fabric, route.digests[route.hops], entry);
    if (!route.hops && !route.start_lid)
        fabric->own_node = entry->node;
    if (!route.hops || answers_another)
        return;
    if (route.hops == 1 && !route.start_lid) {
        entry->faces_capture = true;
        fabric->first_hop = entry->node;
    }
    struct ibs_port *exit = exit_port(end_after(fabric, &route, route.hops - 1), route.exits[route.hops]);
    if (exit)
        ibs_fabric_connect(fabric, exit, entry);
}

const struct ibs_node *ibs_fabric_route_start(const struct ibs_fabric *fabric, const struct ibs_mad_peer *route,
                                              size_t *hops_done)
{
    *hops_done = !fabric->own_node && route->hops;
    return *hops_done ? fabric->first_hop : fabric->own_node;
}

const struct ibs_node *ibs_fabric_route_end(const struct ibs_fabric *fabric, const struct ibs_mad_peer *route)
{
    size_t hop = 0;
    const struct ibs_node *node =
        route->hops <= IBS_PEER_PATH_KEPT ? ibs_fabric_route_start(fabric, route, &hop) : NULL;
    for (; node && hop < route->hops; hop++) {
        const struct ibs_port *exit = ibs_node_port(node, route->address.bytes[hop]);
        node = exit && exit->peer ? exit->peer->node : NULL;
    }
    return node;
}
