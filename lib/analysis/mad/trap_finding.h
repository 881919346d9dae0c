/* The finding trap: one for each kind of notice, with its sources as subjects. */
#ifndef IBS_ANALYSIS_MAD_TRAP_FINDING_H
#define IBS_ANALYSIS_MAD_TRAP_FINDING_H

#include "lib/analysis/mad/notice_row.h"
#include "lib/events/cases.h"

/* Takes each row once. No listener is told, since it has heard of each notice already. */
struct ibs_fabric;
void ibs_add_trap_evidence(const struct ibs_fabric *fabric, struct ibs_cases *cases, const struct ibs_notice_row *row);

#endif
