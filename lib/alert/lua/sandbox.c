/* The state, and its limits on memory, instructions and time. */
#include "lib/alert/lua/sandbox.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/alert/lua/budget.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    HOOK_PERIOD = 100,
    MAX_LIBRARY_STEPS = 500 * 1000 * 1000,
    MAX_CPU_MS = IBS_LUA_MAX_CPU_SECONDS * 1000
};

enum limit {
    WITHIN_LIMITS,
    OVER_TIME,
    OVER_MEMORY
};

/* Each block ends with its owner's number. */
typedef uint16_t owner_tag;

/* Of one call. */
struct budget {
    bool enforced, met_absent;
    enum limit exceeded;
    long instructions;
    double library_steps;
    int64_t tick_ms;         /* the coarse clock at the last check, or 0 */
    int64_t cpu_deadline_ms; /* set once that clock has moved, which most calls never see */
};

struct account {
    struct budget budget;
    GString *scratch;
    size_t memory;
    owner_tag owner;
    size_t held[IBS_LUA_MAX_OWNERS + 1];
};

static struct account *account_of(lua_State *lua)
{
    void *account = NULL;
    lua_getallocf(lua, &account);
    return account;
}

static struct budget *budget_of(lua_State *lua)
{
    return &account_of(lua)->budget;
}

void ibs_lua_set_owner(lua_State *lua, unsigned owner)
{
    account_of(lua)->owner = (owner_tag)owner;
}

GString *ibs_lua_scratch(lua_State *lua)
{
    return g_string_truncate(account_of(lua)->scratch, 0);
}

static bool can_afford(const struct account *account, owner_tag owner, size_t growth)
{
    return account->memory + growth <= (size_t)IBS_LUA_MAX_MEMORY_MIB * MIB ||
           account->held[owner] + growth <= (size_t)IBS_LUA_RESERVE_KIB * KIB;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    struct account *account = context;
    /* For a new block, `old_size` holds the type of the object. */
    bool long_string = !block && old_size == LUA_TSTRING && size > (size_t)IBS_LUA_MAX_STRING_MIB * MIB;
    owner_tag owner = account->owner;
    if (block)
        memcpy(&owner, (char *)block + old_size, sizeof owner);
    else
        old_size = 0;
    if (account->budget.enforced && size > old_size && (long_string || !can_afford(account, owner, size - old_size)))
        return NULL;
    char *resized = NULL;
    if (size == 0)
        free(block);
    else if ((resized = realloc(block, size + sizeof owner)))
        memcpy(resized + size, &owner, sizeof owner);
    else
        return NULL;
    account->memory += size - old_size;
    account->held[owner] += size - old_size;
    return resized;
}

static void exceed(lua_State *lua, enum limit limit)
{
    budget_of(lua)->exceeded = limit;
    lua_pushnil(lua);
    lua_error(lua);
}

static int64_t clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* To read the processor's time takes a system call, so that is done only once in each tick of the coarse clock. */
static bool is_out_of_time(struct budget *budget)
{
    int64_t before_ms = budget->tick_ms;
    budget->tick_ms = clock_ms(CLOCK_MONOTONIC_COARSE);
    if (!before_ms || before_ms == budget->tick_ms)
        return false;
    int64_t cpu_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    if (!budget->cpu_deadline_ms)
        budget->cpu_deadline_ms = cpu_ms + MAX_CPU_MS;
    return cpu_ms > budget->cpu_deadline_ms;
}

/* One instruction can be slow, such as a comparison of long strings, so the processor's time is watched too. */
static void check_budget(lua_State *lua, struct budget *budget)
{
    if (budget->instructions > IBS_LUA_MAX_INSTRUCTIONS || budget->library_steps > MAX_LIBRARY_STEPS ||
        is_out_of_time(budget))
        exceed(lua, OVER_TIME);
}

