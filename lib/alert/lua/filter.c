/* Checks, compiles and runs the expression of --where. */
#include "lib/alert/lua/filter.h"

#include "lib/alert/lua/proxy.h"
#include "lib/base/text.h"
#include "lib/records/catalog.h"

#define CHUNK_NAME "expression"

enum {
    FUNCTION_SLOT = 1
};

struct ibs_filter {
    lua_State *lua;
};

/* Comments, strings, numbers and members of a result are matched only to be passed over. Group "name" is a variable
 * with the fields that follow it, and group "text" is there where that is compared with a string. */
static const char token_pattern[] = "(?:--)?\\[(=*)\\[.*?\\]\\1\\]|--[^\\n]*+"
                                    "|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"
                                    "|\\d[\\w.]*+|\\.\\.+|[.:]\\s*\\w+"
                                    "|(?<name>[A-Za-z_]\\w*+(?:\\.[A-Za-z_]\\w*+|\\[\\d+\\])*+)(?!\\s*=[^=])"
                                    "(?=\\s*[=~]=\\s*(?<text>[\"']))?";

static bool is_lua_word(lua_State *lua, const char *word)
{
    static const char *const keywords[] = {"and", "or", "not", "nil", "true", "false", NULL};
    bool global = lua_getglobal(lua, word) != LUA_TNIL;
    lua_pop(lua, 1);
    return global || g_strv_contains(keywords, word);
}

/* Whatever follows a value, such as a flag's label, is not the catalog's business. */
static bool check_name(lua_State *lua, const char *typed, bool may_be_local, struct ibs_error *error)
{
    g_auto(GStrv) parts = g_strsplit(typed, ".", -1);
    g_autoptr(GString) name = g_string_new(NULL);
    bool known = true;
    for (size_t i = 0; parts[i]; i++) {
        g_string_append_printf(name, "%s%.*s", i ? "." : "", (int)strcspn(parts[i], "["), parts[i]);
        enum ibs_entry entry = ibs_catalog_entry(name->str);
        if (entry == IBS_ENTRY_VALUE ||
            (i == 0 && entry == IBS_NO_ENTRY && (may_be_local || is_lua_word(lua, name->str))))
            return true;
        known = entry != IBS_NO_ENTRY;
    }
    return known || ibs_catalog_reject(name->str, error);
}

/* A number equals no string, which would pass for an empty result. */
static bool check_comparable_with_text(const char *name, struct ibs_error *error)
{
    g_autofree char *label = g_strconcat(name, "_name", NULL);
    return ibs_catalog_entry(label) != IBS_ENTRY_VALUE ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is a number: compare a label with %s", name, label);
}

/* A misspelling behind a header that the capture lacks would otherwise pass for an empty result. */
static bool check_names(lua_State *lua, const char *expression, struct ibs_error *error)
{
    g_autoptr(GRegex) tokens = g_regex_new(token_pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool has_locals = false;
    for (g_regex_match(tokens, expression, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch_named(match, "name");
        if (!name || !*name)
            continue;
        has_locals |= strcmp(name, "function") == 0;
        g_autofree char *quote = g_match_info_fetch_named(match, "text");
        if (!check_name(lua, name, has_locals, error) || (quote && *quote && !check_comparable_with_text(name, error)))
            return false;
    }
    return true;
}

static bool explain(const struct ibs_error *cause, const char *cure, struct ibs_error *error)
{
    static const char first_line[] = CHUNK_NAME ":1: ";
    size_t skipped = g_str_has_prefix(cause->message, first_line) ? strlen(first_line) : 0;
    return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s%s", cause->message + skipped, cure);
}

static bool compile(lua_State *lua, const char *expression, struct ibs_error *error)
{
    g_autofree char *source = g_strconcat("local _ENV = ... return ", expression, NULL);
    struct ibs_error cause;
    if (expression[strspn(expression, " \t\r\n")] == '\0')
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "the expression is empty: try one such as 'bth.psn > 100'");
    return ibs_lua_load(lua, CHUNK_NAME, source, strlen(source), &cause) ||
           explain(&cause, ": it must be one Lua expression, with ==, ~=, and, or, not, and strings in quotes", error);
}

struct ibs_filter *ibs_filter_new(const char *expression, struct ibs_error *error)
{
    struct ibs_filter *filter = g_new0(struct ibs_filter, 1);
    filter->lua = ibs_lua_new();
    if (compile(filter->lua, expression, error) && check_names(filter->lua, expression, error))
        return filter;
    ibs_filter_free(filter);
    return NULL;
}

void ibs_filter_free(struct ibs_filter *filter)
{
    if (filter)
        ibs_lua_free(filter->lua);
    g_free(filter);
}

bool ibs_filter_matches(struct ibs_filter *filter, const struct ibs_packet *packet, const char *file,
                        struct ibs_error *error)
{
    lua_State *lua = filter->lua;
    struct ibs_error cause;
    lua_settop(lua, FUNCTION_SLOT);
    lua_pushvalue(lua, FUNCTION_SLOT);
    ibs_lua_push_packet(lua, packet, file, IBS_PROXY_GLOBALS);
    enum ibs_lua_result result = ibs_lua_call(lua, 1, 1, &cause);
    ibs_lua_expire_proxies(lua);
    if (result == IBS_LUA_OK)
        return lua_toboolean(lua, -1);
    return result != IBS_LUA_MET_NIL && result != IBS_LUA_MET_ABSENT && explain(&cause, "", error);
}
