/* What a packet's sightings say of the hops of its route. */
#ifndef IBS_ANALYSIS_PATH_HOPS_H
#define IBS_ANALYSIS_PATH_HOPS_H

#include "lib/analysis/path/journeys.h"

/* The packet has been seen at both ends of the hop that leads to `place`. */
void ibs_hop_count_passage(const struct ibs_journey *journey, uint32_t place);
/* It is waited for no longer, and some point has not seen it. */
void ibs_hops_count_absence(const struct ibs_journeys *journeys, const struct ibs_journey *journey);
/* When it would pass `place`, on that point's clock, by its nearest sighting and the latest delays. */
int64_t ibs_journey_due_ns(const struct ibs_journey *journey, uint32_t place);

#endif
