/* Keeps evidence that a cause may explain out of the findings until that is decided. If one does, it is `info`. */
#ifndef IBS_ANALYSIS_FABRIC_EXPLAINED_H
#define IBS_ANALYSIS_FABRIC_EXPLAINED_H

#include "lib/events/stream.h"

/* Its owner sets `events`, and has that stream hold evidence with ibs_symptoms_holder(). */
struct ibs_symptoms {
    struct ibs_event_stream *events;
    GQueue held;
};

void ibs_symptoms_clear(struct ibs_symptoms *symptoms);
struct ibs_evidence_holder ibs_symptoms_holder(struct ibs_symptoms *symptoms);
/* Gives the findings of the stream what is decided by now. */
void ibs_symptoms_release(struct ibs_symptoms *symptoms);
/* Gives a copy of those findings the rest, as it stands. */
void ibs_symptoms_add_evidence(const struct ibs_symptoms *symptoms, struct ibs_cases *cases);
/* For evidence of any age, such as all the traps of one source. */
void ibs_add_as_explained(const struct ibs_fabric *fabric, struct ibs_cases *cases, struct ibs_evidence evidence);

#endif
