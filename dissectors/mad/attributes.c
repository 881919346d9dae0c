/* One row for each attribute of each class: its ID, its name and its layout. */
#include "dissectors/mad/attributes.h"

#include "dissectors/mad/mad.h"

static const struct ibs_attribute unknown = {.layout = &ibs_mad_data_layout};

const struct ibs_attribute *ibs_find_attribute(uint32_t mgmt_class, uint32_t attribute_id)
{
    (void)mgmt_class;
    (void)attribute_id;
    return &unknown;
}

const struct ibs_name *ibs_mad_attribute_names(uint32_t mgmt_class)
{
    (void)mgmt_class;
    return NULL;
}

const char *ibs_mad_attribute_name(uint32_t mgmt_class, uint32_t attribute_id)
{
    return ibs_find_attribute(mgmt_class, attribute_id)->name;
}
