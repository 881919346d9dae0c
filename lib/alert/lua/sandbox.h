/* A Lua 5.4 state that cannot reach files, processes or the clock, and cannot hang the program or exhaust its memory.
 * It has the string, table, math and utf8 libraries, the harmless base functions, and any(list, test). */
#ifndef IBS_ALERT_LUA_SANDBOX_H
#define IBS_ALERT_LUA_SANDBOX_H

#include <glib.h>
#include <lauxlib.h>
#include <lua.h>

#include "lib/base/error.h"

enum {
    IBS_LUA_MAX_INSTRUCTIONS = 10 * 1000 * 1000, /* in one call */
    IBS_LUA_MAX_CPU_SECONDS = 2,                 /* in one call */
    IBS_LUA_MAX_MEMORY_MIB = 32,                 /* in one state */
    IBS_LUA_MAX_STRING_MIB = 1,
    IBS_LUA_MAX_OWNERS = 256,
    IBS_LUA_RESERVE_KIB = 256, /* what an owner may hold even when others have used up the state's memory */
};

enum ibs_lua_result {
    IBS_LUA_OK,
    IBS_LUA_MET_NIL,    /* an error from indexing, comparing or computing with nil */
    IBS_LUA_MET_ABSENT, /* the same, after the script read a header or field that is absent */
    IBS_LUA_FAILED,
    IBS_LUA_OVER_LIMIT, /* the script's own pcall cannot catch this */
};

lua_State *ibs_lua_new(void);
void ibs_lua_free(lua_State *lua);

/* Memory from now on counts as that of this owner, from 1 to IBS_LUA_MAX_OWNERS. */
void ibs_lua_set_owner(lua_State *lua, unsigned owner);
/* An empty text that the state owns, so that an error which jumps out of a function leaks nothing. */
GString *ibs_lua_scratch(lua_State *lua);
/* Ends a proxy's __index function, whose result is on the stack. */
int ibs_lua_return_member(lua_State *lua);

/* Compiles source text, never bytecode, and pushes the function. `name` starts its error messages. */
bool ibs_lua_load(lua_State *lua, const char *name, const char *text, size_t size, struct ibs_error *error);
/* As lua_pcall(), under the limits. Unless it returns IBS_LUA_OK it leaves nothing on the stack, and `error` has the
 * message. Outside this call no limit applies, so the host may push values without protection. It does not nest. */
enum ibs_lua_result ibs_lua_call(lua_State *lua, int arguments, int results, struct ibs_error *error);

#endif
