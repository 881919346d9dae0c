/* Knows a notice that comes both from the SM's log and as a Report, in either order. */
#ifndef IBS_ANALYSIS_MAD_TWIN_NOTICES_H
#define IBS_ANALYSIS_MAD_TWIN_NOTICES_H

#include "lib/base/aging_table.h"
#include "lib/events/notice.h"

void ibs_twin_notices_init(struct ibs_aging_table *unpaired);
/* True where the other way has brought it already. */
bool ibs_notice_is_twin(struct ibs_aging_table *unpaired, const struct ibs_notice_source *source, int64_t time_ns,
                        bool is_logged);

#endif
