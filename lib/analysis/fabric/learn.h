/* How the management analysis keeps the fabric up to date. */
#ifndef IBS_ANALYSIS_FABRIC_LEARN_H
#define IBS_ANALYSIS_FABRIC_LEARN_H

#include "lib/analysis/fabric/fabric.h"
#include "lib/analysis/mad/mad_view.h"
#include "lib/base/archive.h"
#include "lib/base/error.h"
#include "lib/events/stream.h"

/* The stream must outlive it. */
struct ibs_fabric *ibs_fabric_new(struct ibs_event_stream *events);
void ibs_fabric_free(struct ibs_fabric *fabric);
/* To be read from an archive, it must be empty. */
void ibs_fabric_archive(struct ibs_fabric *fabric, struct ibs_archive *archive);

/* Takes every MAD, once its verdict is complete. */
void ibs_fabric_feed(struct ibs_fabric *fabric, const struct ibs_mad_view *mad);
/* Takes a whole PortCounters of the node with this LID or, for this host's own, this name. */
void ibs_fabric_read_counters(struct ibs_fabric *fabric, const struct ibs_subject *node, const uint8_t *attribute,
                              ibs_frame_id frame);
/* Starts to fetch from memory what a trap 128 about this LID would need. */
void ibs_fabric_expect_link_trap(struct ibs_fabric *fabric, uint32_t lid);
void ibs_fabric_note_silence(struct ibs_fabric *fabric, const struct ibs_unanswered *request);
/* False once it has had to leave something out. */
bool ibs_fabric_is_within_limits(const struct ibs_fabric *fabric, struct ibs_error *error);
/* Tells of the causes that are decided by now, or all where the input has `ended`. False where nothing was due. */
bool ibs_fabric_find_causes(struct ibs_fabric *fabric, bool ended);
/* When that next has work, on the stream's clock; or INT64_MAX. */
int64_t ibs_fabric_due_ns(const struct ibs_fabric *fabric);
/* Tells of links that are newly degraded, once a sweep has settled or the input has `ended`. */
void ibs_fabric_review_links(struct ibs_fabric *fabric, bool ended);
/* The port that a trap 128 of this switch most likely means, or NULL. */
const struct ibs_port *ibs_fabric_suspect(const struct ibs_fabric *fabric, uint32_t lid, int64_t time_ns);

#endif
