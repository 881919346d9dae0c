/* A Lua 5.4 state that cannot reach files, processes or the clock, and cannot hang the program or exhaust its memory.
 * It has the string, table, math and utf8 libraries, the harmless base functions, and any(list, test). */
#ifndef CLI_LUA_SANDBOX_H
#define CLI_LUA_SANDBOX_H

#include <lauxlib.h>
#include <lua.h>

#include "lib/error.h"

enum {
    CLI_LUA_MAX_INSTRUCTIONS = 10 * 1000 * 1000, /* in one call */
    CLI_LUA_MAX_CPU_SECONDS = 2,                 /* in one call */
    CLI_LUA_MAX_MEMORY_MIB = 32,                 /* in one state */
    CLI_LUA_MAX_STRING_MIB = 1,
    CLI_LUA_MAX_OWNERS = 256,
    CLI_LUA_RESERVE_KIB = 256, /* what an owner may hold even when others have used up the state's memory */
};

enum cli_lua_result {
    CLI_LUA_OK,
    CLI_LUA_MET_NIL,    /* an error from indexing, comparing or computing with nil */
    CLI_LUA_MET_ABSENT, /* the same, after the script read a header or field that is absent */
    CLI_LUA_FAILED,
    CLI_LUA_OVER_LIMIT, /* the script's own pcall cannot catch this */
};

lua_State *cli_lua_new(void);
void cli_lua_free(lua_State *lua);

/* Memory from now on counts as that of this owner, from 1 to CLI_LUA_MAX_OWNERS. */
void cli_lua_set_owner(lua_State *lua, unsigned owner);
/* Ends a proxy's __index function, whose result is on the stack. */
int cli_lua_return_member(lua_State *lua);

/* Compiles source text, never bytecode, and pushes the function. `name` starts its error messages. */
bool cli_lua_load(lua_State *lua, const char *name, const char *text, size_t size, struct ibs_error *error);
/* As lua_pcall(), under the limits. Unless it returns CLI_LUA_OK it leaves nothing on the stack, and `error` has the
 * message. Outside this call no limit applies, so the host may push values without protection. It does not nest. */
enum cli_lua_result cli_lua_call(lua_State *lua, int arguments, int results, struct ibs_error *error);

#endif
