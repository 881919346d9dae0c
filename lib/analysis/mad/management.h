/* The analysis of the management plane: transactions, RMPP transfers, notices and the fabric that they show. */
#ifndef IBS_ANALYSIS_MAD_MANAGEMENT_H
#define IBS_ANALYSIS_MAD_MANAGEMENT_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/fabric/fabric.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/analysis/mad/notice_row.h"

struct ibs_management;

/* The options must outlive it. */
struct ibs_management *ibs_management_new(const struct ibs_analysis_options *options);
void ibs_management_free(struct ibs_management *management);

/* Takes each MAD that is no duplicate, and adds to the packet's verdict. Fails past a stated limit. */
bool ibs_management_feed(struct ibs_management *management, struct ibs_packet *packet, const struct ibs_mad_view *mad,
                         struct ibs_error *error);
/* Starts to fetch from memory what a MAD will need whose turn comes in IBS_TURNS_AHEAD. */
void ibs_management_expect(struct ibs_management *management, const struct ibs_mad_view *mad);
/* The capture's clock reads `time_ns`. Cheap enough to call for every frame. */
void ibs_management_tick(struct ibs_management *management, int64_t time_ns);
void ibs_management_finish(struct ibs_management *management);
void ibs_management_findings(const struct ibs_management *management, GPtrArray *findings);

/* What happens, as it happens. Each member may be NULL. Neither may feed or tick the analysis. */
struct ibs_management_observer {
    void (*unanswered)(void *context, const struct ibs_unanswered *request);
    void (*changed)(void *context, const struct ibs_change *change); /* in place of the fabric's list of changes */
    void *context;
};
void ibs_management_observe(struct ibs_management *management, const struct ibs_management_observer *observer);

/* For the packet just analysed. NULL unless it holds a MAD with a whole common header, and is no duplicate. */
const struct ibs_mad_view *ibs_management_view_of(const struct ibs_management *management,
                                                  const struct ibs_packet *packet);
/* Never NULL. */
struct ibs_fabric *ibs_management_fabric(const struct ibs_management *management);

#endif
