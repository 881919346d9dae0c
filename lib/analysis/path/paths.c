#include "lib/analysis/path/model.h"
#include "lib/base/text.h"

enum {
    MOST_FLOWS = 1 << 21,
    DIGESTS_AHEAD = 24
};

static guint hash_ends(const void *lane)
{
    return (guint)(ibs_hash_bytes(0, lane, 2 * sizeof(struct ibs_address)) >> 32);
}

static gboolean have_same_ends(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(struct ibs_address)) == 0;
}

static void free_responder(void *responder)
{
    ibs_histogram_clear(&((struct ibs_responder *)responder)->turnaround_ns);
    g_free(responder);
}

static void free_placed(void *placed)
{
    ibs_finding_free(((struct ibs_placed_finding *)placed)->finding);
    g_free(placed);
}

struct ibs_paths *ibs_paths_new(uint16_t roce_port)
{
    struct ibs_paths *paths = g_new0(struct ibs_paths, 1);
    ibs_digester_init(&paths->digester, false, roce_port);
    ibs_aging_init(&paths->flows, sizeof(struct ibs_flow_key), sizeof(struct ibs_path_flow), MOST_FLOWS);
    paths->lanes = g_ptr_array_new_with_free_func(g_free);
    paths->lanes_by_ends = g_hash_table_new(hash_ends, have_same_ends);
    paths->located = (struct ibs_located){.points = g_ptr_array_new(),
                                          .paths = g_ptr_array_new_with_free_func(g_free),
                                          .hops = g_ptr_array_new_with_free_func(ibs_stretch_free),
                                          .responders = g_ptr_array_new_with_free_func(free_responder),
                                          .lone_flows = g_ptr_array_new_with_free_func(g_free),
                                          .findings = g_ptr_array_new_with_free_func(free_placed)};
    return paths;
}

static void clear_flows(struct ibs_aging_table *flows)
{
    for (struct ibs_path_flow *flow = ibs_aging_oldest(flows); flow; flow = ibs_aging_newer(flows, flow)) {
        for (uint32_t i = 0; flow->route && i < flow->route->path.length; i++)
            g_free(flow->legs[i].faults);
        g_free(flow->legs);
    }
    ibs_aging_clear(flows);
}

void ibs_paths_free(struct ibs_paths *paths)
{
    g_clear_pointer(&paths->analysis, ibs_analysis_free);
    g_clear_pointer(&paths->journeys, ibs_journeys_free);
    clear_flows(&paths->flows);
    for (uint32_t i = 0; i < paths->site_count; i++) {
        g_free(paths->sites[i].point.name);
        g_hash_table_unref(paths->sites[i].earlier_losses);
        g_clear_pointer(&paths->sites[i].samples, g_array_unref);
        g_clear_pointer(&paths->sites[i].findings, g_ptr_array_unref);
        for (uint32_t j = 0; j < paths->site_count; j++)
            g_clear_pointer(&paths->links[i][j], ibs_link_free);
    }
    const struct ibs_located *located = &paths->located;
    GPtrArray *lists[] = {located->points,     located->paths,    located->hops, located->responders,
                          located->lone_flows, located->findings, paths->lanes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_hash_table_unref(paths->lanes_by_ends);
    g_free(paths);
}

void ibs_paths_add_point(struct ibs_paths *paths, const char *name, uint32_t file_count)
{
    g_return_if_fail(paths->site_count < IBS_MOST_POINTS);
    struct ibs_site *site = &paths->sites[paths->site_count];
    GString *printable = g_string_new(NULL);
    ibs_append_escaped(printable, name, strlen(name));
    site->point =
        (struct ibs_capture_point){g_string_free(printable, FALSE), paths->site_count++, .file_count = file_count};
    site->recorder = site->point.index;
    site->samples = g_array_new(FALSE, FALSE, sizeof(struct ibs_sample));
    site->earlier_losses = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(paths->located.points, &site->point);
}

void ibs_paths_share_files(struct ibs_paths *paths, uint32_t point, uint32_t earlier)
{
    paths->sites[point].recorder = paths->sites[earlier].recorder;
}

const struct ibs_digester *ibs_paths_digester(const struct ibs_paths *paths)
{
    return &paths->digester;
}

void ibs_place_finding(struct ibs_paths *paths, struct ibs_finding *finding, const struct ibs_hop *hop,
                       const struct ibs_capture_point *point)
{
    struct ibs_placed_finding placed = {finding, hop, point};
    g_ptr_array_add(paths->located.findings, g_memdup2(&placed, sizeof placed));
}

/* In loops of their own, the searches wait for memory side by side. */
void ibs_paths_find_flows(const struct ibs_paths *paths, const struct ibs_digest *digests, size_t count,
                          struct ibs_path_flow **flows)
{
    for (size_t i = 0; i < count; i++) {
        ibs_prefetch((uintptr_t)(digests + i) + DIGESTS_AHEAD * sizeof *digests);
        flows[i] = ibs_is_rdma(&digests[i]) ? ibs_aging_guess(&paths->flows, digests[i].hash) : NULL;
        ibs_prefetch((uintptr_t)flows[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (G_UNLIKELY(!flows[i] || memcmp(&flows[i]->key, &digests[i].key, sizeof digests->key) != 0))
            flows[i] = ibs_is_rdma(&digests[i]) ? ibs_aging_find_hashed(&paths->flows, &digests[i].key, digests[i].hash)
                                                : NULL;
    memset(flows + count, 0, IBS_FLOWS_AHEAD * sizeof(struct ibs_path_flow *));
}
