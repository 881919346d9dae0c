/* Findings as text. */
#ifndef CLI_RENDER_FINDINGS_H
#define CLI_RENDER_FINDINGS_H

#include "lib/events/finding.h"

/* A few lines, styled and wrapped for standard output. `files` is as in struct ibs_json. */
void cli_append_finding(GString *text, const struct ibs_finding *finding, const char *const *files);
/* All of them under the heading "Findings", or a line that says there are none. */
void cli_append_findings(GString *text, const GPtrArray *findings, const char *const *files);

#endif
