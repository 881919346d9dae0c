/* The open sources of events of one scan, which are waited for together. */
#ifndef IBS_ENGINE_EVENT_SOURCES_H
#define IBS_ENGINE_EVENT_SOURCES_H

#include "lib/analysis/analysis.h"
#include "lib/sources/source.h"

struct ibs_event_source {
    const struct ibs_source_type *type;
    const void *options; /* of the kind that the type takes */
};

struct ibs_event_sources;

struct ibs_event_sources *ibs_event_sources_open(const struct ibs_event_source *list, size_t count,
                                                 const struct ibs_messenger *messenger, struct ibs_error *error);
/* Takes NULL. */
void ibs_event_sources_close(struct ibs_event_sources *sources);

/* Waits until one is due, or for `longest_ms`, and gives each a step, whose events go to the analysis. False once all
 * have ended. Where one fails it sets `error->fault`, and the others go on. */
bool ibs_event_sources_step(struct ibs_event_sources *sources, struct ibs_analysis *analysis, int longest_ms,
                            struct ibs_error *error);
/* Their further steps wind them up. */
void ibs_event_sources_leave(struct ibs_event_sources *sources);
/* The time that all have come to. Only after a step that returned true. */
int64_t ibs_event_sources_time_ns(const struct ibs_event_sources *sources);

/* A source's type, and its gauge where it has one. NULL past the last. */
const struct ibs_source_type *ibs_event_sources_gauge(const struct ibs_event_sources *sources, size_t index,
                                                      uint64_t *value);

#endif
