/* Lists the links that change, and looks for their causes once the sweep that shows them has settled. */
#include "lib/analysis/fabric/model.h"

#define SETTLED_NS (1500 * IBS_MILLISECOND_NS)
#define LONGEST_DELAY_NS (8 * IBS_SECOND_NS)

void ibs_fabric_list_link(struct ibs_fabric *fabric, struct ibs_port *port)
{
    port = ibs_naming_end(port);
    if (!port->story.is_listed)
        g_ptr_array_add(fabric->causes.stirred, port);
    port->story.is_listed = true;
}

void ibs_fabric_unsettle(struct ibs_fabric *fabric)
{
    struct ibs_causes *causes = &fabric->causes;
    if (!causes->is_unsettled)
        causes->first_change_ns = ibs_fabric_now_ns(fabric);
    causes->is_unsettled = true;
    causes->last_change_ns = ibs_fabric_now_ns(fabric);
}

void ibs_fabric_stir_link(struct ibs_fabric *fabric, struct ibs_port *port)
{
    port = ibs_naming_end(port);
    ibs_fabric_list_link(fabric, port);
    ibs_fabric_unsettle(fabric);
    port->story.changed_ns = ibs_fabric_now_ns(fabric);
    port->story.has_changed = true;
    if (!port->story.new_falls)
        port->story.frame = fabric->frame;
    fabric->causes.is_reach_stale |= !ibs_host_on(port) || (port->peer && port->peer->node->spoke == fabric->moment);
}

static void follow(struct ibs_fabric *fabric, struct ibs_cause *cause)
{
    bool is_due = cause->due_ns && cause->due_ns <= ibs_fabric_now_ns(fabric);
    if (cause->kind == IBS_FINDING_SWITCH_DOWN) {
        ibs_follow_dead_switch(fabric, cause);
    } else if (cause->kind == IBS_FINDING_HOSTS_DOWN) {
        ibs_follow_hosts(fabric, cause);
    } else if (cause->kind == IBS_FINDING_LINK_DEGRADED) {
        ibs_follow_degraded_link(fabric, cause);
    } else if (cause->kind == IBS_FINDING_LINK_DOWN && !cause->is_inferred) {
        ibs_follow_link(fabric, cause);
    } else if (is_due || cause->kind == IBS_FINDING_RECABLED || cause->kind == IBS_FINDING_LINK_BOUNCED) {
        ibs_cause_end(fabric, cause, IBS_CAUSE_OVER);
        /* A link that has stopped flapping may have stayed down. */
        if (cause->kind == IBS_FINDING_LINK_FLAP && !cause->is_inferred)
            ibs_fabric_stir_link(fabric, (struct ibs_port *)ibs_cause_link(cause, 0)->port);
    }
}

/* One that ended and began again between two reviews is listed twice. */
static void follow_all(struct ibs_fabric *fabric)
{
    GPtrArray *standing = fabric->causes.standing;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < standing->len; i++) {
        struct ibs_cause *cause = standing->pdata[i];
        if (!ibs_cause_stands(cause) || !g_hash_table_add(seen, cause))
            continue;
        follow(fabric, cause);
        if (ibs_cause_stands(cause))
            standing->pdata[kept++] = cause;
        if (ibs_cause_stands(cause) && cause->due_ns > ibs_fabric_now_ns(fabric))
            ibs_cause_remind(fabric, cause, cause->due_ns);
    }
    g_ptr_array_set_size(standing, (int)kept);
}

/* Each by the end that names it now. */
static GPtrArray *take_stirred_links(struct ibs_fabric *fabric)
{
    g_autoptr(GPtrArray) stirred = fabric->causes.stirred;
    fabric->causes.stirred = g_ptr_array_new();
    for (guint i = 0; i < stirred->len; i++)
        ((struct ibs_port *)stirred->pdata[i])->story.is_listed = false;
    for (guint i = 0; i < stirred->len; i++)
        ibs_fabric_list_link(fabric, stirred->pdata[i]);
    GPtrArray *links = fabric->causes.stirred;
    fabric->causes.stirred = g_ptr_array_new();
    for (guint i = 0; i < links->len; i++)
        ((struct ibs_port *)links->pdata[i])->story.is_listed = false;
    return links;
}

static void review(struct ibs_fabric *fabric)
{
    struct ibs_causes *causes = &fabric->causes;
    causes->is_unsettled = false;
    causes->due_ns = INT64_MAX;
    causes->reviewed_time_ns = fabric->events->clock.current.time_ns;
    if (causes->is_reach_stale) {
        causes->is_reach_stale = false;
        ibs_fabric_find_reach(fabric);
        ibs_fabric_name_dead_switches(fabric);
    }
    g_autoptr(GPtrArray) links = take_stirred_links(fabric);
    ibs_fabric_judge_outages(fabric, links);
    ibs_fabric_judge_cabling(fabric, links);
    follow_all(fabric);
    /* Causes that end one after another share a review. */
    causes->due_ns = MAX(causes->due_ns, ibs_fabric_now_ns(fabric) + IBS_SECOND_NS);
}

static int64_t review_due_ns(const struct ibs_causes *causes)
{
    return causes->is_unsettled ? MIN(causes->last_change_ns + SETTLED_NS, causes->first_change_ns + LONGEST_DELAY_NS)
                                : causes->due_ns;
}

int64_t ibs_fabric_due_ns(const struct ibs_fabric *fabric)
{
    return MIN(review_due_ns(&fabric->causes), MIN(ibs_link_traps_due_ns(fabric), ibs_error_counters_due_ns(fabric)));
}

bool ibs_fabric_find_causes(struct ibs_fabric *fabric, bool ended)
{
    int64_t now_ns = ibs_fabric_now_ns(fabric);
    if (!ended && now_ns < ibs_fabric_due_ns(fabric))
        return false;
    fabric->has_ended = ended;
    if (ended || now_ns >= review_due_ns(&fabric->causes))
        review(fabric);
    /* The links that waited for a switch to train, now that it is known to be back. */
    if (ended && fabric->causes.stirred->len)
        review(fabric);
    ibs_fabric_judge_link_traps(fabric);
    ibs_fabric_judge_switch_totals(fabric);
    fabric->has_ended = false;
    return true;
}
