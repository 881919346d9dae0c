/* Tells a packet that the capture recorded twice from one that was sent twice. */
#ifndef IBS_ANALYSIS_QP_COPIES_H
#define IBS_ANALYSIS_QP_COPIES_H

#include "lib/analysis/qp/flow.h"

/* A copy that directly follows its original is known from the flow alone. Others need a memory of recent packets, which
 * is kept only at the start of a capture and for as long as copies or a second interface keep turning up. */
struct ibs_copies {
    uint32_t packets_to_remember;
    /* Once that has run out, a copy renews it only for its own two hosts until the next tick, since threads may have
     * run ahead for the others. */
    bool is_renewed;
    uint32_t renewals;
    uint32_t score; /* rises where more than two thirds of all packets have a copy */
    struct ibs_recent_packet *recent;
};

void ibs_copies_init(struct ibs_copies *copies);
void ibs_copies_clear(struct ibs_copies *copies);
bool ibs_copies_examine(struct ibs_copies *copies, struct ibs_flow *flow, const struct ibs_digest *digest);
/* Starts to fetch what that will need. `flow` is a guess, or NULL. */
void ibs_copies_expect(const struct ibs_copies *copies, const struct ibs_flow *flow, const struct ibs_digest *digest);

void ibs_copies_tick(struct ibs_copies *copies);

IBS_INLINE bool ibs_copies_are_sought(const struct ibs_copies *copies)
{
    return copies->packets_to_remember || copies->is_renewed;
}

IBS_INLINE bool ibs_copies_suspect(const struct ibs_flow *flow, const struct ibs_digest *digest)
{
    return flow->fingerprint == digest->fingerprint || flow->interface != digest->interface || flow->copy_score;
}

IBS_INLINE bool ibs_copies_is_copy(struct ibs_copies *copies, struct ibs_flow *flow, const struct ibs_digest *digest)
{
    if (G_UNLIKELY(copies->packets_to_remember || ibs_copies_suspect(flow, digest) ||
                   (copies->is_renewed && flow->path->copies_renewal == copies->renewals)))
        return ibs_copies_examine(copies, flow, digest);
    flow->fingerprint = digest->fingerprint;
    return false;
}

#endif
