#include "lib/sources/counters/counter_poll.h"

#include "lib/sources/counters/port_counters.h"
#include "lib/sources/subscription/port_query.h"
#include "lib/sources/subscription/subscription.h"

enum {
    IN_FLIGHT = 16,
    ANSWER_MS = 500,
    FASTEST_PACE_US = 1000,
    BUSY_PERCENT = 80, /* of the period */
    RETRY_US = G_USEC_PER_SEC,
    MADS_PER_STEP = 64,
    MOST_SATURATED_NAMED = 10
};

#define RESURVEY_US G_TIME_SPAN_HOUR

struct target {
    uint64_t guid;
    uint32_t lid, port;
};

struct get {
    struct ibs_datagram request;
    int64_t expiry_us; /* 0: the place is free */
};

struct ibs_counter_poll {
    struct ibs_mad_port *port;
    const struct ibs_source_host *host;
    int64_t period_us;
    uint64_t m_key;
    uint32_t own_lid;

    struct ibs_port_query *survey; /* while one runs */
    int64_t survey_due_us;

    GArray *targets; /* of this round */
    guint next, answered, saturated;
    GString *saturated_names;
    bool in_round;
    int64_t round_us, next_round_us, send_us, pace_us;
    struct get gets[IN_FLIGHT];
    guint told_targets, told_missing, last_saturated;
};

struct ibs_counter_poll *ibs_counter_poll_new(struct ibs_mad_port *port, const struct ibs_source_host *host,
                                              int64_t period_ns, bool surveys, uint64_t m_key)
{
    struct ibs_counter_poll *poll = g_new(struct ibs_counter_poll, 1);
    *poll = (struct ibs_counter_poll){.port = port,
                                      .host = host,
                                      .period_us = period_ns / IBS_MICROSECOND_NS,
                                      .m_key = m_key,
                                      .survey_due_us = surveys && ibs_mad_port_sends_smps(port) ? 0 : INT64_MAX,
                                      .saturated_names = g_string_new(NULL),
                                      .targets = g_array_new(FALSE, FALSE, sizeof(struct target))};
    return poll;
}

void ibs_counter_poll_free(struct ibs_counter_poll *poll)
{
    if (!poll)
        return;
    ibs_port_query_free(poll->survey);
    g_array_unref(poll->targets);
    g_string_free(poll->saturated_names, TRUE);
    g_free(poll);
}

static int by_port(const void *left, const void *right)
{
    return (int)((const struct target *)left)->port - (int)((const struct target *)right)->port;
}

/* The switches take turns, so that none gets a burst. */
static void list_targets(struct ibs_counter_poll *poll)
{
    g_autoptr(GArray) switches = poll->host->switches(poll->host->context);
    g_array_set_size(poll->targets, 0);
    for (guint i = 0; i < switches->len; i++) {
        const struct ibs_known_switch *known = &g_array_index(switches, struct ibs_known_switch, i);
        for (uint32_t port = 1; known->lid && port <= known->port_count; port++)
            g_array_append_vals(poll->targets, &(struct target){known->guid, known->lid, port}, 1);
    }
    g_array_sort(poll->targets, by_port);
}

static void start_round(struct ibs_counter_poll *poll, int64_t now_us)
{
    struct ibs_mad_port_status status = ibs_mad_port_status(poll->port);
    poll->own_lid = status.lid;
    poll->next_round_us = now_us + RETRY_US;
    if (status.state != IBS_PORT_ACTIVE)
        return;
    list_targets(poll);
    if (!poll->survey && now_us >= poll->survey_due_us) {
        poll->survey = ibs_port_query_new(poll->port, poll->host->messenger, poll->m_key, true);
        poll->survey_due_us = now_us + RESURVEY_US;
    }
    if (!poll->targets->len || (poll->survey && !poll->round_us))
        return;
    poll->in_round = true;
    poll->next = poll->answered = poll->saturated = 0;
    g_string_truncate(poll->saturated_names, 0);
    poll->round_us = poll->send_us = now_us;
    poll->next_round_us = now_us + poll->period_us;
    /* A rise shows only from a port's second reading on, so the first is not put off. */
    int64_t spread_us = poll->targets->len > poll->told_targets ? 0 : poll->period_us / 100 * BUSY_PERCENT;
    poll->pace_us = MAX(spread_us / poll->targets->len, FASTEST_PACE_US);
}

static void note_saturation(struct ibs_counter_poll *poll, const struct ibs_datagram *request, const uint8_t *answer)
{
    const char *counter = ibs_saturated_error_counter(answer);
    if (counter && ++poll->saturated <= MOST_SATURATED_NAMED)
        g_string_append_printf(poll->saturated_names, "%s %s of LID %u port %u", poll->saturated > 1 ? "," : "",
                               counter, request->lid,
                               (unsigned)ibs_port_counters_port_select(request->mad + IBS_PERF_DATA_OFFSET));
}

static void tell_saturation(struct ibs_counter_poll *poll)
{
    if (poll->saturated > poll->last_saturated)
        ibs_say(&poll->host->messenger,
                "--poll-counters: on %u port%s a counter is at its maximum, and shows no new error until "
                "'perfquery -R LID PORT' clears it:%s%s",
                poll->saturated, poll->saturated == 1 ? "" : "s", poll->saturated_names->str,
                poll->saturated > MOST_SATURATED_NAMED ? ", ..." : "");
    poll->last_saturated = poll->saturated;
}

