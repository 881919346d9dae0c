/* Folds evidence into cases, and words each case as a finding. */
#ifndef IBS_EVENTS_CASES_H
#define IBS_EVENTS_CASES_H

#include "lib/events/evidence.h"

struct ibs_cases;

/* `most_subjects` is a power of two. Past it, the subject that has been quiet longest starts again from nothing. */
struct ibs_cases *ibs_cases_new(uint32_t most_subjects);
/* To add evidence to that is told once of each subject. */
struct ibs_cases *ibs_cases_copy(const struct ibs_cases *cases);
void ibs_cases_free(struct ibs_cases *cases);

void ibs_cases_add(struct ibs_cases *cases, const struct ibs_evidence *evidence);
/* More is known of this subject than when its evidence was added. */
void ibs_cases_rename(struct ibs_cases *cases, const struct ibs_subject *subject);
/* A new list of struct ibs_finding: the worst first, then by first frame. */
GPtrArray *ibs_cases_findings(const struct ibs_cases *cases, bool filtered);

#endif
