/* What the sandbox and its library share: the account of one call's work. */
#ifndef IBS_ALERT_LUA_BUDGET_H
#define IBS_ALERT_LUA_BUDGET_H

#include "lib/alert/lua/sandbox.h"

/* Charges work that runs in C, out of the instruction hook's sight. Raises an error where the call cannot afford it. */
void ibs_lua_charge(lua_State *lua, double steps);
/* After a protected call inside a script: raises its error again where that came from a limit. */
void ibs_lua_pass_on_limit(lua_State *lua, int status);

void ibs_lua_open_library(lua_State *lua);

#endif
