/* What is wrong: the kinds of trouble, each single sight of one, and the folded list at the end. */
#ifndef IBS_ANALYSIS_FINDING_H
#define IBS_ANALYSIS_FINDING_H

#include <glib.h>

#include "dissectors/field.h"
#include "dissectors/frame.h"

enum ibs_severity {
    IBS_INFO,
    IBS_WARNING,
    IBS_ERROR,
    IBS_CRITICAL
};

enum ibs_finding_kind {
    IBS_FINDING_PACKET_LOSS,
    IBS_FINDING_CAPTURE_LOSS,
    IBS_FINDING_RNR_STALL,
    IBS_FINDING_REMOTE_ACCESS_ERROR,
    IBS_FINDING_REMOTE_OPERATIONAL_ERROR,
    IBS_FINDING_INVALID_REQUEST,
    IBS_FINDING_ATOMIC_REFUSED,
    IBS_FINDING_PROTOCOL_VIOLATION,
    IBS_FINDING_REORDERING,
    IBS_FINDING_ONE_DIRECTION_ONLY,
    IBS_FINDING_DUPLICATE_PACKETS,
    IBS_FINDING_PEER_NEVER_ANSWERED,
    IBS_FINDING_PEER_STOPPED_ANSWERING,
    IBS_FINDING_CM_REJECTED,
    IBS_FINDING_MAD_UNANSWERED,
    IBS_FINDING_MAD_ERROR,
    IBS_FINDING_BAD_CRC,
    IBS_FINDING_CONGESTION,
    IBS_FINDING_PFC_PAUSE,
    IBS_FINDING_DEGRADED_LINK,
    IBS_FINDING_NO_RDMA_TRAFFIC,
    IBS_FINDING_ATOMICS_SUPPORTED,
    IBS_FINDING_KINDS
};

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
