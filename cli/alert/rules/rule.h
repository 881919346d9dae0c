/* One rule, as its definition gives it. */
#ifndef CLI_ALERT_RULES_RULE_H
#define CLI_ALERT_RULES_RULE_H

#include "cli/alert/event.h"
#include "cli/alert/rules/members.h"
#include "cli/alert/windows.h"
#include "cli/lua/sandbox.h"

/* A function or a template in the state's registry, or 0. */
typedef int cli_script;

/* What tells a rule's sources apart. Only the last needs text, or Lua, for an event that is merely counted. */
enum cli_keying {
    CLI_KEY_BY_NOTICE, /* the notice's own source */
    CLI_KEY_BY_LID,    /* `source` is a template that names {lid} and nothing else */
    CLI_KEY_BY_TEXT
};

struct cli_rule {
    const char *name; /* never freed */
    unsigned number;  /* in its rulebook, from 1 */
    bool enabled;

    /* These select events without running any Lua. */
    enum cli_event_type on;
    GArray *traps;    /* or NULL */
    GPtrArray *kinds; /* or NULL */
    enum ibs_severity min_severity;

    cli_script when, resolve_when, source, where, message, severity;
    enum cli_keying keying;
    char *resolved; /* or NULL */
    struct cli_window_settings window;
};

struct cli_rule *cli_rule_new(const char *name, unsigned number);
void cli_rule_free(void *rule);
/* From the table that is the first argument. With `on` it starts afresh; without, it changes the members given. */
void cli_rule_read(lua_State *lua, struct cli_rule *rule);

static inline bool cli_rule_takes_trap(const struct cli_rule *rule, const struct ibs_notice_source *notice)
{
    return !rule->traps || (ibs_notice_is_subnet_trap(notice) && cli_traps_contain(rule->traps, notice->trap_number));
}

/* For an event of the type that the rule is `on`. */
static inline bool cli_rule_selects(const struct cli_rule *rule, const struct cli_event *event)
{
    if (event->severity < rule->min_severity)
        return false;
    if (rule->traps)
        return cli_rule_takes_trap(rule, &event->notice->source);
    return !rule->kinds || g_ptr_array_find_with_equal_func(rule->kinds, event->kind, g_str_equal, NULL);
}

#endif
