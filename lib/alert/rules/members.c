/* Checks and converts the members of a definition. Lua errors jump out of these functions, so they own no memory. */
#include "lib/alert/rules/members.h"

#include "lib/alert/alert.h"
#include "lib/records/catalog.h"

enum {
    LONGEST_DURATION_SECONDS = 7 * 24 * 3600,
    LONGEST_LIST = 1024
};

static void check_name(lua_State *lua, const struct ibs_member *members)
{
    if (lua_type(lua, -1) != LUA_TSTRING)
        luaL_error(lua, "each member needs a name, as in on = \"notice\"");
    const char *name = lua_tostring(lua, -1);
    for (const struct ibs_member *member = members; member->name; member++)
        if (strcmp(name, member->name) == 0)
            return;
    const char *nearest = members->name;
    for (; members->name; members++)
        if (ibs_spelling_distance(name, members->name) < ibs_spelling_distance(name, nearest))
            nearest = members->name;
    luaL_error(lua, "there is no member '%s': the nearest is '%s'", name, nearest);
}

void ibs_read_members(lua_State *lua, const struct ibs_member *members, void *target)
{
    if (!lua_istable(lua, 1))
        luaL_error(lua, "a table of members in braces must follow");
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_pop(lua, 1);
        check_name(lua, members);
    }
    for (; members->name; members++) {
        if (lua_getfield(lua, 1, members->name) != LUA_TNIL)
            members->read(lua, members->name, (char *)target + members->offset);
        lua_settop(lua, 1);
    }
}

void ibs_reject_member(lua_State *lua, const char *name, const char *wanted)
{
    luaL_error(lua, "%s takes %s", name, wanted);
}

size_t ibs_read_choice(lua_State *lua, const char *name, const char *const *choices)
{
    const char *text = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    for (size_t i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
    lua_pushliteral(lua, "one of");
    for (size_t i = 0; choices[i]; i++) {
        lua_pushfstring(lua, "%s \"%s\"", i ? "," : "", choices[i]);
        lua_concat(lua, 2);
    }
    ibs_reject_member(lua, name, lua_tostring(lua, -1));
    return 0;
}

void ibs_read_list(lua_State *lua, const char *name, void (*add)(lua_State *lua, const char *name, void *list),
                   void *list)
{
    if (!lua_istable(lua, -1)) {
        add(lua, name, list);
        return;
    }
    lua_Unsigned size = lua_rawlen(lua, -1);
    if (size == 0 || size > LONGEST_LIST)
        ibs_reject_member(lua, name, lua_pushfstring(lua, "a list of 1 to %d entries", LONGEST_LIST));
    for (lua_Integer i = 1; i <= (lua_Integer)size; i++) {
        lua_rawgeti(lua, -1, i);
        add(lua, name, list);
        lua_pop(lua, 1);
    }
}

void ibs_read_text(lua_State *lua, const char *name, void *place)
{
    g_clear_pointer((char **)place, g_free);
    if (lua_toboolean(lua, -1) && (lua_type(lua, -1) != LUA_TSTRING || lua_rawlen(lua, -1) > IBS_ALERT_MAX_TEXT))
        ibs_reject_member(lua, name, lua_pushfstring(lua, "a string of at most %d bytes", IBS_ALERT_MAX_TEXT));
    *(char **)place = g_strdup(lua_tostring(lua, -1));
}

void ibs_read_duration(lua_State *lua, const char *name, void *place)
{
    int64_t duration_ns = lua_toboolean(lua, -1) ? -1 : 0;
    double seconds = lua_tonumber(lua, -1);
    if (lua_type(lua, -1) == LUA_TSTRING)
        ibs_parse_duration(lua_tostring(lua, -1), &duration_ns);
    else if (lua_isnumber(lua, -1) && seconds >= 0 && seconds <= LONGEST_DURATION_SECONDS)
        duration_ns = (int64_t)(seconds * IBS_SECOND_NS + 0.5);
    if (duration_ns < 0 || duration_ns > LONGEST_DURATION_SECONDS * IBS_SECOND_NS)
        ibs_reject_member(lua, name, "seconds, or a time such as \"500ms\", \"5min\" or \"2h\", up to a week");
    *(int64_t *)place = duration_ns;
}

void ibs_read_severity(lua_State *lua, const char *name, void *place)
{
    if (lua_type(lua, -1) != LUA_TSTRING || !ibs_severity_parse(lua_tostring(lua, -1), place))
        ibs_reject_member(lua, name, "\"info\", \"warning\", \"error\" or \"critical\"");
}

static void add_trap(lua_State *lua, const char *name, void *list)
{
    lua_Integer number = lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) : -1;
    if (number < 0 || number > UINT16_MAX)
        ibs_reject_member(lua, name, "trap numbers, as in {128, 129}");
    g_array_append_vals(list, &(uint16_t){(uint16_t)number}, 1);
}

void ibs_read_traps(lua_State *lua, const char *name, void *place)
{
    GArray **traps = place;
    g_clear_pointer(traps, g_array_unref);
    if (!lua_toboolean(lua, -1))
        return;
    *traps = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    ibs_read_list(lua, name, add_trap, *traps);
}
