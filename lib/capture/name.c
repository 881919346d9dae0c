/* A file's or an interface's name, fit for a one-line message. */
#include "lib/capture/name.h"

#include <glib.h>

enum {
    LONGEST_NAME = 500
};

char *ibs_shown_name(const char *name)
{
    GString *shown = g_string_new(NULL);
    while (*name) {
        gunichar letter = g_utf8_get_char_validated(name, -1);
        if (g_unichar_validate(letter) && g_unichar_isprint(letter)) {
            g_string_append_unichar(shown, letter);
            name = g_utf8_next_char(name);
        } else {
            g_string_append_printf(shown, "\\x%02x", (unsigned char)*name++);
        }
    }
    if (shown->len > LONGEST_NAME) {
        const char *tail = g_utf8_find_next_char(shown->str + shown->len - LONGEST_NAME, NULL);
        g_string_prepend(g_string_erase(shown, 0, tail - shown->str), "...");
    }
    return g_string_free(shown, FALSE);
}
