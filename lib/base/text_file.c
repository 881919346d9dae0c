/* Reads a text file, up to a limit. */
#include "lib/base/text_file.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Returns 0 or an errno. */
static int read_at_most(const char *path, size_t size, GString *text)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    char block[BUFSIZ];
    while (text->len < size && !feof(file) && !ferror(file))
        ibs_append_len(text, block, fread(block, 1, sizeof block, file));
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    return failure;
}

char *ibs_read_text_file(const char *path, size_t max_size, struct ibs_error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int failure = read_at_most(path, max_size + 1, text);
    if (failure)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot read %s: %s", path, g_strerror(failure));
    else if (strlen(text->str) < text->len)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is UTF-16 or no text at all: save it as UTF-8", path);
    else if (text->len > max_size)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is longer than the limit of %zu KiB", path, max_size / 1024);
    else
        return g_strdup(text->str + (g_str_has_prefix(text->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    return NULL;
}
