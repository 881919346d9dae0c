/* The files of explain, each known by its content: job logs, captures and OpenSM's log. */
#ifndef CLI_EXPLAIN_INPUTS_H
#define CLI_EXPLAIN_INPUTS_H

#include "cli/commands.h"
#include "lib/analysis/job/job.h"

/* The files of one analysis: a capture, those of a ring, or OpenSM's logs. */
struct cli_job_recording {
    GPtrArray *files;    /* ends with NULL once it is read */
    GPtrArray *findings; /* of a capture that was read; or NULL */
};

struct cli_job_inputs {
    struct ibs_job *job;
    GPtrArray *recordings;
    uint16_t roce_port;
    bool has_captures;
};

/* Reads them all, and reports what is wrong with any. After CLI_FAILED there is nothing to show. */
enum cli_status cli_job_inputs_read(struct cli_job_inputs *inputs, char **names, uint16_t roce_port);
void cli_job_inputs_clear(struct cli_job_inputs *inputs);

#endif
