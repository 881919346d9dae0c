/* The part of Lua's standard library that scripts get, with a price on the functions that can run long. */
#include <math.h>
#include <string.h>

#include <glib.h>
#include <lualib.h>

#include "lib/alert/lua/budget.h"

/* An upper bound of the matcher's backtracking: each repetition may take any share of the subject. */
static double pattern_cost(lua_State *lua, bool anchors)
{
    size_t subject_size = 0;
    size_t size = 0;
    luaL_checklstring(lua, 1, &subject_size);
    const char *pattern = luaL_checklstring(lua, 2, &size);
    double subject = (double)subject_size;
    double repetitions = anchors && *pattern == '^' ? 0 : 1;
    double ways = 1 + subject * repetitions;
    for (size_t i = 0; i < size; i++) {
        if (pattern[i] == '%' && ++i < size) {
            if (pattern[i] == 'b' || g_ascii_isdigit(pattern[i]))
                ways *= subject + 1;
        } else if (pattern[i] == '?') {
            ways *= 2;
        } else if (pattern[i] == '*' || pattern[i] == '+' || pattern[i] == '-') {
            repetitions++;
            ways *= (subject + repetitions) / repetitions;
        }
    }
    return ways * (1 + (double)size / 16);
}

static double match_cost(lua_State *lua)
{
    return pattern_cost(lua, true);
}

static double gmatch_cost(lua_State *lua)
{
    return pattern_cost(lua, false);
}

static double find_cost(lua_State *lua)
{
    bool plain = lua_toboolean(lua, 4);
    return plain ? (double)lua_rawlen(lua, 1) * (1 + (double)lua_rawlen(lua, 2) / 16) : match_cost(lua);
}

static double gsub_cost(lua_State *lua)
{
    return match_cost(lua) + (double)lua_rawlen(lua, 1) * (double)lua_rawlen(lua, 3);
}

static double rep_cost(lua_State *lua)
{
    return (double)luaL_checkinteger(lua, 2);
}

enum {
    STEPS_PER_ELEMENT = 10
};

static double move_cost(lua_State *lua)
{
    return ((double)luaL_checkinteger(lua, 3) - (double)luaL_checkinteger(lua, 2)) * STEPS_PER_ELEMENT;
}

/* A table with holes can claim a length far beyond the memory that it takes. */
static double shift_cost(lua_State *lua, int arguments_with_position)
{
    if (lua_gettop(lua) < arguments_with_position)
        return 0;
    return ((double)lua_rawlen(lua, 1) - (double)lua_tointeger(lua, 2)) * STEPS_PER_ELEMENT;
}

static double insert_cost(lua_State *lua)
{
    return shift_cost(lua, 3);
}

static double remove_cost(lua_State *lua)
{
    return shift_cost(lua, 2);
}

static double sort_cost(lua_State *lua)
{
    double count = (double)lua_rawlen(lua, 1);
    double longest = 0;
    double steps = count * log2(count + 1);
    ibs_lua_charge(lua, steps * STEPS_PER_ELEMENT);
    for (lua_Integer i = 1; (double)i <= count && lua_istable(lua, 1); i++) {
        if (lua_rawgeti(lua, 1, i) == LUA_TSTRING)
            longest = fmax(longest, (double)lua_rawlen(lua, -1));
        lua_pop(lua, 1);
    }
    return steps * longest;
}

static const struct priced {
    const char *library, *name;
    double (*cost)(lua_State *lua);
} priced[] = {
    {"string", "find", find_cost},    {"string", "match", match_cost},  {"string", "gmatch", gmatch_cost},
    {"string", "gsub", gsub_cost},    {"string", "rep", rep_cost},      {"table", "move", move_cost},
    {"table", "insert", insert_cost}, {"table", "remove", remove_cost}, {"table", "sort", sort_cost},
};

static int call_priced(lua_State *lua)
{
    ibs_lua_charge(lua, priced[lua_tointeger(lua, lua_upvalueindex(2))].cost(lua));
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int protected_call(lua_State *lua)
{
    luaL_checkany(lua, 1);
    int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    ibs_lua_pass_on_limit(lua, status);
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, status == LUA_OK);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

static int any(lua_State *lua)
{
    enum {
        STEPS_PER_CALL = 50
    };
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    bool found = false;
    for (lua_Integer i = 1; !found && !lua_isnil(lua, 1); i++) {
        ibs_lua_charge(lua, STEPS_PER_CALL);
        lua_settop(lua, 2);
        lua_pushvalue(lua, 2);
        if (lua_geti(lua, 1, i) == LUA_TNIL)
            break;
        lua_call(lua, 1, 1);
        found = lua_toboolean(lua, -1);
    }
    lua_pushboolean(lua, found);
    return 1;
}

void ibs_lua_open_library(lua_State *lua)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    /* Finalizers and xpcall's handler run with the instruction hook off, so metatables and xpcall go too. */
    static const char *const withheld[] = {"collectgarbage", "dofile",       "getmetatable", "load",  "loadfile",
                                           "print",          "setmetatable", "warn",         "xpcall"};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(withheld); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, withheld[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(priced); i++) {
        lua_settop(lua, 0);
        lua_getglobal(lua, priced[i].library);
        lua_getfield(lua, 1, priced[i].name);
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushcclosure(lua, call_priced, 2);
        lua_setfield(lua, 1, priced[i].name);
    }
    lua_register(lua, "pcall", protected_call);
    lua_register(lua, "any", any);
    lua_settop(lua, 0);
}
