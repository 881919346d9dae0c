/* Each flow's route: the points that show it, in the order of its lane. */
#include "lib/analysis/path/model.h"
#include "lib/base/order.h"

enum {
    FIRST_MULTICAST_LID = 0xC000
};

/* Multicast, or the permissive LID of directed routes: it stands for many hosts, and a point sees only its own. */
static bool is_many_hosts(const struct ibs_address *address)
{
    if (address->kind == IBS_ADDRESS_LID)
        return ibs_be16(address->bytes) >= FIRST_MULTICAST_LID;
    return address->kind == IBS_ADDRESS_GID ? address->bytes[0] == 0xFF : address->bytes[0] >> 4 == 0xE;
}

static unsigned order_between(const struct ibs_paths *paths, const struct ibs_lane *lane, uint32_t a, uint32_t b)
{
    const struct ibs_link *link = ibs_link_between(paths, a, b);
    return link ? ibs_link_order(link, lane) : 0;
}

static bool comes_before(const struct ibs_paths *paths, const struct ibs_lane *lane, uint32_t a, uint32_t b)
{
    unsigned order = order_between(paths, lane, a, b);
    return order && (a > b) == ((order & IBS_ORDER_DOWN) != 0);
}

/* A point's place follows from how many others come after it. One that shares no packet of the lane with the point in
 * front of it lies on another path, or recorded at another time. */
static uint32_t order_points(const struct ibs_paths *paths, const struct ibs_path_flow *flow,
                             uint8_t points[IBS_MOST_POINTS])
{
    uint32_t followers[IBS_MOST_POINTS] = {0};
    uint32_t count = 0;
    for (uint64_t rest = flow->points; rest; rest &= rest - 1) {
        uint32_t point = (uint32_t)__builtin_ctzll(rest);
        for (uint64_t others = flow->points; others; others &= others - 1)
            followers[point] += comes_before(paths, flow->lane, point, (uint32_t)__builtin_ctzll(others));
        uint32_t at = count++;
        for (; at > 0 && followers[points[at - 1]] < followers[point]; at--)
            points[at] = points[at - 1];
        points[at] = (uint8_t)point;
    }
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++)
        if (order_between(paths, flow->lane, points[kept - 1], points[i]))
            points[kept++] = points[i];
    return kept;
}

static struct ibs_stretch *new_stretch(const struct ibs_paths *paths, uint32_t from, uint32_t to)
{
    const struct ibs_link *link = ibs_link_between(paths, from, to);
    struct ibs_stretch *stretch = g_new0(struct ibs_stretch, 1);
    stretch->link = link;
    stretch->runs_down = from > to;
    stretch->first_ns = link->first_ns + (from > to ? ibs_fit_offset_ns(&link->clock, link->first_ns) : 0);
    stretch->flows = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(stretch->absent_frames); i++)
        stretch->absent_frames[i] = g_array_new(FALSE, FALSE, sizeof(ibs_frame_id));
    struct ibs_hop *hop = &stretch->hop;
    hop->from = &paths->sites[from].point;
    hop->to = &paths->sites[to].point;
    hop->lost_frames = g_array_new(FALSE, FALSE, sizeof(ibs_frame_id));
    hop->least_delay_ns = INT64_MAX;
    hop->delay_error_ns = link->clock.error_ns;
    hop->start_ns = stretch->first_ns - ibs_paths_shift_ns(paths, from, stretch->first_ns);
    hop->bin_ns = (link->last_ns - link->first_ns) / IBS_DELAY_BINS + 1;
    stretch->bins_per_ns = 1 / (double)hop->bin_ns;
    return stretch;
}

void ibs_stretch_free(void *item)
{
    struct ibs_stretch *stretch = item;
    for (size_t i = 0; i < G_N_ELEMENTS(stretch->absent_frames); i++)
        g_array_unref(stretch->absent_frames[i]);
    g_array_unref(stretch->hop.lost_frames);
    ibs_histogram_clear(&stretch->hop.delay_ns);
    g_ptr_array_unref(stretch->flows);
    g_free(stretch);
}

