/* RNR NAKs: the receiver has no buffer posted, or waits for a page of its memory. */
#include "lib/analysis/qp/runs.h"
#include "lib/analysis/qp/setback.h"
#include "lib/base/text.h"

/* The one fact: the subject is the QP that sent the NAKs, since its requester is unknown. */
enum {
    OF_RESPONDER
};

enum flag {
    REQUEST_IN_VIEW = 1 << 0
};

static void append_receiver(GString *text, const struct ibs_evidence *evidence)
{
    bool is_sender = evidence->facts[OF_RESPONDER];
    int32_t qpn = is_sender ? evidence->subject.qp.qpn : (int32_t)evidence->subject.qp.peer_qpn;
    ibs_append_address(text, is_sender ? &evidence->subject.qp.address : &evidence->subject.qp.peer_address);
    if (qpn != IBS_UNKNOWN)
        ibs_append_hex(g_string_append(text, " QP "), (uint64_t)qpn, 1);
}

static void append_naks(GString *text, const struct ibs_evidence *figures, const struct ibs_evidence *receiver,
                        const char *others)
{
    bool is_stall = figures->diagnosis->kind == IBS_FINDING_RNR_STALL;
    ibs_append_count(text, figures->count, "RNR NAK");
    ibs_append(text, is_stall ? " for want of a posted receive at " : " for requests that take no receive, from ");
    append_receiver(text, receiver);
    ibs_append(text, others);
    ibs_append_time_lost(text, figures);
    if (is_stall && !(figures->flags & REQUEST_IN_VIEW))
        ibs_append(text, "; the requests are not in view, so it may wait for a page of its memory instead");
}

static void tell_naks(GString *text, const struct ibs_evidence *evidence)
{
    append_naks(text, evidence, evidence, "");
}

static void sum_up(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(g_string_append(text, "On "), whole->subject_count, "QP");
    append_naks(g_string_append(text, ": "), &whole->total, &whole->worst[0],
                whole->subject_count > 1 ? " and others" : "");
}

static const struct ibs_diagnosis not_ready = {IBS_FINDING_RNR_STALL, tell_naks, .sum_up = sum_up};
static const struct ibs_diagnosis page_fault = {IBS_FINDING_PAGE_FAULT_STALL, tell_naks, .sum_up = sum_up};

void ibs_rnr_note_nak(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *request,
                      bool of_responder)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    /* A WRITE takes a receive only with immediate data, which is in its last packet. */
    if (request && (request->kind != IBS_WRITE || request->flags & IBS_RUN_ENDS))
        faults->rnr.is_page_fault = !ibs_message_takes_receive(request->kind);
    else if (request && !faults->rnr.told_stall)
        faults->rnr.is_page_fault = !ibs_tally_of(&flow->retired.messages, IBS_WRITE_IMM).count;
    *(faults->rnr.is_page_fault ? &faults->rnr.told_page_fault : &faults->rnr.told_stall) = true;
    faults->rnr.time_ns = step->digest->time_ns;
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, faults->rnr.is_page_fault ? &page_fault : &not_ready);
    evidence.facts[OF_RESPONDER] = faults->rnr.told_of_responder = of_responder;
    evidence.flags = request ? REQUEST_IN_VIEW : 0;
    ibs_step_tell(step, &evidence);
}

void ibs_rnr_note_wait(struct ibs_flow *flow, uint64_t waited_ns)
{
    struct ibs_flow_faults *faults = flow->faults;
    faults->counters.rnr_wait_ns += waited_ns;
    faults->rnr.page_fault_ns += faults->rnr.is_page_fault ? waited_ns : 0;
}

static void tell_wait(struct ibs_flow *flow, struct ibs_qp_context *context, const struct ibs_diagnosis *diagnosis,
                      uint64_t waited_ns)
{
    struct ibs_evidence evidence = ibs_flow_evidence(flow, diagnosis, 0, 0);
    evidence.role = IBS_ADDENDUM;
    evidence.sums[IBS_SUM_LOST_NS] = waited_ns;
    evidence.facts[OF_RESPONDER] = flow->faults->rnr.told_of_responder;
    ibs_stream_tell_evidence(context->events, &evidence);
}

void ibs_rnr_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    const struct ibs_flow_faults *faults = flow->faults;
    if (faults->rnr.told_stall)
        tell_wait(flow, context, &not_ready, faults->counters.rnr_wait_ns - faults->rnr.page_fault_ns);
    if (faults->rnr.told_page_fault)
        tell_wait(flow, context, &page_fault, faults->rnr.page_fault_ns);
}
