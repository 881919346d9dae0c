/* What each class and attribute ID stands for. */
#ifndef IBS_DISSECTORS_MAD_ATTRIBUTES_H
#define IBS_DISSECTORS_MAD_ATTRIBUTES_H

#include "dissectors/field.h"

struct ibs_attribute {
    const char *name;
    const struct ibs_layout *layout;
    const struct ibs_name *components; /* of an SA attribute: the bits of its component mask */
    uint32_t asked;                    /* how many of its first bytes have a meaning in a Get */
    uint32_t essential;                /* how many make it whole, if not all */
    uint32_t offset;                   /* where it starts in the MAD, if not where the class's data does */
};

/* Never NULL: an unknown attribute has no name, and the layout of plain bytes. */
const struct ibs_attribute *ibs_find_attribute(uint32_t mgmt_class, uint32_t attribute_id);

static inline uint32_t ibs_at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

#endif
