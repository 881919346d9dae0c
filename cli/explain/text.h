/* A job's errors, suspects and QPs, for people. */
#ifndef CLI_EXPLAIN_TEXT_H
#define CLI_EXPLAIN_TEXT_H

#include "cli/explain/inputs.h"

/* No list has more than `top` entries. */
void cli_append_job(GString *text, const struct cli_job_inputs *inputs, size_t top);

#endif
