/* One rule at work: it runs the rule's scripts, keeps its windows, and makes its alerts. */
#ifndef IBS_ALERT_RULE_RUNNER_H
#define IBS_ALERT_RULE_RUNNER_H

#include "lib/alert/held_alerts.h"
#include "lib/alert/rules/rulebook.h"

/* What all runners share. */
struct ibs_runner_shared {
    struct ibs_rulebook *rulebook;
    struct ibs_alert_receiver receiver;
    struct ibs_held_alerts held; /* every alert passes it */
    int64_t now_ns;              /* never runs back */
    int64_t time_offset_ns;      /* from that clock to the capture's */
    GString *source, *where, *message;
};

struct ibs_rule_counts {
    const char *rule;
    uint64_t alerts[IBS_CRITICAL + 1]; /* by severity, without the resolved ones */
    uint64_t silenced, errors, firing;
};

struct ibs_rule_runner {
    struct ibs_runner_shared *shared;
    const struct ibs_rule *rule;
    struct ibs_windows *windows;
    struct ibs_rule_counts counts; /* `firing` is the windows' to know */
    const struct ibs_event *event; /* while it is shown one */
    bool error_told, crowding_told, stopped, retired;
};

struct ibs_rule_runner *ibs_rule_runner_new(struct ibs_runner_shared *shared, const struct ibs_rule *rule);
/* Goes on with the reloaded rule of the same name. Where that counts differently, it starts afresh. */
void ibs_rule_runner_reload(struct ibs_rule_runner *runner, const struct ibs_rule *rule);
/* Sends what is still folded. With `retire` the rule is gone, and its conditions are resolved. */
void ibs_rule_runner_close(struct ibs_rule_runner *runner, bool retire);

/* For a rule that is not keyed by text. */
static inline struct ibs_alert_source ibs_plain_source(const struct ibs_rule *rule, const struct ibs_event *event)
{
    return rule->window.keying == IBS_KEY_BY_NOTICE ? ibs_alert_source_of_notice(event->notice)
                                                    : ibs_alert_source_of_lid(ibs_event_port(event)->lid);
}

/* The short way for an event that its rule selects: true where it needed no Lua, and was only counted. */
static inline bool ibs_rule_runner_count_repeat(struct ibs_rule_runner *runner, const struct ibs_event *event)
{
    if (runner->rule->when || runner->rule->window.keying == IBS_KEY_BY_TEXT || runner->stopped ||
        event->type == IBS_ON_CAUSE)
        return false;
    struct ibs_alert_source source = ibs_plain_source(runner->rule, event);
    return ibs_windows_count_repeat(runner->windows, &source, runner->shared->now_ns, event->time_ns);
}

/* For any event that its rule selects. */
void ibs_rule_runner_show(struct ibs_rule_runner *runner, const struct ibs_event *event);

#endif
