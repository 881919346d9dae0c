/* The members of `e`. Lua errors jump out of these functions, so they own no memory. */
#include "lib/alert/rules/event_proxy.h"

#include "lib/alert/lua/proxy.h"
#include "lib/alert/rules/scene_tables.h"
#include "lib/records/catalog.h"

#define PROXY_TYPE "event"

enum {
    MATCH_SLOT = 1,
    PACKET_SLOT
};

struct proxy {
    bool expired;
};

/* The first are those of enum ibs_event_text. */
enum member {
    KIND = IBS_EVENT_CABLE + 1,
    SEVERITY,
    TRAP,
    LID,
    PORT,
    GUID,
    STATE,
    MISSED,
    LOSSY,
    TOOK_OVER,
    MATCH,
    FRAME,
    TIME,
    NODES, /* from here on, those of a struct ibs_scene */
    CUT_OFF,
    LINKS,
    LINK,
    ERRORS_PER_SECOND,
    BIT_ERROR_RATE,
    MEMBERS
};

static const char *const member_names[MEMBERS] = {
    [IBS_EVENT_SOURCE] = "source",
    [IBS_EVENT_WHERE] = "where",
    [IBS_EVENT_SUMMARY] = "summary",
    [IBS_EVENT_ADVICE] = "advice",
    [IBS_EVENT_CABLE] = "cable",
    [KIND] = "kind",
    [SEVERITY] = "severity",
    [TRAP] = "trap",
    [LID] = "lid",
    [PORT] = "port",
    [GUID] = "guid",
    [STATE] = "state",
    [MISSED] = "missed",
    [LOSSY] = "lossy",
    [TOOK_OVER] = "took_over",
    [MATCH] = "match",
    [FRAME] = "frame",
    [TIME] = "time",
    [NODES] = "nodes",
    [CUT_OFF] = "cut_off",
    [LINKS] = "links",
    [LINK] = "link",
    [ERRORS_PER_SECOND] = "errors_per_second",
    [BIT_ERROR_RATE] = "bit_error_rate",
};

static int member_named(const char *name)
{
    int member = 0;
    while (member < MEMBERS && (*name != *member_names[member] || strcmp(name, member_names[member]) != 0))
        member++;
    return member;
}

bool ibs_event_has_member(const char *name)
{
    return member_named(name) < MEMBERS;
}

static void push_integer_if(lua_State *lua, bool known, uint64_t value)
{
    if (known)
        lua_pushinteger(lua, (lua_Integer)value);
    else
        lua_pushnil(lua);
}

static void push_text(lua_State *lua, const struct ibs_event_scope *scope, int member)
{
    GString *text = ibs_lua_scratch(lua);
    if (member == TIME)
        ibs_append_time(text, scope->event->time_ns, scope->event->time_digits);
    else
        ibs_append_event_text(text, scope->event, (enum ibs_event_text)member);
    lua_pushstring(lua, text->len ? text->str : NULL);
}

static void push_member(lua_State *lua, const struct ibs_event_scope *scope, int member)
{
    const struct ibs_event *event = scope->event;
    const struct ibs_port_subject *port = ibs_event_port(event);
    bool is_sm = event->type == IBS_ON_SM;
    bool is_trap = event->type == IBS_ON_NOTICE && ibs_notice_is_subnet_trap(&event->notice->source);
    switch (member) {
    case KIND:
        lua_pushstring(lua, event->kind);
        break;
    case SEVERITY:
        lua_pushstring(lua, ibs_severity_key(event->severity));
        break;
    case TRAP:
        push_integer_if(lua, is_trap, is_trap ? event->notice->source.trap_number : 0);
        break;
    case LID:
        push_integer_if(lua, port->lid != 0, port->lid);
        break;
    case PORT:
        push_integer_if(lua, port->number != IBS_NO_PORT, (uint64_t)port->number);
        break;
    case GUID:
        push_integer_if(lua, port->guid != 0, port->guid);
        break;
    case STATE:
        lua_pushstring(lua, is_sm ? ibs_manager_state_key(event->sm.state) : NULL);
        break;
    case MISSED:
        push_integer_if(lua, is_sm, is_sm ? event->sm.missed : 0);
        break;
    case LOSSY:
        lua_pushboolean(lua, is_sm && event->sm.is_lossy);
        break;
    case TOOK_OVER:
        lua_pushboolean(lua, is_sm && event->sm.took_over);
        break;
    case MATCH:
        lua_getiuservalue(lua, 1, MATCH_SLOT);
        break;
    case FRAME:
        push_integer_if(lua, event->frame != 0, ibs_frame_number(event->frame));
        break;
    default:
        push_text(lua, scope, member);
    }
}

