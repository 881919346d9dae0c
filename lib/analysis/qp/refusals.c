/* Requests that a responder refused for good, and the atomics that it did not refuse. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum atomic_reason {
    UNSUPPORTED,
    MISALIGNED,
    NO_RESOURCES,
    ONLY_THIS_QP
};

static void tell_refusal(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, ", after which a QP is in the error state");
}

static void tell_atomic_refusal(GString *text, const struct ibs_evidence *evidence)
{
    static const char *const reasons[] = {
        [UNSUPPORTED] = "the address is aligned, so the responder probably does not support atomics",
        [MISALIGNED] = "the address is misaligned: it must be a multiple of 8",
        [NO_RESOURCES] = "the responder connected with zero responder resources",
        [ONLY_THIS_QP] = "the responder answered other atomics, so this QP forbids them or has too many outstanding",
    };
    ibs_append_count(text, evidence->count, "fatal NAK");
    ibs_append(text, "; ");
    ibs_append(text, reasons[evidence->variant]);
}

static void tell_atomics(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " answered an atomic operation");
}

static const struct ibs_diagnosis invalid_request = {IBS_FINDING_INVALID_REQUEST, .tell = tell_refusal};
static const struct ibs_diagnosis access_error = {IBS_FINDING_REMOTE_ACCESS_ERROR, .tell = tell_refusal};
static const struct ibs_diagnosis operational_error = {IBS_FINDING_REMOTE_OPERATIONAL_ERROR, .tell = tell_refusal};
static const struct ibs_diagnosis atomic_refused = {IBS_FINDING_ATOMIC_REFUSED, .tell = tell_atomic_refusal};
static const struct ibs_diagnosis atomics_supported = {IBS_FINDING_ATOMICS_SUPPORTED, .tell = tell_atomics};

static enum atomic_reason reason_for(const struct ibs_flow *requester, const struct ibs_run *atomic)
{
    if (atomic->flags & IBS_RUN_MISALIGNED)
        return MISALIGNED;
    if (requester->peer->flags & IBS_FLOW_NO_RESPONDER_RESOURCES)
        return NO_RESOURCES;
    return requester->path->reverse->answered_atomic ? ONLY_THIS_QP : UNSUPPORTED;
}

void ibs_refusal_note(struct ibs_flow *flow, const struct ibs_step *step, const struct ibs_run *request,
                      enum ibs_nak_code code)
{
    static const struct ibs_diagnosis *const by_code[IBS_NAK_CODES] = {
        [IBS_NAK_INVALID_REQUEST] = &invalid_request,
        [IBS_NAK_REMOTE_ACCESS] = &access_error,
        [IBS_NAK_REMOTE_OPERATIONAL] = &operational_error,
        [IBS_NAK_INVALID_RD_REQUEST] = &invalid_request,
    };
    bool of_atomic =
        code == IBS_NAK_INVALID_REQUEST && request && (request->kind == IBS_FETCH_ADD || request->kind == IBS_CMP_SWAP);
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, of_atomic ? &atomic_refused : by_code[code]);
    evidence.variant = of_atomic ? reason_for(flow, request) : 0;
    ibs_step_tell(step, &evidence);
}

void ibs_refusal_count_alone(struct ibs_flow *responder, const struct ibs_step *step)
{
    const struct ibs_digest *digest = step->digest;
    const struct ibs_opcode *opcode = &ibs_opcodes[digest->opcode];
    /* Of DC's replies, only a bare ACK is sure to have its AETH where it is read. */
    if (opcode->transport == IBS_DC ? digest->opcode != IBS_DC_ACK || digest->payload_length
                                    : !opcode->offsets[IBS_AETH])
        return;
    enum ibs_nak_code code = (enum ibs_nak_code)ibs_syndrome_value(digest->word);
    if (ibs_syndrome_kind(digest->word) == IBS_AETH_RNR_NAK) {
        step->verdict->marks |= IBS_MARK_RNR_NAK;
        ibs_flow_faults(responder)->counters.rnr_naks_sent++;
    } else if (ibs_syndrome_kind(digest->word) == IBS_AETH_NAK && code < IBS_NAK_CODES) {
        step->verdict->marks |= IBS_MARK_NAK;
        ibs_flow_faults(responder)->counters.naks_sent[code]++;
        if (code != IBS_NAK_SEQUENCE)
            ibs_refusal_note(responder, step, NULL, code);
    }
}

void ibs_atomic_note_answered(struct ibs_flow *responder, const struct ibs_step *step)
{
    responder->path->answered_atomic = true;
    if (ibs_flow_faults(responder)->counters.atomics_answered++)
        return;
    struct ibs_evidence evidence = ibs_step_evidence(responder, step, &atomics_supported);
    ibs_step_tell(step, &evidence);
}

void ibs_atomic_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (flow->faults->counters.atomics_answered > 1)
        ibs_flow_tell_addendum(flow, context, &atomics_supported, flow->faults->counters.atomics_answered - 1, 0);
}
