/* Reads "@FILE" arguments. */
#include "cli/watch/argument.h"

#include <string.h>

#include <glib.h>

#include "lib/base/text_file.h"

enum {
    LONGEST_VALUE = 8 * 1024
};

const char *cli_secret_file(const char *argument)
{
    return argument && *argument == '@' ? argument + 1 : NULL;
}

char *cli_secret_argument(const char *argument, struct ibs_error *error)
{
    const char *path = cli_secret_file(argument);
    if (!path)
        return g_strdup(argument);
    g_autofree char *value = ibs_read_text_file(path, LONGEST_VALUE, error);
    if (!value)
        return NULL;
    if (*g_strstrip(value) && !strpbrk(value, "\r\n"))
        return g_steal_pointer(&value);
    ibs_fail(error, IBS_FAULT_UNUSABLE, "%s must hold one line, with the value alone", path);
    return NULL;
}
