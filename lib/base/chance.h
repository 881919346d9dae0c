/* Whether a count is more than chance explains. */
#ifndef IBS_BASE_CHANCE_H
#define IBS_BASE_CHANCE_H

#include <math.h>

#define IBS_GREATEST_CHANCE 1e-3

/* The logarithm of Chernoff's bound on the chance of so many hits in `trials`, of which `share` hit on average. */
static inline double ibs_log_chance(double hits, double trials, double share)
{
    double others = trials - hits;
    if (hits <= share * trials)
        return 0;
    return hits * log(share * trials / hits) + (others > 0 ? others * log((1 - share) * trials / others) : 0);
}

#endif
