#include "lib/alert/held_alerts.h"

enum {
    MOST_HELD = 1 << 18
};

struct entry {
    struct ibs_alert *alert;
    struct ibs_alert *firing; /* that it resolves, or NULL */
    uint64_t *counts;
    int64_t since_ns;
};

static void send(const struct ibs_held_alerts *held, const struct entry *entry, int64_t now_ns)
{
    struct ibs_alert *alert = entry->alert;
    const struct ibs_cause *cause = ibs_symptom_cause(held->fabric, &alert->symptom, alert->first_time_ns);
    if (entry->firing) {
        alert->severity = entry->firing->severity;
        alert->explained_by = entry->firing->explained_by;
    } else if (cause) {
        alert->severity = MIN(alert->severity, alert->severity_if_explained);
        alert->explained_by = ibs_alert_number(ibs_finding_types[cause->kind].key, cause->source);
    }
    if (entry->counts)
        entry->counts[alert->severity]++;
    alert->is_held = false;
    held->receiver.take(held->receiver.context, alert, now_ns);
}

static bool is_undecided(const struct ibs_held_alerts *held, const struct ibs_alert *alert)
{
    return !held->is_flushing && alert->symptom.kind && alert->severity > alert->severity_if_explained &&
           held->queue.length < MOST_HELD &&
           ibs_symptom_is_undecided(held->fabric, &alert->symptom, alert->last_time_ns);
}

static void hold(struct ibs_held_alerts *held, const struct entry *entry)
{
    ibs_alert_ref(entry->alert)->is_held = true;
    if (entry->firing)
        ibs_alert_ref(entry->firing);
    g_queue_push_tail(&held->queue, g_memdup2(entry, sizeof *entry));
}

void ibs_held_alerts_send(struct ibs_held_alerts *held, struct ibs_alert *alert, uint64_t *counts, int64_t now_ns)
{
    struct entry entry = {alert, NULL, counts, now_ns};
    if (is_undecided(held, alert))
        hold(held, &entry);
    else
        send(held, &entry, now_ns);
}

void ibs_held_alerts_resolve(struct ibs_held_alerts *held, struct ibs_alert *resolved, struct ibs_alert *firing,
                             int64_t now_ns)
{
    struct entry entry = {resolved, firing, NULL, now_ns};
    if (firing->is_held)
        hold(held, &entry);
    else
        send(held, &entry, now_ns);
}

void ibs_held_alerts_release(struct ibs_held_alerts *held, int64_t now_ns, int64_t time_ns)
{
    for (struct entry *entry; (entry = g_queue_peek_head(&held->queue));) {
        if (now_ns - entry->since_ns < IBS_LONGEST_SYMPTOM_WAIT_NS && is_undecided(held, entry->alert))
            return;
        g_queue_pop_head(&held->queue);
        entry->alert->time_ns = MAX(entry->alert->time_ns, time_ns);
        send(held, entry, now_ns);
        ibs_alert_unref(entry->alert);
        ibs_alert_unref(entry->firing);
        g_free(entry);
    }
}
