/* Naming a flow, and telling of it. */
#include "lib/analysis/qp/flow.h"

#include "dissectors/link.h"

void ibs_step_dissect(const struct ibs_step *step, struct ibs_dissection *packet)
{
    const struct ibs_packet *in_hand = step->context->events->packet;
    if (in_hand)
        *packet = in_hand->dissection;
    else
        ibs_dissect(step->frame, step->context->roce_port, packet);
}

int32_t ibs_step_source_port(const struct ibs_step *step)
{
    struct ibs_dissection packet;
    ibs_step_dissect(step, &packet);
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

struct ibs_subject ibs_flow_subject(const struct ibs_flow *flow)
{
    return (struct ibs_subject){IBS_ABOUT_QP, .qp = {.address = flow->path->source,
                                                     .peer_address = flow->path->destination,
                                                     .qpn = ibs_flow_qpn(flow),
                                                     .peer_qpn = flow->key.dest_qp & IBS_QPN_MASK,
                                                     .row = flow->id,
                                                     .udp_source_port = flow->udp_source_port,
                                                     .first_frame = flow->first_frame}};
}

struct ibs_evidence ibs_flow_evidence(const struct ibs_flow *flow, const struct ibs_diagnosis *diagnosis,
                                      ibs_frame_id frame, int64_t time_ns)
{
    struct ibs_subject subject = ibs_flow_subject(flow);
    return ibs_evidence_of(diagnosis, &subject, frame, time_ns);
}

struct ibs_evidence ibs_step_evidence(const struct ibs_flow *flow, const struct ibs_step *step,
                                      const struct ibs_diagnosis *diagnosis)
{
    struct ibs_evidence evidence = ibs_flow_evidence(flow, diagnosis, step->id, step->digest->time_ns);
    evidence.count = 1;
    return evidence;
}

void ibs_step_tell(const struct ibs_step *step, const struct ibs_evidence *evidence)
{
    ibs_finding_set_add(&step->verdict->findings, evidence->diagnosis->kind);
    ibs_stream_tell_evidence(step->context->events, evidence);
}

void ibs_flow_tell_addendum(const struct ibs_flow *flow, struct ibs_qp_context *context,
                            const struct ibs_diagnosis *diagnosis, uint64_t count, uint64_t first_sum)
{
    struct ibs_evidence evidence = ibs_flow_evidence(flow, diagnosis, 0, 0);
    evidence.role = IBS_ADDENDUM;
    evidence.count = count;
    evidence.sums[0] = first_sum;
    ibs_stream_tell_evidence(context->events, &evidence);
}

void ibs_flow_review_later(struct ibs_flow *flow, struct ibs_qp_context *context)
{
    if (!(flow->flags & IBS_FLOW_UNDER_REVIEW))
        g_ptr_array_add(context->under_review, flow);
    flow->flags |= IBS_FLOW_UNDER_REVIEW;
}
