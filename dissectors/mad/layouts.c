/* All MAD layouts, file by file, in the order of the field reference. */
#include "dissectors/mad/cm.h"
#include "dissectors/mad/common.h"
#include "dissectors/mad/congestion.h"
#include "dissectors/mad/mad.h"
#include "dissectors/mad/node.h"
#include "dissectors/mad/notice.h"
#include "dissectors/mad/nvidia.h"
#include "dissectors/mad/perf.h"
#include "dissectors/mad/perf_details.h"
#include "dissectors/mad/port.h"
#include "dissectors/mad/sa_records.h"
#include "dissectors/mad/tables.h"

const struct ibs_layout *ibs_mad_layout_at(size_t index)
{
    static const struct ibs_layouts *const groups[] = {
        &ibs_mad_layouts,          &ibs_common_layouts, &ibs_node_layouts,       &ibs_port_layouts,
        &ibs_tables_layouts,       &ibs_notice_layouts, &ibs_sa_records_layouts, &ibs_perf_layouts,
        &ibs_perf_details_layouts, &ibs_cm_layouts,     &ibs_congestion_layouts, &ibs_nvidia_layouts};
    for (size_t i = 0; i < IBS_COUNT(groups); index -= groups[i++]->count)
        if (index < groups[i]->count)
            return groups[i]->layouts[index];
    return NULL;
}
