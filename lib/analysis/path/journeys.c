#include "lib/analysis/path/journeys.h"

enum {
    FIRST_BUCKETS = 1 << 8
};

struct ibs_journeys *ibs_journeys_new(void)
{
    struct ibs_journeys *journeys = g_new0(struct ibs_journeys, 1);
    journeys->buckets = g_new0(struct ibs_journey *, FIRST_BUCKETS);
    journeys->mask = FIRST_BUCKETS - 1;
    journeys->seed = ibs_hash_seed() | 1;
    return journeys;
}

void ibs_journeys_grow(struct ibs_journeys *journeys)
{
    journeys->mask = journeys->mask * 2 + 1;
    g_free(journeys->buckets);
    journeys->buckets = g_new0(struct ibs_journey *, journeys->mask + 1);
    for (struct ibs_journey *journey = journeys->oldest; journey; journey = journey->newer) {
        journey->next = journeys->buckets[journey->hash & journeys->mask];
        journeys->buckets[journey->hash & journeys->mask] = journey;
    }
}

void ibs_journeys_free(struct ibs_journeys *journeys)
{
    while (journeys->oldest)
        ibs_journey_close(journeys, journeys->oldest);
    for (size_t i = 0; i < G_N_ELEMENTS(journeys->spares); i++) {
        for (struct ibs_journey *journey; (journey = journeys->spares[i]);) {
            journeys->spares[i] = journey->next;
            g_free(journey);
        }
    }
    g_free(journeys->buckets);
    g_free(journeys->recent);
    g_free(journeys);
}
