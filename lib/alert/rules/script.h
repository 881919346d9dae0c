/* Runs the functions and fills in the templates of a rule, for one event at a time. */
#ifndef IBS_ALERT_RULES_SCRIPT_H
#define IBS_ALERT_RULES_SCRIPT_H

#include "lib/alert/rules/event_proxy.h"
#include "lib/alert/rules/rule.h"

struct ibs_scripts {
    lua_State *lua;
    struct ibs_event_scope scope;
    bool has_proxy; /* `e` is on the stack */
};

/* Between these two, the calls below are this rule's, about this event. Neither runs any Lua. */
void ibs_scripts_begin(struct ibs_scripts *scripts, const struct ibs_rule *rule, const struct ibs_event *event);
void ibs_scripts_end(struct ibs_scripts *scripts);

/* For a rule that will not run again: lets go of its functions, and so of the memory that only they hold. */
void ibs_scripts_release(struct ibs_scripts *scripts, const struct ibs_rule *rule);

/* What it returns becomes `e.match`. One that stumbles on an absent header or field does not hold, and is no error. */
enum ibs_lua_result ibs_script_test(struct ibs_scripts *scripts, ibs_script test, bool *holds, struct ibs_error *error);
/* Appends only on success. */
enum ibs_lua_result ibs_script_text(struct ibs_scripts *scripts, ibs_script script, GString *text,
                                    struct ibs_error *error);

/* Raises a Lua error for a name in braces that no event can have. */
void ibs_check_template(lua_State *lua, const char *template);
/* Whether the script is a template that has placeholders, all of them for this member. */
bool ibs_script_names_only(lua_State *lua, ibs_script script, const char *member);

#endif
