/* Shows each event to the rules, and runs their windows on the capture's clock. */
#ifndef IBS_ALERT_ALERTER_H
#define IBS_ALERT_ALERTER_H

#include "lib/alert/rule_runner.h"

struct ibs_alerter;

/* The files and the format must outlive it. It has no rules until they are loaded. */
struct ibs_alerter *ibs_alerter_new(const struct ibs_rule_files *files, const struct ibs_alert_format *format,
                                    const struct ibs_alert_receiver *receiver);
/* Sends what is folded, or waits for its cause. */
void ibs_alerter_flush(struct ibs_alerter *alerter);
/* The input has ended: flushes. No rule runs after it, and a second call does nothing. */
void ibs_alerter_finish(struct ibs_alerter *alerter);
/* After ibs_alerter_finish(), once none of its alerts is in use. */
void ibs_alerter_free(struct ibs_alerter *alerter);

/* Reads the files, for the first time or again. On failure the rules stay as they were. */
bool ibs_alerter_load(struct ibs_alerter *alerter, struct ibs_error *error);
bool ibs_alerter_load_failed(const struct ibs_alerter *alerter);

/* Its windows, conditions and remembered values. To be read from an archive, it must have heard no event. After that,
 * either it resumes, which fits them to the rules as a reload does, or it forgets them. */
void ibs_alerter_archive(struct ibs_alerter *alerter, struct ibs_archive *archive);
bool ibs_alerter_resume(struct ibs_alerter *alerter, const struct ibs_fabric *fabric, struct ibs_error *error);
void ibs_alerter_forget(struct ibs_alerter *alerter);

/* For the options of an analysis. */
struct ibs_listener ibs_alerter_listener(struct ibs_alerter *alerter);

enum {
    IBS_COUNTED_TRAPS = IBS_TRAP_BAD_SWITCH_P_KEY + 1
};

struct ibs_event_counts {
    uint64_t traps[IBS_COUNTED_TRAPS]; /* of subnet management, by number */
    uint64_t vendor_notices, other_notices;
    uint64_t findings[IBS_FINDING_KINDS];
};

const struct ibs_event_counts *ibs_alerter_event_counts(const struct ibs_alerter *alerter);
/* False past the last rule. */
bool ibs_alerter_counts(const struct ibs_alerter *alerter, size_t index, struct ibs_rule_counts *counts);

#endif
