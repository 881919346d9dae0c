/* The members of a rule. */
#include "cli/alert/rules/rule.h"

#include "cli/alert/rules/members.h"
#include "cli/alert/rules/script.h"

enum {
    DEFAULT_FOLD_SECONDS = 5,
    MAX_THRESHOLD = 10000
};

static void clear(struct cli_rule *rule)
{
    g_clear_pointer(&rule->traps, g_array_unref);
    g_clear_pointer(&rule->kinds, g_ptr_array_unref);
    g_free(rule->resolved);
    *rule = (struct cli_rule){.name = rule->name,
                              .number = rule->number,
                              .enabled = true,
                              .on = CLI_EVENT_TYPES,
                              .window = {.threshold = 1, .fold_ns = DEFAULT_FOLD_SECONDS * CLI_SECOND_NS}};
}

struct cli_rule *cli_rule_new(const char *name, unsigned number)
{
    struct cli_rule *rule = g_new0(struct cli_rule, 1);
    rule->name = g_intern_string(name);
    rule->number = number;
    clear(rule);
    return rule;
}

void cli_rule_free(void *rule)
{
    clear(rule);
    g_free(rule);
}

static void read_on(lua_State *lua, const char *name, void *place)
{
    struct cli_rule *rule = place;
    clear(rule);
    rule->on = (enum cli_event_type)cli_read_choice(lua, name, cli_event_type_keys);
}

static void add_kind(lua_State *lua, const char *name, void *place)
{
    struct cli_rule *rule = place;
    const char *kinds[CLI_MAX_EVENT_KINDS];
    cli_event_kinds(rule->on, kinds);
    if (!kinds[0])
        luaL_error(lua, "%s needs on = \"finding\", \"change\" or \"sm\"", name);
    g_ptr_array_add(rule->kinds, (char *)kinds[cli_read_choice(lua, name, kinds)]);
}

static void read_kinds(lua_State *lua, const char *name, void *place)
{
    struct cli_rule *rule = place;
    g_clear_pointer(&rule->kinds, g_ptr_array_unref);
    if (!lua_toboolean(lua, -1))
        return;
    rule->kinds = g_ptr_array_new();
    cli_read_list(lua, name, add_kind, rule);
}

static void read_flag(lua_State *lua, const char *name, void *place)
{
    if (!lua_isboolean(lua, -1))
        cli_reject_member(lua, name, "true or false");
    *(bool *)place = lua_toboolean(lua, -1);
}

static void read_threshold(lua_State *lua, const char *name, void *place)
{
    lua_Integer number = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointeger(lua, -1) : 0;
    if (number < 1 || number > MAX_THRESHOLD)
        cli_reject_member(lua, name, lua_pushfstring(lua, "a whole number from 1 to %d", MAX_THRESHOLD));
    *(uint32_t *)place = (uint32_t)number;
}

static void keep(lua_State *lua, cli_script *script)
{
    *script = lua_toboolean(lua, -1) ? luaL_ref(lua, LUA_REGISTRYINDEX) : 0;
}

static void read_test(lua_State *lua, const char *name, void *place)
{
    if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        cli_reject_member(lua, name, "a function, as in function(e) return e.port == 3 end");
    keep(lua, place);
}

static void read_text(lua_State *lua, const char *name, void *place)
{
    if (lua_type(lua, -1) == LUA_TSTRING)
        cli_check_template(lua, lua_tostring(lua, -1));
    else if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        cli_reject_member(lua, name, "a string or a function");
    keep(lua, place);
}

static void read_own_severity(lua_State *lua, const char *name, void *place)
{
    enum ibs_severity severity;
    if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        cli_read_severity(lua, name, &severity);
    keep(lua, place);
}

static const struct cli_member members[] = {
    {"on", read_on, 0},
    {"enabled", read_flag, offsetof(struct cli_rule, enabled)},
    {"traps", cli_read_traps, offsetof(struct cli_rule, traps)},
    {"kinds", read_kinds, 0},
    {"min_severity", cli_read_severity, offsetof(struct cli_rule, min_severity)},
    {"when", read_test, offsetof(struct cli_rule, when)},
    {"source", read_text, offsetof(struct cli_rule, source)},
    {"threshold", read_threshold, offsetof(struct cli_rule, window.threshold)},
    {"within", cli_read_duration, offsetof(struct cli_rule, window.within_ns)},
    {"gap", cli_read_duration, offsetof(struct cli_rule, window.gap_ns)},
    {"fold", cli_read_duration, offsetof(struct cli_rule, window.fold_ns)},
    {"resolve_after", cli_read_duration, offsetof(struct cli_rule, window.resolve_after_ns)},
    {"resolve_when", read_test, offsetof(struct cli_rule, resolve_when)},
    {"severity", read_own_severity, offsetof(struct cli_rule, severity)},
    {"where", read_text, offsetof(struct cli_rule, where)},
    {"message", read_text, offsetof(struct cli_rule, message)},
    {"resolved", cli_read_string, offsetof(struct cli_rule, resolved)},
    {0},
};

static const char *flaw_of(const struct cli_rule *rule)
{
    const struct cli_window_settings *window = &rule->window;
    if (rule->on == CLI_EVENT_TYPES)
        return "it is new, so it needs a member such as on = \"notice\"";
    if (rule->traps && rule->on != CLI_ON_NOTICE)
        return "traps needs on = \"notice\"";
    if (window->threshold > 1 && !window->within_ns && !window->gap_ns)
        return "a threshold needs within or gap";
    if (rule->resolve_when && !rule->when)
        return "resolve_when is asked about the events that when turns down, so it needs a when";
    return NULL;
}

static enum cli_keying keying_of(lua_State *lua, const struct cli_rule *rule)
{
    if (rule->source)
        return cli_script_names_only(lua, rule->source, "lid") ? CLI_KEY_BY_LID : CLI_KEY_BY_TEXT;
    return rule->on == CLI_ON_NOTICE ? CLI_KEY_BY_NOTICE : CLI_KEY_BY_TEXT;
}

void cli_rule_read(lua_State *lua, struct cli_rule *rule)
{
    cli_read_members(lua, members, rule);
    rule->window.is_condition = rule->resolve_when || rule->window.resolve_after_ns;
    rule->keying = keying_of(lua, rule);
    rule->window.by_lid = rule->keying == CLI_KEY_BY_LID;
    if (flaw_of(rule))
        luaL_error(lua, "rule \"%s\": %s", rule->name, flaw_of(rule));
}
