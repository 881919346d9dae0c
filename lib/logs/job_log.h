/* Gives a job what the logs of NCCL and UCX tell. */
#ifndef IBS_LOGS_JOB_LOG_H
#define IBS_LOGS_JOB_LOG_H

#include "lib/analysis/job/job.h"

struct ibs_job_log;

struct ibs_job_log *ibs_job_log_new(void);
void ibs_job_log_free(struct ibs_job_log *log);

/* The name of the `file` must outlive the job. */
void ibs_job_log_begin_file(struct ibs_job_log *log, struct ibs_job *job, const char *file);
void ibs_job_log_feed(struct ibs_job_log *log, const uint8_t *bytes, size_t size);
/* Returns how many of the file's lines were too long. */
uint64_t ibs_job_log_end_file(struct ibs_job_log *log);

#endif
