/* A QP's messages by kind. Most QPs use only the three plain kinds, and have no room for the others. */
#ifndef IBS_ANALYSIS_QP_TALLIES_H
#define IBS_ANALYSIS_QP_TALLIES_H

#include <glib.h>

#include "lib/analysis/qp/row.h"

/* Starts as all zeros. Its owner frees `others`. */
struct ibs_tallies {
    struct ibs_tally plain[3];
    struct ibs_tally *others; /* by kind; or NULL */
};

/* Its place among the plain kinds, or -1. */
IBS_INLINE int ibs_plain_kind(enum ibs_message kind)
{
    static const int8_t places[IBS_MESSAGE_KINDS] = {[IBS_SEND] = 1, [IBS_WRITE] = 2, [IBS_READ] = 3};
    return places[kind] - 1;
}

IBS_INLINE struct ibs_tally ibs_tally_of(const struct ibs_tallies *tallies, enum ibs_message kind)
{
    if (ibs_plain_kind(kind) >= 0)
        return tallies->plain[ibs_plain_kind(kind)];
    return tallies->others ? tallies->others[kind] : (struct ibs_tally){0};
}

IBS_INLINE void ibs_tally_add(struct ibs_tally *tally, uint64_t bytes)
{
    tally->count++;
    tally->bytes += bytes;
}

IBS_INLINE void ibs_tallies_add(struct ibs_tallies *tallies, enum ibs_message kind, uint64_t bytes)
{
    int place = ibs_plain_kind(kind);
    if (G_UNLIKELY(place < 0 && !tallies->others))
        tallies->others = g_new0(struct ibs_tally, IBS_MESSAGE_KINDS);
    ibs_tally_add(place < 0 ? &tallies->others[kind] : &tallies->plain[place], bytes);
}

#endif
