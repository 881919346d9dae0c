/* The statistics as named values. Each name is written once, for JSON, CSV and the public library alike. */
#ifndef IBS_TEXT_STATISTICS_H
#define IBS_TEXT_STATISTICS_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/qp_row.h"

/* Is told each value in turn. Keys are static; a text holds only during the call. */
struct ibs_statistics_visitor {
    void (*begin_group)(void *context, const char *key);
    void (*end_group)(void *context);
    void (*number)(void *context, const char *key, uint64_t value);
    void (*text)(void *context, const char *key, const char *value);
    void (*frame)(void *context, const char *key, ibs_frame_id frame);
    void (*unknown)(void *context, const char *key);
    void *context;
};

/* The members of "capture", and of one of "qps". */
void ibs_visit_capture(const struct ibs_analysis *analysis, const struct ibs_statistics_visitor *visitor);
void ibs_visit_qp(const struct ibs_analysis *analysis, const struct ibs_qp_row *row,
                  const struct ibs_statistics_visitor *visitor);

#endif
