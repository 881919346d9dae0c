#include "lib/analysis/qp/pairing.h"

#include "lib/analysis/qp/runs.h"

/* Past this many requesters near its PSN, a reply counts as ambiguous. It keeps each search short. */
enum {
    MOST_CANDIDATES_TRIED = 64,
    PSNS_IN_STEP = 1024,
    PACKETS_TO_SHOW_A_GAP = 4
};

/* Replies to requests from before the capture come no later than this. */
#define PROBATION_NS (100 * IBS_MILLISECOND_NS)
enum {
    ANY_PORT = -1,
    FIRST_LINUX_PORT = 0xC000,
    PSN_SPACE = IBS_PSN_MASK + 1
};

struct entry {
    const struct ibs_path *path;
    int32_t port;
    uint32_t highest_psn;
    uint32_t id;
    struct ibs_flow *flow;
};

/* A requester is filed once for its path, and once more for its UDP source port. */
struct ibs_candidate {
    struct entry entries[2];
    size_t entry_count;
};

#define ORDER(a, b) \
    if ((a) != (b)) \
    return (a) < (b) ? -1 : 1

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    ORDER((uintptr_t)a->path, (uintptr_t)b->path);
    ORDER(a->port, b->port);
    ORDER(a->highest_psn, b->highest_psn);
    ORDER(a->id, b->id);
    return 0;
}

void ibs_candidates_init(struct ibs_candidates *candidates)
{
    candidates->tree = g_tree_new(compare_entries);
    candidates->stale = g_ptr_array_new();
}

void ibs_candidates_clear(struct ibs_candidates *candidates)
{
    g_tree_unref(candidates->tree);
    g_ptr_array_unref(candidates->stale);
}

static void unfile(struct ibs_candidates *candidates, struct ibs_flow *flow)
{
    if (!flow->candidate)
        return;
    for (size_t i = 0; i < flow->candidate->entry_count; i++)
        g_tree_remove(candidates->tree, &flow->candidate->entries[i]);
    if (!--flow->path->candidates)
        flow->path->widest_window = 0;
    g_clear_pointer(&flow->candidate, g_free);
}

/* Above every PSN that a reply can have. While the MTU is unknown, a READ may cover more than is known of it. */
static int64_t reach_of(const struct ibs_flow *flow)
{
    const struct ibs_run *tail = ibs_runs_tail(flow);
    bool is_open = tail && tail->flags & IBS_RUN_OPEN_SPAN;
    return is_open ? MAX(flow->next, tail->first + MIN(ibs_runs_longest_span(flow, tail), (uint32_t)IBS_PSN_WINDOW))
                   : flow->next;
}

static uint32_t window_of(const struct ibs_flow *flow)
{
    return (uint32_t)(reach_of(flow) - MAX(flow->first_psn, flow->next - IBS_PSN_WINDOW));
}

/* Only a READ response answers past the last request, and none answers a SEND or a WRITE. */
static bool can_answer(const struct ibs_digest *reply, const struct ibs_flow *flow)
{
    int64_t psn = flow->next + ibs_psn_distance(reply->psn, flow->next);
    if (reply->message != IBS_READ)
        return psn < flow->next;
    const struct ibs_run *run = ibs_runs_find(flow, psn);
    return !run || run->kind >= IBS_READ;
}

static void file(struct ibs_candidates *candidates, struct ibs_flow *flow)
{
    struct ibs_candidate *candidate = flow->candidate = g_new(struct ibs_candidate, 1);
    struct entry entry = {flow->path, ANY_PORT, (uint32_t)(reach_of(flow) - 1) & IBS_PSN_MASK, flow->id, flow};
    candidate->entries[0] = candidate->entries[1] = entry;
    candidate->entries[1].port = flow->udp_source_port;
    candidate->entry_count = flow->udp_source_port >= FIRST_LINUX_PORT && !flow->path->share_one_port ? 2 : 1;
    for (size_t i = 0; i < candidate->entry_count; i++)
        g_tree_insert(candidates->tree, &candidate->entries[i], NULL);
    flow->path->candidates++;
    flow->path->widest_window = MAX(flow->path->widest_window, window_of(flow));
}

static void file_stale(struct ibs_candidates *candidates)
{
    for (unsigned i = 0; i < candidates->stale->len; i++) {
        struct ibs_flow *flow = candidates->stale->pdata[i];
        flow->flags &= ~(uint32_t)IBS_FLOW_CANDIDATE_STALE;
        unfile(candidates, flow);
        if (!flow->peer && !(flow->flags & IBS_FLOW_CLOSED))
            file(candidates, flow);
    }
    g_ptr_array_set_size(candidates->stale, 0);
}

void ibs_candidates_withdraw(struct ibs_candidates *candidates, struct ibs_flow *flow)
{
    if (flow->flags & IBS_FLOW_CANDIDATE_STALE)
        file_stale(candidates);
    unfile(candidates, flow);
}

/* Linux's rdma_get_udp_sport(), which a connection without a flow label uses at both ends. */
static uint32_t linux_port(const struct ibs_flow *a, const struct ibs_flow *b)
{
    uint64_t product = (uint64_t)(a->key.dest_qp & IBS_QPN_MASK) * (b->key.dest_qp & IBS_QPN_MASK);
    product ^= product >> 20;
    product ^= product >> 40;
    uint32_t flow_label = product & 0xFFFFF;
    return ((flow_label & 0x3FFF) ^ flow_label >> 14) | FIRST_LINUX_PORT;
}

