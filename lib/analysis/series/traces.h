/* PSN against time for the worst QPs, sampled in one pass.
 *
 * Which QPs are the worst is known only at the end, so a few dozen are traced at a time, and a worse one takes the
 * place of the least bad; what it sent just before comes from a ring of the latest packets. Each kind of point is
 * thinned on its own, so that rare troubles outlast common packets.
 * Traced or not, a QP keeps its first trouble with the packets around it. */
#ifndef IBS_ANALYSIS_SERIES_TRACES_H
#define IBS_ANALYSIS_SERIES_TRACES_H

#include <glib.h>

#include "lib/events/brief.h"

enum ibs_point_kind {
    IBS_POINT_REQUEST,
    IBS_POINT_RESPONSE,
    /* Troubles, the lesser first. */
    IBS_POINT_OUT_OF_ORDER,
    IBS_POINT_RETRANSMISSION,
    IBS_POINT_RNR_NAK,
    IBS_POINT_NAK,
    IBS_POINT_KINDS
};

struct ibs_point {
    int64_t time_ns;
    int64_t psn; /* counts on past the wrap; its low 24 bits are the packet's */
    ibs_frame_id frame;
    enum ibs_point_kind kind;
};

struct ibs_trace {
    uint64_t packets; /* its requests and their responses, sampled or not */
    bool troubled;
    bool starts_late; /* before `sampled_from_ns`, it has at most the packets around its first trouble */
    int64_t sampled_from_ns;
    GArray *points; /* struct ibs_point, by frame; the caller's to free */
};

struct ibs_traces;

struct ibs_traces *ibs_traces_new(void);
void ibs_traces_free(struct ibs_traces *traces);
/* Takes any frames. Datagrams have no sequence to plot. */
void ibs_traces_feed(struct ibs_traces *traces, const struct ibs_brief *briefs, size_t count);
/* A new array of the uint32_t ids of the sampled requesters: the most troubled first, then the busiest. */
GArray *ibs_traces_worst(const struct ibs_traces *traces);
/* The packets around a requester's first trouble and, if `is_whole`, its samples. False where it has none. */
bool ibs_trace_of(const struct ibs_traces *traces, uint32_t qp, bool is_whole, struct ibs_trace *trace);

#endif
