/* Folds the troubles of all flows into one finding for each kind and cause. */
#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/sequence.h"
#include "lib/text/text.h"

/* Congestion control marks a few packets in a healthy fabric. */
enum {
    HEAVY_CONGESTION_SIGNALS = 100,
    HEAVY_CONGESTION_PERCENT = 5
};
enum {
    PACKETS_THAT_SHOW_ONE_DIRECTION = 4,
    SUMS = 7,
    MOST_CAUSES = IBS_VIOLATIONS
};

/* What one flow, or all of them, adds to a finding. */
struct evidence {
    uint64_t count;
    uint64_t sums[SUMS];
    unsigned cause;
    ibs_frame_id frame;
};

struct case_file {
    struct evidence total;
    uint64_t flows;
    bool is_grave;
    struct suspect {
        const struct ibs_flow *flow;
        struct evidence evidence;
    } worst[IBS_FINDING_SUBJECTS];
};

/* `weigh` leaves the count 0 where the flow has no such trouble. `tell` words the evidence of one flow or of all. */
struct diagnosis {
    enum ibs_finding_kind kind;
    void (*weigh)(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence);
    void (*tell)(GString *text, const struct evidence *evidence);
};

/* Adds "3 things" to a list, unless there are none. */
static void list_count(GString *text, size_t start, uint64_t count, const char *noun, const char *rest)
{
    if (!count)
        return;
    ibs_append(text, text->len > start ? ", " : "");
    ibs_append_count(text, count, noun);
    ibs_append(text, rest);
}

static void list_time_lost(GString *text, uint64_t lost_ns)
{
    if (!lost_ns)
        return;
    ibs_append(text, ", ");
    ibs_append_duration(text, (int64_t)MIN(lost_ns, (uint64_t)INT64_MAX));
    ibs_append(text, " lost");
}

enum {
    RESENT,
    LOSS_NAKS,
    AFTER_NAK,
    AFTER_TIMEOUT,
    AFTER_UNKNOWN,
    RETRY_NS,
    UNSEEN_REPLIES
};

static void weigh_loss(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    (void)kind;
    const struct ibs_trouble *trouble = flow->trouble;
    /* Resends to a silent peer have a finding of their own. */
    const struct ibs_losses *losses = ibs_retry_is_unanswered(flow) ? &trouble->stall.before : &trouble->losses;
    evidence->count = losses->packets ? losses->packets : trouble->loss_naks;
    evidence->sums[RESENT] = losses->packets;
    evidence->sums[UNSEEN_REPLIES] = losses->packets && !flow->path->reverse->has_responses;
    evidence->sums[LOSS_NAKS] = trouble->loss_naks;
    evidence->sums[AFTER_NAK] = losses->rounds[IBS_CAUSE_NAK];
    evidence->sums[AFTER_TIMEOUT] = losses->rounds[IBS_CAUSE_TIMEOUT];
    evidence->sums[AFTER_UNKNOWN] = losses->rounds[IBS_CAUSE_UNKNOWN];
    evidence->sums[RETRY_NS] = losses->retry_ns;
}

static void tell_loss(GString *text, const struct evidence *evidence)
{
    const uint64_t *sums = evidence->sums;
    size_t start = text->len;
    list_count(text, start, sums[LOSS_NAKS], "sequence NAK", "");
    list_count(text, start, sums[RESENT], "packet", " resent");
    if (sums[RESENT]) {
        ibs_append(text, " (");
        start = text->len;
        list_count(text, start, sums[AFTER_NAK], "round", " after a NAK");
        list_count(text, start, sums[AFTER_TIMEOUT], "round", " after a timeout");
        list_count(text, start, sums[AFTER_UNKNOWN], "round", " with no cause in view");
        ibs_append(text, ")");
    }
    list_time_lost(text, sums[RETRY_NS]);
    if (sums[UNSEEN_REPLIES])
        ibs_append(text, "; with no replies in view, RNR NAKs cannot be ruled out");
}

