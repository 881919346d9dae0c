/* `recabled` and `link_degraded`: a link that is up, and not as it was. */
#include "lib/analysis/fabric/model.h"

static void note_recabling(struct ibs_fabric *fabric, struct ibs_port *port, struct ibs_cause **cause)
{
    struct ibs_port *moved = port->story.former_peer ? port : port->peer;
    struct ibs_cause_link link = {moved, moved->peer, moved->story.former_peer};
    port->story.former_peer = port->peer->story.former_peer = NULL;
    if (link.former == link.peer)
        return;
    struct ibs_cause key = ibs_cause_at(IBS_FINDING_RECABLED, ibs_port_subject(port));
    if (!*cause && !(*cause = ibs_cause_begin(fabric, &key, port->story.frame)))
        return;
    g_array_append_val((*cause)->links, link);
    (*cause)->count++;
    port->story.best_rate = (struct ibs_rate){0};
    port->node->news = port->peer->node->news = (struct ibs_link_news){*cause, port->story.changed_ns};
}

static void compare_rate(struct ibs_fabric *fabric, struct ibs_port *port)
{
    struct ibs_rate rate = ibs_port_rate(port);
    if (!ibs_rate_mbps(rate))
        return;
    if (ibs_rate_mbps(rate) >= ibs_rate_mbps(port->story.best_rate)) {
        port->story.best_rate = rate;
        return;
    }
    /* An adapter's boot firmware may link at the lowest speed. */
    if (rate.speed == IBS_SPEED_SDR && ibs_host_may_be_booting(fabric, port))
        return;
    struct ibs_cause key = ibs_cause_at(IBS_FINDING_LINK_DEGRADED, ibs_port_subject(port));
    struct ibs_cause *cause = ibs_cause_begin(fabric, &key, port->story.frame);
    if (!cause)
        return;
    bool begins = cause->is_untold;
    if (begins)
        ibs_cause_add_link(cause, port);
    cause->is_untold |= ibs_rate_mbps(rate) != ibs_rate_mbps(cause->rate);
    cause->rate = rate;
    cause->usual_rate = port->story.best_rate;
    ibs_cause_tell(fabric, cause, begins);
}

void ibs_fabric_judge_cabling(struct ibs_fabric *fabric, const GPtrArray *links)
{
    struct ibs_cause *recabled = NULL;
    for (guint i = 0; i < links->len; i++) {
        struct ibs_port *port = links->pdata[i];
        if (port->peer && (port->story.former_peer || port->peer->story.former_peer))
            note_recabling(fabric, port, &recabled);
        compare_rate(fabric, port);
    }
    if (recabled)
        ibs_cause_tell(fabric, recabled, recabled->count);
}

void ibs_follow_degraded_link(struct ibs_fabric *fabric, struct ibs_cause *cause)
{
    const struct ibs_cause_link *link = ibs_cause_link(cause, 0);
    if (link->peer && link->port->peer != link->peer)
        ibs_cause_end(fabric, cause, IBS_CAUSE_REPLACED);
    else if (ibs_rate_mbps(ibs_port_rate(link->port)) >= ibs_rate_mbps(cause->usual_rate))
        ibs_cause_end(fabric, cause, IBS_CAUSE_OVER);
}
