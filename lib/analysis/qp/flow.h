/* A flow is one direction of a connection: what one QP sent to one peer QP. Private to this folder.
 * PSNs here are extended to 64 bits, so that they do not wrap. */
#ifndef IBS_ANALYSIS_QP_FLOW_H
#define IBS_ANALYSIS_QP_FLOW_H

#include <stdalign.h>

#include "lib/analysis/digest/digest.h"
#include "lib/analysis/qp/faults.h"
#include "lib/analysis/qp/path.h"
#include "lib/analysis/qp/tallies.h"
#include "lib/events/stream.h"

/* Longer than any reordering, and shorter than the ACK timeouts in use. */
#define IBS_SURE_TIMEOUT_NS (20 * IBS_MILLISECOND_NS)
/* 4.096 us times 2 to the power of 31. */
#define IBS_LONGEST_ACK_TIMEOUT_NS (INT64_C(4096) << 31)
#define IBS_IF_FILTERED "The BPF filter dropped packets first, and may be the cause"

/* No requester has this many PSNs outstanding: a PSN further off belongs to something else. */
enum {
    IBS_PSN_WINDOW = 1 << 16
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
    uint16_t largest_acked; /* the size of a message; UINT16_MAX once a full packet was */
    struct ibs_histogram sizes;
    struct ibs_tallies messages;
};

/* How much a requester keeps outstanding, and how long it has nothing to wait for. */
struct ibs_flight {
    uint64_t bytes, most_bytes; /* of the runs; and the most that was unacknowledged at a reply */
    int64_t acked_ns;           /* of the latest reply that acknowledged something, or 0 */
    uint64_t idle_ns;
};

enum ibs_flow_flag {
    IBS_FLOW_REQUESTED = 1 << 0,
    IBS_FLOW_RESPONDED = 1 << 1,
    IBS_FLOW_ANSWERED = 1 << 2,     /* its peer has replied */
    IBS_FLOW_NAK_PENDING = 1 << 3,  /* a resend is due */
    IBS_FLOW_RNR_PENDING = 1 << 4,  /* until the refused PSN is acknowledged */
    IBS_FLOW_RESPONSE_GAP = 1 << 5, /* READ responses are missing, which the requester takes as a NAK */
    IBS_FLOW_AWAITS_REPLY = 1 << 6, /* to a round of resending */
    IBS_FLOW_CANDIDATE_STALE = 1 << 7,
    IBS_FLOW_IDS_VARY = 1 << 8,
    IBS_FLOW_START_KNOWN = 1 << 9, /* `next` holds the starting PSN from the CM handshake */
    IBS_FLOW_DISCONNECTED = 1 << 10,
    IBS_FLOW_NO_RESPONDER_RESOURCES = 1 << 11,
    IBS_FLOW_CLOSED = 1 << 12, /* a newer flow has its key */
    IBS_FLOW_DESCRIBED = 1 << 13,
    IBS_FLOW_ON_PROBATION = 1 << 14, /* paired by one reply, which may yet prove another QP's */
    IBS_FLOW_LATE = 1 << 15,         /* `late` is not decided */
    IBS_FLOW_UNDER_REVIEW = 1 << 16,

    IBS_FLOW_RECOVERING = IBS_FLOW_NAK_PENDING | IBS_FLOW_RNR_PENDING | IBS_FLOW_AWAITS_REPLY
};

enum {
    IBS_FLOW_DSCP_SHIFT = 24, /* above the flags lies the DSCP of the latest request */
    IBS_INLINE_RUNS = 1
};

/* Ordered by heat: every packet touches the first cache line, and a request the next two. */
struct ibs_flow {
    alignas(64) struct ibs_flow_key key;
    uint64_t packets, wire_bytes;
    int64_t last_ns;
    uint64_t fingerprint; /* of the latest packet */
    struct ibs_flow *peer;
    uint32_t flags;
    uint16_t interface;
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
    uint32_t id, connection;

    struct ibs_run inline_runs[IBS_INLINE_RUNS];
    struct ibs_flight flight;
    struct ibs_histogram latencies;
    struct ibs_retired retired;

    struct ibs_flow_faults *faults;
    struct ibs_path *path;  /* NULL while the id is free */
    struct ibs_flow *older; /* on the path */
    struct ibs_candidate *candidate;
    int64_t first_ns, first_request_ns;
    ibs_frame_id first_frame;
    uint32_t newer; /* on the path: its id, or 0 */
    int32_t first_psn;
    uint32_t response_psn; /* the highest sent while unpaired; then the one that paired it */
    int32_t udp_source_port;
    int16_t vlan;
    uint16_t least_mtu; /* what it is at least */
    int8_t dscp, sl;
    uint8_t paired_by;
    uint8_t most_sends; /* of one request, by the CM's retry count; 0: unknown */
};

/* What all flows share. */
struct ibs_qp_context {
    struct ibs_event_stream *events;
    uint16_t roce_port;
    bool capture_dropped; /* by its own word, or its mirror's */
    /* Whether the capture is a sample. */
    struct {
        const uint64_t *packets; /* all RDMA packets so far */
        uint64_t gaps;
        int64_t missing; /* PSNs in those gaps that have not turned up */
        bool was_told;
    } sample;
    GPtrArray *under_review; /* the flows with a verdict that time may decide */
};

/* The packet in hand. */
struct ibs_step {
    const struct ibs_digest *digest;
    const struct ibs_frame *frame;
    ibs_frame_id id;
    struct ibs_verdict *verdict;
    struct ibs_qp_context *context;
};

/* How sFlow came by a packet. */
struct ibs_sampling {
    uint64_t sampler; /* stands for the place */
    uint32_t rate;    /* 0: it stands for no others */
    bool is_dropped;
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

void ibs_step_dissect(const struct ibs_step *step, struct ibs_dissection *packet);
/* IBS_UNKNOWN where the packet has no UDP header. */
int32_t ibs_step_source_port(const struct ibs_step *step);
struct ibs_flow_faults *ibs_flow_faults(struct ibs_flow *flow);
/* IBS_UNKNOWN until it is paired. */
int32_t ibs_flow_qpn(const struct ibs_flow *flow);
struct ibs_subject ibs_flow_subject(const struct ibs_flow *flow);

/* As ibs_evidence_of(). */
struct ibs_evidence ibs_flow_evidence(const struct ibs_flow *flow, const struct ibs_diagnosis *diagnosis,
                                      ibs_frame_id frame, int64_t time_ns);
/* The packet in hand, counted once. */
struct ibs_evidence ibs_step_evidence(const struct ibs_flow *flow, const struct ibs_step *step,
                                      const struct ibs_diagnosis *diagnosis);
/* Marks the packet in hand, too. */
void ibs_step_tell(const struct ibs_step *step, const struct ibs_evidence *evidence);
/* Adds to the count and to the first sum of what was told of the flow. */
void ibs_flow_tell_addendum(const struct ibs_flow *flow, struct ibs_qp_context *context,
                            const struct ibs_diagnosis *diagnosis, uint64_t count, uint64_t first_sum);
/* Has the flow looked at as time passes, until nothing is left to decide. */
void ibs_flow_review_later(struct ibs_flow *flow, struct ibs_qp_context *context);

IBS_INLINE int64_t ibs_context_now_ns(const struct ibs_qp_context *context)
{
    return context->events->clock.now_ns;
}

#endif
