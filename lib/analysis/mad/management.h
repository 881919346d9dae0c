/* The analysis of the management plane: transactions, RMPP transfers, notices and the fabric that they show. */
#ifndef IBS_ANALYSIS_MAD_MANAGEMENT_H
#define IBS_ANALYSIS_MAD_MANAGEMENT_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/analysis/mad/notice_row.h"
#include "lib/base/error.h"
#include "lib/events/stream.h"

struct ibs_management;

/* The stream must outlive it. What is endless goes on past the limits of the fabric. */
struct ibs_management *ibs_management_new(struct ibs_event_stream *events, bool is_endless);
void ibs_management_free(struct ibs_management *management);

/* Takes each captured packet of a MAD first, with its digest's fingerprint. False, and marked, for a second copy. */
bool ibs_management_admit(struct ibs_management *management, struct ibs_packet *packet, const struct ibs_mad_view *mad,
                          uint64_t fingerprint);
/* Takes each MAD that is no duplicate, and adds to the packet's verdict. Fails past a stated limit. */
bool ibs_management_feed(struct ibs_management *management, struct ibs_packet *packet, const struct ibs_mad_view *mad,
                         struct ibs_error *error);
/* From here on, a notice that comes both in the SM's log and as a Report counts once. */
void ibs_management_expect_log(struct ibs_management *management);
/* Takes a notice of that log, which is part of no transaction. False for a copy. */
bool ibs_management_hear_notice(struct ibs_management *management, const struct ibs_mad_view *mad);
/* Starts to fetch from memory what a MAD will need whose turn comes in IBS_TURNS_AHEAD. */
void ibs_management_expect(struct ibs_management *management, const struct ibs_mad_view *mad);
void ibs_management_expect_copy(const struct ibs_management *management, const struct ibs_mad_view *mad, uint32_t qp,
                                uint32_t psn);
/* The clock may have moved. */
void ibs_management_tick(struct ibs_management *management);
/* The part of that which must not wait once ibs_fabric_due_ns() has come. */
void ibs_management_find_causes(struct ibs_management *management);
void ibs_management_finish(struct ibs_management *management);
/* What a storm would make too costly to tell as it comes: the notices so far. */
void ibs_management_add_evidence(const struct ibs_management *management, struct ibs_cases *cases);
/* Never NULL. */
struct ibs_fabric *ibs_management_fabric(const struct ibs_management *management);

#endif
