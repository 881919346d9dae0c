/* Naming a flow, and noting its troubles. */
#include "lib/analysis/qp/flow.h"

#include "dissectors/link.h"
#include "lib/base/text.h"

int32_t ibs_step_source_port(const struct ibs_step *step)
{
    struct ibs_dissection packet;
    ibs_dissect(step->frame, &packet);
    return packet.udp == IBS_ABSENT ? IBS_UNKNOWN : (int32_t)ibs_udp_source_port(packet.bytes + packet.udp);
}

struct ibs_flow_faults *ibs_flow_faults(struct ibs_flow *flow)
{
    if (!flow->faults)
        flow->faults = g_new0(struct ibs_flow_faults, 1);
    return flow->faults;
}

int32_t ibs_flow_qpn(const struct ibs_flow *flow)
{
    if (flow->peer)
        return (int32_t)(flow->peer->key.dest_qp & IBS_QPN_MASK);
    return flow->paired_by == IBS_PAIRED_BY_DETH ? (int32_t)(flow->key.source_qp & IBS_QPN_MASK) : IBS_UNKNOWN;
}

static void append_end(GString *text, const struct ibs_address *address, int32_t qpn)
{
    ibs_append_address(text, address);
    if (qpn != IBS_UNKNOWN) {
        ibs_append(text, " QP ");
        ibs_append_hex(text, (uint64_t)qpn, 1);
    }
}

void ibs_append_flow(GString *text, const struct ibs_flow *flow)
{
    append_end(text, &flow->path->source, ibs_flow_qpn(flow));
    ibs_append(text, " > ");
    append_end(text, &flow->path->destination, (int32_t)(flow->key.dest_qp & IBS_QPN_MASK));
}

struct ibs_flow_faults *ibs_flow_suspect(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_finding_kind kind)
{
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (!faults->first_frames[kind])
        faults->first_frames[kind] = step->id;
    return faults;
}

void ibs_flow_sight(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_finding_kind kind, const char *detail)
{
    ibs_flow_suspect(flow, step, kind);
    step->verdict->findings |= 1U << kind;

    const struct ibs_listener *listener = &step->options->listener;
    if (!listener->sighted)
        return;
    g_autoptr(GString) subject = g_string_new(NULL);
    ibs_append_flow(subject, flow);
    ibs_listener_tell(listener, kind, step->id, step->digest->time_ns, subject->str, detail);
}

const char *ibs_violation_text(enum ibs_violation violation)
{
    static const char *const texts[IBS_VIOLATIONS] = {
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
    return texts[violation];
}

void ibs_flow_violate(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_violation violation)
{
    /* One packet is one violation, and a corrupt packet is not its sender's fault. */
    if (step->verdict->violation || step->digest->flags & (IBS_DIGEST_BAD_ICRC | IBS_DIGEST_BAD_VCRC))
        return;
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (!faults->violations++)
        faults->first_violation = violation;
    step->verdict->violation = ibs_violation_text(violation);
    ibs_flow_sight(flow, step, IBS_FINDING_PROTOCOL_VIOLATION, step->verdict->violation);
}
