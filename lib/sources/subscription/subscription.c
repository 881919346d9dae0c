/* Answers Reports, and tells the analysis of what comes in. */
#include "lib/sources/subscription/subscription.h"

#include "lib/sources/counters/counter_poll.h"
#include "lib/sources/subscription/port_query.h"
#include "lib/sources/subscription/subscriber.h"

enum {
    MADS_PER_STEP = 64
};

struct subscription {
    const struct ibs_subscription_options *options;
    const struct ibs_source_host *host;
    struct ibs_mad_port *port;
    struct ibs_subscriber subscriber;
    struct ibs_port_query *query;  /* or NULL */
    struct ibs_counter_poll *poll; /* or NULL */
    uint32_t queried_master;       /* `subscribed_lid` as the queries last knew it */
    int64_t busy_us;               /* when the queries last had work */
    GArray *switches;              /* as the host listed them at `listed_us`, or NULL */
    int64_t listed_us;
};

static void *open_subscription(const void *given, const struct ibs_source_host *host, struct ibs_error *error)
{
    const struct ibs_subscription_options *options = given;
    unsigned uses =
        IBS_PORT_FOR_SA | (options->query_ports ? IBS_PORT_FOR_SMPS : 0) | (options->poll_ns ? IBS_PORT_FOR_PERF : 0);
    struct ibs_mad_port *port = ibs_mad_port_open(options->device, options->port, uses, host->messenger, error);
    struct subscription subscription = {.options = options,
                                        .host = host,
                                        .port = port,
                                        .subscriber = {.port = port,
                                                       .host = host,
                                                       .sa_key = options->sa_key,
                                                       .renew_us = options->renew_ns / 1000,
                                                       .inquiry = {port, options->sa_key, options->m_key}}};
    if (port && options->poll_ns)
        subscription.poll = ibs_counter_poll_new(port, host, options->poll_ns,
                                                 !options->query_ports && !options->has_map, options->m_key);
    return port ? g_memdup2(&subscription, sizeof subscription) : NULL;
}

static void close_subscription(void *state)
{
    struct subscription *subscription = state;
    g_clear_pointer(&subscription->switches, g_array_unref);
    ibs_port_query_free(subscription->query);
    ibs_counter_poll_free(subscription->poll);
    ibs_mad_port_close(subscription->port);
    g_free(subscription);
}

static void tell_mad(const struct subscription *subscription, const struct ibs_datagram *datagram, bool outgoing)
{
    uint32_t own_lid = subscription->subscriber.status.lid;
    ibs_source_tell_mad(subscription->host, datagram->mad, outgoing ? own_lid : datagram->lid,
                        outgoing ? datagram->lid : own_lid);
}

/* A switch that is back sends no trap of its own. */
static void read_if_switch(struct subscription *subscription, uint64_t guid)
{
    int64_t now_us = g_get_monotonic_time();
    if (!subscription->switches || now_us - subscription->listed_us > G_USEC_PER_SEC) {
        g_clear_pointer(&subscription->switches, g_array_unref);
        subscription->switches = subscription->host->switches(subscription->host->context);
        subscription->listed_us = now_us;
    }
    for (guint i = 0; i < subscription->switches->len; i++) {
        const struct ibs_known_switch *known = &g_array_index(subscription->switches, struct ibs_known_switch, i);
        if (known->guid == guid)
            ibs_port_query_add_switch(subscription->query, known->lid);
    }
}

static void take_report(struct subscription *subscription, const struct ibs_datagram *report)
{
    struct ibs_datagram answer = *report;
    ibs_mad_set_method(answer.mad, IBS_METHOD_REPORT_RESP);
    ibs_mad_port_send(subscription->port, &answer, 0);
    struct ibs_header notice;
    if (subscription->query && ibs_mad_notice(report->mad, IBS_MAD_BYTES, &notice)) {
        struct ibs_header details = ibs_notice_details_header(&notice);
        if (details.layout == &ibs_trap_link_layout)
            ibs_port_query_add_switch(subscription->query, ibs_trap_link_lid(details.bytes));
        else if (details.layout == &ibs_trap_gid_layout &&
                 ibs_notice_trap_number(notice.bytes) == IBS_TRAP_GID_IN_SERVICE)
            read_if_switch(subscription, ibs_be64(ibs_trap_gid_gid(details.bytes) + sizeof(uint64_t)));
    }
    tell_mad(subscription, report, false);
    tell_mad(subscription, &answer, true);
}

