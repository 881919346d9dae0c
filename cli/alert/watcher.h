/* One rule at work: it runs the rule's scripts, keeps its windows, and makes its alerts. */
#ifndef CLI_ALERT_WATCHER_H
#define CLI_ALERT_WATCHER_H

#include "cli/alert/rules/rulebook.h"
#include "cli/alert/sinks/sinks.h"

/* What all watchers share. */
struct cli_watch_shared {
    struct cli_rulebook *rulebook;
    struct cli_sinks *sinks;
    int64_t now_ns;         /* never runs back */
    int64_t time_offset_ns; /* from that clock to the capture's */
    GString *source, *where, *message;
    bool alerted;
    enum ibs_severity worst; /* with `alerted` */
};

struct cli_rule_counts {
    const char *rule;
    uint64_t alerts[IBS_CRITICAL + 1]; /* by severity, without the resolved ones */
    uint64_t silenced, errors, firing;
};

struct cli_watcher {
    struct cli_watch_shared *shared;
    const struct cli_rule *rule;
    struct cli_windows *windows;
    struct cli_rule_counts counts; /* `firing` is the windows' to know */
    const struct cli_event *event; /* while it is shown one */
    bool error_told, crowding_told, stopped, retired;
};

struct cli_watcher *cli_watcher_new(struct cli_watch_shared *shared, const struct cli_rule *rule);
/* Goes on with the reloaded rule of the same name. Where that counts differently, it starts afresh. */
void cli_watcher_reload(struct cli_watcher *watcher, const struct cli_rule *rule);
/* Sends what is still folded. With `retire` the rule is gone, and its conditions are resolved. */
void cli_watcher_close(struct cli_watcher *watcher, bool retire);

/* For a rule that is not keyed by text. */
static inline struct cli_source cli_plain_source(const struct cli_rule *rule, const struct cli_event *event)
{
    return rule->keying == CLI_KEY_BY_NOTICE ? cli_source_of_notice(event->notice) : cli_source_of_lid(event->lid);
}

/* The short way for an event that its rule selects: true where it needed no Lua, and was only counted. */
static inline bool cli_watcher_count_repeat(struct cli_watcher *watcher, const struct cli_event *event)
{
    if (watcher->rule->when || watcher->rule->keying == CLI_KEY_BY_TEXT || watcher->stopped)
        return false;
    struct cli_source source = cli_plain_source(watcher->rule, event);
    return cli_windows_count_repeat(watcher->windows, &source, watcher->shared->now_ns, event->time_ns);
}

/* For any event that its rule selects. */
void cli_watcher_show(struct cli_watcher *watcher, const struct cli_event *event);

#endif
