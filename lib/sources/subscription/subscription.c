/* Answers Reports, and frames what comes in for the analysis. */
#include "lib/sources/subscription/subscription.h"

#include "dissectors/link.h"
#include "dissectors/transport.h"
#include "lib/analysis/mad/management.h"
#include "lib/base/text.h"
#include "lib/sources/subscription/port_query.h"
#include "lib/sources/subscription/subscriber.h"

#define IDLE_NS (600 * IBS_SECOND_NS)

enum {
    LONGEST_WAIT_MS = 100,
    UD_SEND_ONLY = 0x64,
    DEFAULT_P_KEY = 0xFFFF,
    MANAGEMENT_VL = 15,
    MICROSECOND_DIGITS = 6,
    BTH_AT = ibs_lrh_size,
    DETH_AT = BTH_AT + ibs_bth_size,
    MAD_AT = DETH_AT + ibs_deth_size,
    PACKET_SIZE = MAD_AT + IBS_MAD_BYTES + IBS_ICRC_SIZE
};

struct ibs_subscription {
    struct ibs_subscription_options options;
    struct ibs_mad_port *port;
    struct ibs_listener listener;
    struct ibs_analysis *analysis;
    struct ibs_subscriber subscriber;
    struct ibs_port_query *query; /* or NULL */
    uint32_t queried_master;      /* `subscribed_lid` as the queries last knew it */
    uint64_t frames;
};

static struct ibs_mad_port *open_port(const struct ibs_subscription_options *options, struct ibs_error *error)
{
    g_auto(GStrv) parts = g_strsplit(options->device ? options->device : "", ":", 2);
    const char *typed = options->port || !parts[0] ? options->port : parts[1];
    uint64_t number = 0;
    if (!typed || (ibs_parse_number(typed, UINT8_MAX, &number) && number > 0))
        return ibs_mad_port_open(parts[0], (int)number, options->query_ports, error);
    ibs_fail(error, IBS_FAULT_UNUSABLE, "with --subscribe, -d names the device and -i its port's number, not '%s'",
             typed);
    return NULL;
}

/* No capture holds the frames, so their numbers mean nothing. */
static void pass_on(void *context, const struct ibs_event *event)
{
    const struct ibs_subscription *subscription = context;
    struct ibs_event unnumbered = *event;
    unnumbered.frame = 0;
    unnumbered.time_digits = MICROSECOND_DIGITS;
    unnumbered.fabric = ibs_management_fabric(ibs_analysis_management(subscription->analysis));
    subscription->listener.hear(subscription->listener.context, &unnumbered);
}

static void pass_on_time(void *context, const struct ibs_clock *clock)
{
    const struct ibs_subscription *subscription = context;
    subscription->listener.time_passed(subscription->listener.context, clock);
}

struct ibs_subscription *ibs_subscription_open(const struct ibs_subscription_options *options,
                                               struct ibs_listener listener, struct ibs_error *error)
{
    struct ibs_mad_port *port = open_port(options, error);
    if (!port)
        return NULL;
    struct ibs_subscription *subscription = g_new(struct ibs_subscription, 1);
    struct ibs_analysis_options analysis = {.idle_ns = IDLE_NS,
                                            .listener = {pass_on, pass_on_time, subscription, listener.wanted}};
    *subscription = (struct ibs_subscription){.options = *options,
                                              .port = port,
                                              .listener = listener,
                                              .analysis = ibs_analysis_new(&analysis),
                                              .subscriber = {.port = port,
                                                             .listener = analysis.listener,
                                                             .messenger = options->messenger,
                                                             .sa_key = options->sa_key,
                                                             .renew_us = options->renew_ns / 1000}};
    return subscription;
}

void ibs_subscription_close(struct ibs_subscription *subscription)
{
    ibs_port_query_free(subscription->query);
    ibs_analysis_free(subscription->analysis);
    ibs_mad_port_close(subscription->port);
    g_free(subscription);
}

struct ibs_analysis *ibs_subscription_analysis(const struct ibs_subscription *subscription)
{
    return subscription->analysis;
}

bool ibs_subscription_is_held(const struct ibs_subscription *subscription)
{
    return subscription->subscriber.subscribed_lid != 0;
}

static void write_headers(uint8_t *packet, const struct ibs_datagram *datagram, uint32_t own_lid, bool outgoing)
{
    bool is_smp = ibs_mad_class_is_smp(ibs_mad_mgmt_class(datagram->mad));
    bool directed = ibs_mad_mgmt_class(datagram->mad) == IBS_CLASS_SMP_DIRECTED;
    uint32_t near = directed ? IBS_PERMISSIVE_LID : own_lid;
    uint32_t far = directed ? IBS_PERMISSIVE_LID : datagram->lid;
    ibs_lrh_set_vl(packet, is_smp ? MANAGEMENT_VL : 0);
    ibs_lrh_set_sl(packet, datagram->sl);
    ibs_lrh_set_lnh(packet, IBS_LNH_LOCAL);
    ibs_lrh_set_slid(packet, outgoing ? near : far);
    ibs_lrh_set_dlid(packet, outgoing ? far : near);
    ibs_lrh_set_packet_length(packet, PACKET_SIZE / sizeof(uint32_t));
    ibs_bth_set_opcode(packet + BTH_AT, UD_SEND_ONLY);
    ibs_bth_set_p_key(packet + BTH_AT, DEFAULT_P_KEY);
    ibs_bth_set_dest_qp(packet + BTH_AT, !is_smp);
    ibs_deth_set_q_key(packet + DETH_AT, is_smp ? 0 : IBS_GSI_Q_KEY);
    ibs_deth_set_source_qp(packet + DETH_AT, !is_smp);
}

