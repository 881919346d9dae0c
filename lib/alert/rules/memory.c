/* The values that rules remember. */
#include "lib/alert/rules/memory.h"

#include "lib/alert/lua/budget.h"
#include "lib/alert/windows.h"
#include "lib/base/aging_table.h"

enum {
    MAX_VALUES = 1 << 18,
    LONGEST_STRING = 200,
    STEPS_PER_CALL = 1000
};

struct entry {
    struct ibs_timer_key key;
    enum {
        BOOLEAN,
        INTEGER,
        REAL,
        STRING
    } type;
    uint32_t size; /* of a string */
    union {
        lua_Integer integer;
        lua_Number real;
        char *string;
    };
};

struct ibs_memory {
    struct ibs_aging_table entries;
    const int64_t *now_ns;
};

struct ibs_memory *ibs_memory_new(const int64_t *now_ns)
{
    struct ibs_memory *memory = g_new(struct ibs_memory, 1);
    ibs_aging_init(&memory->entries, sizeof(struct ibs_timer_key), sizeof(struct entry), MAX_VALUES);
    memory->now_ns = now_ns;
    return memory;
}

static void forget(struct ibs_memory *memory, struct entry *entry)
{
    if (entry->type == STRING)
        g_free(entry->string);
    ibs_aging_remove(&memory->entries, entry);
}

void ibs_memory_free(struct ibs_memory *memory)
{
    while (memory->entries.count)
        forget(memory, ibs_aging_oldest(&memory->entries));
    ibs_aging_clear(&memory->entries);
    g_free(memory);
}

void ibs_memory_archive(struct ibs_memory *memory, struct ibs_archive *archive)
{
    struct ibs_aging_table *entries = &memory->entries;
    bool reads = ibs_archive_reads(archive);
    const struct entry *next = ibs_aging_oldest(entries);
    for (uint32_t left = ibs_archive_count(archive, entries->count); left && !archive->failed; left--) {
        struct entry entry = reads ? (struct entry){0} : *next;
        int64_t stored_ns = reads ? 0 : ibs_aging_time(next);
        ibs_archive_bytes(archive, &entry.key, sizeof entry.key);
        IBS_KEEP_TIME(archive, stored_ns);
        if (IBS_KEEP(archive, entry.type, STRING) == STRING) {
            IBS_KEEP(archive, entry.size, LONGEST_STRING);
            entry.string = reads ? g_malloc0(entry.size + 1) : entry.string;
            ibs_archive_bytes(archive, entry.string, entry.size);
        } else {
            IBS_KEEP(archive, entry.integer, UINT64_MAX);
        }
        if (!reads)
            next = ibs_aging_newer(entries, next);
        else if (!ibs_aging_is_full(entries) && !ibs_aging_find(entries, &entry.key))
            *(struct entry *)ibs_aging_add(entries, &entry.key, stored_ns) = entry;
        else if (entry.type == STRING)
            g_free(entry.string);
    }
}

static struct entry *find(lua_State *lua, const struct ibs_memory *memory, struct ibs_alert_source *source)
{
    size_t size = 0;
    const char *name = luaL_checklstring(lua, 1, &size);
    ibs_lua_charge(lua, STEPS_PER_CALL + (double)size);
    *source = ibs_alert_source_of_text(name, size);
    return ibs_aging_find_hashed(&memory->entries, &source->key, source->hash);
}

/* The value and its age in seconds. */
static int push_entry(lua_State *lua, const struct ibs_memory *memory, const struct entry *entry)
{
    if (!entry) {
        lua_pushnil(lua);
        return 1;
    }
    if (entry->type == BOOLEAN)
        lua_pushboolean(lua, entry->integer != 0);
    else if (entry->type == INTEGER)
        lua_pushinteger(lua, entry->integer);
    else if (entry->type == REAL)
        lua_pushnumber(lua, entry->real);
    else
        lua_pushlstring(lua, entry->string, entry->size);
    lua_pushnumber(lua, (double)(*memory->now_ns - ibs_aging_time(entry)) / IBS_SECOND_NS);
    return 2;
}

static void store(lua_State *lua, struct ibs_memory *memory, const struct ibs_alert_source *source)
{
    if (ibs_aging_is_full(&memory->entries))
        forget(memory, ibs_aging_oldest(&memory->entries));
    struct entry *entry = ibs_aging_add_hashed(&memory->entries, &source->key, source->hash, *memory->now_ns);
    if (lua_type(lua, 2) == LUA_TSTRING) {
        entry->type = STRING;
        entry->size = (uint32_t)lua_rawlen(lua, 2);
        entry->string = g_memdup2(lua_tostring(lua, 2), entry->size + 1);
    } else if (lua_isboolean(lua, 2)) {
        entry->type = BOOLEAN;
        entry->integer = lua_toboolean(lua, 2);
    } else if (lua_isinteger(lua, 2)) {
        entry->type = INTEGER;
        entry->integer = lua_tointeger(lua, 2);
    } else {
        entry->type = REAL;
        entry->real = lua_tonumber(lua, 2);
    }
}

static int remember(lua_State *lua)
{
    struct ibs_memory *memory = lua_touserdata(lua, lua_upvalueindex(1));
    int type = lua_type(lua, 2);
    if (type != LUA_TNIL && type != LUA_TBOOLEAN && type != LUA_TNUMBER &&
        (type != LUA_TSTRING || lua_rawlen(lua, 2) > LONGEST_STRING))
        luaL_error(lua, "remember takes a key, then nil, a boolean, a number or a string of at most %d bytes",
                   LONGEST_STRING);
    struct ibs_alert_source source;
    struct entry *entry = find(lua, memory, &source);
    int results = push_entry(lua, memory, entry);
    if (entry)
        forget(memory, entry);
    if (type != LUA_TNIL)
        store(lua, memory, &source);
    return results;
}

static int recall(lua_State *lua)
{
    struct ibs_memory *memory = lua_touserdata(lua, lua_upvalueindex(1));
    struct ibs_alert_source source;
    return push_entry(lua, memory, find(lua, memory, &source));
}

void ibs_memory_open(struct ibs_memory *memory, lua_State *lua)
{
    static const luaL_Reg functions[] = {{"remember", remember}, {"recall", recall}, {0}};
    lua_pushglobaltable(lua);
    lua_pushlightuserdata(lua, memory);
    luaL_setfuncs(lua, functions, 1);
    lua_pop(lua, 1);
}