static void weigh_capture_loss(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    (void)kind;
    struct ibs_ledger ledger;
    struct ibs_ledger_faults faults;
    ibs_runs_preview(flow, &ledger, &faults);
    /* A requester that misses a response asks again. One that never did, and went on, got them all. */
    bool went_on = !flow->trouble->retransmitted && flow->flags & IBS_FLOW_ANSWERED;
    evidence->sums[0] = faults.missed;
    evidence->sums[1] = went_on ? flow->trouble->skipped_responses : 0;
    evidence->count = evidence->sums[0] + evidence->sums[1];
}

static void tell_capture_loss(GString *text, const struct evidence *evidence)
{
    size_t start = text->len;
    list_count(text, start, evidence->sums[0], "request PSN", " acknowledged but never captured");
    list_count(text, start, evidence->sums[1], "READ response", " missing and not asked for again");
}

static void weigh_rnr(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    (void)kind;
    evidence->count = flow->trouble->rnr_naks_suffered;
    evidence->sums[0] = flow->trouble->rnr_wait_ns;
}

static void tell_rnr(GString *text, const struct evidence *evidence)
{
    ibs_append_count(text, evidence->count, "RNR NAK");
    ibs_append(text, " for want of a posted receive");
    list_time_lost(text, evidence->sums[0]);
}

static void weigh_refusal(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    evidence->count = flow->trouble->first_frames[kind] ? flow->trouble->refusals : 0;
    if (kind != IBS_FINDING_ATOMIC_REFUSED)
        return;
    bool disproved = flow->trouble->refusal == IBS_REFUSAL_UNSUPPORTED && flow->path->reverse->answered_atomic;
    evidence->cause = disproved ? IBS_REFUSAL_OTHER : flow->trouble->refusal;
}

static void tell_refusal(GString *text, const struct evidence *evidence)
{
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, ", after which a QP is in the error state");
}

static void tell_atomic_refusal(GString *text, const struct evidence *evidence)
{
    static const char *const reasons[IBS_REFUSALS] = {
        [IBS_REFUSAL_UNSUPPORTED] = "the address is aligned, so the responder probably does not support atomics",
        [IBS_REFUSAL_MISALIGNED] = "the address is misaligned: it must be a multiple of 8",
        [IBS_REFUSAL_NO_RESOURCES] = "the responder connected with zero responder resources",
        [IBS_REFUSAL_OTHER] =
            "the responder answered other atomics, so this QP forbids them or has too many outstanding",
    };
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, "; ");
    ibs_append(text, reasons[evidence->cause]);
}

static void weigh_violations(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    (void)kind;
    evidence->count = flow->trouble->violations;
    evidence->cause = flow->trouble->first_violation;
}

static void tell_violations(GString *text, const struct evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, evidence->count > 1 ? "; in the first, " : " in which ");
    ibs_append(text, ibs_violation_text((enum ibs_violation)evidence->cause));
}

static void weigh_silence(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    if (!ibs_retry_is_unanswered(flow) || ibs_retry_silence_kind(flow) != kind)
        return;
    evidence->count = flow->trouble->stall.sends;
    evidence->frame = flow->trouble->stall.frame;
    evidence->sums[0] = flow->trouble->losses.retry_ns - flow->trouble->stall.before.retry_ns;
    evidence->sums[1] = 1;
}

static void tell_silence(GString *text, const struct evidence *evidence)
{
    ibs_append_count(text, evidence->count, "send");
    ibs_append(text, evidence->sums[1] > 1 ? " in all, of one PSN on each, with no reply" : " of one PSN with no reply");
    list_time_lost(text, evidence->sums[0]);
    ibs_append(text, "; the requester ends with \"retry exceeded\"");
}

static void weigh_congestion(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    (void)kind;
    const struct ibs_trouble *trouble = flow->trouble;
    *evidence = (struct evidence){.count = trouble->ecn + trouble->cnps + trouble->fecn + trouble->becn,
                                  .sums = {trouble->ecn, trouble->cnps, trouble->fecn, trouble->becn, flow->packets}};
}

static void tell_congestion(GString *text, const struct evidence *evidence)
{
    size_t start = text->len;
    list_count(text, start, evidence->sums[0], "ECN mark", "");
    list_count(text, start, evidence->sums[1], "CNP", "");
    list_count(text, start, evidence->sums[2], "FECN", "");
    list_count(text, start, evidence->sums[3], "BECN", "");
    ibs_append(text, " in ");
    ibs_append_count(text, evidence->sums[4], "packet");
}

