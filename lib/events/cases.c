#include "lib/events/cases.h"

#include "lib/base/aging_table.h"
#include "lib/base/order.h"
#include "lib/base/text.h"

enum {
    NAMED_VARIANTS = 32 /* of one diagnosis */
};

struct tally_key {
    uint64_t case_index, subject_id;
};

/* What one subject has added to one case. */
struct tally {
    struct tally_key key;
    ibs_frame_id frame;
    uint64_t count, flags, sums[IBS_EVIDENCE_SUMS];
};

struct ibs_cases {
    GArray *list; /* struct ibs_case */
    struct ibs_aging_table tallies;
};

static struct ibs_case *case_at(const struct ibs_cases *cases, guint index)
{
    return &g_array_index(cases->list, struct ibs_case, index);
}

struct ibs_cases *ibs_cases_new(uint32_t most_subjects)
{
    struct ibs_cases *cases = g_new0(struct ibs_cases, 1);
    cases->list = g_array_new(FALSE, TRUE, sizeof(struct ibs_case));
    ibs_aging_init(&cases->tallies, sizeof(struct tally_key), sizeof(struct tally), most_subjects);
    return cases;
}

struct ibs_cases *ibs_cases_copy(const struct ibs_cases *cases)
{
    struct ibs_cases *copy = ibs_cases_new(cases->tallies.limit);
    g_array_append_vals(copy->list, cases->list->data, cases->list->len);
    for (guint i = 0; i < copy->list->len; i++)
        if (case_at(copy, i)->udp_ports)
            g_ptr_array_ref(case_at(copy, i)->udp_ports);
    return copy;
}

void ibs_cases_free(struct ibs_cases *cases)
{
    for (guint i = 0; i < cases->list->len; i++)
        g_clear_pointer(&case_at(cases, i)->udp_ports, g_ptr_array_unref);
    ibs_aging_clear(&cases->tallies);
    g_array_unref(cases->list);
    g_free(cases);
}

static guint index_of_case(struct ibs_cases *cases, const struct ibs_evidence *evidence)
{
    guint variants = 0;
    for (guint i = 0; i < cases->list->len; i++) {
        const struct ibs_evidence *total = &case_at(cases, i)->total;
        if (total->diagnosis != evidence->diagnosis || total->is_explained != evidence->is_explained)
            continue;
        if (total->variant == evidence->variant || total->variant == IBS_OTHER_VARIANTS)
            return i;
        variants++;
    }
    guint index = g_array_set_size(cases->list, cases->list->len + 1)->len - 1;
    struct ibs_evidence *total = &case_at(cases, index)->total;
    *total = ibs_evidence_of(evidence->diagnosis, &evidence->subject, 0, 0);
    total->variant = variants < NAMED_VARIANTS ? evidence->variant : IBS_OTHER_VARIANTS;
    total->severity = evidence->severity;
    total->is_explained = evidence->is_explained;
    return index;
}

static bool is_earlier(ibs_frame_id frame, ibs_frame_id than)
{
    return !than || (frame && frame < than);
}

static void add_to_total(struct ibs_evidence *total, const struct ibs_evidence *evidence)
{
    if (is_earlier(evidence->frame, total->frame)) {
        total->subject = evidence->subject;
        total->frame = evidence->frame;
        total->time_ns = evidence->time_ns;
        total->details = evidence->details;
        total->advice = total->variant == evidence->variant ? evidence->advice : total->advice;
        memcpy(total->facts, evidence->facts, sizeof total->facts);
    }
    total->count += evidence->count;
    total->flags |= evidence->flags;
    for (size_t i = 0; i < IBS_EVIDENCE_SUMS; i++)
        total->sums[i] += evidence->sums[i];
}

/* Returns the evidence with its subject's figures so far in place of its own. */
static struct ibs_evidence add_to_subject(struct ibs_cases *cases, guint index, const struct ibs_evidence *evidence)
{
    if (evidence->diagnosis->is_told_once) {
        case_at(cases, index)->subject_count++;
        return *evidence;
    }
    struct tally_key key = {index, ibs_subject_id(&evidence->subject)};
    struct tally *tally = ibs_aging_find(&cases->tallies, &key);
    if (tally) {
        ibs_aging_keep(&cases->tallies, tally);
    } else {
        if (ibs_aging_is_full(&cases->tallies))
            ibs_aging_remove(&cases->tallies, ibs_aging_oldest(&cases->tallies));
        tally = ibs_aging_add(&cases->tallies, &key, 0);
        case_at(cases, index)->subject_count++;
    }
    struct ibs_evidence total = *evidence;
    total.frame = tally->frame = is_earlier(evidence->frame, tally->frame) ? evidence->frame : tally->frame;
    total.count = tally->count += evidence->count;
    total.flags = tally->flags |= evidence->flags;
    for (size_t i = 0; i < IBS_EVIDENCE_SUMS; i++)
        total.sums[i] = tally->sums[i] += evidence->sums[i];
    return total;
}

static bool is_worse(const struct ibs_evidence *a, const struct ibs_evidence *b)
{
    uint64_t (*weigh)(const struct ibs_evidence *) = a->diagnosis->weigh;
    int order = weigh ? ibs_order(weigh(a), weigh(b)) : ibs_order(a->count, b->count);
    return order ? order > 0 : a->frame < b->frame;
}

