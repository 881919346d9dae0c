/* Calls into Lua. Between ibs_scripts_begin() and its end, the stack holds `e` or nothing. */
#include "lib/alert/rules/script.h"

#include <inttypes.h>

#include "lib/records/catalog.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_."
#define HEX_SUFFIX ":x"

enum {
    EVENT_SLOT = 1,
    LONGEST_NAME = 100
};

/* "{name}" or "{name:x}" in a template. Any other brace is plain text. */
struct placeholder {
    const char *start, *end;
    char name[LONGEST_NAME + 1];
    bool hex;
};

static bool find_placeholder(const char *text, struct placeholder *found)
{
    for (; (text = strchr(text, '{')); text++) {
        size_t size = strspn(text + 1, NAME_CHARACTERS);
        found->hex = g_str_has_prefix(text + 1 + size, HEX_SUFFIX);
        const char *closing = text + 1 + size + (found->hex ? strlen(HEX_SUFFIX) : 0);
        if (size > 0 && size <= LONGEST_NAME && *closing == '}') {
            g_strlcpy(found->name, text + 1, size + 1);
            found->start = text;
            found->end = closing + 1;
            return true;
        }
    }
    return false;
}

void ibs_check_template(lua_State *lua, const char *template)
{
    struct ibs_error error;
    for (struct placeholder found; find_placeholder(template, &found); template = found.end) {
        if (ibs_event_has_member(found.name) || g_str_has_prefix(found.name, "match.") ||
            g_str_has_prefix(found.name, "link."))
            continue;
        if (ibs_catalog_entry(found.name) == IBS_ENTRY_PARENT)
            luaL_error(lua, "{%s} is a header: name one of its fields", found.name);
        if (ibs_catalog_entry(found.name) == IBS_NO_ENTRY && !ibs_catalog_reject(found.name, &error))
            luaL_error(lua, "%s", error.message);
    }
}

bool ibs_script_names_only(lua_State *lua, ibs_script script, const char *member)
{
    const char *template = lua_rawgeti(lua, LUA_REGISTRYINDEX, script) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    size_t same = 0;
    size_t all = 0;
    for (struct placeholder found; find_placeholder(template, &found); template = found.end, all++)
        same += strcmp(found.name, member) == 0;
    lua_pop(lua, 1);
    return all && same == all;
}

static void push_entries(lua_State *lua)
{
    luaL_Buffer entries;
    int list = lua_gettop(lua);
    luaL_buffinit(lua, &entries);
    for (lua_Integer i = 1; i <= IBS_ALERT_MAX_TEXT && i <= (lua_Integer)lua_rawlen(lua, list); i++) {
        luaL_addstring(&entries, i > 1 ? "," : "");
        lua_rawgeti(lua, list, i);
        luaL_tolstring(lua, -1, NULL);
        lua_remove(lua, -2);
        luaL_addvalue(&entries);
    }
    luaL_pushresult(&entries);
}

/* Pushes one string. */
static void push_filling(lua_State *lua, int event, struct placeholder *placeholder)
{
    int top = lua_gettop(lua);
    lua_pushvalue(lua, event);
    for (char *rest = placeholder->name; rest && !lua_isnil(lua, -1);) {
        lua_getfield(lua, -1, strsep(&rest, "."));
        lua_remove(lua, -2);
    }
    if (lua_isnil(lua, -1)) {
        lua_pushliteral(lua, "?");
    } else if (placeholder->hex && lua_isinteger(lua, -1)) {
        char digits[sizeof "0x0123456789abcdef"];
        g_snprintf(digits, sizeof digits, "0x%" PRIx64, (uint64_t)lua_tointeger(lua, -1));
        lua_pushstring(lua, digits);
    } else if (lua_istable(lua, -1)) {
        push_entries(lua);
    } else {
        luaL_tolstring(lua, -1, NULL);
    }
    lua_replace(lua, top + 1);
    lua_settop(lua, top + 1);
}

static int fill_template(lua_State *lua)
{
    const char *template = lua_tostring(lua, 1);
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (struct placeholder found; find_placeholder(template, &found); template = found.end) {
        luaL_addlstring(&text, template, (size_t)(found.start - template));
        push_filling(lua, 2, &found);
        luaL_addvalue(&text);
    }
    luaL_addstring(&text, template);
    luaL_pushresult(&text);
    return 1;
}

void ibs_scripts_begin(struct ibs_scripts *scripts, const struct ibs_rule *rule, const struct ibs_event *event)
{
    ibs_lua_set_owner(scripts->lua, rule->number);
    scripts->scope.event = event;
}

void ibs_scripts_end(struct ibs_scripts *scripts)
{
    scripts->scope.event = NULL;
    g_clear_pointer(&scripts->scope.scene, ibs_scene_free);
    if (!scripts->has_proxy)
        return;
    scripts->has_proxy = false;
    ibs_event_proxy_expire(scripts->lua, EVENT_SLOT);
    lua_settop(scripts->lua, 0);
}

void ibs_scripts_release(struct ibs_scripts *scripts, const struct ibs_rule *rule)
{
    const ibs_script all[] = {rule->when, rule->resolve_when, rule->source, rule->where, rule->message, rule->severity};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i])
            luaL_unref(scripts->lua, LUA_REGISTRYINDEX, all[i]);
    lua_gc(scripts->lua, LUA_GCCOLLECT);
}

static enum ibs_lua_result call(struct ibs_scripts *scripts, ibs_script script, struct ibs_error *error)
{
    lua_State *lua = scripts->lua;
    if (!scripts->has_proxy)
        ibs_event_proxy_push(lua);
    scripts->has_proxy = true;
    lua_settop(lua, EVENT_SLOT);
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, script) == LUA_TSTRING) {
        lua_pushcfunction(lua, fill_template);
        lua_insert(lua, -2);
    }
    lua_pushvalue(lua, EVENT_SLOT);
    return ibs_lua_call(lua, lua_gettop(lua) - EVENT_SLOT - 1, 1, error);
}

enum ibs_lua_result ibs_script_test(struct ibs_scripts *scripts, ibs_script test, bool *holds, struct ibs_error *error)
{
    enum ibs_lua_result result = call(scripts, test, error);
    *holds = result == IBS_LUA_OK && lua_toboolean(scripts->lua, -1);
    if (*holds)
        lua_setiuservalue(scripts->lua, EVENT_SLOT, 1);
    return result == IBS_LUA_MET_ABSENT ? IBS_LUA_OK : result;
}

enum ibs_lua_result ibs_script_text(struct ibs_scripts *scripts, ibs_script script, GString *text,
                                    struct ibs_error *error)
{
    enum ibs_lua_result result = call(scripts, script, error);
    if (result != IBS_LUA_OK)
        return result;
    if (!lua_isstring(scripts->lua, -1)) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "it returns %s, not a string", luaL_typename(scripts->lua, -1));
        return IBS_LUA_FAILED;
    }
    ibs_append(text, lua_tostring(scripts->lua, -1));
    return IBS_LUA_OK;
}
