/* Tells notices from their copies, and counts them by source. */
#ifndef IBS_ANALYSIS_MANAGEMENT_NOTICE_LOG_H
#define IBS_ANALYSIS_MANAGEMENT_NOTICE_LOG_H

#include "lib/analysis/management/aging_table.h"
#include "lib/analysis/management/mad_view.h"
#include "lib/analysis/management/notice.h"

struct ibs_notice_log {
    struct ibs_notice_totals totals;
    struct ibs_aging_table sources;
};

void ibs_notice_log_init(struct ibs_notice_log *log);
void ibs_notice_log_clear(struct ibs_notice_log *log);

/* Fills in the view's notice, where its method is one that announces notices or confirms them. */
void ibs_find_notice(struct ibs_mad_view *mad);
/* In a storm the sources do not fit the cache: this lets the wait for them overlap other work. */
void ibs_notice_log_prefetch(const struct ibs_notice_log *log, const struct ibs_mad_view *mad);
/* Takes a MAD that has a notice, and marks its verdict. `resent`: the same request is still open. */
void ibs_notice_log_feed(struct ibs_notice_log *log, const struct ibs_mad_view *mad, bool resent);
GPtrArray *ibs_notice_log_rows(const struct ibs_notice_log *log);

#endif
