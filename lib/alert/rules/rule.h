/* One rule, as its definition gives it. */
#ifndef IBS_ALERT_RULES_RULE_H
#define IBS_ALERT_RULES_RULE_H

#include "lib/alert/event_text.h"
#include "lib/alert/lua/sandbox.h"
#include "lib/alert/rules/members.h"
#include "lib/alert/windows.h"

/* A function or a template in the state's registry, or 0. */
typedef int ibs_script;

struct ibs_rule {
    const char *name; /* not its own */
    unsigned number;  /* in its rulebook, from 1 */
    bool enabled;

    /* These select events without running any Lua. */
    enum ibs_event_type on;
    GArray *traps;    /* or NULL */
    GPtrArray *kinds; /* or NULL */
    enum ibs_severity min_severity;

    ibs_script when, resolve_when, source, where, message, severity;
    enum ibs_severity explained; /* what its alerts are at most, where a cause explains them */
    char *resolved;              /* or NULL */
    struct ibs_window_settings window;
};

struct ibs_rule *ibs_rule_new(const char *name, unsigned number);
void ibs_rule_free(void *rule);
/* How it counts, which is all that its windows need. */
void ibs_rule_archive(struct ibs_rule *rule, struct ibs_archive *archive);
/* From the table that is the first argument. With `on` it starts afresh; without, it changes the members given. */
void ibs_rule_read(lua_State *lua, struct ibs_rule *rule);

static inline bool ibs_rule_takes_trap(const struct ibs_rule *rule, const struct ibs_notice_source *notice)
{
    return !rule->traps || (ibs_notice_is_subnet_trap(notice) && ibs_traps_contain(rule->traps, notice->trap_number));
}

/* For an event of the type that the rule is `on`. */
static inline bool ibs_rule_selects(const struct ibs_rule *rule, const struct ibs_event *event)
{
    if (event->severity < rule->min_severity)
        return false;
    if (rule->traps)
        return ibs_rule_takes_trap(rule, &event->notice->source);
    return !rule->kinds || g_ptr_array_find_with_equal_func(rule->kinds, event->kind, g_str_equal, NULL);
}

#endif
