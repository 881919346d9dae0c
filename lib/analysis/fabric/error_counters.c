/* `counter_errors`: compares each PortCounters with the port's last. */
#include "dissectors/mad/perf.h"
#include "lib/analysis/fabric/model.h"

#define QUIET_NS (900 * IBS_SECOND_NS)
/* A tool that finds errors in a switch's total goes on to read its ports. */
#define PORTS_FOLLOW_NS (3 * IBS_SECOND_NS)

enum {
    ALL_PORTS = 255,
    MAX_READINGS = 1 << 19,
    WORSE_BY = 10,
    SYMBOL_ERRORS = 0
};

/* clang-format off */
#define COUNTER(name, bits, by_routes) {#name, ibs_port_counters_##name, (1U << (bits)) - 1, by_routes}
static const struct {
    const char *name;
    uint64_t (*read)(const uint8_t *counters);
    uint32_t top;
    bool counts_lost_routes; /* it rises all over the fabric when nodes go away */
} counters[IBS_WATCHED_COUNTERS] = {
    COUNTER(symbol_error_counter, 16, false),           COUNTER(link_error_recovery_counter, 8, false),
    COUNTER(link_downed_counter, 8, false),             COUNTER(port_rcv_errors, 16, false),
    COUNTER(port_rcv_remote_physical_errors, 16, true), COUNTER(port_rcv_switch_relay_errors, 16, true),
    COUNTER(port_xmit_discards, 16, true),              COUNTER(port_xmit_constraint_errors, 8, false),
    COUNTER(port_rcv_constraint_errors, 8, false),      COUNTER(local_link_integrity_errors, 4, false),
    COUNTER(excessive_buffer_overrun_errors, 4, false), COUNTER(qp1_dropped, 16, false),
    COUNTER(vl15_dropped, 16, true),
};
/* clang-format on */

struct rise {
    struct ibs_subject subject; /* by its LID, or of a local port by its name */
    ibs_frame_id frame;
    int64_t since_ns, at_ns;
    uint16_t risen[IBS_WATCHED_COUNTERS];
    bool is_saturated;
};

void ibs_fabric_init_counters(struct ibs_fabric *fabric)
{
    ibs_aging_init(&fabric->readings, sizeof(uint64_t), sizeof(struct ibs_counter_reading), MAX_READINGS);
}

const char *ibs_error_counter_name(size_t index)
{
    return counters[index].name;
}

static double per_second(const uint16_t *risen, int64_t interval_ns)
{
    double sum = 0;
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++)
        sum += risen[i];
    return interval_ns > 0 ? sum * IBS_SECOND_NS / (double)interval_ns : 0;
}

double ibs_cause_errors_per_second(const struct ibs_cause *cause)
{
    return per_second(cause->errors.risen, cause->errors.interval_ns);
}

double ibs_cause_bit_error_rate(const struct ibs_cause *cause)
{
    double bits = ibs_rate_mbps(cause->rate) * ((double)cause->errors.interval_ns / IBS_MICROSECOND_NS);
    return bits > 0 ? cause->errors.risen[SYMBOL_ERRORS] / bits : 0;
}

static bool is_total(const struct ibs_port_subject *port)
{
    return port->number == IBS_NO_PORT;
}

static const struct ibs_port *port_at(const struct ibs_fabric *fabric, const struct rise *rise)
{
    const struct ibs_port_subject *port = &rise->subject.port;
    const struct ibs_port *end = ibs_fabric_lid_owner(fabric, port->lid);
    return end ? ibs_node_port(end->node, is_total(port) ? 0 : (uint32_t)port->number) : NULL;
}

static struct ibs_cause key_of(const struct ibs_fabric *fabric, const struct rise *rise)
{
    struct ibs_cause key = ibs_cause_at(IBS_FINDING_COUNTER_ERRORS, rise->subject);
    const struct ibs_port *port = port_at(fabric, rise);
    if (port)
        key.subject = ibs_port_subject(port);
    return key;
}

static void keep_standing(struct ibs_fabric *fabric, struct ibs_cause *cause, const struct rise *rise)
{
    int64_t quiet_ns = MAX(QUIET_NS, 2 * MIN(rise->at_ns - rise->since_ns, IBS_CLOCK_LATEST_NS / 4));
    ibs_cause_remind(fabric, cause, rise->at_ns + quiet_ns);
}

static void tell_rise(struct ibs_fabric *fabric, const struct rise *rise)
{
    struct ibs_cause key = key_of(fabric, rise);
    struct ibs_cause *cause = ibs_cause_begin(fabric, &key, rise->frame);
    if (!cause)
        return;
    const struct ibs_port *port = port_at(fabric, rise);
    if (cause->is_untold)
        ibs_cause_add_link(cause, port);
    cause->is_untold |=
        per_second(rise->risen, rise->at_ns - rise->since_ns) > WORSE_BY * ibs_cause_errors_per_second(cause) ||
        rise->is_saturated > cause->errors.is_saturated;
    if (cause->is_untold) {
        memcpy(cause->errors.risen, rise->risen, sizeof rise->risen);
        cause->errors.interval_ns = rise->at_ns - rise->since_ns;
        cause->errors.is_saturated = rise->is_saturated;
        cause->rate = port ? ibs_port_rate(port) : (struct ibs_rate){0};
    }
    keep_standing(fabric, cause, rise);
    ibs_cause_tell(fabric, cause, 1);
}

