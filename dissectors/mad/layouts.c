/* The list of all MAD layouts, in the order of the field reference. */
#include "dissectors/mad/mad.h"

static const struct ibs_layout *const layouts[] = {
    &ibs_mad_layout,    &ibs_smp_layout, &ibs_dr_smp_layout, &ibs_rmpp_layout,     &ibs_sa_layout,
    &ibs_vendor_layout, &ibs_bm_layout,  &ibs_cc_layout,     &ibs_mad_data_layout,
};

const struct ibs_layout *ibs_mad_layout_at(size_t index)
{
    return index < IBS_COUNT(layouts) ? layouts[index] : NULL;
}
