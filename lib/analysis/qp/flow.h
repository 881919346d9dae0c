/* A flow is one direction of a connection: what one QP sent to one peer QP. Private to this folder.
 * PSNs here are extended to 64 bits, so that they do not wrap. */
#ifndef IBS_ANALYSIS_QP_FLOW_H
#define IBS_ANALYSIS_QP_FLOW_H

#include <stdalign.h>

#include "lib/analysis/analysis.h"
#include "lib/analysis/digest/digest.h"
#include "lib/analysis/qp/row.h"
#include "lib/base/clock.h"

/* No requester has this many PSNs outstanding: a PSN further off belongs to something else. */
enum {
    IBS_PSN_WINDOW = 1 << 16
};

/* All flows from one host to another. */
struct ibs_path {
    struct ibs_address source, destination;
    uint32_t hash;
    uint32_t flows;
    struct ibs_path *reverse;
    bool has_requests, has_responses; /* of reliable connections */
    bool answered_atomic;
    bool ports_follow_qpns; /* both ends of a connection use one UDP source port, as Linux's do */
    uint32_t candidates;    /* unpaired requesters */
    uint32_t widest_window; /* among them */
    /* The latest reply that fitted no requester, or several. */
    struct {
        int64_t time_ns;
        uint32_t psn, syndrome;
        bool seen;
    } stray;
};

enum ibs_run_flag {
    IBS_RUN_STARTS = 1 << 0,
    IBS_RUN_ENDS = 1 << 1,
    IBS_RUN_WHOLE = IBS_RUN_STARTS | IBS_RUN_ENDS,
    IBS_RUN_OPEN_SPAN = 1 << 2,   /* a READ that may cover more PSNs than `span`, since the MTU is unknown */
    IBS_RUN_OPEN_LENGTH = 1 << 3, /* a READ whose RETH was cut off */
    IBS_RUN_MISALIGNED = 1 << 4,
    IBS_RUN_DECLARED = 1 << 5,
};

/* Consecutive PSNs of one message, seen and not yet acknowledged. The space between two runs is a hole. */
struct ibs_run {
    int64_t first;
    ibs_frame_id frame; /* the latest transmission of its last packet */
    int64_t time_ns;
    uint32_t span, bytes;
    uint32_t declared; /* a WRITE's length, by its RETH; for a READ of open span, the low bits of its end address */
    uint8_t kind;      /* enum ibs_message */
    uint8_t flags;
};

/* The messages whose runs were retired. */
struct ibs_retired {
    int64_t end;        /* the PSN after the last retired run */
    uint32_t last_span; /* of that run */
    uint8_t last_kind, last_flags;
    struct ibs_histogram sizes;
    struct ibs_tally messages[IBS_MESSAGE_KINDS];
};

enum ibs_retry_cause {
    IBS_CAUSE_NONE,
    IBS_CAUSE_NAK,
    IBS_CAUSE_RNR,
    IBS_CAUSE_TIMEOUT,
    IBS_CAUSE_UNKNOWN,
    IBS_CAUSES
};
enum ibs_refusal {
    IBS_REFUSAL_UNSUPPORTED,
    IBS_REFUSAL_MISALIGNED,
    IBS_REFUSAL_NO_RESOURCES,
    IBS_REFUSAL_OTHER,
    IBS_REFUSALS
};

/* What resending has cost. */
struct ibs_losses {
    uint64_t rounds[IBS_CAUSES];
    uint64_t packets; /* retransmitted, and neither an RNR NAK nor a reused PSN explains it */
    uint64_t retry_ns;
};

/* What only holes and fatal NAKs need. */
struct ibs_message_faults {
    uint64_t missed;
    uint64_t carried_bytes; /* of a message whose next packet lies past a hole */
    uint32_t carried_declared;
    bool refused;
    int64_t refused_psn;
    struct ibs_tally failed[IBS_MESSAGE_KINDS];
};

/* What healthy flows never need, allocated at the first sign of a fault. */
struct ibs_flow_faults {
    struct ibs_message_faults messages;
    ibs_frame_id first_frames[IBS_FINDING_KINDS];

    uint64_t retransmitted, rnr_wait_ns;
    struct ibs_losses losses;
    uint64_t reordered;
    /* The latest reordered requests, in rising order with no other between them. They may prove to start a resend. */
    struct {
        int64_t end, next;
        uint64_t packets;
    } late;
    uint64_t skipped_responses;
    enum ibs_retry_cause cause; /* of the round in progress */
    int64_t nak_psn;
    /* Each RNR NAK starts a timer, which can bring a resend even after an ACK has made it needless. */
    struct {
        int64_t psn;
        uint32_t resends_due;
    } rnr;

    /* Rounds from one PSN with no reply between them. */
    struct {
        int64_t psn, next;
        uint64_t sends;
        struct ibs_losses before;
        ibs_frame_id frame;
    } stall;