static void push_of_scene(lua_State *lua, struct ibs_event_scope *scope, int member)
{
    if (!scope->scene)
        scope->scene = ibs_scene_of_event(scope->event);
    const struct ibs_scene *scene = scope->scene;
    double number = !scene ? 0 : member == BIT_ERROR_RATE ? scene->bit_error_rate : scene->errors_per_second;
    if (scene && member <= CUT_OFF)
        ibs_lua_push_nodes(lua, member == NODES ? scene->nodes : scene->cut_off);
    else if (scene && member == LINKS)
        ibs_lua_push_links(lua, scene->links);
    else if (scene && member == LINK && scene->links->len)
        ibs_lua_push_link(lua, &g_array_index(scene->links, struct ibs_scene_link, 0));
    else if (member > LINK && number > 0)
        lua_pushnumber(lua, number);
    else
        lua_pushnil(lua);
}

static void push_of_packet(lua_State *lua, const struct ibs_event_scope *scope, const char *name)
{
    const struct ibs_packet *packet = scope->event->type == IBS_ON_FINDING ? NULL : scope->event->packet;
    const char *const *files = scope->format->files;
    struct ibs_error error;
    if (!packet) {
        if (ibs_catalog_entry(name) == IBS_NO_ENTRY && !ibs_catalog_reject(name, &error))
            luaL_error(lua, "%s", error.message);
        lua_pushnil(lua);
        return;
    }
    if (lua_getiuservalue(lua, 1, PACKET_SLOT) == LUA_TNIL) {
        ibs_lua_push_packet(lua, packet, files ? files[ibs_frame_file(packet->id)] : NULL,
                            scope->format->show_keys ? 0 : IBS_PROXY_REDACT);
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, 1, PACKET_SLOT);
    }
    lua_getfield(lua, -1, name);
}

static int index_event(lua_State *lua)
{
    struct ibs_event_scope *scope = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 2);
    if (((const struct proxy *)lua_touserdata(lua, 1))->expired)
        return luaL_error(lua, "this is an earlier event: keep the values of its members instead");
    int member = member_named(name);
    if (member < NODES)
        push_member(lua, scope, member);
    else if (member < MEMBERS)
        push_of_scene(lua, scope, member);
    else
        push_of_packet(lua, scope, name);
    return ibs_lua_return_member(lua);
}

/* A LID has 16 bits, and no GUID is that small. */
static int name_node(lua_State *lua)
{
    const struct ibs_event_scope *scope = lua_touserdata(lua, lua_upvalueindex(1));
    GString *text = ibs_lua_scratch(lua);
    if (lua_isnil(lua, 1)) {
        lua_pushliteral(lua, "an unknown node");
        return 1;
    }
    bool is_text = lua_type(lua, 1) == LUA_TSTRING;
    uint64_t number = is_text ? 0 : (uint64_t)luaL_checkinteger(lua, 1);
    struct ibs_address address = ibs_address_of_lid((uint16_t)number);
    if (!scope->event)
        return luaL_error(lua, "name() knows the fabric only inside a rule's functions");
    if (is_text && !ibs_parse_address(lua_tostring(lua, 1), &address))
        return luaL_argerror(lua, 1, "no LID, GUID or GID");
    if (number > UINT16_MAX)
        ibs_append_node_of_guid(text, scope->event->fabric, number);
    else
        ibs_append_node(text, scope->event->fabric, &address);
    lua_pushstring(lua, text->str);
    return 1;
}

void ibs_event_proxy_open(lua_State *lua, struct ibs_event_scope *scope)
{
    luaL_newmetatable(lua, PROXY_TYPE);
    lua_pushlightuserdata(lua, scope);
    lua_pushcclosure(lua, index_event, 1);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);
    lua_pushlightuserdata(lua, scope);
    lua_pushcclosure(lua, name_node, 1);
    lua_setglobal(lua, "name");
}

void ibs_event_proxy_push(lua_State *lua)
{
    struct proxy *proxy = lua_newuserdatauv(lua, sizeof *proxy, PACKET_SLOT);
    proxy->expired = false;
    luaL_setmetatable(lua, PROXY_TYPE);
}

void ibs_event_proxy_expire(lua_State *lua, int index)
{
    ((struct proxy *)lua_touserdata(lua, index))->expired = true;
    ibs_lua_expire_proxies(lua);
}