static bool is_heavy_congestion(const struct evidence *evidence)
{
    uint64_t marks = evidence->sums[0] + evidence->sums[2];
    return marks >= HEAVY_CONGESTION_SIGNALS && marks * 100 >= evidence->sums[4] * HEAVY_CONGESTION_PERCENT;
}

static void weigh_plain(const struct ibs_flow *flow, enum ibs_finding_kind kind, struct evidence *evidence)
{
    const struct ibs_trouble *trouble = flow->trouble;
    evidence->cause = kind;
    evidence->sums[0] = flow->packets;
    if (kind == IBS_FINDING_REORDERING)
        evidence->count = trouble->reordered;
    else if (kind == IBS_FINDING_DUPLICATE_PACKETS)
        evidence->count = trouble->copies;
    else if (kind == IBS_FINDING_BAD_CRC)
        evidence->count = trouble->bad_crc;
    else
        evidence->count = trouble->atomics_answered;
}

static void tell_plain(GString *text, const struct evidence *evidence)
{
    static const char *const rests[IBS_FINDING_KINDS] = {
        [IBS_FINDING_REORDERING] = " came after a later one, with nothing lost",
        [IBS_FINDING_DUPLICATE_PACKETS] = " recorded again and counted once",
        [IBS_FINDING_BAD_CRC] = " with a wrong ICRC or VCRC",
        [IBS_FINDING_ATOMICS_SUPPORTED] = " answered an atomic operation",
    };
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, rests[evidence->cause]);
    if (evidence->cause == IBS_FINDING_BAD_CRC) {
        ibs_append(text, ", of ");
        ibs_append_decimal(text, evidence->sums[0]);
    }
}

static void weigh_one_direction(const struct ibs_flow *flow, struct evidence *evidence)
{
    const struct ibs_path *back = flow->path->reverse;
    bool lacks_replies = flow->flags & IBS_FLOW_REQUESTED && !back->has_responses && !ibs_retry_is_unanswered(flow);
    bool lacks_requests = flow->flags & IBS_FLOW_RESPONDED && !back->has_requests;
    if (ibs_is_reliable_connection(flow->transport) && (lacks_replies || lacks_requests))
        *evidence = (struct evidence){.count = flow->packets, .frame = flow->first_frame};
}

static void tell_one_direction(GString *text, const struct evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with nothing of the other side, so its NAKs and latency are unknown");
}

static const struct diagnosis diagnoses[] = {
    {IBS_FINDING_PACKET_LOSS, weigh_loss, tell_loss},
    {IBS_FINDING_CAPTURE_LOSS, weigh_capture_loss, tell_capture_loss},
    {IBS_FINDING_RNR_STALL, weigh_rnr, tell_rnr},
    {IBS_FINDING_REMOTE_ACCESS_ERROR, weigh_refusal, tell_refusal},
    {IBS_FINDING_REMOTE_OPERATIONAL_ERROR, weigh_refusal, tell_refusal},
    {IBS_FINDING_INVALID_REQUEST, weigh_refusal, tell_refusal},
    {IBS_FINDING_ATOMIC_REFUSED, weigh_refusal, tell_atomic_refusal},
    {IBS_FINDING_PROTOCOL_VIOLATION, weigh_violations, tell_violations},
    {IBS_FINDING_PEER_NEVER_ANSWERED, weigh_silence, tell_silence},
    {IBS_FINDING_PEER_STOPPED_ANSWERING, weigh_silence, tell_silence},
    {IBS_FINDING_CONGESTION, weigh_congestion, tell_congestion},
    {IBS_FINDING_REORDERING, weigh_plain, tell_plain},
    {IBS_FINDING_DUPLICATE_PACKETS, weigh_plain, tell_plain},
    {IBS_FINDING_BAD_CRC, weigh_plain, tell_plain},
    {IBS_FINDING_ATOMICS_SUPPORTED, weigh_plain, tell_plain},
    {IBS_FINDING_ONE_DIRECTION_ONLY, NULL, tell_one_direction},
};