    uint64_t naks_sent[IBS_NAK_CODES], rnr_naks_sent;
    uint32_t rnr_psn; /* of the latest RNR NAK sent */
    /* Its first reply in view was a sequence NAK, for a request from before the capture. */
    bool opened_with_nak;
    uint32_t opening_psn;
    /* NAKs that it got, or that it sent to a requester that is unknown. */
    uint64_t loss_naks; /* sequence NAKs that do not merely follow an RNR NAK */
    uint64_t rnr_naks_suffered, refusals;
    enum ibs_refusal refusal;

    uint64_t ecn, cnps, fecn, becn, atomics_answered, bad_icrc, bad_crc, copies, violations;
    enum ibs_violation first_violation;
};

enum ibs_flow_flag {
    IBS_FLOW_REQUESTED = 1 << 0,
    IBS_FLOW_RESPONDED = 1 << 1,
    IBS_FLOW_ANSWERED = 1 << 2,     /* its peer has replied */
    IBS_FLOW_NAK_PENDING = 1 << 3,  /* a resend is due */
    IBS_FLOW_RNR_PENDING = 1 << 4,  /* until the refused PSN is acknowledged */
    IBS_FLOW_RESPONSE_GAP = 1 << 5, /* READ responses are missing, which the requester takes as a NAK */
    IBS_FLOW_STALLED = 1 << 6,
    IBS_FLOW_CANDIDATE_STALE = 1 << 7,
    IBS_FLOW_IDS_VARY = 1 << 8,
    IBS_FLOW_START_KNOWN = 1 << 9, /* `next` holds the starting PSN from the CM handshake */
    IBS_FLOW_DISCONNECTED = 1 << 10,
    IBS_FLOW_NO_RESPONDER_RESOURCES = 1 << 11,
    IBS_FLOW_CLOSED = 1 << 12, /* a newer flow has its key */
    IBS_FLOW_DESCRIBED = 1 << 13,
};

enum {
    IBS_INLINE_RUNS = 1
};

/* Ordered by heat: every packet touches the first cache line, and a request the next two. */
struct ibs_flow {
    alignas(64) struct ibs_flow_key key;
    uint64_t packets, wire_bytes;
    int64_t last_ns;
    uint64_t fingerprint; /* of the latest packet */
    struct ibs_flow *peer;
    uint32_t interface;
    uint16_t flags;
    uint8_t transport;
    uint8_t copy_score; /* rises with each copy and falls with each original */

    uint64_t payload_bytes;
    int64_t next;      /* above every PSN requested */
    int64_t following; /* the PSN after the latest request */
    int64_t acked;     /* all below it are acknowledged */
    int64_t request_ns;
    struct ibs_run *runs;
    uint16_t run_head, run_count, run_capacity;
    uint16_t mtu; /* 0: unknown */
    struct ibs_flow_faults *faults;

    struct ibs_run inline_runs[IBS_INLINE_RUNS];
    struct ibs_histogram latencies;
    struct ibs_retired retired;

    struct ibs_path *path; /* NULL while the id is free */
    struct ibs_candidate *candidate;
    int64_t first_psn, first_ns;
    ibs_frame_id first_frame;
    uint32_t id, connection;
    uint32_t response_psn; /* the highest sent while unpaired */
    int32_t udp_source_port;
    int16_t vlan;
    uint16_t least_mtu; /* what it is at least */
    int8_t dscp, sl;
    uint8_t paired_by;
};

/* The packet in hand. */
struct ibs_step {
    const struct ibs_digest *digest;
    const struct ibs_frame *frame;
    ibs_frame_id id;
    struct ibs_verdict *verdict;
    const struct ibs_analysis_options *options;
};

IBS_INLINE int32_t ibs_psn_distance(uint32_t psn, int64_t from)
{
    return (int32_t)((psn - (uint32_t)from) << 8) / 256;
}

IBS_INLINE bool ibs_is_reliable_connection(enum ibs_transport transport)
{
    return transport == IBS_RC || transport == IBS_XRC;
}

IBS_INLINE void ibs_flow_count_packet(struct ibs_flow *flow, const struct ibs_digest *digest)
{
    flow->packets++;
    flow->wire_bytes += digest->wire_length;
    flow->last_ns = digest->time_ns;
}

/* IBS_UNKNOWN where the packet has no UDP header. */
int32_t ibs_step_source_port(const struct ibs_step *step);
struct ibs_flow_faults *ibs_flow_faults(struct ibs_flow *flow);
/* IBS_UNKNOWN until it is paired. */
int32_t ibs_flow_qpn(const struct ibs_flow *flow);
/* "192.0.2.1 QP 0x11 > 192.0.2.2 QP 0x14" */
void ibs_append_flow(GString *text, const struct ibs_flow *flow);
/* The packet in hand is the first frame of a finding, should later ones bear it out. */
struct ibs_flow_faults *ibs_flow_suspect(struct ibs_flow *flow, const struct ibs_step *step,
                                         enum ibs_finding_kind kind);
/* The packet in hand is evidence of a faults of this flow. `detail` is static. */
void ibs_flow_sight(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_finding_kind kind, const char *detail);
void ibs_flow_violate(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_violation violation);
const char *ibs_violation_text(enum ibs_violation violation);

#endif
