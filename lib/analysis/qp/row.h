/* The statistics of one QP: what it sent to one peer QP. */
#ifndef IBS_ANALYSIS_QP_ROW_H
#define IBS_ANALYSIS_QP_ROW_H

#include "dissectors/address.h"
#include "dissectors/opcode.h"
#include "dissectors/transport.h"
#include "lib/base/histogram.h"
#include "lib/events/subject.h"

enum ibs_pairing {
    IBS_UNPAIRED,
    IBS_PAIRED_BY_CM,
    IBS_PAIRED_BY_PSN,
    IBS_PAIRED_BY_DETH
};
struct ibs_tally {
    uint64_t count, bytes;
};

/* The traffic that sFlow's samples stand for; all 0 without any. */
struct ibs_qp_estimate {
    uint64_t packets, wire_bytes, payload_bytes;
};

/* What is 0 for most QPs. The analysis counts in this, and the row has a copy. */
struct ibs_qp_counters {
    uint64_t retransmitted_packets, reordered_packets, missed_by_capture;
    uint64_t retry_rounds, retries_after_nak, retries_after_rnr, retries_after_timeout;
    uint64_t retry_ns, rnr_wait_ns; /* time lost */
    uint64_t naks_sent[IBS_NAK_CODES], rnr_naks_sent;
    uint64_t ecn_marked_packets, cnps_sent, fecn_packets, becn_packets;
    uint64_t protocol_violations, bad_icrc;
    uint64_t atomics_answered; /* as a responder */
    uint64_t switch_drops;
    struct ibs_qp_estimate estimate;
};

struct ibs_qp_row {
    uint32_t id;         /* as in a verdict's `qp` */
    uint32_t peer_id;    /* the row of the other direction, or 0 */
    uint32_t connection; /* as in a verdict's `connection` */
    struct ibs_address address, peer_address;
    int32_t qpn; /* this and the other signed members may be IBS_UNKNOWN */
    uint32_t peer_qpn;
    enum ibs_transport transport; /* IBS_NO_TRANSPORT where it sent only CNPs or unknown opcodes */
    enum ibs_pairing paired_by;
    int32_t udp_source_port, dscp, vlan, sl, mtu;

    ibs_frame_id first_frame;
    int64_t first_ns, last_ns;
    uint64_t packets, wire_bytes;
    uint64_t payload_bytes; /* without padding and repeats; READ data counts where it is sent, under the responder */
    struct ibs_tally messages[IBS_MESSAGE_KINDS], failed_messages[IBS_MESSAGE_KINDS];

    struct ibs_qp_counters counters;
    /* Of a requester whose replies are in view. */
    int64_t most_bytes_in_flight;
    double idle_share; /* of the time from its first request to the last reply; negative: unknown */
    /* Never NULL, and valid until the next packet is analysed. */
    const struct ibs_histogram *message_sizes, *ack_latency_ns;
};

struct ibs_qps;

/* Ids run from 1 to this, in the order of each row's first packet until idle rows are forgotten and their ids reused.
 */
uint32_t ibs_qps_last_id(const struct ibs_qps *qps);
/* False where the id has no row. */
bool ibs_qps_row(const struct ibs_qps *qps, uint32_t id, struct ibs_qp_row *row);
/* That row's `qpn` alone. */
int32_t ibs_qps_qpn(const struct ibs_qps *qps, uint32_t id);
/* Rows that were forgotten for being idle. */
uint64_t ibs_qps_expired(const struct ibs_qps *qps);
/* "cm", "psn", "deth", or NULL. */
const char *ibs_pairing_key(enum ibs_pairing pairing);

#endif
