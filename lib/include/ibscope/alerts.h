/* The alerts that `ibscope watch` raises for a capture. */
#ifndef IBSCOPE_ALERTS_H
#define IBSCOPE_ALERTS_H

#include <ibscope/capture.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A flag for the rules: leave the default ones out, as --no-default-rules does. */
#define IBS_RULES_NO_DEFAULTS 0x1U
/* Another: rules and alerts show management keys, as with --show-keys, unless the capture was opened with
 * IBS_OPEN_REDACT_KEYS. Without it they read as the text "redacted". */
#define IBS_RULES_SHOW_KEYS 0x2U

/* Loads the default rules, and then these Lua files. The list ends with NULL, or is NULL. Call it once, before any
 * packet or result. False makes the capture unusable, and its message says why. */
bool ibs_capture_load_rules(struct ibs_capture *capture, const char *const *paths, unsigned flags);

/* Reads on to the next alert; NULL at the end, and without rules. The record holds until the next call. Its names are
 * those of `ibscope watch --json`: "rule", "severity", "state", "message", "count", "notice.details.lid" and so on,
 * and with a "frame" its "file".
 *
 * The rules see the whole capture, whichever function reads it. Alerts that come while packets or results are asked
 * for wait in memory. */
struct ibs_record *ibs_capture_next_alert(struct ibs_capture *capture);

/* What `watch` would have said so far of a rule that failed or ran out of room, which stops nothing: one printable
 * line, counted from 0, or NULL past the last. It holds as long as the capture. */
const char *ibs_capture_rule_warning(const struct ibs_capture *capture, size_t index);

#ifdef __cplusplus
}
#endif

#endif
