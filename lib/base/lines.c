/* Splits text at LF, CRLF or CR, and numbers the line that a reader refuses. */
#include "lib/base/lines.h"

#include "lib/base/text.h"

enum {
    MAX_LINE = 1024,
    QUOTED_BYTES = 80
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

void ibs_clean_pasted_line(GString *line)
{
    g_string_replace(line, NO_BREAK_SPACE, " ", 0);
    for (const char *code = line->str; (code = strstr(code, "\x1B["));) {
        size_t last = 2 + strspn(code + 2, "0123456789;");
        if (code[last] == 'm' || code[last] == 'K')
            g_string_erase(line, code - line->str, (gssize)last + 1);
        else
            code++;
    }
}

static bool take_line(GString *line, ibs_line_reader *read_line, void *context, struct ibs_error *error)
{
    if (line->len > MAX_LINE)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "it is longer than %d bytes; is this the right file?", MAX_LINE);
    g_string_replace(line, BYTE_ORDER_MARK, "", 0);
    ibs_clean_pasted_line(line);
    const char *content = g_strstrip(line->str);
    return !*content || *content == '#' || read_line(context, content, error);
}

bool ibs_read_lines(const char *text, size_t size, ibs_line_reader *read_line, void *context, struct ibs_error *error)
{
    if (size && memchr(text, '\0', size))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "it holds a NUL byte, and so is not plain text");
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t start = 0, number = 1; start < size; number++) {
        size_t end = start;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        ibs_append_len(g_string_truncate(line, 0), text + start, end - start);
        struct ibs_error cause;
        if (!take_line(line, read_line, context, &cause))
            return ibs_fail(error, IBS_FAULT_UNUSABLE, "line %zu: %s", number, cause.message);
        start = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
    return true;
}

bool ibs_refuse_line(struct ibs_error *error, const char *complaint, const char *line)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    ibs_append_escaped(quoted, line, MIN(strlen(line), QUOTED_BYTES));
    return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s, but it has: %s", complaint, quoted->str);
}
