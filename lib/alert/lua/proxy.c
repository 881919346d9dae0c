/* The metamethods of packets, headers and lists. Lua errors jump out of these functions, so they own no memory. */
#include "lib/alert/lua/proxy.h"

#include "dissectors/mad/mad.h"
#include "lib/records/catalog.h"
#include "lib/records/value.h"

enum {
    LONGEST_NAME = 160
};

/* The first member of every proxy. */
struct lease {
    uintptr_t generation;
    unsigned options;
};

struct header_proxy {
    struct lease lease;
    struct ibs_item item; /* a header or a list; its `outer` is gone */
};

struct packet_proxy {
    struct lease lease;
    const struct ibs_packet *packet;
    const char *file;
    size_t count;
    struct ibs_header headers[];
};

struct proxy_type {
    const char *name;
    size_t size;
    luaL_Reg methods[3];
};

static int index_header(lua_State *lua);
static int index_list(lua_State *lua);
static int measure_list(lua_State *lua);
static int index_packet(lua_State *lua);

static const struct proxy_type header_type = {"header", sizeof(struct header_proxy), {{"__index", index_header}}};
static const struct proxy_type list_type = {
    "list", sizeof(struct header_proxy), {{"__index", index_list}, {"__len", measure_list}}};
static const struct proxy_type packet_type = {"packet", sizeof(struct packet_proxy), {{"__index", index_packet}}};

static uintptr_t *generation_of(lua_State *lua)
{
    return lua_getextraspace(lua);
}

void ibs_lua_expire_proxies(lua_State *lua)
{
    ++*generation_of(lua);
}

static void *push_proxy(lua_State *lua, const struct proxy_type *type, size_t extra_size, unsigned options)
{
    struct lease *lease = lua_newuserdatauv(lua, type->size + extra_size, 0);
    *lease = (struct lease){*generation_of(lua), options};
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, type) == LUA_TNIL) {
        lua_pop(lua, 1);
        luaL_newmetatable(lua, type->name);
        luaL_setfuncs(lua, type->methods, 0);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, type);
    }
    lua_setmetatable(lua, -2);
    return lease;
}

/* Scripts cannot reach a metatable, so a metamethod's first argument is always its own proxy. */
static const void *live_proxy(lua_State *lua)
{
    const struct lease *lease = lua_touserdata(lua, 1);
    if (lease->generation != *generation_of(lua))
        luaL_error(lua, "this belongs to an earlier packet: keep the values of its fields instead");
    return lease;
}

static void push_nested(lua_State *lua, const struct ibs_item *item)
{
    struct header_proxy *proxy = push_proxy(lua, item->shape == IBS_SHAPE_LIST ? &list_type : &header_type, 0, 0);
    proxy->item = *item;
}

static enum ibs_secrets secrets_of(unsigned options)
{
    return options & IBS_PROXY_REDACT ? IBS_REDACT_SECRETS : IBS_SHOW_SECRETS;
}

static void push_flags(lua_State *lua, const struct ibs_item *item)
{
    lua_Integer count = 0;
    lua_newtable(lua);
    for (const struct ibs_name *flag = NULL; (flag = ibs_item_flag(item, flag));) {
        lua_pushstring(lua, flag->name);
        lua_rawseti(lua, -2, ++count);
        lua_pushboolean(lua, true);
        lua_setfield(lua, -2, flag->name);
    }
}

