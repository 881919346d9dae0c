/* What healthy flows never need, allocated at the first sign of a fault. A `time_ns` is that of the frame beside it,
 * and a `clock_ns` is on the struct ibs_clock. */
#ifndef IBS_ANALYSIS_QP_FAULTS_H
#define IBS_ANALYSIS_QP_FAULTS_H

#include "lib/analysis/digest/digest.h"
#include "lib/analysis/qp/row.h"

enum ibs_retry_cause {
    IBS_CAUSE_NONE,
    IBS_CAUSE_NAK,
    IBS_CAUSE_READ_GAP, /* which the requester takes as a NAK */
    IBS_CAUSE_RNR,
    IBS_CAUSE_TIMEOUT,
    IBS_CAUSE_UNKNOWN,
    IBS_CAUSES
};

/* What the capture showed of a setback. */
enum ibs_setback_sign {
    IBS_SIGN_OF_RESPONDER = 1 << 0, /* its flow sent the NAKs, to a requester that is unknown */
    IBS_SIGN_PREDATES = 1 << 1,     /* the request was first sent before the capture began */
    IBS_SIGN_SENT_ONCE = 1 << 2,    /* no earlier round went over the request */
    IBS_SIGN_IN_HOLE = 1 << 3,      /* the request, or part of its message, had not passed the point of capture */
    IBS_SIGN_TAKES_NO_RECEIVE = 1 << 4,
    IBS_SIGN_OVERTAKEN = 1 << 5,
    IBS_SIGN_ACKED = 1 << 6, /* before it was resent */
    IBS_SIGN_ACKED_LONG_BEFORE = 1 << 7,
    IBS_SIGN_RESPONSES_MISSING = 1 << 8,
    IBS_SIGN_HEEDED_AT_ONCE = 1 << 9, /* a round followed its NAK sooner than an RNR wait would end */
    IBS_SIGN_ANSWERED = 1 << 10,      /* since its first round */
    IBS_SIGN_ANSWERED_TWICE = 1 << 11,
    IBS_SIGN_OF_READ = 1 << 12,
    IBS_SIGN_ASKS_FOR_REST = 1 << 13, /* of a READ */
    IBS_SIGN_COUNTS_ON_PATH = 1 << 14,
    IBS_SIGN_COUNTS_ON_WAY_BACK = 1 << 15,
    IBS_SIGN_ASKS_FOR_ALL = 1 << 16,    /* of the latest READ that was answered, as a timeout does too */
    IBS_SIGN_LACKS_RESPONSES = 1 << 17, /* as far as the place of the READ tells */
};

/* The NAKs for one PSN and the rounds of resending from it, until their cause is named. */
struct ibs_setback {
    uint32_t psn;
    uint32_t signs;
    ibs_frame_id frame; /* its first sequence NAK, or round that no RNR NAK caused; or 0 */
    int64_t time_ns;
    int64_t start_clock_ns, latest_clock_ns;
    uint64_t naks, rnr_naks, rounds[IBS_CAUSES];
    uint64_t packets, retry_ns; /* less those of RNR rounds */
    int64_t next;               /* the flow's, at the latest round */
    uint16_t payload;           /* of the request's packets; 0: unknown */

    /* The capture's own times: of the latest NAK, of the send before the first round, of that round, of the last round
     * before the answer, and of the answer. */
    int64_t nak_ns, sent_ns, resent_ns, last_resent_ns, answered_ns;
    uint32_t replies, syndrome; /* how many answered that round, and with what the first did */
    uint32_t responses;         /* to a READ, with its PSN, since it was missed */
};

/* The latest rounds from one PSN, with no reply between them. */
struct ibs_stall {
    uint32_t psn;
    uint64_t sends;         /* 0: none */
    uint64_t steady_rounds; /* those that came after the same wait as the one before */
    int64_t wait_ns, steady_wait_ns, total_wait_ns;
    int64_t start_clock_ns;
    const struct ibs_diagnosis *told;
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

struct ibs_psn_range {
    int64_t first, end;
};

enum {
    IBS_OVERTAKEN_RANGES = 8
};

struct ibs_flow_faults {
    struct ibs_message_faults messages;
    struct ibs_qp_counters counters;
    GArray *questions; /* see questions.c; or NULL */
    GArray *setbacks;  /* struct ibs_setback, the oldest first; or NULL */
    GArray *samplers;  /* see samples.c; or NULL */

    struct {
        enum ibs_retry_cause cause;
        uint32_t psn;
        int64_t next;
        bool follows_ack;  /* it is the first from its PSN, which was answered in full */
    } round;               /* the latest */
    int64_t predating_end; /* of what was outstanding when a PSN from before the capture's first was last seen */
    struct ibs_stall stall;
    int64_t nak_psn;
    /* What its setbacks have shown so far. */
    struct {
        uint64_t setbacks, sure_losses, answered_twice, acked_before;
        uint64_t messages_acked_before; /* that the rounds of `acked_before` resent */
        uint64_t back_to_back;          /* setbacks with no sign of loss, just where the last round ended */
        int64_t slowest_reply_ns;
        bool went_on; /* from one PSN to a later one */
        bool was_silent;
    } history;
    struct {
        uint64_t count, told; /* of the path's `losses` */
        ibs_frame_id frame;
        int64_t time_ns;
    } losses;

    /* Each RNR NAK starts a timer, which can bring a resend even after an ACK has made it needless. */
    struct {
        int64_t psn, time_ns;
        int64_t shortest_wait_ns; /* 0: unknown */
        int64_t page_fault_end;   /* requests below it were sent during one */
        uint64_t page_fault_ns;   /* the part of `rnr_wait_ns` */
        uint32_t resends_due;
        bool is_page_fault; /* the latest */
        bool told_stall, told_page_fault, told_of_responder;
    } rnr;
    uint32_t rnr_psn; /* of the latest RNR NAK sent */

    /* The latest reordered requests, in rising order with no other between them. They may prove to start a resend. */
    struct {
        int64_t first, end, next;
        uint64_t packets;
        ibs_frame_id frame;
        int64_t time_ns, clock_ns;
        bool is_sure; /* by the IPv4 identification */
    } late;
    struct {
        struct ibs_psn_range latest[IBS_OVERTAKEN_RANGES];
        uint64_t count;
        int64_t resent_end; /* of what was outstanding when that last brought a round */
        uint16_t gap_id;    /* the IPv4 identification of the packet that showed the latest hole */
    } overtaken;

    /* What the capture seems to have missed. */
    struct {
        uint64_t told, skipped_responses;
        int64_t first_skipped; /* since the latest round */
        GArray *holes;         /* the latest that were retired; see runs.c. Or NULL */
        ibs_frame_id frame;
        int64_t time_ns, clock_ns;
        bool unsettled;
    } missed;
    /* Since the first congestion mark that is not judged yet. */
    struct {
        uint64_t marks, packets_before;
        ibs_frame_id frame;
        int64_t time_ns, start_clock_ns;
        bool was_heavy;
    } marking;

    struct {
        uint64_t count;
        int64_t lag_ns;     /* of the latest */
        int64_t awaited_ns; /* the time of the first original since */
        bool is_awaited;
    } copies;
    bool had_bad_crc;
    enum ibs_violation first_violation;
};

#endif
