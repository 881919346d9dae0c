/* The frames that a switch's mirror numbered, and that never came. */
#ifndef IBS_ANALYSIS_SWITCHES_MIRRORS_H
#define IBS_ANALYSIS_SWITCHES_MIRRORS_H

#include "lib/analysis/switches/numbering.h"
#include "lib/base/aging_table.h"

struct ibs_mirrors {
    struct ibs_aging_table counters;
    struct ibs_gaps gaps;
};

void ibs_mirrors_init(struct ibs_mirrors *mirrors);
void ibs_mirrors_clear(struct ibs_mirrors *mirrors);
/* Takes the packet in hand, for which ibs_is_numbered_by_mirror() holds. */
void ibs_mirrors_feed(struct ibs_mirrors *mirrors, const struct ibs_event_stream *events);
/* Tells of those that are missing since the last call, and returns their number. */
uint64_t ibs_mirrors_review(struct ibs_mirrors *mirrors, struct ibs_event_stream *events);

#endif