static struct ibs_path_route *new_route(struct ibs_paths *paths, const struct ibs_lane *lane, const uint8_t *points,
                                        uint32_t length)
{
    struct ibs_path_route *route = g_new0(struct ibs_path_route, 1);
    route->path = (struct ibs_point_path){length, .source = lane->source, .destination = lane->destination};
    for (uint32_t i = 0; i < length; i++) {
        route->path.points[i] = &paths->sites[points[i]].point;
        route->places[points[i]] = (uint8_t)(i + 1);
        struct ibs_stretch **stretch = i ? &paths->stretches[points[i - 1]][points[i]] : NULL;
        if (stretch && !*stretch)
            g_ptr_array_add(paths->located.hops, *stretch = new_stretch(paths, points[i - 1], points[i]));
        route->path.hops[i] = stretch ? &(*stretch)->hop : NULL;
    }
    g_ptr_array_add(paths->located.paths, route);
    return route;
}

static void list_apart(struct ibs_paths *paths, const struct ibs_path_flow *flow)
{
    if (flow->points & (flow->points - 1))
        return;
    struct ibs_lone_flow lone = {&paths->sites[__builtin_ctzll(flow->points)].point, flow->lane->source,
                                 flow->lane->destination, flow->key.dest_qp & IBS_QPN_MASK, flow->packets};
    g_ptr_array_add(paths->located.lone_flows, g_memdup2(&lone, sizeof lone));
}

static void set_route(struct ibs_paths *paths, struct ibs_path_flow *flow, GHashTable *routes)
{
    uint8_t points[IBS_MOST_POINTS] = {0};
    uint32_t length = is_many_hosts(&flow->lane->destination) ? 1 : order_points(paths, flow, points);
    if (length < 2) {
        list_apart(paths, flow);
        return;
    }
    g_autoptr(GBytes) key = g_bytes_new(points, length);
    flow->route = g_hash_table_lookup(routes, key);
    if (!flow->route)
        g_hash_table_insert(routes, g_bytes_ref(key), flow->route = new_route(paths, flow->lane, points, length));
    struct ibs_point_path *path = &flow->route->path;
    path->flows++;
    flow->lane->first_points |= ibs_point_bit(points[0]);
    path->has_other_hosts |= memcmp(&path->source, &flow->lane->source, 2 * sizeof path->source) != 0;
    flow->legs = g_new0(struct ibs_leg, length);
    for (uint32_t i = 1; i < length; i++) {
        g_ptr_array_add(ibs_stretch_of(path->hops[i])->flows, flow);
        flow->legs[i].is_order_guessed =
            !(order_between(paths, flow->lane, points[i - 1], points[i]) & IBS_ORDER_PROVED);
        path->hops[i]->is_order_guessed |= flow->legs[i].is_order_guessed;
    }
}

static void set_reverse(struct ibs_paths *paths, struct ibs_path_flow *flow, GHashTable *responders)
{
    const struct ibs_lane *lane = flow->lane;
    struct ibs_flow_key key = ibs_flow_key_of(&paths->digester, &lane->destination, &lane->source, (uint32_t)flow->qpn);
    flow->reverse = ibs_aging_find_hashed(&paths->flows, &key, ibs_flow_key_hash(&paths->digester, &key));
    if (!flow->reverse || !flow->route)
        return;
    const struct ibs_capture_point *last = flow->route->path.points[flow->route->path.length - 1];
    uint8_t name[sizeof lane->destination + 1] = {(uint8_t)last->index};
    memcpy(name + 1, &lane->destination, sizeof lane->destination);
    g_autoptr(GBytes) bytes = g_bytes_new(name, sizeof name);
    flow->responder = g_hash_table_lookup(responders, bytes);
    if (flow->responder)
        return;
    flow->responder = g_new(struct ibs_responder, 1);
    *flow->responder = (struct ibs_responder){lane->destination, .point = last};
    g_hash_table_insert(responders, g_bytes_ref(bytes), flow->responder);
    g_ptr_array_add(paths->located.responders, flow->responder);
}

static int busiest_first(const void *left, const void *right)
{
    return ibs_order((*(struct ibs_lone_flow *const *)right)->packets, (*(struct ibs_lone_flow *const *)left)->packets);
}

void ibs_routes_make(struct ibs_paths *paths)
{
    GDestroyNotify unref = (GDestroyNotify)g_bytes_unref;
    g_autoptr(GHashTable) routes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, unref, NULL);
    g_autoptr(GHashTable) responders = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, unref, NULL);
    struct ibs_aging_table *flows = &paths->flows;
    for (struct ibs_path_flow *flow = ibs_aging_oldest(flows); flow; flow = ibs_aging_newer(flows, flow)) {
        set_route(paths, flow, routes);
        if (flow->qpn != IBS_UNKNOWN)
            set_reverse(paths, flow, responders);
    }
    g_ptr_array_sort(paths->located.lone_flows, busiest_first);
}
