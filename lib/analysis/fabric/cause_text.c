/* The causes in words, for alerts and for findings. */
#include "lib/analysis/fabric/model.h"
#include "lib/base/text.h"

enum {
    NAMED_IN_MESSAGE = 3
};

/* Of an inferred cause, the ports are known only where its subject has one. */
static void append_link(GString *text, const struct ibs_cause *cause, const struct ibs_cause_link *link)
{
    const struct ibs_port *peer = link->peer || !link->port ? link->peer : link->port->peer;
    if (cause->subject.port.number == IBS_NO_PORT || !link->port) {
        ibs_append_subject(text, &cause->subject);
        if (peer)
            g_string_append_printf(text, " to %s", peer->node->name);
        return;
    }
    ibs_append_port(text, link->port);
    if (peer)
        ibs_append_far_end(g_string_append(text, " to "), peer);
}

void ibs_append_cause_place(GString *text, const struct ibs_cause *cause)
{
    if (cause->kind == IBS_FINDING_HOSTS_DOWN)
        ibs_append_host_list(text, cause->hosts);
    else if (cause->kind == IBS_FINDING_SWITCH_DOWN || !cause->links->len)
        ibs_append_subject(text, &cause->subject);
    else
        append_link(text, cause, ibs_cause_link(cause, 0));
}

static void append_dead_switch(GString *text, const struct ibs_cause *cause)
{
    ibs_append(text, "the switch is gone, with all its links");
    if (!cause->hosts->len) {
        ibs_append(text, "; no host depends on it alone");
        return;
    }
    ibs_append_count(g_string_append(text, ", which cuts off "), ibs_count_hosts(cause->hosts), "host");
    ibs_append_host_list(g_string_append(text, ": "), cause->hosts);
}

static void append_hosts(GString *text, const struct ibs_cause *cause)
{
    guint hosts = ibs_count_hosts(cause->hosts);
    ibs_append_count(text, hosts, "host");
    if (cause->hosts->len >= cause->links->len || !ibs_cause_stands(cause))
        ibs_append(text, hosts == 1 ? " went down, on several links" : " went down together");
    else
        g_string_append_printf(text, " %s still down, after %u links went down together", hosts == 1 ? "is" : "are",
                               cause->count);
}

static void append_recabling(GString *text, const struct ibs_cause *cause)
{
    for (guint i = 0; i < MIN(cause->links->len, NAMED_IN_MESSAGE); i++) {
        const struct ibs_cause_link *link = ibs_cause_link(cause, i);
        if (i) {
            ibs_append_port(g_string_append(text, "; "), link->port);
            ibs_append_far_end(g_string_append(text, " leads to "), link->peer);
        }
        ibs_append_port(g_string_append(text, i ? ", no longer to " : "the port used to lead to "), link->former);
    }
    if (cause->count > NAMED_IN_MESSAGE)
        g_string_append_printf(text, "; and %u more", cause->count - NAMED_IN_MESSAGE);
}

static void append_figure(GString *text, const char *format, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    ibs_append(text, g_ascii_formatd(digits, sizeof digits, format, number));
}

static void append_errors(GString *text, const struct ibs_cause *cause)
{
    const char *separator = "error counters rose: ";
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++) {
        if (!cause->errors.risen[i])
            continue;
        g_string_append_printf(text, "%s%s +%u", separator, ibs_error_counter_name(i), cause->errors.risen[i]);
        separator = ", ";
    }
    double rate = ibs_cause_errors_per_second(cause);
    if (rate > 0) {
        ibs_append_duration(g_string_append(text, " in "), cause->errors.interval_ns);
        append_figure(g_string_append(text, ", "), rate < 100 ? "%.3g" : "%.0f", rate);
        ibs_append(text, " a second");
    }
    if (ibs_cause_bit_error_rate(cause) > 0)
        append_figure(g_string_append(text, ", a bit error rate of at least "), "%.1e",
                      ibs_cause_bit_error_rate(cause));
    if (cause->errors.is_saturated)
        ibs_append(text, "; a counter has reached its top, and shows no more until it is reset");
}

