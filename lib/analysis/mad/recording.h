/* What the packets that carry MADs show of the capture itself: second copies, and gaps in their PSNs. */
#ifndef IBS_ANALYSIS_MAD_RECORDING_H
#define IBS_ANALYSIS_MAD_RECORDING_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/events/stream.h"

enum {
    IBS_PSN_RUNS = 8
};

/* Packets that were numbered in a row. */
struct ibs_psn_run {
    uint32_t next, length;
    uint32_t sender;  /* of the latest: its LID, or else its QP's row */
    uint32_t missing; /* PSNs that were skipped, and may yet come */
    int64_t missing_since_ns;
};

struct ibs_mad_recording {
    struct ibs_psn_run runs[2][IBS_PSN_RUNS]; /* of QP 0 and of the others, the latest first */
    struct ibs_recent_mad *recent;
    uint32_t traps_without_copy;
    int64_t counted_since_ns;
};

void ibs_recording_clear(struct ibs_mad_recording *recording);
/* The MAD has its common header, and the fingerprint is that of the packet's digest. */
bool ibs_recording_is_copy(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                           const struct ibs_mad_view *mad, uint64_t fingerprint);
/* Starts to fetch what that will need. */
void ibs_recording_expect(const struct ibs_mad_recording *recording, const struct ibs_mad_view *mad, uint32_t qp,
                          uint32_t psn);
void ibs_recording_follow_psn(struct ibs_mad_recording *recording, const struct ibs_packet *packet,
                              struct ibs_event_stream *events);
/* Notes a gap for PSNs that have been missing long enough, or with `ended` for any. */
void ibs_recording_settle(struct ibs_mad_recording *recording, struct ibs_event_stream *events, bool ended);

#endif
