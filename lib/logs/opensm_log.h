/* Gives an analysis what OpenSM's log tells: each notice once, and what became of ports and of the manager. The
 * fabric's changes then say what happened to a link, and when. */
#ifndef IBS_LOGS_OPENSM_LOG_H
#define IBS_LOGS_OPENSM_LOG_H

#include "lib/analysis/analysis.h"

struct ibs_opensm_log_options {
    bool notices_only; /* the ports are read first-hand, and the log's word on them may come late */
    bool keeps_clock;  /* the analysis has another clock, which the log's times must not move */
};

struct ibs_opensm_log;

/* One serves the files of a rotated log, in their order. The options may change as it is read. */
struct ibs_opensm_log *ibs_opensm_log_new(struct ibs_analysis *analysis, const struct ibs_opensm_log_options *options);
/* Takes NULL. */
void ibs_opensm_log_free(struct ibs_opensm_log *log);

/* `written_s` is when the file was last written, which gives the year. Fails past a limit of the fabric. */
bool ibs_opensm_log_feed(struct ibs_opensm_log *log, const uint8_t *bytes, size_t size, int64_t written_s,
                         struct ibs_error *error);
/* The time of the latest line, or 0. */
int64_t ibs_opensm_log_time_ns(const struct ibs_opensm_log *log);
/* By this time no more has come, so traps wait no longer for their details. */
void ibs_opensm_log_let_time_pass(struct ibs_opensm_log *log, int64_t now_ns);
/* A file has ended. Returns how many of its lines were unknown or too long. */
uint64_t ibs_opensm_log_end_file(struct ibs_opensm_log *log);

#endif
