/* For comparison functions. */
#ifndef IBS_BASE_ORDER_H
#define IBS_BASE_ORDER_H

#include <stdint.h>

/* The lesser first. */
static inline int ibs_order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

#endif