static GTreeNode *first_from(const struct ibs_candidates *candidates, const struct entry *from)
{
    GTreeNode *node = g_tree_lower_bound(candidates->tree, from);
    const struct entry *entry = node ? g_tree_node_key(node) : NULL;
    return entry && entry->path == from->path && entry->port == from->port ? node : NULL;
}

/* How many requesters the reply fits: 0, 1 (then in `*found`), or 2 for more. */
static int search(const struct ibs_candidates *candidates, const struct ibs_flow *responder,
                  const struct ibs_digest *reply, int32_t port, struct ibs_flow **found)
{
    uint32_t psn = reply->psn;
    struct ibs_path *path = responder->path->reverse;
    int fits = 0;
    int tried = 0;
    /* The second lap is for requesters whose PSN has wrapped since. */
    for (uint32_t lap = 0; lap < 2 && (!lap || psn + path->widest_window > PSN_SPACE); lap++) {
        struct entry from = {.path = path, .port = port, .highest_psn = lap ? 0 : psn};
        for (GTreeNode *node = first_from(candidates, &from); node; node = g_tree_node_next(node)) {
            const struct entry *entry = g_tree_node_key(node);
            uint32_t behind = entry->highest_psn + lap * PSN_SPACE - psn;
            if (entry->path != path || entry->port != port || behind >= path->widest_window)
                break;
            if (++tried > MOST_CANDIDATES_TRIED) {
                path->share_one_port |= port != ANY_PORT && !path->ports_follow_qpns;
                return 2;
            }
            if (behind >= window_of(entry->flow) || entry->flow->transport != responder->transport ||
                !can_answer(reply, entry->flow) ||
                (port != ANY_PORT && linux_port(entry->flow, responder) != (uint32_t)port))
                continue;
            *found = entry->flow;
            if (++fits == 2)
                return fits;
        }
    }
    return fits;
}

/* Another responder, also unpaired, has just answered this PSN or one soon after. So its requester has sent it too, out
 * of view, and either may be the one that is seen. */
static bool has_unseen_rival(const struct ibs_flow *responder, const struct ibs_digest *reply)
{
    const struct ibs_path *path = responder->path;
    int32_t ahead = ibs_psn_distance(path->stray.psn, reply->psn);
    return path->stray.responder && path->stray.responder != responder->id && ahead >= 0 && ahead < PSNS_IN_STEP &&
           ibs_elapsed_ns(path->stray.time_ns, reply->time_ns) < PROBATION_NS;
}

/* A requester that is just short of this PSN may have sent it too, unless the capture is known to miss no packets. */
static bool has_rival_behind(const struct ibs_candidates *candidates, const struct ibs_flow *found,
                             const struct ibs_step *reply)
{
    const struct ibs_path *path = found->path;
    bool shows_no_gap = found->packets >= PACKETS_TO_SHOW_A_GAP || !(found->first_psn & IBS_PSN_MASK);
    if (shows_no_gap && reply->context->sample.missing <= 0 && !reply->context->capture_dropped)
        return false;
    uint32_t psn = reply->digest->psn;
    struct entry from = {.path = path, .port = ANY_PORT, .highest_psn = psn - MIN(psn, (uint32_t)PSNS_IN_STEP)};
    GTreeNode *node = first_from(candidates, &from);
    return node && ((const struct entry *)g_tree_node_key(node))->highest_psn < psn;
}

struct ibs_flow *ibs_candidates_match(struct ibs_candidates *candidates, const struct ibs_flow *responder,
                                      const struct ibs_step *reply)
{
    file_stale(candidates);
    struct ibs_path *path = responder->path->reverse;
    if (!path->candidates)
        return NULL;
    struct ibs_flow *found = NULL;
    int32_t port = ibs_step_source_port(reply);
    int fits = search(candidates, responder, reply->digest, ANY_PORT, &found);
    if (!fits)
        return NULL;
    if (fits > 1 && (port < FIRST_LINUX_PORT || path->share_one_port ||
                     search(candidates, responder, reply->digest, port, &found) != 1)) {
        path->is_ambiguous = true;
        return NULL;
    }
    /* Between hosts known to share ports, another port means that the true requester is out of sight. */
    if (found->udp_source_port != port && path->ports_follow_qpns)
        return NULL;
    if (found->udp_source_port == port && (int32_t)linux_port(found, responder) == port) {
        path->ports_follow_qpns = path->reverse->ports_follow_qpns = true;
        return found;
    }
    if (has_unseen_rival(responder, reply->digest) || has_rival_behind(candidates, found, reply)) {
        path->is_ambiguous = true;
        return NULL;
    }
    found->flags |= IBS_FLOW_ON_PROBATION;
    return found;
}

struct ibs_flow *ibs_candidates_disproved(const struct ibs_flow *responder, const struct ibs_step *reply)
{
    if (responder->flags & IBS_FLOW_RESPONDED || responder->peer)
        return NULL;
    struct ibs_flow *flow = responder->path->reverse->flows;
    for (int tried = 0; flow && tried < MOST_CANDIDATES_TRIED; tried++, flow = flow->older) {
        if (!(flow->flags & IBS_FLOW_ON_PROBATION) || flow->flags & IBS_FLOW_CLOSED)
            continue;
        int32_t since_pairing = ibs_psn_distance(reply->digest->psn, flow->peer->response_psn);
        if (since_pairing >= 0 && ibs_psn_distance(reply->digest->psn, flow->next) < 0 &&
            ibs_elapsed_ns(flow->peer->first_ns, reply->digest->time_ns) < PROBATION_NS)
            return flow;
    }
    return NULL;
}