/* The analysis is not told of our own requests, so that one left unanswered is no finding about the fabric. */
static void take(struct subscription *subscription, const struct ibs_datagram *datagram)
{
    if (ibs_mad_mgmt_class(datagram->mad) == IBS_CLASS_SA && ibs_mad_method(datagram->mad) == IBS_METHOD_REPORT)
        take_report(subscription, datagram);
    else if (!ibs_subscriber_take(&subscription->subscriber, datagram, g_get_monotonic_time()) && subscription->query &&
             ibs_port_query_take(subscription->query, datagram))
        tell_mad(subscription, datagram, false);
}

/* The queries start once the subnet is known to be up. Nobody reports what changed while no master knew of us. */
static void query_all_switches(struct subscription *subscription)
{
    const struct ibs_source_host *host = subscription->host;
    g_autoptr(GArray) switches = host->switches(host->context);
    if (!subscription->query) {
        bool surveys = !subscription->options->has_map;
        subscription->query =
            ibs_port_query_new(subscription->port, host->messenger, subscription->options->m_key, surveys);
        if (surveys)
            return;
    }
    for (guint i = 0; i < switches->len; i++)
        ibs_port_query_doubt_switch(subscription->query, g_array_index(switches, struct ibs_known_switch, i).lid);
}

/* Returns when there is more to do. */
static int64_t send_what_is_due(struct subscription *subscription, int64_t now_us)
{
    ibs_subscriber_work(&subscription->subscriber, now_us);
    uint32_t master = subscription->subscriber.subscribed_lid;
    bool polls = subscription->subscriber.status.is_limited && ibs_mad_port_sends_smps(subscription->port);
    bool poll_is_due = polls && now_us - subscription->busy_us >= subscription->subscriber.renew_us;
    bool is_new_master = master && master != subscription->queried_master;
    if ((subscription->options->query_ports && is_new_master) || (poll_is_due && (master || subscription->query))) {
        query_all_switches(subscription);
        subscription->busy_us = now_us;
    }
    subscription->queried_master = master;
    if (!subscription->query || subscription->subscriber.leaving)
        return subscription->subscriber.due_us;
    int64_t query_due_us = ibs_port_query_work(subscription->query, now_us);
    if (query_due_us != INT64_MAX)
        subscription->busy_us = now_us;
    return MIN(subscription->subscriber.due_us, query_due_us);
}

static bool step(void *state, bool leaving, struct ibs_source_pause *pause, struct ibs_error *error)
{
    struct subscription *subscription = state;
    struct ibs_datagram datagram;
    if (leaving)
        ibs_subscriber_leave(&subscription->subscriber);
    for (int i = 0; i < MADS_PER_STEP && ibs_mad_port_receive(subscription->port, &datagram, error); i++)
        if (!subscription->poll || !ibs_counter_poll_take(subscription->poll, &datagram))
            take(subscription, &datagram);
    if (error->fault)
        return false;
    pause->due_us = send_what_is_due(subscription, g_get_monotonic_time());
    if (subscription->poll && !leaving) {
        int64_t poll_due_us = ibs_counter_poll_work(subscription->poll, g_get_monotonic_time());
        pause->due_us = MIN(pause->due_us, poll_due_us);
    }
    pause->descriptor = ibs_mad_port_descriptor(subscription->port);
    pause->time_ns = ibs_wall_time_ns();
    return !subscription->subscriber.left;
}

static uint64_t is_held(const void *state)
{
    return ((const struct subscription *)state)->subscriber.subscribed_lid != 0;
}

const struct ibs_source_type ibs_subscription_source = {open_subscription,
                                                        step,
                                                        close_subscription,
                                                        "subscribed",
                                                        "Whether the master's SA has the subscription.",
                                                        is_held};
