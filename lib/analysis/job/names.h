/* The job's names, and which host and adapter each address belongs to. */
#ifndef IBS_ANALYSIS_JOB_NAMES_H
#define IBS_ANALYSIS_JOB_NAMES_H

#include "lib/analysis/job/job.h"
#include "lib/base/text.h"

/* The job's own copy. Both take NULL, and the second gives it for what is no address. */
const char *ibs_job_name(struct ibs_job *job, const char *text);
const char *ibs_job_address(struct ibs_job *job, const char *text);
/* With an IPv4-mapped GID as IPv4. */
const char *ibs_job_address_text(GString *text, struct ibs_address address);

/* An address that two hosts claim is nobody's. */
void ibs_job_learn_owner(struct ibs_job *job, const char *address, const char *host, const char *device);
/* Adds to an end what its address or its socket tells. */
void ibs_job_name_end(const struct ibs_job *job, struct ibs_job_end *end);
/* The same for all errors and events. */
void ibs_job_name_ends(struct ibs_job *job);

/* The errors, and then the events. */
static inline struct ibs_job_error *ibs_job_report(const struct ibs_job *job, guint index)
{
    return index < job->errors->len ? job->errors->pdata[index] : job->events->pdata[index - job->errors->len];
}

/* Lists under names. Adding takes a NULL name, and does nothing. */
GHashTable *ibs_job_index_new(void);
void ibs_job_index_add(GHashTable *index, const char *name, void *entry);
/* Never NULL. */
const GPtrArray *ibs_job_index_find(GHashTable *index, const char *name);

#endif
