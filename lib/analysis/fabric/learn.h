/* How the management analysis keeps the fabric up to date. */
#ifndef IBS_ANALYSIS_FABRIC_LEARN_H
#define IBS_ANALYSIS_FABRIC_LEARN_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/base/error.h"

struct ibs_fabric *ibs_fabric_new(void);
void ibs_fabric_free(struct ibs_fabric *fabric);
void ibs_fabric_observe(struct ibs_fabric *fabric, void (*changed)(void *context, const struct ibs_change *change),
                        void *context);

/* Takes every MAD, once its verdict is complete. */
void ibs_fabric_feed(struct ibs_fabric *fabric, const struct ibs_mad_view *mad);
/* Starts to fetch from memory what a trap 128 about this LID would need. */
void ibs_fabric_expect_link_trap(const struct ibs_fabric *fabric, uint32_t lid);
void ibs_fabric_note_silence(struct ibs_fabric *fabric, const struct ibs_unanswered *request);
/* False once it has had to leave something out. */
bool ibs_fabric_is_within_limits(const struct ibs_fabric *fabric, struct ibs_error *error);
/* Tells the listener of links that are newly degraded, once a sweep has settled or the input has `ended`. */
void ibs_fabric_tell_degraded(struct ibs_fabric *fabric, const struct ibs_listener *listener,
                              const struct ibs_clock *clock, bool ended);

#endif
