/* The members of a silence, and what they match. */
#include "lib/alert/rules/silence.h"

#include "lib/alert/rules/members.h"
#include "lib/events/notice.h"

static void read_time(lua_State *lua, const char *name, void *place)
{
    GDateTime *time = lua_isstring(lua, -1) ? g_date_time_new_from_iso8601(lua_tostring(lua, -1), NULL) : NULL;
    if (!time)
        ibs_reject_member(lua, name, "a time with its zone, such as \"2030-01-31T18:00:00Z\"");
    *(int64_t *)place = CLAMP(g_date_time_to_unix(time), 1, INT64_MAX / IBS_SECOND_NS) * IBS_SECOND_NS;
    g_date_time_unref(time);
}

static const struct ibs_member members[] = {
    {"rule", ibs_read_text, offsetof(struct ibs_silence, rule)},
    {"source", ibs_read_text, offsetof(struct ibs_silence, source)},
    {"where", ibs_read_text, offsetof(struct ibs_silence, where)},
    {"traps", ibs_read_traps, offsetof(struct ibs_silence, traps)},
    {"starts", read_time, offsetof(struct ibs_silence, starts_ns)},
    {"ends", read_time, offsetof(struct ibs_silence, ends_ns)},
    {0},
};

void ibs_silence_read(lua_State *lua, struct ibs_silence *silence)
{
    ibs_read_members(lua, members, silence);
    if (!silence->rule && !silence->source && !silence->where && !silence->traps && !silence->ends_ns)
        luaL_error(lua, "this would silence everything for ever: give it a rule, source, where, traps or ends");
    if (silence->ends_ns && silence->ends_ns <= silence->starts_ns)
        luaL_error(lua, "this silence ends before it starts");
}

void ibs_silence_free(void *silence)
{
    struct ibs_silence *own = silence;
    g_free(own->rule);
    g_free(own->source);
    g_free(own->where);
    g_clear_pointer(&own->traps, g_array_unref);
    g_free(own);
}

static bool matches(const char *pattern, const char *text)
{
    return !pattern || g_pattern_match_simple(pattern, text);
}

static bool is_about(const GArray *traps, const struct ibs_alert *alert)
{
    struct ibs_notice_copy notice;
    struct ibs_notice_source source;
    if (!ibs_alert_notice(alert, &notice))
        return false;
    ibs_notice_source_of(&notice.header, &source);
    return ibs_notice_is_subnet_trap(&source) && ibs_traps_contain(traps, source.trap_number);
}

bool ibs_silence_holds(const struct ibs_silence *silence, const struct ibs_alert *alert, int64_t time_ns)
{
    return time_ns >= silence->starts_ns && (!silence->ends_ns || time_ns < silence->ends_ns) &&
           (!silence->traps || is_about(silence->traps, alert)) && matches(silence->rule, alert->rule) &&
           matches(silence->source, alert->source) && matches(silence->where, alert->where);
}
