/* A file's or an interface's name, fit for a one-line message. */
#include "lib/capture/name.h"

#include "lib/base/text.h"

enum {
    LONGEST_NAME = 500
};

char *ibs_shown_name(const char *name)
{
    GString *shown = g_string_new(NULL);
    ibs_append_escaped(shown, name, strlen(name));
    if (shown->len > LONGEST_NAME) {
        const char *tail = g_utf8_find_next_char(shown->str + shown->len - LONGEST_NAME, NULL);
        g_string_prepend(g_string_erase(shown, 0, tail - shown->str), "...");
    }
    return g_string_free(shown, FALSE);
}
