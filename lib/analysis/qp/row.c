/* A flow as its readers see it. */
#include "lib/analysis/qp/row.h"

#include "lib/analysis/qp/qps.h"
#include "lib/analysis/qp/runs.h"

uint32_t ibs_qps_last_id(const struct ibs_qps *qps)
{
    return qps->table.last_id;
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

static void add_faults(struct ibs_qp_row *row, const struct ibs_flow_faults *faults)
{
    row->retransmitted_packets = faults->retransmitted;
    row->reordered_packets = faults->reordered;
    for (size_t cause = 0; cause < IBS_CAUSES; cause++)
        row->retry_rounds += faults->losses.rounds[cause];
    row->retries_after_nak = faults->losses.rounds[IBS_CAUSE_NAK];
    row->retries_after_rnr = faults->losses.rounds[IBS_CAUSE_RNR];
    row->retries_after_timeout = faults->losses.rounds[IBS_CAUSE_TIMEOUT];
    row->retry_ns = faults->losses.retry_ns;
    row->rnr_wait_ns = faults->rnr_wait_ns;
    memcpy(row->naks_sent, faults->naks_sent, sizeof row->naks_sent);
    row->rnr_naks_sent = faults->rnr_naks_sent;
    row->ecn_marked_packets = faults->ecn;
    row->cnps_sent = faults->cnps;
    row->fecn_packets = faults->fecn;
    row->becn_packets = faults->becn;
    row->protocol_violations = faults->violations;
    row->bad_icrc = faults->bad_icrc;
    row->atomics_answered = faults->atomics_answered;
}

static void add_messages(struct ibs_qp_row *row, const struct ibs_flow *flow)
{
    struct ibs_retired retired;
    struct ibs_message_faults faults;
    ibs_runs_preview(flow, &retired, &faults);
    memcpy(row->messages, retired.messages, sizeof row->messages);
    memcpy(row->failed_messages, faults.failed, sizeof row->failed_messages);
    row->missed_by_capture = faults.missed;
}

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
        .message_sizes = &flow->retired.sizes,
        .ack_latency_ns = &flow->latencies,
    };
    add_messages(row, flow);
    if (flow->faults)
        add_faults(row, flow->faults);
    return true;
}
