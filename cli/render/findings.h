/* Findings as JSON and as text. */
#ifndef CLI_RENDER_FINDINGS_H
#define CLI_RENDER_FINDINGS_H

#include "lib/events/finding.h"
#include "lib/records/json.h"

/* The members alone, inside an object that the caller begins and ends, and may add to. */
void cli_json_finding_members(struct ibs_json *json, const struct ibs_finding *finding);
/* An array of objects, from a list of struct ibs_finding. */
void cli_json_findings(struct ibs_json *json, const char *key, const GPtrArray *findings);

/* A few lines, styled and wrapped for standard output. `files` is as in struct ibs_json. */
void cli_append_finding(GString *text, const struct ibs_finding *finding, const char *const *files);
/* All of them under the heading "Findings", or a line that says there are none. */
void cli_append_findings(GString *text, const GPtrArray *findings, const char *const *files);

#endif