static void on_instructions(lua_State *lua, G_GNUC_UNUSED lua_Debug *place)
{
    struct budget *budget = budget_of(lua);
    budget->instructions += HOOK_PERIOD;
    check_budget(lua, budget);
}

void ibs_lua_charge(lua_State *lua, double steps)
{
    struct budget *budget = budget_of(lua);
    budget->library_steps += MAX(steps, 0);
    check_budget(lua, budget);
}

static enum limit limit_behind(lua_State *lua, int status)
{
    return status == LUA_ERRMEM ? OVER_MEMORY : budget_of(lua)->exceeded;
}

void ibs_lua_pass_on_limit(lua_State *lua, int status)
{
    if (limit_behind(lua, status) != WITHIN_LIMITS)
        exceed(lua, limit_behind(lua, status));
}

lua_State *ibs_lua_new(void)
{
    lua_State *lua = lua_newstate(allocate, g_new0(struct account, 1));
    if (!lua)
        g_error("no memory for Lua");
    account_of(lua)->scratch = g_string_new(NULL);
    /* The proxies count packets there. */
    memset(lua_getextraspace(lua), 0, LUA_EXTRASPACE);
    /* Nearly all that a script allocates dies with its event. */
    lua_gc(lua, LUA_GCGEN, 0, 0);
    ibs_lua_open_library(lua);
    return lua;
}

void ibs_lua_free(lua_State *lua)
{
    if (!lua)
        return;
    struct account *account = account_of(lua);
    lua_close(lua);
    g_string_free(account->scratch, TRUE);
    g_free(account);
}

int ibs_lua_return_member(lua_State *lua)
{
    if (lua_isnil(lua, -1))
        budget_of(lua)->met_absent = true;
    return 1;
}

/* Lua's errors carry no code, so only their wording tells. */
static bool comes_from_nil(const char *message)
{
    static const char *const signs[] = {
        "attempt to index a nil", "attempt to compare nil", "attempt to compare two nil", " with nil",
        "operation on a nil",     "arithmetic on a nil",    "concatenate a nil",          "length of a nil",
        " expected, got nil",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(message, signs[i]))
            return true;
    return false;
}

static enum ibs_lua_result take_error(lua_State *lua, int status, struct ibs_error *error)
{
    enum ibs_lua_result result = IBS_LUA_OVER_LIMIT;
    if (limit_behind(lua, status) == OVER_TIME) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "it runs too long: look for an endless loop or a costly string pattern");
    } else if (limit_behind(lua, status) == OVER_MEMORY) {
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "it needs too much memory: the limits are %d MiB in all and %d MiB a string", IBS_LUA_MAX_MEMORY_MIB,
                 IBS_LUA_MAX_STRING_MIB);
    } else {
        const char *message = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an error without a message";
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", message);
        enum ibs_lua_result of_nil = budget_of(lua)->met_absent ? IBS_LUA_MET_ABSENT : IBS_LUA_MET_NIL;
        result = comes_from_nil(message) ? of_nil : IBS_LUA_FAILED;
    }
    lua_pop(lua, 1);
    return result;
}

static struct budget *start_budget(lua_State *lua)
{
    struct budget *budget = budget_of(lua);
    *budget = (struct budget){.enforced = true};
    return budget;
}

bool ibs_lua_load(lua_State *lua, const char *name, const char *text, size_t size, struct ibs_error *error)
{
    g_autofree char *chunk_name = g_strconcat("@", name, NULL);
    struct budget *budget = start_budget(lua);
    int status = luaL_loadbufferx(lua, text, size, chunk_name, "t");
    budget->enforced = false;
    if (status != LUA_OK)
        take_error(lua, status, error);
    return status == LUA_OK;
}

enum ibs_lua_result ibs_lua_call(lua_State *lua, int arguments, int results, struct ibs_error *error)
{
    struct budget *budget = start_budget(lua);
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    int status = lua_pcall(lua, arguments, results, 0);
    budget->enforced = false;
    return status == LUA_OK ? IBS_LUA_OK : take_error(lua, status, error);
}
