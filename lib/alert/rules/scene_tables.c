#include "lib/alert/rules/scene_tables.h"

enum {
    LONGEST_LIST = 4096 /* so that it fits Lua's memory */
};

static void set_integer(lua_State *lua, const char *key, bool known, uint64_t value)
{
    if (!known)
        return;
    lua_pushinteger(lua, (lua_Integer)value);
    lua_setfield(lua, -2, key);
}

static void push_end(lua_State *lua, const struct ibs_scene_end *end)
{
    if (!end->name) {
        lua_pushnil(lua);
        return;
    }
    lua_newtable(lua);
    set_integer(lua, "guid", end->guid != 0, end->guid);
    set_integer(lua, "port", end->port != IBS_NO_PORT, (uint64_t)end->port);
    lua_pushstring(lua, end->name);
    lua_setfield(lua, -2, "name");
}

static void set_rate(lua_State *lua, const char *key, const char *mbps_key, struct ibs_rate rate)
{
    if (!ibs_rate_mbps(rate))
        return;
    lua_pushfstring(lua, "%dx%s", rate.lanes, ibs_speed_key(rate.speed));
    lua_setfield(lua, -2, key);
    set_integer(lua, mbps_key, true, ibs_rate_mbps(rate));
}

void ibs_lua_push_link(lua_State *lua, const struct ibs_scene_link *link)
{
    lua_newtable(lua);
    push_end(lua, &link->a);
    lua_setfield(lua, -2, "a");
    push_end(lua, &link->b);
    lua_setfield(lua, -2, "b");
    set_rate(lua, "rate", "mbps", link->rate);
    set_rate(lua, "rate_before", "mbps_before", link->before);
}

void ibs_lua_push_nodes(lua_State *lua, const GArray *nodes)
{
    lua_newtable(lua);
    for (guint i = 0; i < MIN(nodes->len, LONGEST_LIST); i++) {
        push_end(lua, &g_array_index(nodes, struct ibs_scene_end, i));
        lua_rawseti(lua, -2, i + 1);
    }
}

void ibs_lua_push_links(lua_State *lua, const GArray *links)
{
    lua_newtable(lua);
    for (guint i = 0; i < MIN(links->len, LONGEST_LIST); i++) {
        ibs_lua_push_link(lua, &g_array_index(links, struct ibs_scene_link, i));
        lua_rawseti(lua, -2, i + 1);
    }
}
