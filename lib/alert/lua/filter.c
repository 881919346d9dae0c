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

/* Group "name" is a variable with the fields that follow it. Numbers and members of a result are matched only so that
 * they are not taken for one. */
static const char token_pattern[] = "(?<comment>--\\[(=*)\\[.*?\\]\\2\\]|--[^\\n]*+)"
                                    "|(?<text>\\[(=*)\\[.*?\\]\\4\\]"
                                    "|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+')"
                                    "|\\d[\\w.]*+|(?<join>\\.\\.+)|[.:]\\s*\\w+|(?<equals>[=~]=)"
                                    "|(?<name>[A-Za-z_]\\w*+(?:\\.[A-Za-z_]\\w*+|\\[\\d+\\])*+)(?!\\s*=[^=])|\\S";

enum token_kind {
    OTHER,
    COMMENT,
    TEXT,
    JOIN,
    EQUALS,
    NAME,
    TOKEN_KINDS
};

struct token {
    enum token_kind kind;
    char *word;
    bool may_be_local; /* a function has begun */
};

static void clear_token(void *token)
{
    g_free(((struct token *)token)->word);
}

static enum token_kind kind_of(const GMatchInfo *match)
{
    static const char *const groups[TOKEN_KINDS] = {
        [COMMENT] = "comment", [TEXT] = "text", [JOIN] = "join", [EQUALS] = "equals", [NAME] = "name"};
    for (enum token_kind kind = COMMENT; kind < TOKEN_KINDS; kind++) {
        int start = -1;
        if (g_match_info_fetch_named_pos(match, groups[kind], &start, NULL) && start >= 0)
            return kind;
    }
    return OTHER;
}

/* Without comments, and with a blank token at either end. */
static GArray *split(const char *expression)
{
    g_autoptr(GRegex) pattern = g_regex_new(token_pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *tokens = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct token)), 1);
    g_array_set_clear_func(tokens, clear_token);
    struct token token = {0};
    for (g_regex_match(pattern, expression, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        token.kind = kind_of(match);
        if (token.kind == COMMENT)
            continue;
        token.word = g_match_info_fetch(match, 0);
        token.may_be_local |= strcmp(token.word, "function") == 0;
        g_array_append_val(tokens, token);
    }
    return g_array_set_size(tokens, tokens->len + 1);
}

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

/* Whether the field has a view with this suffix. A function's own variable is taken for a record. */
static bool has_view(const struct token *field, const char *suffix)
{
    g_autoptr(GRegex) index = g_regex_new("\\[\\d+\\]", G_REGEX_RAW, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(index, field->word, -1, 0, "", 0, NULL);
    const char *dot = strchr(name, '.');
    bool is_local = field->may_be_local && dot && ibs_catalog_entry(name) == IBS_NO_ENTRY;
    g_autofree char *view = g_strconcat(is_local ? IBS_RECORDS : "", is_local ? dot : name, suffix, NULL);
    return ibs_catalog_entry(view) == IBS_ENTRY_VALUE;
}

/* A string, or a word that can only be one whose quotes were forgotten. */
static bool is_label(lua_State *lua, const struct token *token)
{
    return token->kind == TEXT || (token->kind == NAME && !token->may_be_local && !strpbrk(token->word, ".[") &&
                                   ibs_catalog_entry(token->word) == IBS_NO_ENTRY && !is_lua_word(lua, token->word));
}

/* A number equals no string, which would pass for an empty result. */
static bool check_comparison(lua_State *lua, const struct token *field, const struct token *other,
                             struct ibs_error *error)
{
    if (field->kind != NAME || !is_label(lua, other))
        return true;
    if (has_view(field, "_name"))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is a number: compare a label%s with %s_name", field->word,
                        other->kind == TEXT ? "" : ", in quotes,", field->word);
    return !has_view(field, "_flags") ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is a number: test a label as %s_flags[\"LABEL\"]", field->word,
                    field->word);
}

/* A misspelling behind a header that the capture lacks would otherwise pass for an empty result. */
static bool check_names(lua_State *lua, const char *expression, struct ibs_error *error)
{
    g_autoptr(GArray) tokens = split(expression);
    const struct token *first = &g_array_index(tokens, struct token, 0);
    const struct token *end = first + tokens->len;
    for (const struct token *at = first + 2; at + 2 < end; at++)
        if (at->kind == EQUALS && at[-2].kind != JOIN && at[2].kind != JOIN &&
            !(check_comparison(lua, at - 1, at + 1, error) && check_comparison(lua, at + 1, at - 1, error)))
            return false;
    for (const struct token *at = first; at < end; at++)
        if (at->kind == NAME && !check_name(lua, at->word, at->may_be_local, error))
            return false;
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
