/* The statistics as named values. Each name is written once, for tables, JSON, CSV and the public library alike. */
#ifndef IBS_RECORDS_STATISTICS_H
#define IBS_RECORDS_STATISTICS_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/qp/row.h"
#include "lib/records/column.h"

/* All that one host's QPs sent to another host. */
struct ibs_host_row {
    struct ibs_qp_row sum; /* points to the two histograms below */
    uint64_t qps;
    struct ibs_histogram message_sizes, ack_latency_ns;
};

/* Of a struct ibs_qp_row, or with IBS_COLUMN_OF_HOSTS in place of IBS_COLUMN_OF_QP, of a struct ibs_host_row. */
extern const struct ibs_column ibs_qp_columns[];
/* The members of a group that is a struct ibs_histogram, and its reader, to which an empty one is unknown. */
extern const struct ibs_column ibs_distribution_columns[];
bool ibs_read_distribution(const void *histogram, struct ibs_cell *cell);

/* Any columns, as they apply to this analysis. */
struct ibs_schema ibs_schema_for(const struct ibs_analysis *analysis, const struct ibs_column *columns,
                                 unsigned omitted);

/* The row starts as all zeros, and must not move. */
void ibs_host_row_add(struct ibs_host_row *hosts, const struct ibs_qp_row *row);
void ibs_host_row_clear(struct ibs_host_row *hosts);

/* The members of "capture", and of one of "qps". */
void ibs_visit_capture(const struct ibs_analysis *analysis, const struct ibs_statistics_visitor *visitor);
void ibs_visit_qp(const struct ibs_analysis *analysis, const struct ibs_qp_row *row,
                  const struct ibs_statistics_visitor *visitor);

#endif
