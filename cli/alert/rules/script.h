/* Runs the functions and fills in the templates of a rule, for one event at a time. */
#ifndef CLI_ALERT_RULES_SCRIPT_H
#define CLI_ALERT_RULES_SCRIPT_H

#include "cli/alert/rules/event_proxy.h"
#include "cli/alert/rules/rule.h"

struct cli_scripts {
    lua_State *lua;
    struct cli_event_scope scope;
    bool has_proxy; /* `e` is on the stack */
};

/* Between these two, the calls below are this rule's, about this event. Neither runs any Lua. */
void cli_scripts_begin(struct cli_scripts *scripts, const struct cli_rule *rule, const struct cli_event *event);
void cli_scripts_end(struct cli_scripts *scripts);

/* For a rule that will not run again: lets go of its functions, and so of the memory that only they hold. */
void cli_scripts_release(struct cli_scripts *scripts, const struct cli_rule *rule);

/* What it returns becomes `e.match`. One that stumbles on an absent header or field does not hold, and is no error. */
enum cli_lua_result cli_script_test(struct cli_scripts *scripts, cli_script test, bool *holds, struct ibs_error *error);
/* Appends only on success. */
enum cli_lua_result cli_script_text(struct cli_scripts *scripts, cli_script script, GString *text,
                                    struct ibs_error *error);

/* Raises a Lua error for a name in braces that no event can have. */
void cli_check_template(lua_State *lua, const char *template);
/* Whether the script is a template that has placeholders, all of them for this member. */
bool cli_script_names_only(lua_State *lua, cli_script script, const char *member);

#endif
