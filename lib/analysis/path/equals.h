/* Which is which, among packets that are equal in every byte: a resend and its original, or two ACKs of one PSN. */
#ifndef IBS_ANALYSIS_PATH_EQUALS_H
#define IBS_ANALYSIS_PATH_EQUALS_H

#include "lib/analysis/path/journeys.h"

/* The journey that this record belongs to, or NULL. `newest` is the first in its bucket that awaits such a record.
 * `may_be_late` is set where only an overdue one does: the record is then that packet, or its resend, whose record at
 * the point before is missing or still to come. It becomes a twin, until that shows. */
struct ibs_journey *ibs_choose_among_equals(const struct ibs_passing *passing, struct ibs_journey *newest,
                                            bool *may_be_late);
/* Before a journey is given up: settles it with an equal one that only other points have seen, if there is one. */
void ibs_reunite_with_twin(struct ibs_journeys *journeys, struct ibs_journey *journey);

#endif
