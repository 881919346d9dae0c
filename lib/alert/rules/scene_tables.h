/* The nodes and links of an event, as Lua tables. */
#ifndef IBS_ALERT_RULES_SCENE_TABLES_H
#define IBS_ALERT_RULES_SCENE_TABLES_H

#include "lib/alert/lua/sandbox.h"
#include "lib/analysis/fabric/scene.h"

/* Each pushes one value. The arrays are those of a struct ibs_scene. */
void ibs_lua_push_nodes(lua_State *lua, const GArray *nodes);
void ibs_lua_push_links(lua_State *lua, const GArray *links);
void ibs_lua_push_link(lua_State *lua, const struct ibs_scene_link *link);

#endif
