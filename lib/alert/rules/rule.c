/* The members of a rule. */
#include "lib/alert/rules/rule.h"

#include "lib/alert/rules/members.h"
#include "lib/alert/rules/script.h"

enum {
    DEFAULT_FOLD_SECONDS = 5,
    MAX_THRESHOLD = 10000
};

static void clear(struct ibs_rule *rule)
{
    g_clear_pointer(&rule->traps, g_array_unref);
    g_clear_pointer(&rule->kinds, g_ptr_array_unref);
    g_free(rule->resolved);
    *rule = (struct ibs_rule){.name = rule->name,
                              .number = rule->number,
                              .enabled = true,
                              .on = IBS_EVENT_TYPES,
                              .explained = IBS_CRITICAL,
                              .window = {.threshold = 1, .fold_ns = DEFAULT_FOLD_SECONDS * IBS_SECOND_NS}};
}

struct ibs_rule *ibs_rule_new(const char *name, unsigned number)
{
    struct ibs_rule *rule = g_new0(struct ibs_rule, 1);
    rule->name = name;
    rule->number = number;
    clear(rule);
    return rule;
}

void ibs_rule_free(void *rule)
{
    clear(rule);
    g_free(rule);
}

void ibs_rule_archive(struct ibs_rule *rule, struct ibs_archive *archive)
{
    struct ibs_window_settings *window = &rule->window;
    g_autofree char *on = ibs_archive_text(archive, ibs_event_type_keys[rule->on]);
    for (rule->on = 0; rule->on < IBS_EVENT_TYPES && g_strcmp0(on, ibs_event_type_keys[rule->on]) != 0;)
        rule->on++;
    rule->source = (ibs_script)ibs_archive_number(archive, rule->source != 0, 1);
    window->threshold = 1 + (uint32_t)ibs_archive_number(archive, window->threshold - 1, MAX_THRESHOLD - 1);
    IBS_KEEP(archive, window->within_ns, IBS_CLOCK_LATEST_NS / 8);
    IBS_KEEP(archive, window->keying, IBS_KEY_BY_TEXT);
    IBS_KEEP_FLAG(archive, window->is_condition);
}

static void read_on(lua_State *lua, const char *name, void *place)
{
    struct ibs_rule *rule = place;
    clear(rule);
    rule->on = (enum ibs_event_type)ibs_read_choice(lua, name, ibs_event_type_keys);
}

static void add_kind(lua_State *lua, const char *name, void *place)
{
    struct ibs_rule *rule = place;
    const char *kinds[IBS_MAX_EVENT_KINDS];
    ibs_event_kinds(rule->on, kinds);
    if (!kinds[0])
        luaL_error(lua, "%s needs on = \"finding\", \"cause\", \"change\" or \"sm\"", name);
    g_ptr_array_add(rule->kinds, (char *)kinds[ibs_read_choice(lua, name, kinds)]);
}

static void read_kinds(lua_State *lua, const char *name, void *place)
{
    struct ibs_rule *rule = place;
    g_clear_pointer(&rule->kinds, g_ptr_array_unref);
    if (!lua_toboolean(lua, -1))
        return;
    rule->kinds = g_ptr_array_new();
    ibs_read_list(lua, name, add_kind, rule);
}

static void read_flag(lua_State *lua, const char *name, void *place)
{
    if (!lua_isboolean(lua, -1))
        ibs_reject_member(lua, name, "true or false");
    *(bool *)place = lua_toboolean(lua, -1);
}

static void read_threshold(lua_State *lua, const char *name, void *place)
{
    lua_Integer number = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointeger(lua, -1) : 0;
    if (number < 1 || number > MAX_THRESHOLD)
        ibs_reject_member(lua, name, lua_pushfstring(lua, "a whole number from 1 to %d", MAX_THRESHOLD));
    *(uint32_t *)place = (uint32_t)number;
}

static void keep(lua_State *lua, ibs_script *script)
{
    *script = lua_toboolean(lua, -1) ? luaL_ref(lua, LUA_REGISTRYINDEX) : 0;
}

static void read_test(lua_State *lua, const char *name, void *place)
{
    if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        ibs_reject_member(lua, name, "a function, as in function(e) return e.port == 3 end");
    keep(lua, place);
}

