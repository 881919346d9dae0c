/* What the analysis concluded about one packet, and what later packets add to that. */
#ifndef IBS_EVENTS_VERDICT_H
#define IBS_EVENTS_VERDICT_H

#include "dissectors/dissect.h"
#include "lib/events/finding.h"

enum ibs_mark {
    IBS_MARK_RETRANSMISSION = 1 << 0,
    IBS_MARK_RETRY_AFTER_NAK = 1 << 1, /* one of these three is on the first packet of a retry round */
    IBS_MARK_RETRY_AFTER_RNR = 1 << 2,
    IBS_MARK_RETRY_AFTER_TIMEOUT = 1 << 3,
    IBS_MARK_PSN_GAP = 1 << 4,
    IBS_MARK_REORDERED = 1 << 5,
    IBS_MARK_DUPLICATE = 1 << 6, /* the capture's second copy of a packet; it gets no other analysis */
    IBS_MARK_NAK = 1 << 7,
    IBS_MARK_RNR_NAK = 1 << 8,
    IBS_MARK_BAD_ICRC = 1 << 9,
    IBS_MARK_BAD_VCRC = 1 << 10,
    IBS_MARK_CNP = 1 << 11,
    IBS_MARK_CONGESTED = 1 << 12,        /* ECN congestion experienced, or FECN */
    IBS_MARK_CONSUMES_RECEIVE = 1 << 13, /* ends a message that takes a receive, and is no repeat */
    IBS_MARK_TRUNCATED = 1 << 14,
    IBS_MARK_MALFORMED = 1 << 15,
    IBS_MARK_SOURCE_QP_KNOWN = 1 << 16,
    IBS_MARK_MAD_RETRY = 1 << 17,
    IBS_MARK_NOTICE = 1 << 18,      /* the first sight of a notice */
    IBS_MARK_NOTICE_COPY = 1 << 19, /* a TrapRepress, a resent Trap, or the Report of a Trap already seen */
};

/* What only later packets can tell of this one. */
enum ibs_question {
    IBS_ASKS_IF_RESENT = 1 << 0, /* it is marked as reordered, and may prove to have started a resend */
    IBS_ASKS_WHY = 1 << 1,       /* a NAK or the start of a retry, whose finding is not decided yet */
    IBS_ASKS_SOURCE_QP = 1 << 2,
};

struct ibs_verdict {
    struct ibs_finding_set findings; /* those that this packet is evidence of */
    uint32_t open_questions;         /* enum ibs_question */
    uint32_t speaker;                /* of an SMP's answer: the node that it tells of, counted from 1; 0: none */
    uint32_t marks;                  /* enum ibs_mark */
    uint32_t qp;                     /* the sending QP's row, counted from 1; 0: none */
    uint32_t requester;              /* the row whose connected request this is or answers; 0: none */
    uint32_t connection;             /* from 1, and the same in both directions once they are paired; 0: none */
    uint32_t source_qp;              /* with IBS_MARK_SOURCE_QP_KNOWN */
    uint32_t new_bytes;              /* payload that was not sent before; their sum over time is the goodput */
    uint32_t skipped_psns;           /* with IBS_MARK_PSN_GAP */
    uint32_t computed_icrc;          /* with IBS_MARK_BAD_ICRC; in the byte order of the field crc.icrc */
    ibs_frame_id acknowledges;       /* the request that this acknowledges, or 0 */
    ibs_frame_id request;            /* the MAD that this answers, or with IBS_MARK_MAD_RETRY repeats, or 0 */
    int64_t latency_ns;              /* since the frame that it acknowledges or answers */
    const char *violation;           /* static text: how the packet breaks the protocol, or NULL */
    /* On the segment that completes an RMPP transfer: its headers and all of its data, as one long MAD for
     * ibs_mad_headers(). Valid until the next packet is analysed. */
    const uint8_t *reassembled;
    uint32_t reassembled_size;
};

/* The answer to one question about an earlier packet. */
struct ibs_revision {
    ibs_frame_id frame;
    enum ibs_question question;
    uint32_t marks_cleared, marks_set; /* the latter take the place of any of the former */
    enum ibs_finding_kind finding;     /* or IBS_FINDING_KINDS */
};

/* Keeps verdicts, and wants these questions answered. All but IBS_ASKS_SOURCE_QP are, once each. */
struct ibs_reviser {
    unsigned questions;
    void (*revise)(void *context, const struct ibs_revision *revision);
    void *context;
};

void ibs_verdict_revise(struct ibs_verdict *verdict, const struct ibs_revision *revision);

/* The verdict as the header "analysis", so that its fields go wherever those of the wire go. */
extern const struct ibs_layout ibs_verdict_layout;
struct ibs_header ibs_verdict_header(const struct ibs_verdict *verdict);

#endif