static void enter(struct case_file *file, const struct ibs_flow *flow, const struct evidence *evidence)
{
    struct evidence *total = &file->total;
    total->count += evidence->count;
    total->cause = evidence->cause;
    for (size_t i = 0; i < SUMS; i++)
        total->sums[i] += evidence->sums[i];
    if (evidence->frame && (!total->frame || evidence->frame < total->frame))
        total->frame = evidence->frame;

    size_t at = MIN(file->flows, (uint64_t)IBS_FINDING_SUBJECTS);
    file->flows++;
    for (; at > 0 && file->worst[at - 1].evidence.count < evidence->count; at--)
        if (at < IBS_FINDING_SUBJECTS)
            file->worst[at] = file->worst[at - 1];
    if (at < IBS_FINDING_SUBJECTS)
        file->worst[at] = (struct suspect){flow, *evidence};
}

static void examine(const struct ibs_flow *flow, struct case_file (*files)[MOST_CAUSES])
{
    for (size_t i = 0; i < G_N_ELEMENTS(diagnoses); i++) {
        const struct diagnosis *diagnosis = &diagnoses[i];
        if (diagnosis->weigh && !flow->trouble)
            continue;
        struct evidence evidence = {0};
        if (diagnosis->weigh)
            diagnosis->weigh(flow, diagnosis->kind, &evidence);
        else
            weigh_one_direction(flow, &evidence);
        if (!evidence.count)
            continue;
        if (!evidence.frame)
            evidence.frame = flow->trouble->first_frames[diagnosis->kind];
        struct case_file *file = &files[i][diagnosis->weigh == weigh_plain ? 0 : evidence.cause];
        file->is_grave |= diagnosis->kind == IBS_FINDING_CONGESTION && is_heavy_congestion(&evidence);
        enter(file, flow, &evidence);
    }
}

static void report(const struct diagnosis *diagnosis, const struct case_file *file, bool filtered, GPtrArray *findings)
{
    enum ibs_finding_kind kind = diagnosis->kind;
    g_autoptr(GString) text = g_string_new("On ");
    ibs_append_count(text, file->flows, "QP");
    ibs_append(text, ": ");
    diagnosis->tell(text, &file->total);
    if (filtered && (kind == IBS_FINDING_PACKET_LOSS || kind == IBS_FINDING_CAPTURE_LOSS ||
                     kind == IBS_FINDING_ONE_DIRECTION_ONLY || kind == IBS_FINDING_PEER_NEVER_ANSWERED ||
                     kind == IBS_FINDING_PEER_STOPPED_ANSWERING))
        ibs_append(text, ". The BPF filter dropped packets first, and may be the cause");
    struct ibs_finding *finding =
        ibs_findings_add(findings, kind, file->total.frame, file->total.count, "%s", text->str);

    for (size_t i = 0; i < MIN(file->flows, (uint64_t)IBS_FINDING_SUBJECTS); i++) {
        const struct suspect *suspect = &file->worst[i];
        g_string_truncate(text, 0);
        ibs_append_flow(text, suspect->flow);
        if (file->flows > 1) {
            ibs_append(text, ": ");
            diagnosis->tell(text, &suspect->evidence);
        }
        ibs_finding_add_subject(finding, "%s", text->str);
    }
    if (file->is_grave)
        finding->severity = IBS_WARNING;
    finding->subject_count = file->flows;
}

void ibs_qps_findings(const struct ibs_qps *qps, const struct ibs_analysis_options *options, GPtrArray *findings)
{
    struct case_file(*files)[MOST_CAUSES] = g_malloc0_n(G_N_ELEMENTS(diagnoses), sizeof *files);
    for (uint32_t id = 1; id <= qps->table.last_id; id++)
        if (ibs_flow_table_at(&qps->table, id)->packets)
            examine(ibs_flow_table_at(&qps->table, id), files);

    for (size_t i = 0; i < G_N_ELEMENTS(diagnoses); i++) {
        uint64_t least = diagnoses[i].kind == IBS_FINDING_ONE_DIRECTION_ONLY ? PACKETS_THAT_SHOW_ONE_DIRECTION : 1;
        for (size_t cause = 0; cause < MOST_CAUSES; cause++)
            if (files[i][cause].total.count >= least)
                report(&diagnoses[i], &files[i][cause], options->filtered, findings);
    }
    g_free(files);
}
