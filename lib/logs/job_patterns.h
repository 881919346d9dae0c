/* The wordings of NCCL and UCX, as regular expressions whose groups are named after IBS_JOB_FIELDS. */
#ifndef IBS_LOGS_JOB_PATTERNS_H
#define IBS_LOGS_JOB_PATTERNS_H

#include <stdbool.h>

#include "lib/analysis/job/line.h"

struct ibs_job_pattern {
    enum ibs_job_line_kind kind;
    bool repeats;       /* each match in the line counts */
    const char *needle; /* only a line that holds it is worth the expression; four bytes or more */
    const char *expression;
};

/* Ends with a NULL needle. */
extern const struct ibs_job_pattern ibs_job_patterns[];
/* What either library puts before a message, which holds "] ". A launcher's own prefix may come before that. */
extern const char ibs_job_prefix[];
/* A time before that prefix: UCX's seconds as group 1, or a date as group 2. */
extern const char ibs_job_time[];

#endif
