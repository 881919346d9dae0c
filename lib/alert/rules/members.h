/* Reads the table that follows `rule` or `silence`. A bad member raises a Lua error that names it. */
#ifndef IBS_ALERT_RULES_MEMBERS_H
#define IBS_ALERT_RULES_MEMBERS_H

#include <glib.h>

#include "lib/alert/lua/sandbox.h"

/* `read` finds the value on top of the stack, and stores it at `offset` in the struct being filled. A table of these
 * ends with a NULL name. */
struct ibs_member {
    const char *name;
    void (*read)(lua_State *lua, const char *name, void *place);
    size_t offset;
};

/* The table is the first argument. Members are read in the order of `members`. */
void ibs_read_members(lua_State *lua, const struct ibs_member *members, void *target);
/* Raises "NAME takes WANTED". */
void ibs_reject_member(lua_State *lua, const char *name, const char *wanted);
/* The position of the value in `choices`, in any letter case. */
size_t ibs_read_choice(lua_State *lua, const char *name, const char *const *choices);
/* Calls `add` with each entry of a list on top of the stack, or with the value itself where it is no list. */
void ibs_read_list(lua_State *lua, const char *name, void (*add)(lua_State *lua, const char *name, void *list),
                   void *list);

/* Readers, and what each stores. `false` stores NULL or 0, which takes a setting back. */
void ibs_read_text(lua_State *lua, const char *name, void *place);     /* char *, owned */
void ibs_read_duration(lua_State *lua, const char *name, void *place); /* int64_t, in nanoseconds */
void ibs_read_severity(lua_State *lua, const char *name, void *place); /* enum ibs_severity */
void ibs_read_traps(lua_State *lua, const char *name, void *place);    /* GArray * of uint16_t, owned */

static inline bool ibs_traps_contain(const GArray *traps, uint32_t number)
{
    for (guint i = 0; i < traps->len; i++)
        if (g_array_index(traps, uint16_t, i) == number)
            return true;
    return false;
}

#endif
