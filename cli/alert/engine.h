/* Shows each event to the rules, and runs their windows on the capture's clock. */
#ifndef CLI_ALERT_ENGINE_H
#define CLI_ALERT_ENGINE_H

#include "cli/alert/watcher.h"

struct cli_engine;

/* All three must outlive it. It has no rules until they are loaded. */
struct cli_engine *cli_engine_new(const struct cli_rule_files *files, const struct cli_alert_format *format,
                                  struct cli_sinks *sinks);
/* Sends what is still folded, and frees. True where there was any alert, the worst of them of severity `*worst`. */
bool cli_engine_close(struct cli_engine *engine, enum ibs_severity *worst);

/* Reads the files, for the first time or again. On failure the rules stay as they were. */
bool cli_engine_load(struct cli_engine *engine, struct ibs_error *error);
bool cli_engine_load_failed(const struct cli_engine *engine);

/* The time of each frame, and of a stream while it is silent. */
void cli_engine_set_time(struct cli_engine *engine, int64_t time_ns);
/* A bit for each enum cli_event_type that any rule is on. */
unsigned cli_engine_wanted_types(const struct cli_engine *engine);
/* As ibs_aging_expect(), for a notice that is soon to be shown. */
void cli_engine_expect(const struct cli_engine *engine, const struct ibs_notice_view *notice);
void cli_engine_show(struct cli_engine *engine, const struct cli_event *event);

/* False past the last rule. */
bool cli_engine_counts(const struct cli_engine *engine, size_t index, struct cli_rule_counts *counts);

#endif
