/* Shows each event to the rules, and runs their windows on the capture's clock. */
#ifndef IBS_ALERT_ALERTER_H
#define IBS_ALERT_ALERTER_H

#include "lib/alert/rule_runner.h"

struct ibs_alerter;

/* The files and the format must outlive it. It has no rules until they are loaded. */
struct ibs_alerter *ibs_alerter_new(const struct ibs_rule_files *files, const struct ibs_alert_format *format,
                                    const struct ibs_alert_receiver *receiver);
/* The input has ended: sends what is still folded. No rule runs after it. */
void ibs_alerter_finish(struct ibs_alerter *alerter);
/* After ibs_alerter_finish(), once none of its alerts is in use. */
void ibs_alerter_free(struct ibs_alerter *alerter);

/* Reads the files, for the first time or again. On failure the rules stay as they were. */
bool ibs_alerter_load(struct ibs_alerter *alerter, struct ibs_error *error);
bool ibs_alerter_load_failed(const struct ibs_alerter *alerter);

/* The time of each frame, and of a stream while it is silent. */
void ibs_alerter_set_time(struct ibs_alerter *alerter, int64_t time_ns);
/* A bit for each enum ibs_event_type that any rule is on. */
unsigned ibs_alerter_wanted_types(const struct ibs_alerter *alerter);
/* As ibs_aging_expect(), for a notice that is soon to be shown. */
void ibs_alerter_expect(const struct ibs_alerter *alerter, const struct ibs_notice_view *notice);
void ibs_alerter_show(struct ibs_alerter *alerter, const struct ibs_event *event);

/* False past the last rule. */
bool ibs_alerter_counts(const struct ibs_alerter *alerter, size_t index, struct ibs_rule_counts *counts);

#endif
