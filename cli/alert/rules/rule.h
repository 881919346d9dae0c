/* One rule, as its definition gives it. */
#ifndef CLI_ALERT_RULES_RULE_H
#define CLI_ALERT_RULES_RULE_H

#include "cli/alert/event.h"
#include "cli/alert/windows.h"
#include "cli/lua/sandbox.h"

/* A function or a template in the state's registry, or 0. */
typedef int cli_script;

struct cli_rule {
    const char *name; /* never freed */
    bool enabled;

    /* These select events without running any Lua. */
    enum cli_event_type on;
    GArray *traps;    /* or NULL */
    GPtrArray *kinds; /* or NULL */
    enum ibs_severity min_severity;

    cli_script when, resolve_when, source, where, message, severity;
    char *resolved; /* or NULL */
    struct cli_window_settings window;
};

struct cli_rule *cli_rule_new(const char *name);
void cli_rule_free(void *rule);
/* From the table that is the first argument. With `on` it starts afresh; without, it changes the members given. */
void cli_rule_read(lua_State *lua, struct cli_rule *rule);
/* Whether its sources are those of the notices themselves. */
static inline bool cli_rule_has_notice_key(const struct cli_rule *rule)
{
    return rule->on == CLI_ON_NOTICE && !rule->source;
}

/* For an event of the type that the rule is `on`. */
bool cli_rule_selects(const struct cli_rule *rule, const struct cli_event *event);

#endif
