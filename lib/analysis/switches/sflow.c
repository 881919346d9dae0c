#include "lib/analysis/switches/sflow.h"

#include "dissectors/transport.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

enum {
    MOST_AGENTS = 1 << 16,
    MOST_PORTS = 1 << 20
};

#define NOT_KEPT UINT32_MAX

struct agent {
    uint64_t sender, sub_agent; /* the key */
    struct ibs_numbering numbering;
    uint64_t latest_content;
};

enum pfc_counter {
    SENT,
    RECEIVED,
    STORMS,
    PFC_COUNTERS
};

struct pfc_port {
    uint64_t agent, port; /* the key */
    uint32_t counters[PFC_COUNTERS];
    uint32_t uptime_ms;
    bool is_known;
};

static void tell_sampled(GString *text, const struct ibs_evidence *evidence)
{
    const struct ibs_sflow *sflow = evidence->details;
    ibs_append_count(g_string_append(text, "sFlow gave "), sflow->samples, "sample");
    ibs_append_labelled(text, " of RDMA, of one packet in ", sflow->lowest_rate);
    if (sflow->highest_rate != sflow->lowest_rate)
        ibs_append_labelled(text, " to ", sflow->highest_rate);
    ibs_append(text, ". The traffic of their QPs is an estimate from that rate, and all other counts are of samples. "
                     "They give no messages, latencies or resends, and show a fault only by chance");
}

static void tell_lost(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "sFlow datagram");
    ibs_append(text, " never reached the capture, so the estimates are low");
}

/* The variant is the reason. */
static void append_drops(GString *text, const struct ibs_evidence *evidence)
{
    const char *reason = ibs_name_of(ibs_drop_reasons, evidence->variant);
    ibs_append_count(text, evidence->count, "RDMA packet");
    if (reason)
        g_string_append_printf(text, " reported as dropped (%s)", reason);
    else if (evidence->variant == IBS_OTHER_VARIANTS)
        ibs_append(text, " reported as dropped (other reasons)");
    else
        g_string_append_printf(text, " reported as dropped (reason %u)", (unsigned)evidence->variant);
}

static void append_victim(GString *text, const struct ibs_evidence *evidence)
{
    const struct ibs_switch_port_subject *place = &evidence->subject.switch_port;
    struct ibs_subject qp = {IBS_ABOUT_QP, .qp = {place->source, place->destination, IBS_UNKNOWN, place->dest_qp}};
    ibs_append_subject(g_string_append(text, evidence->count > 1 ? ", the latest of " : ", of "), &qp);
}

static void tell_drops(GString *text, const struct ibs_evidence *evidence)
{
    append_drops(text, evidence);
    append_victim(text, evidence);
}

static void sum_up_drops(GString *text, const struct ibs_case *whole)
{
    append_drops(text, &whole->total);
    ibs_append_subject(g_string_append(text, whole->subject_count > 1 ? ", most at " : " at "),
                       &whole->worst[0].subject);
    append_victim(text, &whole->worst[0]);
}

static void tell_pauses(GString *text, const struct ibs_evidence *evidence)
{
    size_t start = text->len;
    ibs_list_count(text, start, evidence->sums[STORMS], "PFC storm", " detected");
    ibs_list_count(text, start, evidence->sums[SENT], "PFC frame", " sent");
    ibs_list_count(text, start, evidence->sums[RECEIVED], "PFC frame", " received");
}

static void sum_up_pauses(GString *text, const struct ibs_case *whole)
{
    ibs_append_count(g_string_append(text, "By the sFlow counters of "), whole->subject_count, "switch port");
    tell_pauses(g_string_append(text, ": "), &whole->total);
}

static uint64_t weigh_pauses(const struct ibs_evidence *evidence)
{
    return evidence->sums[STORMS] << 48 | MIN(evidence->count, (UINT64_C(1) << 48) - 1);
}