static void push_path(lua_State *lua, const struct ibs_value *value)
{
    lua_createtable(lua, (int)value->size, 0);
    for (uint32_t i = 0; i < value->size; i++) {
        lua_pushinteger(lua, value->bytes[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}

static void push_value(lua_State *lua, const struct ibs_item *item)
{
    const struct ibs_value *value = &item->value;
    GString *text = NULL;
    switch (item->field->kind) {
    case IBS_KIND_GID:
    case IBS_KIND_IPV4:
    case IBS_KIND_MAC:
    case IBS_KIND_TEXT:
    case IBS_KIND_BYTES:
        text = ibs_lua_scratch(lua);
        ibs_append_plain_value(text, item->field, value);
        lua_pushlstring(lua, text->str, text->len);
        break;
    case IBS_KIND_PATH:
        push_path(lua, value);
        break;
    case IBS_KIND_GROUP:
    case IBS_KIND_LIST:
        push_nested(lua, item);
        break;
    case IBS_KIND_MARK:
        lua_pushboolean(lua, true);
        break;
    case IBS_KIND_FRAME:
        lua_pushinteger(lua, (lua_Integer)ibs_frame_number(value->number));
        break;
    default:
        lua_pushinteger(lua, (lua_Integer)value->number);
    }
}

static int push_absent(lua_State *lua, const char *name)
{
    struct ibs_error error;
    if (ibs_catalog_entry(name) == IBS_NO_ENTRY && !ibs_catalog_reject(name, &error))
        return luaL_error(lua, "%s", error.message);
    lua_pushnil(lua);
    return ibs_lua_return_member(lua);
}

static int index_header(lua_State *lua)
{
    const struct ibs_item *header = &((const struct header_proxy *)live_proxy(lua))->item;
    size_t length = 0;
    const char *key = luaL_checklstring(lua, 2, &length);
    uint32_t place;
    enum ibs_view view;
    if (!ibs_catalog_place(header->header.layout, key, length, &place, &view)) {
        char name[LONGEST_NAME];
        bool is_record = !header->key && !header->field;
        g_snprintf(name, sizeof name, "%s.%s", is_record ? IBS_RECORDS : header->header.layout->name, key);
        return push_absent(lua, name);
    }

    struct ibs_item item;
    if (!ibs_item_at(header, place, &item))
        lua_pushnil(lua);
    else if (view == IBS_VIEW_NAME)
        lua_pushstring(lua, ibs_item_label(&item));
    else if (view == IBS_VIEW_FLAGS)
        push_flags(lua, &item);
    else
        push_value(lua, &item);
    return ibs_lua_return_member(lua);
}

static int index_list(lua_State *lua)
{
    const struct header_proxy *proxy = live_proxy(lua);
    if (!lua_isnumber(lua, 2))
        return luaL_error(lua,
                          "a list has entries, not fields: write LIST[1].%s, or any(LIST, function(entry) ... end)",
                          luaL_tolstring(lua, 2, NULL));
    lua_Integer position = lua_tointeger(lua, 2);
    struct ibs_item entry;
    if (position >= 1 && position <= UINT32_MAX && ibs_item_at(&proxy->item, (uint32_t)(position - 1), &entry))
        push_nested(lua, &entry);
    else
        lua_pushnil(lua);
    return ibs_lua_return_member(lua);
}

static int measure_list(lua_State *lua)
{
    const struct header_proxy *proxy = live_proxy(lua);
    lua_pushinteger(lua, proxy->item.header.size / proxy->item.header.stride);
    return 1;
}

/* IP-CM data is a header with a name of its own, but lies inside a CM message. */
static bool find_in_cm_message(const struct ibs_item *message, const char *name, struct ibs_item *inner)
{
    if (!message->header.mad || ibs_mad_mgmt_class(message->header.mad) != IBS_CLASS_CM)
        return false;
    for (*inner = ibs_items_in(message); ibs_next_nested_item(inner);)
        if (strcmp(inner->key, name) == 0 && inner->field->layout && strcmp(inner->field->layout->name, name) == 0)
            return true;
    return false;
}

static bool push_named_header(lua_State *lua, const struct packet_proxy *proxy, const char *name)
{
    for (const struct ibs_header *header = proxy->headers; header < proxy->headers + proxy->count; header++) {
        bool named = *name == *header->layout->name && strcmp(name, header->layout->name) == 0;
        if (!named && !header->mad)
            continue;
        struct ibs_item outer = ibs_header_item(header, secrets_of(proxy->lease.options));
        struct ibs_item inner;
        if (header->stride ? named && ibs_item_at(&outer, 0, &inner) : find_in_cm_message(&outer, name, &inner)) {
            inner.key = header->layout->name; /* it is asked for by its own name, not as one of the records */
            push_nested(lua, &inner);
            return true;
        }
        if (header->stride ? strcmp(name, outer.key) == 0 : named) {
            push_nested(lua, &outer);
            return true;
        }
    }
    return false;
}

static int index_packet(lua_State *lua)
{
    const struct packet_proxy *proxy = live_proxy(lua);
    const char *key = luaL_checkstring(lua, 2);
    if (push_named_header(lua, proxy, key))
        return 1;
    uint32_t length;
    if (strcmp(key, ibs_payload_length_field.name) == 0 && ibs_packet_payload_length(proxy->packet, &length)) {
        lua_pushinteger(lua, length);
    } else if (strcmp(key, "frame") == 0) {
        lua_pushinteger(lua, (lua_Integer)ibs_frame_number(proxy->packet->id));
    } else if (strcmp(key, "file") == 0) {
        lua_pushstring(lua, proxy->file);
    } else if (strcmp(key, "time") == 0) {
        GString *text = ibs_lua_scratch(lua);
        ibs_append_time(text, proxy->packet->frame.time_ns, proxy->packet->frame.time_digits);
        lua_pushlstring(lua, text->str, text->len);
    } else if (!(proxy->lease.options & IBS_PROXY_GLOBALS) || lua_getglobal(lua, key) == LUA_TNIL) {
        return push_absent(lua, key);
    }
    return 1;
}

void ibs_lua_push_packet(lua_State *lua, const struct ibs_packet *packet, const char *file, unsigned options)
{
    struct ibs_header headers[IBS_MAX_HEADERS];
    size_t count = ibs_packet_headers(packet, headers);
    struct packet_proxy *proxy = push_proxy(lua, &packet_type, count * sizeof *headers, options);
    proxy->packet = packet;
    proxy->file = file;
    proxy->count = count;
    memcpy(proxy->headers, headers, count * sizeof *headers);
}
