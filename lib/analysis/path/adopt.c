/* What each point found by itself stands, unless the join has said it better or another point has said it already. */
#include "lib/analysis/path/model.h"

enum {
    FEWEST_EARLIER_LOSSES = 3
};

struct adoption {
    struct ibs_paths *paths;
    guint joined;        /* the findings that are the join's own */
    uint64_t suspecting; /* the points that saw loss or resends which the join does not explain */
    bool are_hops_clean;
    GHashTable *named;
};

bool ibs_is_placed_kind(enum ibs_finding_kind kind)
{
    return kind == IBS_FINDING_PACKET_LOSS || kind == IBS_FINDING_BAD_PATH || kind == IBS_FINDING_REORDERING ||
           kind == IBS_FINDING_UNEXPLAINED_RESENDS;
}

/* A hop that loses packets does not explain those that were gone before the first point. */
static uint64_t still_suspecting(const struct ibs_paths *paths, const struct ibs_lane *lane)
{
    uint64_t points = lane->is_explained ? 0 : lane->suspecting;
    for (uint64_t rest = lane->first_points & lane->suspecting; rest; rest &= rest - 1) {
        const struct ibs_site *site = &paths->sites[__builtin_ctzll(rest)];
        if (!ibs_misses_packets(&site->point) && ibs_earlier_losses(site, lane->index) >= FEWEST_EARLIER_LOSSES)
            points |= ibs_point_bit(site->point.index);
    }
    return points;
}

static bool join_has_kind(const struct adoption *adoption, enum ibs_finding_kind kind)
{
    for (guint i = 0; i < adoption->joined; i++)
        if (((const struct ibs_placed_finding *)adoption->paths->located.findings->pdata[i])->finding->kind == kind)
            return true;
    return false;
}

/* Whether it names a subject that no finding of its kind has named. `named` then learns its subjects. */
static bool is_news(GHashTable *named, const struct ibs_finding *finding)
{
    bool has_new = false;
    int kind = ibs_is_placed_kind(finding->kind) && finding->severity > IBS_INFO ? -1 : (int)finding->kind;
    for (guint i = 0; i < MAX(finding->subjects->len, 1); i++) {
        const char *subject = finding->subjects->len ? finding->subjects->pdata[i] : finding->message;
        const char *end = finding->subjects->len ? strstr(subject, ": ") : NULL;
        int length = (int)(end ? (size_t)(end - subject) : strlen(subject));
        has_new |= g_hash_table_add(named, g_strdup_printf("%d %.*s", kind, length, subject));
    }
    return has_new;
}

static bool stands(const struct adoption *adoption, const struct ibs_capture_point *point,
                   const struct ibs_finding *finding)
{
    if (ibs_is_placed_kind(finding->kind) && finding->severity > IBS_INFO)
        return adoption->suspecting & ibs_point_bit(point->index);
    /* A gap that is no loss shows in the join, wherever it lies. */
    if (finding->kind == IBS_FINDING_CAPTURE_LOSS && point->is_linked && !point->dropped)
        return false;
    return !join_has_kind(adoption, finding->kind);
}

/* The hop that lost most of what this point saw vanish for its size, or NULL. */
static const struct ibs_hop *black_hole_of(const struct ibs_paths *paths, const struct ibs_capture_point *point)
{
    const struct ibs_stretch *worst = NULL;
    for (guint i = 0; i < paths->located.hops->len; i++) {
        const struct ibs_stretch *stretch = paths->located.hops->pdata[i];
        for (guint j = 0; stretch->lost_for_size > (worst ? worst->lost_for_size : 0) && j < stretch->flows->len; j++) {
            const struct ibs_path_flow *flow = stretch->flows->pdata[j];
            if (flow->lane->black_holed & ibs_point_bit(point->index))
                worst = stretch;
        }
    }
    return worst ? &worst->hop : NULL;
}

static void adopt(struct adoption *adoption, const struct ibs_capture_point *point, struct ibs_finding *finding)
{
    const struct ibs_hop *hop =
        finding->kind == IBS_FINDING_MTU_BLACK_HOLE ? black_hole_of(adoption->paths, point) : NULL;
    GString *message = g_string_new(NULL);
    g_string_printf(message, "Seen at %s. %s", point->name, finding->message);
    if (hop)
        g_string_append_printf(message, "; they vanish between %s and %s", hop->from->name, hop->to->name);
    if (adoption->are_hops_clean && finding->kind == IBS_FINDING_PACKET_LOSS)
        g_string_append(message, "; no hop lost any while both of its points were recording");
    g_free(finding->message);
    finding->message = g_string_free(message, FALSE);
    ibs_place_finding(adoption->paths, finding, hop, point);
}

/* Those that name a cause, or those that leave it open. */
static void adopt_some(struct adoption *adoption, struct ibs_site *site, bool is_open)
{
    for (guint i = 0; i < site->findings->len;) {
        const struct ibs_finding *finding = site->findings->pdata[i];
        if ((finding->kind == IBS_FINDING_UNEXPLAINED_RESENDS) == is_open && stands(adoption, &site->point, finding) &&
            is_news(adoption->named, finding))
            adopt(adoption, &site->point, g_ptr_array_steal_index(site->findings, i));
        else
            i++;
    }
}

void ibs_adopt_findings(struct ibs_paths *paths)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct adoption adoption = {paths, paths->located.findings->len, .are_hops_clean = true, named};
    uint64_t first_points = 0; /* of the lanes that lost packets in front of them: they know best where */
    for (guint i = 0; i < paths->lanes->len; i++) {
        const struct ibs_lane *lane = paths->lanes->pdata[i];
        adoption.suspecting |= still_suspecting(paths, lane);
        for (uint64_t rest = lane->first_points; rest; rest &= rest - 1)
            first_points |= ibs_earlier_losses(&paths->sites[__builtin_ctzll(rest)], lane->index) ? rest & -rest : 0;
    }
    for (guint i = 0; i < paths->located.hops->len; i++) {
        const struct ibs_hop *hop = paths->located.hops->pdata[i];
        adoption.are_hops_clean &= !hop->lost && !hop->uncertain;
    }
    for (uint64_t rest = first_points; rest; rest &= rest - 1)
        adopt_some(&adoption, &paths->sites[__builtin_ctzll(rest)], false);
    for (uint32_t i = 0; i < paths->site_count; i++)
        adopt_some(&adoption, &paths->sites[i], false);
    for (uint32_t i = 0; i < paths->site_count; i++)
        adopt_some(&adoption, &paths->sites[i], true);
}
