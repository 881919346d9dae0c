#include "lib/analysis/fabric/explained.h"

#include "lib/analysis/fabric/cause.h"

enum {
    MOST_HELD = 1 << 16
};

struct held {
    struct ibs_evidence evidence;
    int64_t told_time_ns, since_ns; /* in the capture's times, and on the stream's clock */
};

void ibs_symptoms_clear(struct ibs_symptoms *symptoms)
{
    g_queue_clear_full(&symptoms->held, g_free);
}

static bool hold(void *context, const struct ibs_evidence *evidence)
{
    struct ibs_symptoms *symptoms = context;
    const struct ibs_clock *clock = &symptoms->events->clock;
    if (ibs_symptom_of_evidence(evidence).kind != IBS_SYMPTOM_ABSENCE || symptoms->held.length == MOST_HELD)
        return false;
    struct held held = {*evidence, clock->current.time_ns, clock->now_ns};
    g_queue_push_tail(&symptoms->held, g_memdup2(&held, sizeof held));
    return true;
}

struct ibs_evidence_holder ibs_symptoms_holder(struct ibs_symptoms *symptoms)
{
    return (struct ibs_evidence_holder){hold, symptoms};
}

static void add(const struct ibs_fabric *fabric, struct ibs_cases *cases, struct ibs_evidence evidence, int64_t time_ns)
{
    struct ibs_symptom symptom = ibs_symptom_of_evidence(&evidence);
    evidence.is_explained = ibs_symptom_cause(fabric, &symptom, time_ns) != NULL;
    evidence.severity = evidence.is_explained ? IBS_INFO : evidence.severity;
    ibs_cases_add(cases, &evidence);
}

void ibs_add_as_explained(const struct ibs_fabric *fabric, struct ibs_cases *cases, struct ibs_evidence evidence)
{
    add(fabric, cases, evidence, evidence.time_ns);
}

void ibs_symptoms_release(struct ibs_symptoms *symptoms)
{
    const struct ibs_event_stream *events = symptoms->events;
    for (const struct held *oldest; (oldest = g_queue_peek_head(&symptoms->held));) {
        struct ibs_symptom symptom = ibs_symptom_of_evidence(&oldest->evidence);
        if (events->clock.now_ns - oldest->since_ns < IBS_LONGEST_SYMPTOM_WAIT_NS &&
            ibs_symptom_is_undecided(events->fabric, &symptom, oldest->told_time_ns))
            return;
        add(events->fabric, events->cases, oldest->evidence, oldest->told_time_ns);
        g_free(g_queue_pop_head(&symptoms->held));
    }
}

void ibs_symptoms_add_evidence(const struct ibs_symptoms *symptoms, struct ibs_cases *cases)
{
    for (const GList *link = symptoms->held.head; link; link = link->next) {
        const struct held *held = link->data;
        add(symptoms->events->fabric, cases, held->evidence, held->told_time_ns);
    }
}
