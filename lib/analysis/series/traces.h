/* PSN against time for the worst QPs, sampled in one pass.
 *
 * Which QPs are the worst is known only at the end, so a few dozen are traced at a time, and a worse one takes the
 * place of the least bad; what it sent just before comes from a ring of the latest packets. Each kind of point is
 * thinned on its own, so that rare troubles outlast common packets, and the first trouble keeps all its neighbours. */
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
    uint32_t qp;      /* the requester's row */
    uint64_t packets; /* its requests and their responses, sampled or not */
    bool troubled;
    GArray *points; /* struct ibs_point, by frame */
};

enum {
    IBS_POINTS_OF_A_KIND = 512,
    IBS_POINTS_BESIDE_TROUBLE = 256, /* on each side */
};

struct ibs_traces;

struct ibs_traces *ibs_traces_new(void);
void ibs_traces_free(struct ibs_traces *traces);
/* Takes any frame. Datagrams have no sequence to plot. */
void ibs_traces_feed(struct ibs_traces *traces, const struct ibs_brief *brief);
/* A new array of struct ibs_trace: the most troubled first, then the busiest. */
GArray *ibs_traces_worst(const struct ibs_traces *traces);

#endif
