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
    struct ibs_header header;
    const struct ibs_field *list; /* of a list proxy: the field of `header`, or NULL where `header` is a table */
    bool is_record;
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

static struct header_proxy *push_view(lua_State *lua, const struct ibs_header *header, const struct ibs_field *list,
                                      unsigned options)
{
    struct header_proxy *proxy = push_proxy(lua, list || header->stride ? &list_type : &header_type, 0, options);
    proxy->header = *header;
    proxy->list = list;
    proxy->is_record = false;
    return proxy;
}

void ibs_lua_push_header(lua_State *lua, const struct ibs_header *header, unsigned options)
{
    push_view(lua, header, NULL, options);
}

static GString *scratch_text(void)
{
    static GString *text;
    if (!text)
        text = g_string_new(NULL);
    return g_string_truncate(text, 0);
}

static void push_flags(lua_State *lua, const struct ibs_name *names, uint64_t word)
{
    lua_Integer count = 0;
    lua_newtable(lua);
    for (const struct ibs_name *flag = ibs_next_flag(names, word); flag; flag = ibs_next_flag(flag + 1, word)) {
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

static void push_value(lua_State *lua, const struct header_proxy *proxy, const struct ibs_field *field,
                       const struct ibs_value *value)
{
    struct ibs_header inner;
    GString *text = NULL;
    switch (field->kind) {
    case IBS_KIND_GID:
    case IBS_KIND_IPV4:
    case IBS_KIND_MAC:
    case IBS_KIND_TEXT:
    case IBS_KIND_BYTES:
        text = scratch_text();
        ibs_append_plain_value(text, field, value);
        lua_pushlstring(lua, text->str, text->len);
        break;
    case IBS_KIND_PATH:
        push_path(lua, value);
        break;
    case IBS_KIND_GROUP:
        if (ibs_field_inner(field, &proxy->header, 0, &inner))
            push_view(lua, &inner, NULL, proxy->lease.options);
        else
            lua_pushnil(lua);
        break;
    case IBS_KIND_LIST:
        push_view(lua, &proxy->header, field, proxy->lease.options);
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
    const struct header_proxy *proxy = live_proxy(lua);
    const struct ibs_header *header = &proxy->header;
    size_t length = 0;
    const char *key = luaL_checklstring(lua, 2, &length);
    enum ibs_view view = IBS_VIEW_VALUE;
    const struct ibs_field *field = ibs_catalog_field(header->layout, key, length, &view);
    if (!field) {
        char name[LONGEST_NAME];
        g_snprintf(name, sizeof name, "%s.%s", proxy->is_record ? IBS_RECORDS : header->layout->name, key);
        return push_absent(lua, name);
    }

    struct ibs_value value;
    if (!ibs_field_read(field, header, &value))
        lua_pushnil(lua);
    else if (proxy->lease.options & IBS_PROXY_REDACT && field->traits & IBS_TRAIT_SECRET)
        lua_pushliteral(lua, IBS_REDACTED);
    else if (view == IBS_VIEW_NAME)
        lua_pushstring(lua, ibs_name_of(ibs_field_names(field, header), value.number));
    else if (view == IBS_VIEW_FLAGS)
        push_flags(lua, ibs_field_names(field, header), value.number);
    else
        push_value(lua, proxy, field, &value);
    return ibs_lua_return_member(lua);
}

static bool entry_of(const struct header_proxy *proxy, uint32_t index, struct ibs_header *entry)
{
    return proxy->list ? ibs_field_inner(proxy->list, &proxy->header, index, entry)
                       : ibs_header_record(&proxy->header, index, entry);
}

static int index_list(lua_State *lua)
{
    const struct header_proxy *proxy = live_proxy(lua);
    if (!lua_isnumber(lua, 2))
        return luaL_error(lua,
                          "a list has entries, not fields: write LIST[1].%s, or any(LIST, function(entry) ... end)",
                          luaL_tolstring(lua, 2, NULL));
    lua_Integer position = lua_tointeger(lua, 2);
    struct ibs_header entry;
    if (position >= 1 && position <= UINT32_MAX && entry_of(proxy, (uint32_t)(position - 1), &entry))
        push_view(lua, &entry, NULL, proxy->lease.options)->is_record = !proxy->list;
    else
        lua_pushnil(lua);
    return ibs_lua_return_member(lua);
}

static int measure_list(lua_State *lua)
{
    const struct header_proxy *proxy = live_proxy(lua);
    struct ibs_header entry;
    uint32_t count = proxy->list ? 0 : proxy->header.size / proxy->header.stride;
    while (entry_of(proxy, count, &entry))
        count++;
    lua_pushinteger(lua, count);
    return 1;
}

/* IP-CM data is a header with a name of its own, but lies inside a CM message. */
static bool enter_cm_message(struct ibs_header *header, const char *name)
{
    const struct ibs_header message = *header;
    if (!message.mad || ibs_mad_mgmt_class(message.mad) != IBS_CLASS_CM)
        return false;
    const struct ibs_field *field = ibs_layout_field(message.layout, name);
    return field && field->layout && strcmp(field->layout->name, name) == 0 &&
           ibs_field_inner(field, &message, 0, header);
}

static bool push_named_header(lua_State *lua, const struct packet_proxy *proxy, const char *name)
{
    for (size_t i = 0; i < proxy->count; i++) {
        struct ibs_header header = proxy->headers[i];
        bool named = *name == *header.layout->name && strcmp(name, header.layout->name) == 0;
        if (header.stride && named)
            named = ibs_header_record(&proxy->headers[i], 0, &header);
        else if (header.stride)
            named = strcmp(name, IBS_RECORDS) == 0;
        if (named || enter_cm_message(&header, name)) {
            push_view(lua, &header, NULL, proxy->lease.options);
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
    if (strcmp(key, "frame") == 0) {
        lua_pushinteger(lua, (lua_Integer)ibs_frame_number(proxy->packet->id));
    } else if (strcmp(key, "file") == 0) {
        lua_pushstring(lua, proxy->file);
    } else if (strcmp(key, "time") == 0) {
        GString *text = scratch_text();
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
