/* A flow as its readers see it. */
#include "lib/analysis/qp/row.h"

#include "lib/analysis/qp/diagnoses.h"
#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/runs.h"

uint32_t ibs_qps_last_id(const struct ibs_qps *qps)
{
    return qps->table.last_id;
}

int32_t ibs_qps_qpn(const struct ibs_qps *qps, uint32_t id)
{
    const struct ibs_flow *flow = ibs_flow_table_at(&qps->table, id);
    return flow->packets ? ibs_flow_qpn(flow) : IBS_UNKNOWN;
}

uint64_t ibs_qps_expired(const struct ibs_qps *qps)
{
    return qps->expired;
}

const char *ibs_pairing_key(enum ibs_pairing pairing)
{
    static const char *const keys[] = {
        [IBS_PAIRED_BY_CM] = "cm", [IBS_PAIRED_BY_PSN] = "psn", [IBS_PAIRED_BY_DETH] = "deth"};
    return keys[pairing];
}

static void add_messages(struct ibs_qp_row *row, const struct ibs_flow *flow)
{
    struct ibs_message_faults faults;
    ibs_runs_preview(flow, row->messages, &faults);
    memcpy(row->failed_messages, faults.failed, sizeof row->failed_messages);
    row->counters.missed_by_capture = faults.missed;
}

static void add_flight(struct ibs_qp_row *row, const struct ibs_flow *flow)
{
    if (!(flow->flags & IBS_FLOW_ANSWERED) || !flow->flight.acked_ns)
        return;
    int64_t span_ns = MAX(flow->flight.acked_ns, flow->request_ns) - flow->first_request_ns;
    row->most_bytes_in_flight = (int64_t)flow->flight.most_bytes;
    if (span_ns > 0)
        row->idle_share = MIN((double)flow->flight.idle_ns / (double)span_ns, 1);
}

static const struct ibs_histogram nothing;

bool ibs_qps_row(const struct ibs_qps *qps, uint32_t id, struct ibs_qp_row *row)
{
    if (id == 0 || id > qps->table.last_id || !ibs_flow_table_at(&qps->table, id)->packets)
        return false;
    const struct ibs_flow *flow = ibs_flow_table_at(&qps->table, id);
    *row = (struct ibs_qp_row){
        .id = id,
        .peer_id = flow->peer && flow->peer->packets ? flow->peer->id : 0,
        .connection = flow->connection,
        .address = flow->path->source,
        .peer_address = flow->path->destination,
        .qpn = ibs_flow_qpn(flow),
        .peer_qpn = flow->key.dest_qp & IBS_QPN_MASK,
        .transport = flow->transport,
        .paired_by = flow->paired_by,
        .udp_source_port = flow->udp_source_port,
        .dscp = flow->dscp,
        .vlan = flow->vlan,
        .sl = flow->sl,
        .mtu = flow->mtu ? flow->mtu : IBS_UNKNOWN,
        .first_frame = flow->first_frame,
        .first_ns = MIN(flow->first_ns, flow->last_ns),
        .last_ns = MAX(flow->first_ns, flow->last_ns),
        .packets = flow->packets,
        .wire_bytes = flow->wire_bytes,
        .payload_bytes = flow->payload_bytes,
        .most_bytes_in_flight = IBS_UNKNOWN,
        .idle_share = IBS_UNKNOWN,
        .message_sizes = &flow->retired.sizes,
        .ack_latency_ns = &flow->latencies,
    };
    if (flow->faults)
        row->counters = flow->faults->counters;
    add_messages(row, flow);
    if (ibs_coverage_is_sample(&qps->context))
        row->message_sizes = row->ack_latency_ns = &nothing;
    else
        add_flight(row, flow);
    return true;
}