static const struct ibs_diagnosis sampled = {IBS_FINDING_SAMPLED_CAPTURE, .tell = tell_sampled};
static const struct ibs_diagnosis lost = {
    IBS_FINDING_CAPTURE_LOSS, tell_lost,
    .advice = "The fabric is not at fault. Check the path from the switches to this collector, and its buffers."};
static const struct ibs_diagnosis dropped = {IBS_FINDING_SWITCH_DROP, tell_drops, .sum_up = sum_up_drops};
static const struct ibs_diagnosis paused = {
    IBS_FINDING_PFC_PAUSE, tell_pauses, sum_up_pauses, .weigh = weigh_pauses,
    .advice = "Where a port receives pauses or detects a storm, the device behind it cannot drain its buffer. Where "
              "it sends them, the congestion lies in the switch or beyond it."};
static const struct ibs_subject capture = {.kind = IBS_ABOUT_CAPTURE};

void ibs_sflow_init(struct ibs_sflow *sflow)
{
    ibs_aging_init(&sflow->agents, 2 * sizeof(uint64_t), sizeof(struct agent), MOST_AGENTS);
    ibs_aging_init(&sflow->pfc_ports, 2 * sizeof(uint64_t), sizeof(struct pfc_port), MOST_PORTS);
}

void ibs_sflow_clear(struct ibs_sflow *sflow)
{
    ibs_aging_clear(&sflow->agents);
    ibs_aging_clear(&sflow->pfc_ports);
}

static uint64_t with_address(uint64_t hash, const struct ibs_address *address)
{
    return ibs_hash_bytes(hash, address, sizeof *address);
}

void ibs_sflow_feed_datagram(struct ibs_sflow *sflow, const struct ibs_event_stream *events, bool filtered)
{
    const struct ibs_dissection *packet = &events->packet->dissection;
    struct ibs_address source;
    struct ibs_address collector;
    ibs_dissection_addresses(packet, &source, &collector);
    sflow->datagram = ibs_sflow_datagram_of(packet);
    /* With the source too, since an agent that is not set up names itself 0.0.0.0 or 127.0.0.1. */
    uint64_t port = ibs_hash_word(0, ibs_udp_destination_port(packet->bytes + packet->udp));
    sflow->sender = with_address(with_address(with_address(port, &collector), &source), &sflow->datagram.agent);

    struct agent *agent = ibs_aging_obtain(&sflow->agents, (uint64_t[]){sflow->sender, sflow->datagram.sub_agent});
    uint64_t content =
        ibs_hash_bytes(1, packet->bytes + packet->outer.sflow, packet->outer.sflow_end - packet->outer.sflow);
    sflow->is_copy = content == agent->latest_content;
    agent->latest_content = content;
    ibs_numbering_take(&agent->numbering, sflow->datagram.sequence, filtered ? 0 : UINT32_MAX, &sflow->gaps, events);
}

uint64_t ibs_sflow_sampler(const struct ibs_sflow *sflow, const struct ibs_sflow_sample *sample)
{
    bool on_egress =
        sample->output_port && sample->source == sample->output_port && sample->source != sample->input_port;
    return sflow->sender + on_egress;
}

static void tell_of_packet(struct ibs_event_stream *events, const struct ibs_evidence *evidence)
{
    ibs_finding_set_add(&events->packet->verdict.findings, evidence->diagnosis->kind);
    ibs_stream_tell_evidence(events, evidence);
}

