/* Puts the segments of RMPP transfers together, in bounded memory. */
#ifndef IBS_ANALYSIS_MAD_RMPP_H
#define IBS_ANALYSIS_MAD_RMPP_H

#include "lib/analysis/mad/mad_view.h"
#include "lib/base/aging_table.h"

enum {
    IBS_RMPP_MAX_TRANSFER_BYTES = 32 << 20,
    IBS_RMPP_MAX_HELD_BYTES = 64 << 20
};

struct ibs_reassembly {
    struct ibs_aging_table open, closed; /* a closed transfer is remembered, to know its repeats */
    struct ibs_mad_totals *totals;
    size_t held_bytes;
    uint8_t *delivered; /* what the latest verdict points to */
};

void ibs_reassembly_init(struct ibs_reassembly *reassembly, struct ibs_mad_totals *totals);
void ibs_reassembly_clear(struct ibs_reassembly *reassembly);

/* Whether an earlier segment of this segment's transfer was seen. */
bool ibs_reassembly_knows(const struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment);
/* Starts its transfer, or starts it again. Later segments inherit this one's link to a request. */
void ibs_reassembly_start(struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment);
/* Takes a DATA segment of a transfer that was started, and adds to its verdict. */
void ibs_reassembly_add(struct ibs_reassembly *reassembly, const struct ibs_mad_view *segment);
/* Takes a STOP or an ABORT, from either side. */
void ibs_reassembly_abort(struct ibs_reassembly *reassembly, const struct ibs_mad_view *mad);
void ibs_reassembly_tick(struct ibs_reassembly *reassembly, int64_t now_ns);
void ibs_reassembly_finish(struct ibs_reassembly *reassembly);

#endif