static void append_what_happened(GString *text, const struct ibs_cause *cause)
{
    bool knows_port = cause->subject.port.number != IBS_NO_PORT;
    switch (cause->kind) {
    case IBS_FINDING_SWITCH_DOWN:
        append_dead_switch(text, cause);
        break;
    case IBS_FINDING_HOSTS_DOWN:
        append_hosts(text, cause);
        break;
    case IBS_FINDING_LINK_DOWN:
        ibs_append(text, knows_port ? "the link went down" : "a link went down");
        break;
    case IBS_FINDING_LINK_BOUNCED:
        ibs_append(text, "the link went down and came back");
        break;
    case IBS_FINDING_LINK_FLAP:
        g_string_append_printf(text, "%s link keeps going down and up, %u times so far", knows_port ? "the" : "a",
                               cause->count);
        break;
    case IBS_FINDING_LINK_DEGRADED:
        ibs_append_rate(g_string_append(text, "the link runs at "), cause->rate);
        ibs_append_rate(g_string_append(text, ", no longer at "), cause->usual_rate);
        break;
    case IBS_FINDING_RECABLED:
        append_recabling(text, cause);
        break;
    default:
        append_errors(text, cause);
    }
    if (cause->is_inferred)
        ibs_append(text, ", going by the traps alone");
}

static const char *ending_of(const struct ibs_cause *cause)
{
    static const char *const endings[IBS_FINDING_KINDS] = {
        [IBS_FINDING_SWITCH_DOWN] = "the switch is back",
        [IBS_FINDING_HOSTS_DOWN] = "all are back",
        [IBS_FINDING_LINK_DOWN] = "the link is up again",
        [IBS_FINDING_LINK_FLAP] = "the link has stopped flapping",
        [IBS_FINDING_LINK_DEGRADED] = "the link is at its old rate again",
        [IBS_FINDING_COUNTER_ERRORS] = "no more errors were counted",
    };
    if (cause->state == IBS_CAUSE_ABSORBED)
        return "another cause now stands for this";
    return cause->state == IBS_CAUSE_REPLACED ? "the cabling has changed" : endings[cause->kind];
}

void ibs_append_cause(GString *text, const struct ibs_cause *cause)
{
    if (ibs_cause_stands(cause) || !ending_of(cause))
        append_what_happened(text, cause);
    else
        ibs_append(text, ending_of(cause));
}

void ibs_append_cause_story(GString *text, const struct ibs_cause *cause)
{
    append_what_happened(text, cause);
    if (cause->round > 1)
        g_string_append_printf(text, " (the last of %u times)", cause->round);
    if (!ibs_cause_stands(cause) && ending_of(cause)) {
        bool took_time = cause->ended_ns > cause->began_ns;
        if (took_time)
            ibs_append_duration(g_string_append(text, "; after "), cause->ended_ns - cause->began_ns);
        g_string_append_printf(text, "%s %s", took_time ? "," : ";", ending_of(cause));
    }
}

static void tell(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_cause_story(text, evidence->details);
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    for (size_t i = 0; i < MIN(whole->worst_count, (size_t)NAMED_IN_MESSAGE); i++) {
        ibs_append_cause_place(g_string_append(text, i ? ". " : ""), whole->worst[i].details);
        tell(g_string_append(text, ": "), &whole->worst[i]);
    }
    if (whole->subject_count > NAMED_IN_MESSAGE)
        g_string_append_printf(text, ". And %" G_GUINT64_FORMAT " more", whole->subject_count - NAMED_IN_MESSAGE);
}

static void name_place(GString *text, const struct ibs_evidence *total)
{
    ibs_append_cause_place(text, total->details);
}

const struct ibs_diagnosis *ibs_cause_diagnosis(enum ibs_finding_kind kind)
{
#define DIAGNOSIS(KIND) \
    [IBS_FINDING_##KIND - IBS_FIRST_CAUSE] = { \
        IBS_FINDING_##KIND, \
        tell, \
        sum_up, \
        name_place, \
        .lists_bare_subjects = true \
    }
    static const struct ibs_diagnosis diagnoses[] = {
        DIAGNOSIS(SWITCH_DOWN), DIAGNOSIS(HOSTS_DOWN),    DIAGNOSIS(LINK_DOWN), DIAGNOSIS(LINK_BOUNCED),
        DIAGNOSIS(LINK_FLAP),   DIAGNOSIS(LINK_DEGRADED), DIAGNOSIS(RECABLED),  DIAGNOSIS(COUNTER_ERRORS),
    };
    return &diagnoses[kind - IBS_FIRST_CAUSE];
}