static void note_drop(const struct ibs_sflow *sflow, struct ibs_event_stream *events,
                      const struct ibs_sflow_sample *sample)
{
    const struct ibs_packet *packet = events->packet;
    struct ibs_subject subject = {
        IBS_ABOUT_SWITCH_PORT,
        .switch_port = {sflow->datagram.agent, .number = sample->input_port, .towards = sample->output_port,
                        .dest_qp = ibs_bth_dest_qp(packet->frame.bytes + packet->dissection.bth)}};
    ibs_dissection_addresses(&packet->dissection, &subject.switch_port.source, &subject.switch_port.destination);
    struct ibs_evidence evidence = ibs_evidence_of(&dropped, &subject, packet->id, packet->frame.time_ns);
    uint32_t reason = sample->drop_reason;
    evidence.variant = reason;
    evidence.count = 1;
    if (reason == IBS_DROP_NO_BUFFER || reason == IBS_DROP_RED || reason == IBS_DROP_OTHER_BUFFER)
        evidence.advice = "Check on that switch that this traffic's class is lossless, that PFC has headroom on the "
                          "input port, and that ECN marks before the queue is full.";
    else if (reason == IBS_DROP_TOO_BIG)
        evidence.advice = "Raise the MTU of that switch's ports, or lower the QP's path MTU.";
    tell_of_packet(events, &evidence);
}

void ibs_sflow_feed_rdma(struct ibs_sflow *sflow, struct ibs_event_stream *events,
                         const struct ibs_sflow_sample *sample)
{
    if (sample->is_dropped)
        note_drop(sflow, events, sample);
    if (!sample->rate)
        return;
    sflow->lowest_rate = sflow->samples ? MIN(sflow->lowest_rate, sample->rate) : sample->rate;
    sflow->highest_rate = MAX(sflow->highest_rate, sample->rate);
    if (sflow->samples++)
        return;
    struct ibs_evidence evidence =
        ibs_evidence_of(&sampled, &capture, events->packet->id, events->packet->frame.time_ns);
    evidence.count = 1;
    evidence.details = sflow;
    ibs_stream_tell_evidence(events, &evidence);
}

/* The counters run from the switch's start, so only their rise is news. One that fell may have been cleared. */
void ibs_sflow_feed_counters(struct ibs_sflow *sflow, struct ibs_event_stream *events)
{
    const struct ibs_packet *packet = events->packet;
    const uint8_t *record = packet->frame.bytes + packet->dissection.outer.pfc_counters;
    const uint32_t counters[PFC_COUNTERS] = {ibs_pfc_counters_requests(record), ibs_pfc_counters_indications(record),
                                             ibs_pfc_counters_storms_detected(record)};
    uint32_t number = ibs_sample_of(packet->frame.bytes + packet->dissection.outer.sample).source;
    struct pfc_port *port =
        ibs_aging_obtain(&sflow->pfc_ports, (uint64_t[]){with_address(0, &sflow->datagram.agent), number});
    struct ibs_subject subject = {IBS_ABOUT_SWITCH_PORT, .switch_port = {sflow->datagram.agent, .number = number}};
    struct ibs_evidence evidence = ibs_evidence_of(&paused, &subject, packet->id, packet->frame.time_ns);
    bool is_comparable = port->is_known && sflow->datagram.uptime_ms >= port->uptime_ms;
    for (enum pfc_counter i = 0; is_comparable && i < PFC_COUNTERS; i++)
        if (counters[i] != NOT_KEPT && counters[i] > port->counters[i])
            evidence.count += evidence.sums[i] = counters[i] - port->counters[i];
    memcpy(port->counters, counters, sizeof counters);
    port->uptime_ms = sflow->datagram.uptime_ms;
    port->is_known = true;
    if (evidence.sums[STORMS])
        evidence.severity = IBS_WARNING;
    if (evidence.count)
        tell_of_packet(events, &evidence);
}

void ibs_sflow_review(struct ibs_sflow *sflow, struct ibs_event_stream *events)
{
    /* Without RDMA in them, the datagrams are other traffic like any. */
    if (sflow->samples)
        ibs_gaps_tell(&sflow->gaps, &lost, events);
}

void ibs_sflow_finish(struct ibs_sflow *sflow, struct ibs_event_stream *events)
{
    ibs_sflow_review(sflow, events);
    if (sflow->samples <= 1)
        return;
    struct ibs_evidence evidence = ibs_evidence_of(&sampled, &capture, 0, 0);
    evidence.role = IBS_ADDENDUM;
    evidence.count = sflow->samples - 1;
    ibs_stream_tell_evidence(events, &evidence);
}
