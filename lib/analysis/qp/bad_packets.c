/* Packets that are corrupt, or that break the protocol. */
#include "lib/analysis/qp/diagnoses.h"
#include "lib/base/text.h"

enum {
    PACKETS_SEEN
};

static void tell_bad_crc(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, " with a wrong ICRC or VCRC");
    if (evidence->sums[PACKETS_SEEN])
        ibs_append_labelled(text, ", of ", evidence->sums[PACKETS_SEEN]);
}

static const struct ibs_diagnosis bad_crc = {IBS_FINDING_BAD_CRC, .tell = tell_bad_crc};

void ibs_bad_crc_note(struct ibs_flow *flow, const struct ibs_step *step)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    faults->had_bad_crc = true;
    faults->counters.bad_icrc += (step->digest->flags & IBS_DIGEST_BAD_ICRC) != 0;
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &bad_crc);
    ibs_step_tell(step, &evidence);
}

void ibs_bad_crc_conclude(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (flow->faults->had_bad_crc)
        ibs_flow_tell_addendum(flow, context, &bad_crc, 0, flow->packets);
}

static const char *const violation_texts[IBS_VIOLATIONS] = {
    [IBS_VIOLATION_VERSION] = "the BTH's version is not 0",
    [IBS_VIOLATION_PADDING] = "the padding is wrong for the payload",
    [IBS_VIOLATION_STRAY_PAYLOAD] = "a payload follows an opcode that has none",
    [IBS_VIOLATION_ATOMIC_WRITE_LENGTH] = "an ATOMIC WRITE does not carry 8 bytes",
    [IBS_VIOLATION_EMPTY_LAST] = "a LAST packet has no payload",
    [IBS_VIOLATION_NOT_MTU] = "a FIRST or MIDDLE payload is not the path MTU",
    [IBS_VIOLATION_OVER_MTU] = "a payload is longer than the path MTU",
    [IBS_VIOLATION_RETH_LENGTH] = "the data disagrees with the RETH's length",
    [IBS_VIOLATION_NO_FIRST] = "a MIDDLE or LAST packet follows no FIRST of its kind",
    [IBS_VIOLATION_NO_LAST] = "a message starts before the one before has ended",
    [IBS_VIOLATION_PSN_REUSED] = "a request uses a PSN that another operation took",
};

/* The variant is the first violation of the QP, and the fact that of the packet. */
static void tell_violations(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "packet");
    ibs_append(text, evidence->count > 1 ? "; in the first, " : " in which ");
    ibs_append(text, violation_texts[evidence->count > 1 ? evidence->variant : evidence->facts[0]]);
}

static const struct ibs_diagnosis violations = {IBS_FINDING_PROTOCOL_VIOLATION, .tell = tell_violations};

void ibs_flow_violate(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_violation violation)
{
    /* One packet is one violation, and a corrupt packet is not its sender's fault. */
    if (step->verdict->violation || step->digest->flags & (IBS_DIGEST_BAD_ICRC | IBS_DIGEST_BAD_VCRC))
        return;
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (!faults->counters.protocol_violations++)
        faults->first_violation = violation;
    step->verdict->violation = violation_texts[violation];
    struct ibs_evidence evidence = ibs_step_evidence(flow, step, &violations);
    evidence.variant = faults->first_violation;
    evidence.facts[0] = violation;
    ibs_step_tell(step, &evidence);
}