/* Figures only grow, so a subject that falls off the list can come back only by passing the last. */
static void rank(struct ibs_case *whole, const struct ibs_evidence *total)
{
    uint64_t id = ibs_subject_id(&total->subject);
    if (whole->worst_count == IBS_FINDING_SUBJECTS && is_worse(&whole->worst[IBS_FINDING_SUBJECTS - 1], total))
        return;
    size_t at = 0;
    while (at < whole->worst_count && ibs_subject_id(&whole->worst[at].subject) != id)
        at++;
    at = MIN(at, (size_t)IBS_FINDING_SUBJECTS - 1);
    whole->worst_count = MAX(whole->worst_count, at + 1);
    for (; at > 0 && is_worse(total, &whole->worst[at - 1]); at--)
        whole->worst[at] = whole->worst[at - 1];
    whole->worst[at] = *total;
}

static void add_udp_port(struct ibs_case *whole, int32_t port)
{
    if (!whole->udp_ports)
        whole->udp_ports = g_ptr_array_new();
    GPtrArray *ports = whole->udp_ports;
    guint at = 0;
    while (at < ports->len && GPOINTER_TO_INT(ports->pdata[at]) < port)
        at++;
    if (at == ports->len || GPOINTER_TO_INT(ports->pdata[at]) != port)
        g_ptr_array_insert(ports, (int)at, GINT_TO_POINTER(port));
}

void ibs_cases_add(struct ibs_cases *cases, const struct ibs_evidence *evidence)
{
    guint index = index_of_case(cases, evidence);
    struct ibs_case *whole = case_at(cases, index);
    whole->total.severity = MAX(whole->total.severity, evidence->severity);
    if (evidence->role == IBS_ESCALATION)
        return;
    add_to_total(&whole->total, evidence);
    if (evidence->subject.kind == IBS_ABOUT_CAPTURE)
        return;
    if (evidence->diagnosis->lists_udp_ports)
        add_udp_port(whole, evidence->subject.qp.udp_source_port);
    struct ibs_evidence of_subject = add_to_subject(cases, index, evidence);
    rank(whole, &of_subject);
}

void ibs_cases_rename(struct ibs_cases *cases, const struct ibs_subject *subject)
{
    uint64_t id = ibs_subject_id(subject);
    for (guint i = 0; i < cases->list->len; i++) {
        struct ibs_case *whole = case_at(cases, i);
        for (struct ibs_evidence *worst = whole->worst; worst < whole->worst + whole->worst_count; worst++)
            if (worst->subject.kind == subject->kind && ibs_subject_id(&worst->subject) == id)
                worst->subject = *subject;
    }
}

static char *message_of(const struct ibs_case *whole, bool filtered)
{
    const struct ibs_diagnosis *diagnosis = whole->total.diagnosis;
    GString *text = g_string_new(NULL);
    if (diagnosis->sum_up) {
        diagnosis->sum_up(text, whole);
    } else {
        if (whole->total.subject.kind == IBS_ABOUT_QP) {
            ibs_append_count(g_string_append(text, "On "), whole->subject_count, "QP");
            ibs_append(text, ": ");
        }
        diagnosis->tell(text, &whole->total);
    }
    if (filtered && diagnosis->if_filtered)
        g_string_append_printf(text, ". %s", diagnosis->if_filtered);
    return g_string_free(text, FALSE);
}

static struct ibs_finding *finding_of(const struct ibs_case *whole, bool filtered)
{
    const struct ibs_evidence *total = &whole->total;
    struct ibs_finding finding = {
        .kind = total->diagnosis->kind,
        .severity = total->severity,
        .frame = total->frame,
        .count = total->count,
        .message = message_of(whole, filtered),
        .advice = total->is_explained ? "Another finding has its cause: act on that one." : total->advice,
        .subjects = g_ptr_array_new_with_free_func(g_free),
        .about = g_array_new(FALSE, FALSE, sizeof(struct ibs_subject)),
        .subject_count = whole->subject_count,
        .udp_source_ports = whole->udp_ports ? g_ptr_array_copy(whole->udp_ports, NULL, NULL) : NULL};
    for (size_t i = 0; i < whole->worst_count; i++) {
        GString *text = g_string_new(NULL);
        if (total->diagnosis->name_subject)
            total->diagnosis->name_subject(text, &whole->worst[i]);
        else
            ibs_append_subject(text, &whole->worst[i].subject);
        /* The message has the figures of a lone QP already. */
        if ((whole->subject_count > 1 || total->subject.kind != IBS_ABOUT_QP) && !total->diagnosis->lists_bare_subjects)
            total->diagnosis->tell(g_string_append(text, ": "), &whole->worst[i]);
        g_array_append_val(finding.about, whole->worst[i].subject);
        g_ptr_array_add(finding.subjects, g_string_free(text, FALSE));
    }
    return g_memdup2(&finding, sizeof finding);
}

GPtrArray *ibs_cases_findings(const struct ibs_cases *cases, bool filtered)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(ibs_finding_free);
    for (guint i = 0; i < cases->list->len; i++)
        if (case_at(cases, i)->total.count >= case_at(cases, i)->total.diagnosis->least_count)
            g_ptr_array_add(findings, finding_of(case_at(cases, i), filtered));
    g_ptr_array_sort(findings, ibs_finding_order);
    return findings;
}
