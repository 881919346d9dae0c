/* Loads the files, which call rule() and silence(). */
#include "lib/alert/rules/rulebook.h"

#include "lib/base/text_file.h"

enum {
    MAX_RULES = IBS_LUA_MAX_OWNERS,
    MAX_SILENCES = 4096,
    LONGEST_RULE_NAME = 64,
    LONGEST_FILE = 1024 * 1024
};

const char *ibs_default_rules(void)
{
    static const unsigned char text[] = {
#include "embedded/default_rules.lua.inc"
        0};
    return (const char *)text;
}

static struct ibs_rulebook *loading_rulebook(lua_State *lua)
{
    struct ibs_rulebook *rulebook = lua_touserdata(lua, lua_upvalueindex(1));
    if (!rulebook->loading)
        luaL_error(lua, "rules and silences are defined while the file loads, not from inside a rule");
    return rulebook;
}

static int read_rule(lua_State *lua)
{
    struct ibs_rulebook *rulebook = loading_rulebook(lua);
    rulebook->unfinished = NULL;
    rulebook->flawed++;
    ibs_rule_read(lua, lua_touserdata(lua, lua_upvalueindex(2)));
    rulebook->flawed--;
    return 0;
}

static struct ibs_rule *rule_named(lua_State *lua, struct ibs_rulebook *rulebook, const char *name)
{
    for (guint i = 0; i < rulebook->rules->len; i++)
        if (strcmp(((const struct ibs_rule *)rulebook->rules->pdata[i])->name, name) == 0)
            return rulebook->rules->pdata[i];
    if (rulebook->rules->len == MAX_RULES)
        luaL_error(lua, "there can be %d rules at most", MAX_RULES);
    struct ibs_rule *rule = ibs_rule_new(g_string_chunk_insert_const(rulebook->names, name), rulebook->rules->len + 1);
    g_ptr_array_add(rulebook->rules, rule);
    return rule;
}

/* rule "name" { ... } is two calls, and this is the first. */
static int begin_rule(lua_State *lua)
{
    struct ibs_rulebook *rulebook = loading_rulebook(lua);
    const char *name = lua_type(lua, 1) == LUA_TSTRING ? lua_tostring(lua, 1) : "";
    size_t size = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (lua_gettop(lua) != 1 || size == 0 || size != lua_rawlen(lua, 1) || size > LONGEST_RULE_NAME)
        luaL_error(lua, "write rule \"name\" { ... }, with up to %d letters, digits and underscores in the name",
                   LONGEST_RULE_NAME);
    if (strcmp(name, IBS_RATE_CAP_RULE) == 0)
        luaL_error(lua, "the name \"%s\" is taken by the summaries of the sinks", name);
    if (rulebook->unfinished)
        luaL_error(lua, "rule \"%s\", before this one, has no members in braces", rulebook->unfinished);
    struct ibs_rule *rule = rule_named(lua, rulebook, name);
    rulebook->unfinished = rule->name;
    lua_pushlightuserdata(lua, rulebook);
    lua_pushlightuserdata(lua, rule);
    lua_pushcclosure(lua, read_rule, 2);
    return 1;
}

static int read_silence(lua_State *lua)
{
    struct ibs_rulebook *rulebook = loading_rulebook(lua);
    if (rulebook->silences->len == MAX_SILENCES)
        luaL_error(lua, "there can be %d silences at most", MAX_SILENCES);
    struct ibs_silence *silence = g_new0(struct ibs_silence, 1);
    g_ptr_array_add(rulebook->silences, silence);
    rulebook->flawed++;
    ibs_silence_read(lua, silence);
    rulebook->flawed--;
    return 0;
}

static bool run_file(struct ibs_rulebook *rulebook, const char *name, const char *text, struct ibs_error *error)
{
    lua_State *lua = rulebook->scripts.lua;
    struct ibs_error cause;
    if (!ibs_lua_load(lua, name, text, strlen(text), &cause) || ibs_lua_call(lua, 0, 0, &cause) != IBS_LUA_OK) {
        bool placed = g_regex_match_simple(":\\d+: ", cause.message, G_REGEX_RAW, 0);
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s%s%s", placed ? "" : name, placed ? "" : ": ", cause.message);
    }
    if (rulebook->flawed)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: pcall hides an error in a rule or a silence", name);
    return !rulebook->unfinished ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: rule \"%s\" has no members in braces", name, rulebook->unfinished);
}

static bool run_files(struct ibs_rulebook *rulebook, const struct ibs_rule_files *files, struct ibs_error *error)
{
    if (files->with_defaults && !run_file(rulebook, "default_rules.lua", ibs_default_rules(), error))
        return false;
    for (char **path = files->paths; path && *path; path++) {
        g_autofree char *text = ibs_read_text_file(*path, LONGEST_FILE, error);
        if (!text || !run_file(rulebook, *path, text, error))
            return false;
    }
    return rulebook->rules->len > 0 ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "there are no rules: name a file that defines some with --rules");
}

struct ibs_rulebook *ibs_rulebook_load(const struct ibs_rule_files *files, struct ibs_memory *memory,
                                       GStringChunk *names, const struct ibs_alert_format *format,
                                       struct ibs_error *error)
{
    static const luaL_Reg functions[] = {{"rule", begin_rule}, {"silence", read_silence}, {0}};
    struct ibs_rulebook *rulebook = g_new(struct ibs_rulebook, 1);
    *rulebook = (struct ibs_rulebook){.rules = g_ptr_array_new_with_free_func(ibs_rule_free),
                                      .silences = g_ptr_array_new_with_free_func(ibs_silence_free),
                                      .scripts = {.lua = ibs_lua_new(), .scope = {.format = format}},
                                      .names = names,
                                      .loading = true};
    lua_State *lua = rulebook->scripts.lua;
    ibs_event_proxy_open(lua, &rulebook->scripts.scope);
    ibs_memory_open(memory, lua);
    lua_pushglobaltable(lua);
    lua_pushlightuserdata(lua, rulebook);
    luaL_setfuncs(lua, functions, 1);
    lua_pop(lua, 1);
    if (!run_files(rulebook, files, error)) {
        ibs_rulebook_free(rulebook);
        return NULL;
    }
    rulebook->loading = false;
    return rulebook;
}

void ibs_rulebook_free(struct ibs_rulebook *rulebook)
{
    if (!rulebook)
        return;
    ibs_lua_free(rulebook->scripts.lua);
    g_ptr_array_unref(rulebook->rules);
    g_ptr_array_unref(rulebook->silences);
    g_free(rulebook);
}