static void read_text(lua_State *lua, const char *name, void *place)
{
    if (lua_type(lua, -1) == LUA_TSTRING)
        ibs_check_template(lua, lua_tostring(lua, -1));
    else if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        ibs_reject_member(lua, name, "a string or a function");
    keep(lua, place);
}

static void read_own_severity(lua_State *lua, const char *name, void *place)
{
    enum ibs_severity severity;
    if (lua_toboolean(lua, -1) && !lua_isfunction(lua, -1))
        ibs_read_severity(lua, name, &severity);
    keep(lua, place);
}

static void read_explained(lua_State *lua, const char *name, void *place)
{
    if (lua_toboolean(lua, -1))
        ibs_read_severity(lua, name, place);
    else
        *(enum ibs_severity *)place = IBS_CRITICAL;
}

static const struct ibs_member members[] = {
    {"on", read_on, 0},
    {"enabled", read_flag, offsetof(struct ibs_rule, enabled)},
    {"traps", ibs_read_traps, offsetof(struct ibs_rule, traps)},
    {"kinds", read_kinds, 0},
    {"min_severity", ibs_read_severity, offsetof(struct ibs_rule, min_severity)},
    {"when", read_test, offsetof(struct ibs_rule, when)},
    {"source", read_text, offsetof(struct ibs_rule, source)},
    {"threshold", read_threshold, offsetof(struct ibs_rule, window.threshold)},
    {"within", ibs_read_duration, offsetof(struct ibs_rule, window.within_ns)},
    {"gap", ibs_read_duration, offsetof(struct ibs_rule, window.gap_ns)},
    {"fold", ibs_read_duration, offsetof(struct ibs_rule, window.fold_ns)},
    {"resolve_after", ibs_read_duration, offsetof(struct ibs_rule, window.resolve_after_ns)},
    {"resolve_when", read_test, offsetof(struct ibs_rule, resolve_when)},
    {"severity", read_own_severity, offsetof(struct ibs_rule, severity)},
    {"explained", read_explained, offsetof(struct ibs_rule, explained)},
    {"where", read_text, offsetof(struct ibs_rule, where)},
    {"message", read_text, offsetof(struct ibs_rule, message)},
    {"resolved", ibs_read_text, offsetof(struct ibs_rule, resolved)},
    {0},
};

static const char *flaw_of(const struct ibs_rule *rule)
{
    const struct ibs_window_settings *window = &rule->window;
    if (rule->on == IBS_EVENT_TYPES)
        return "it is new, so it needs a member such as on = \"notice\"";
    if (rule->traps && rule->on != IBS_ON_NOTICE)
        return "traps needs on = \"notice\"";
    if (window->threshold > 1 && !window->within_ns && !window->gap_ns)
        return "a threshold needs within or gap";
    if (rule->resolve_when && !rule->when)
        return "resolve_when is asked about the events that when turns down, so it needs a when";
    return NULL;
}

static enum ibs_keying keying_of(lua_State *lua, const struct ibs_rule *rule)
{
    if (rule->source)
        return ibs_script_names_only(lua, rule->source, "lid") ? IBS_KEY_BY_LID : IBS_KEY_BY_TEXT;
    return rule->on == IBS_ON_NOTICE ? IBS_KEY_BY_NOTICE : IBS_KEY_BY_TEXT;
}

/* A recabling and a bounce are over as soon as they are seen. */
static bool takes_lasting_causes(const struct ibs_rule *rule)
{
    for (guint i = 0; rule->kinds && i < rule->kinds->len; i++)
        if (rule->kinds->pdata[i] != ibs_finding_types[IBS_FINDING_RECABLED].key &&
            rule->kinds->pdata[i] != ibs_finding_types[IBS_FINDING_LINK_BOUNCED].key)
            return rule->on == IBS_ON_CAUSE;
    return rule->on == IBS_ON_CAUSE && !rule->kinds;
}

void ibs_rule_read(lua_State *lua, struct ibs_rule *rule)
{
    ibs_read_members(lua, members, rule);
    rule->window.is_condition = rule->resolve_when || rule->window.resolve_after_ns || takes_lasting_causes(rule);
    rule->window.keying = keying_of(lua, rule);
    if (flaw_of(rule))
        luaL_error(lua, "rule \"%s\": %s", rule->name, flaw_of(rule));
}
