/* Reads infiniband-diags' node name map: `0x0008f10400411a08 "leaf 1"`, with comments after a #. */
#include "lib/analysis/fabric/model.h"
#include "lib/analysis/fabric/preload.h"
#include "lib/base/lines.h"
#include "lib/base/text.h"

#define SEPARATORS " \t,;="

enum {
    GUID_DIGITS = 16
};

bool ibs_parse_guid(const char *text, uint64_t *guid)
{
    g_autoptr(GString) digits = g_string_new(text);
    bool grouped = g_string_replace(digits, ":", "", 0) > 0;
    if (g_ascii_strncasecmp(digits->str, "0x", 2) == 0)
        g_string_erase(digits, 0, 2);
    else if (grouped ? digits->len != GUID_DIGITS : digits->len != GUID_DIGITS && !strpbrk(text, "abcdefABCDEF"))
        return !grouped && ibs_parse_number(text, UINT64_MAX, guid) && *guid;
    return ibs_parse_number(g_string_prepend(digits, "0x")->str, UINT64_MAX, guid) && *guid;
}

/* Word processors and chat programs curl the quotes. */
static const struct {
    const char *open, *close;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}, {"\u2018", "\u2019"}};

/* What is quoted at `*text`, or else what comes before one of `ends`. Moves `*text` past it. */
static char *take_word(const char **text, const char *ends)
{
    const char *start = *text;
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        if (!g_str_has_prefix(start, quotes[i].open))
            continue;
        start += strlen(quotes[i].open);
        const char *close = strstr(start, quotes[i].close);
        if (close) {
            *text = close + strlen(quotes[i].close);
            return g_strstrip(g_strndup(start, (size_t)(close - start)));
        }
        break;
    }
    *text = start + strcspn(start, ends);
    return g_strstrip(g_strndup(start, (size_t)(*text - start)));
}

static bool read_entry(void *context, const char *line, struct ibs_error *error)
{
    const char *rest = line;
    g_autofree char *number = take_word(&rest, SEPARATORS "\"#");
    rest += strspn(rest, SEPARATORS);
    g_autofree char *name = take_word(&rest, "\"#");
    uint64_t guid;
    if (!ibs_parse_guid(number, &guid) || !*name)
        return ibs_refuse_line(
            error, "expected a GUID and a name, such as 0x0008f10400411a08 \"leaf 1\", or a # comment", line);
    ibs_fabric_map_name(context, guid, name, strlen(name));
    return ibs_fabric_is_within_limits(context, error);
}

bool ibs_fabric_load_names(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error)
{
    return ibs_read_lines(text, size, read_entry, fabric, error);
}