static bool feed(struct ibs_subscription *subscription, const struct ibs_datagram *datagram, bool outgoing,
                 struct ibs_error *error)
{
    uint8_t bytes[PACKET_SIZE + IBS_VCRC_SIZE] = {0};
    write_headers(bytes, datagram, subscription->subscriber.status.lid, outgoing);
    /* With PSNs of their own, two equal MADs do not pass for one that was recorded twice. */
    ibs_bth_set_psn(bytes + BTH_AT, (uint32_t)subscription->frames & IBS_PSN_MASK);
    memcpy(bytes + MAD_AT, datagram->mad, IBS_MAD_BYTES);
    struct ibs_packet packet = {.id = ++subscription->frames,
                                .frame = {.bytes = bytes,
                                          .time_ns = g_get_real_time() * 1000,
                                          .captured = sizeof bytes,
                                          .length = sizeof bytes,
                                          .link_type = IBS_LINK_INFINIBAND,
                                          .time_digits = MICROSECOND_DIGITS}};
    if (!ibs_analysis_feed(subscription->analysis, &packet, error))
        return false;
    return true;
}

static bool take_report(struct ibs_subscription *subscription, const struct ibs_datagram *report,
                        struct ibs_error *error)
{
    struct ibs_datagram answer = *report;
    ibs_mad_set_method(answer.mad, IBS_METHOD_REPORT_RESP);
    ibs_mad_port_send(subscription->port, &answer, 0);
    struct ibs_header notice;
    if (subscription->query && ibs_mad_notice(report->mad, IBS_MAD_BYTES, &notice)) {
        struct ibs_header details = ibs_notice_details_header(&notice);
        if (details.layout == &ibs_trap_link_layout)
            ibs_port_query_add_switch(subscription->query, ibs_trap_link_lid(details.bytes));
    }
    return feed(subscription, report, false, error) && feed(subscription, &answer, true, error);
}

/* The analysis is not shown our own requests, so that one left unanswered is no finding about the fabric. */
static bool take(struct ibs_subscription *subscription, const struct ibs_datagram *datagram, struct ibs_error *error)
{
    if (ibs_mad_mgmt_class(datagram->mad) == IBS_CLASS_SA && ibs_mad_method(datagram->mad) == IBS_METHOD_REPORT)
        return take_report(subscription, datagram, error);
    if (ibs_subscriber_take(&subscription->subscriber, datagram, g_get_monotonic_time()))
        return true;
    return !subscription->query || !ibs_port_query_take(subscription->query, datagram) ||
           feed(subscription, datagram, false, error);
}

/* The queries start once the subnet is known to be up. Nobody reports what changed while no master knew of us. */
static void query_under_new_master(struct ibs_subscription *subscription)
{
    const struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(subscription->analysis));
    size_t nodes = ibs_fabric_node_count(fabric);
    if (!subscription->query) {
        subscription->query = ibs_port_query_new(subscription->port, subscription->options.messenger,
                                                 subscription->options.m_key, nodes == 0);
        return;
    }
    for (size_t i = 0; i < nodes; i++) {
        const struct ibs_node *node = ibs_fabric_node(fabric, i);
        if (node->type == IBS_NODE_SWITCH)
            ibs_port_query_doubt_switch(subscription->query, ibs_port_lid(node->ports));
    }
}

/* Returns when there is more to do. */
static int64_t send_what_is_due(struct ibs_subscription *subscription, int64_t now_us)
{
    ibs_subscriber_work(&subscription->subscriber, now_us);
    uint32_t master = subscription->subscriber.subscribed_lid;
    if (subscription->options.query_ports && master && master != subscription->queried_master)
        query_under_new_master(subscription);
    subscription->queried_master = master;
    if (!subscription->query || subscription->subscriber.leaving)
        return subscription->subscriber.due_us;
    int64_t query_due_us = ibs_port_query_work(subscription->query, now_us);
    return MIN(subscription->subscriber.due_us, query_due_us);
}

bool ibs_subscription_step(struct ibs_subscription *subscription, bool leave, struct ibs_error *error)
{
    struct ibs_datagram datagram;
    int64_t now_us = g_get_monotonic_time();
    if (leave)
        ibs_subscriber_leave(&subscription->subscriber);
    int64_t wait_ms = (send_what_is_due(subscription, now_us) - now_us + 999) / 1000;
    if (subscription->subscriber.left)
        return false;
    bool received = ibs_mad_port_receive(subscription->port, &datagram, (int)CLAMP(wait_ms, 1, LONGEST_WAIT_MS), error);
    if (received && !take(subscription, &datagram, error))
        ibs_subscriber_leave(&subscription->subscriber);
    int64_t time_ns = g_get_real_time() * 1000;
    ibs_analysis_tick(subscription->analysis, time_ns);
    return received || error->fault == IBS_FAULT_NONE;
}
