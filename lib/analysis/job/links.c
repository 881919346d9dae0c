/* What became of the links of the ports in the errors, by the fabric's changes. */
#include "lib/analysis/fabric/fabric.h"
#include "lib/analysis/job/names.h"
#include "lib/base/order.h"

/* NCCL's times are whole seconds, and the manager hears of a link only at its next sweep. */
#define LATENESS_NS (15 * IBS_SECOND_NS)

/* A host describes its adapter as "gpu17 mlx5_2" or as "gpu17 HCA-3". */
static struct ibs_job_end end_of(struct ibs_job *job, const GRegex *description, const struct ibs_port *port)
{
    struct ibs_job_end end = {.qpn = IBS_UNKNOWN, .rank = IBS_UNKNOWN};
    if (!port || port->node->type == IBS_NODE_SWITCH)
        return end;
    g_autofree char *lid = g_strdup_printf("%u", port->lid);
    end.address = ibs_job_address(job, lid);
    g_autoptr(GMatchInfo) match = NULL;
    if (port->node->description && g_regex_match(description, port->node->description, 0, &match)) {
        g_autofree char *host = g_match_info_fetch(match, 1);
        g_autofree char *device = g_match_info_fetch(match, 2);
        end.host = ibs_job_name(job, host);
        end.device = device && *device ? ibs_job_name(job, device) : NULL;
    }
    return end;
}

/* The job's own word on an address holds, since a container has another name than its host. */
static void learn_owners(struct ibs_job *job, const GRegex *description, const struct ibs_fabric *fabric)
{
    for (size_t i = 0; i < ibs_fabric_node_count(fabric); i++) {
        struct ibs_job_end end = end_of(job, description, ibs_node_main_port(ibs_fabric_node(fabric, i)));
        if (end.address && !g_hash_table_contains(job->owners, end.address))
            ibs_job_learn_owner(job, end.address, end.host, end.device);
    }
    ibs_job_name_ends(job);
}

static bool is_at(const struct ibs_job_end *logged, const struct ibs_job_end *port)
{
    if (logged->address && port->address)
        return logged->address == port->address;
    return logged->host && logged->host == port->host &&
           (!logged->device || !port->device || logged->device == port->device);
}

/* Whether the change concerns one of these errors. Where they have no time, any may. */
static bool concerns(const GPtrArray *errors, struct ibs_job_link_change *change, bool went_down)
{
    bool found = false;
    for (guint i = 0; i < errors->len && !change->is_fault; i++) {
        const struct ibs_job_error *error = errors->pdata[i];
        const struct ibs_job_end *end = is_at(&error->near, &change->end) ? &error->near : &error->far;
        if (!is_at(end, &change->end) || (error->time_ns && ABS(error->time_ns - change->time_ns) > IBS_JOB_WINDOW_NS))
            continue;
        found = true;
        change->is_fault = went_down && error->time_ns && change->time_ns <= error->time_ns + LATENESS_NS;
        change->end.host = end->host ? end->host : change->end.host;
    }
    return found;
}

static int compare_times(const void *left, const void *right)
{
    const struct ibs_job_link_change *a = left;
    const struct ibs_job_link_change *b = right;
    return ibs_order((uint64_t)a->time_ns, (uint64_t)b->time_ns);
}

void ibs_job_take_fabric(struct ibs_job *job, const struct ibs_fabric *fabric)
{
    g_autoptr(GRegex) description =
        g_regex_new("^([A-Za-z0-9_-]+)(?:\\.\\S*)? (?:HCA-\\d+|([a-z][a-z0-9_]*\\d))$", G_REGEX_RAW, 0, NULL);
    learn_owners(job, description, fabric);
    g_autoptr(GHashTable) errors = ibs_job_index_new();
    for (guint i = 0; i < job->errors->len + job->events->len; i++) {
        struct ibs_job_error *error = ibs_job_report(job, i);
        ibs_job_index_add(errors, error->near.address ? error->near.address : error->near.host, error);
        ibs_job_index_add(errors, error->far.address ? error->far.address : error->far.host, error);
    }
    g_autoptr(GString) message = g_string_new(NULL);
    const struct ibs_change *change;
    for (size_t i = 0; (change = ibs_fabric_change(fabric, i)); i++) {
        if (change->kind > IBS_CHANGE_CABLE)
            continue;
        bool went_down = change->kind == IBS_CHANGE_LINK_DOWN || change->kind == IBS_CHANGE_LINK_BOUNCED;
        bool is_switch = change->port->node->type == IBS_NODE_SWITCH;
        struct ibs_job_link_change ours = {end_of(job, description, is_switch ? ibs_change_peer(change) : change->port),
                                           change->time_ns, .kind = ibs_change_key(change->kind)};
        bool by_host = concerns(ibs_job_index_find(errors, ours.end.host), &ours, went_down);
        if (!concerns(ibs_job_index_find(errors, ours.end.address), &ours, went_down) && !by_host)
            continue;
        ibs_append_change(g_string_truncate(message, 0), fabric, change);
        ours.message = ibs_job_name(job, message->str);
        g_array_append_val(job->link_changes, ours);
    }
    g_array_sort(job->link_changes, compare_times);
    job->has_fabric |= ibs_fabric_node_count(fabric) > 0;
}
