/* What is wrong: the kinds of trouble, each single sight of one, and the folded list at the end. */
#ifndef IBS_EVENTS_FINDING_H
#define IBS_EVENTS_FINDING_H

#include <glib.h>

#include "dissectors/field.h"
#include "dissectors/frame.h"

enum ibs_severity {
    IBS_INFO,
    IBS_WARNING,
    IBS_ERROR,
    IBS_CRITICAL
};

/* clang-format off */
#define IBS_FINDING_KEYS(X) \
    X(PACKET_LOSS, packet_loss) \
    X(CAPTURE_LOSS, capture_loss) \
    X(RNR_STALL, rnr_stall) \
    X(REMOTE_ACCESS_ERROR, remote_access_error) \
    X(REMOTE_OPERATIONAL_ERROR, remote_operational_error) \
    X(INVALID_REQUEST, invalid_request) \
    X(ATOMIC_REFUSED, atomic_refused) \
    X(PROTOCOL_VIOLATION, protocol_violation) \
    X(REORDERING, reordering) \
    X(ONE_DIRECTION_ONLY, one_direction_only) \
    X(DUPLICATE_PACKETS, duplicate_packets) \
    X(PEER_NEVER_ANSWERED, peer_never_answered) \
    X(PEER_STOPPED_ANSWERING, peer_stopped_answering) \
    X(CM_REJECTED, cm_rejected) \
    X(MAD_UNANSWERED, mad_unanswered) \
    X(MAD_ERROR, mad_error) \
    X(BAD_CRC, bad_crc) \
    X(CONGESTION, congestion) \
    X(PFC_PAUSE, pfc_pause) \
    X(DEGRADED_LINK, degraded_link) \
    X(NO_RDMA_TRAFFIC, no_rdma_traffic) \
    X(ATOMICS_SUPPORTED, atomics_supported)

#define IBS_FINDING_ENUMERATOR(KIND, key) IBS_FINDING_##KIND,
enum ibs_finding_kind { IBS_FINDING_KEYS(IBS_FINDING_ENUMERATOR) IBS_FINDING_KINDS };
/* clang-format on */

struct ibs_finding_type {
    const char *key;   /* "packet_loss" */
    const char *title; /* "Packets lost in the fabric" */
    enum ibs_severity severity;
    const char *advice; /* what to check next */
};
extern const struct ibs_finding_type ibs_finding_types[IBS_FINDING_KINDS];

const char *ibs_severity_key(enum ibs_severity severity);
/* In any letter case. */
bool ibs_severity_parse(const char *text, enum ibs_severity *severity);

/* One sight of a trouble, as it happens. */
struct ibs_sighting {
    enum ibs_finding_kind kind;
    enum ibs_severity severity;
    ibs_frame_id frame; /* may be an earlier frame, such as a request that was never answered */
    int64_t time_ns;
    const char *subject; /* the QP, port or host: the same text each time */
    const char *detail;
};

/* `sighted` is NULL where nobody listens, and then no text is made. */
struct ibs_listener {
    void (*sighted)(void *context, const struct ibs_sighting *sighting);
    void *context;
};

/* Tells the listener, if there is one, with the kind's own severity. */
void ibs_listener_tell(const struct ibs_listener *listener, enum ibs_finding_kind kind, ibs_frame_id frame,
                       int64_t time_ns, const char *subject, const char *detail);

enum {
    IBS_FINDING_SUBJECTS = 10
};

/* Equal troubles, folded. Its text is valid UTF-8 without control characters. */
struct ibs_finding {
    enum ibs_finding_kind kind;
    enum ibs_severity severity;
    ibs_frame_id frame;     /* the first evidence, or 0 */
    uint64_t count;         /* packets or events */
    char *message;          /* what happened, with the evidence */
    const char *advice;     /* static */
    GPtrArray *subjects;    /* char *: the worst QPs or ports, IBS_FINDING_SUBJECTS at most */
    uint64_t subject_count; /* all of them */
};

/* A list that owns its findings. */
GPtrArray *ibs_findings_new(void);
/* The finding starts with its kind's severity and advice, which the caller may change. */
struct ibs_finding *ibs_findings_add(GPtrArray *findings, enum ibs_finding_kind kind, ibs_frame_id frame,
                                     uint64_t count, const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Counts a subject, and keeps its text where there is room: name the worst first. */
void ibs_finding_add_subject(struct ibs_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Worst first, then by first frame. */
void ibs_findings_sort(GPtrArray *findings);

#endif
