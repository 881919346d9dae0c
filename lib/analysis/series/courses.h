/* The course of the traffic: a fine timeline of all of it, and a coarse one of what each QP sent. */
#ifndef IBS_ANALYSIS_SERIES_COURSES_H
#define IBS_ANALYSIS_SERIES_COURSES_H

#include "lib/analysis/series/timeline.h"

struct ibs_courses;

struct ibs_courses *ibs_courses_new(void);
void ibs_courses_free(struct ibs_courses *courses);
/* Takes any frames. */
void ibs_courses_feed(struct ibs_courses *courses, const struct ibs_brief *briefs, size_t count);

const struct ibs_timeline *ibs_courses_total(struct ibs_courses *courses);
/* The first 16,384 QPs have one from their start, and as many again from their first trouble. NULL for any other. */
const struct ibs_timeline *ibs_course_of(struct ibs_courses *courses, uint32_t qp);

#endif
