/* The analysis of the management plane: transactions, RMPP transfers, notices and the fabric that they show. */
#ifndef IBS_ANALYSIS_MANAGEMENT_MANAGEMENT_H
#define IBS_ANALYSIS_MANAGEMENT_MANAGEMENT_H

#include "lib/analysis/analysis.h"

struct ibs_management;

/* The options must outlive it. */
struct ibs_management *ibs_management_new(const struct ibs_analysis_options *options);
void ibs_management_free(struct ibs_management *management);

/* Takes each MAD that is no duplicate, and adds to the packet's verdict. `size` may be less than a MAD header.
 * Fails past a stated limit. */
bool ibs_management_feed(struct ibs_management *management, struct ibs_packet *packet, const uint8_t *mad,
                         uint32_t size, struct ibs_error *error);
/* The capture's clock has reached `now_ns`. Cheap enough to call for every frame. */
void ibs_management_tick(struct ibs_management *management, int64_t now_ns);
void ibs_management_finish(struct ibs_management *management);
void ibs_management_findings(const struct ibs_management *management, GPtrArray *findings);

#endif