/* Tells of the first round, and of one that has more ports or more silent ones than any before. */
static void end_round(struct ibs_counter_poll *poll, int64_t now_us)
{
    guint missing = poll->targets->len - poll->answered;
    poll->in_round = false;
    tell_saturation(poll);
    if (poll->targets->len <= poll->told_targets && missing <= poll->told_missing)
        return;
    poll->told_targets = poll->targets->len;
    poll->told_missing = missing;
    ibs_say(&poll->host->messenger, "--poll-counters: read %u of %u switch ports in %.1f s%s", poll->answered,
            poll->targets->len, (double)(now_us - poll->round_us) / G_USEC_PER_SEC,
            missing ? "; the others' switches are down, or share no partition with this port" : "");
}

static void send_get(struct ibs_counter_poll *poll, struct get *get, int64_t now_us)
{
    const struct target *target = &g_array_index(poll->targets, struct target, poll->next++);
    get->request = ibs_mad_port_request(poll->port, IBS_CLASS_PERF, IBS_METHOD_GET, IBS_ATTR_PORT_COUNTERS);
    get->request.lid = target->lid;
    get->request.guid = target->guid;
    ibs_port_counters_set_port_select(get->request.mad + IBS_PERF_DATA_OFFSET, target->port);
    get->expiry_us = ibs_mad_port_send(poll->port, &get->request, ANSWER_MS) ? now_us + ANSWER_MS * INT64_C(1000) : 0;
    /* Beside a capture, steps come seldom, and each makes up for those that it missed. */
    poll->send_us = MAX(poll->send_us + poll->pace_us, now_us - IN_FLIGHT * poll->pace_us);
}

static int64_t work_on_round(struct ibs_counter_poll *poll, int64_t now_us)
{
    int64_t due_us = INT64_MAX;
    for (struct get *get = poll->gets; get < poll->gets + IN_FLIGHT; get++) {
        if (now_us >= get->expiry_us)
            get->expiry_us = 0;
        if (!get->expiry_us && poll->next < poll->targets->len && now_us >= poll->send_us)
            send_get(poll, get, now_us);
        if (get->expiry_us)
            due_us = MIN(due_us, get->expiry_us);
        else if (poll->next < poll->targets->len)
            due_us = MIN(due_us, poll->send_us);
    }
    if (due_us != INT64_MAX)
        return due_us;
    end_round(poll, now_us);
    return poll->next_round_us;
}

int64_t ibs_counter_poll_work(struct ibs_counter_poll *poll, int64_t now_us)
{
    if (!poll->in_round && now_us >= poll->next_round_us)
        start_round(poll, now_us);
    int64_t survey_us = poll->survey ? ibs_port_query_work(poll->survey, now_us) : INT64_MAX;
    if (survey_us == INT64_MAX)
        g_clear_pointer(&poll->survey, ibs_port_query_free);
    int64_t round_us = poll->in_round ? work_on_round(poll, now_us) : poll->next_round_us;
    return MIN(survey_us, round_us);
}

/* A Get is told only with its answer, so that one left unanswered is no finding about the fabric. */
bool ibs_counter_poll_take(struct ibs_counter_poll *poll, const struct ibs_datagram *datagram)
{
    if (poll->survey && ibs_port_query_take(poll->survey, datagram)) {
        ibs_source_tell_mad(poll->host, datagram->mad, datagram->lid, poll->own_lid);
        return true;
    }
    for (struct get *get = poll->gets; get < poll->gets + IN_FLIGHT; get++) {
        if (!get->expiry_us || !ibs_datagram_answers(datagram, &get->request))
            continue;
        get->expiry_us = 0;
        if (ibs_mad_status(datagram->mad) != 0)
            return true;
        poll->answered++;
        note_saturation(poll, &get->request, datagram->mad);
        ibs_mad_set_transaction_id(get->request.mad, ibs_mad_transaction_id(datagram->mad));
        ibs_source_tell_mad(poll->host, get->request.mad, poll->own_lid, get->request.lid);
        ibs_source_tell_mad(poll->host, datagram->mad, get->request.lid, poll->own_lid);
        return true;
    }
    return false;
}

static void *open_alone(const void *given, const struct ibs_source_host *host, struct ibs_error *error)
{
    const struct ibs_subscription_options *options = given;
    unsigned uses = IBS_PORT_FOR_PERF | (options->has_map ? 0 : IBS_PORT_FOR_SMPS);
    struct ibs_mad_port *port = ibs_mad_port_open(options->device, options->port, uses, host->messenger, error);
    return port ? ibs_counter_poll_new(port, host, options->poll_ns, !options->has_map, options->m_key) : NULL;
}

static bool step_alone(void *state, bool leaving, struct ibs_source_pause *pause, struct ibs_error *error)
{
    struct ibs_counter_poll *poll = state;
    struct ibs_datagram datagram;
    for (int i = 0; i < MADS_PER_STEP && ibs_mad_port_receive(poll->port, &datagram, error); i++)
        ibs_counter_poll_take(poll, &datagram);
    if (leaving || error->fault)
        return false;
    pause->due_us = ibs_counter_poll_work(poll, g_get_monotonic_time());
    pause->descriptor = ibs_mad_port_descriptor(poll->port);
    pause->time_ns = ibs_wall_time_ns();
    return true;
}

static void close_alone(void *state)
{
    struct ibs_mad_port *port = ((struct ibs_counter_poll *)state)->port;
    ibs_counter_poll_free(state);
    ibs_mad_port_close(port);
}

const struct ibs_source_type ibs_counter_poll_source = {.open = open_alone, .step = step_alone, .close = close_alone};