/* A link that goes down leaves errors behind. */
static bool changed_since(const struct ibs_port *port, int64_t since_ns)
{
    if (!port || !port->number)
        return port && port->node->news.cause && port->node->news.at_ns >= since_ns;
    const struct ibs_link_story *story = &ibs_naming_end((struct ibs_port *)port)->story;
    return (story->lost || story->cause) && story->changed_ns >= since_ns;
}

/* A counter that fell was reset, which only gives it a new start. */
static bool compare(const struct ibs_fabric *fabric, const uint16_t *before, const uint16_t *now, struct rise *rise)
{
    const struct ibs_link_news *news = &fabric->causes.news;
    bool nodes_left = news->cause && news->at_ns >= rise->since_ns &&
                      (news->cause->kind == IBS_FINDING_SWITCH_DOWN || news->cause->kind == IBS_FINDING_HOSTS_DOWN);
    bool rose = false;
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++) {
        if (now[i] > before[i] && !(nodes_left && counters[i].counts_lost_routes))
            rise->risen[i] = now[i] - before[i];
        rose |= rise->risen[i] != 0;
        rise->is_saturated |= rise->risen[i] && now[i] == counters[i].top;
    }
    return rose && !changed_since(port_at(fabric, rise), rise->since_ns);
}

/* A counter at its top shows no more errors, which is no sign that they have stopped. */
static void hold_if_stuck(struct ibs_fabric *fabric, const uint16_t *now, const struct rise *rise)
{
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++) {
        if (now[i] != counters[i].top)
            continue;
        struct ibs_cause key = key_of(fabric, rise);
        struct ibs_cause *cause = ibs_cause_find(fabric, &key);
        if (ibs_cause_stands(cause) && cause->errors.risen[i])
            keep_standing(fabric, cause, rise);
    }
}

static uint64_t id_of(const struct ibs_port_subject *port, int number)
{
    uint64_t node = port->name ? (uint64_t)g_str_hash(*port->name) << 16 : port->lid;
    return node << 8 | (uint8_t)number;
}

static struct ibs_counter_reading *reading_at(const struct ibs_fabric *fabric, const struct rise *rise, int number)
{
    return ibs_aging_find(&fabric->readings, &(uint64_t){id_of(&rise->subject.port, number)});
}

void ibs_fabric_read_counters(struct ibs_fabric *fabric, const struct ibs_subject *node, const uint8_t *attribute,
                              ibs_frame_id frame)
{
    uint16_t now[IBS_WATCHED_COUNTERS];
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++)
        now[i] = (uint16_t)counters[i].read(attribute);
    struct rise rise = {.subject = *node, .frame = frame, .at_ns = ibs_fabric_now_ns(fabric)};
    int number = (int)ibs_port_counters_port_select(attribute);
    rise.subject.port.number = number == ALL_PORTS ? IBS_NO_PORT : number;
    struct ibs_counter_reading *reading = reading_at(fabric, &rise, number);
    bool rose = false;
    bool holds_errors = !reading && per_second(now, 1) > 0;
    if (reading) {
        rise.since_ns = reading->at_ns;
        rose = compare(fabric, reading->values, now, &rise);
        ibs_aging_keep(&fabric->readings, reading);
    } else {
        if (ibs_aging_is_full(&fabric->readings))
            ibs_aging_remove(&fabric->readings, ibs_aging_oldest(&fabric->readings));
        reading = ibs_aging_add(&fabric->readings, &(uint64_t){id_of(&node->port, number)}, 0);
    }
    memcpy(reading->values, now, sizeof now);
    reading->at_ns = rise.at_ns;
    hold_if_stuck(fabric, now, &rise);
    if (number == ALL_PORTS) {
        if (rose && fabric->risen_totals.length < MAX_READINGS)
            g_queue_push_tail(&fabric->risen_totals, g_memdup2(&rise, sizeof rise));
        return;
    }
    struct ibs_counter_reading *total = reading_at(fabric, &rise, ALL_PORTS);
    if (total && (rose || holds_errors))
        total->placed_ns = rise.at_ns;
    if (rose)
        tell_rise(fabric, &rise);
}

int64_t ibs_error_counters_due_ns(const struct ibs_fabric *fabric)
{
    const GList *first = fabric->risen_totals.head;
    return first ? ((const struct rise *)first->data)->at_ns + PORTS_FOLLOW_NS : INT64_MAX;
}

void ibs_fabric_judge_switch_totals(struct ibs_fabric *fabric)
{
    while (fabric->risen_totals.length &&
           (fabric->has_ended || ibs_error_counters_due_ns(fabric) <= ibs_fabric_now_ns(fabric))) {
        g_autofree struct rise *rise = g_queue_pop_head(&fabric->risen_totals);
        const struct ibs_counter_reading *total = reading_at(fabric, rise, ALL_PORTS);
        if (!total || !total->placed_ns || total->placed_ns < rise->since_ns)
            tell_rise(fabric, rise);
    }
}
