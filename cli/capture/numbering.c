#include "cli/capture/numbering.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/render/output.h"

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

static char *stem_of(const char *path)
{
    return g_strdup_printf("%.*s-", (int)(suffix_of(path) - path), path);
}

char *cli_numbered_path(const char *path, uint64_t number)
{
    g_autofree char *stem = stem_of(path);
    return g_strdup_printf("%s%08" PRIu64 "%s", stem, number, suffix_of(path));
}

uint64_t cli_next_number(const char *path)
{
    g_autofree char *stem = stem_of(path);
    g_autofree char *folder = g_path_get_dirname(stem);
    g_autofree char *prefix = g_path_get_basename(stem);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    uint64_t highest = 0;
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || !g_ascii_isdigit(name[strlen(prefix)]))
            continue;
        char *rest = NULL;
        uint64_t number = g_ascii_strtoull(name + strlen(prefix), &rest, 10);
        if (strcmp(rest, suffix_of(path)) == 0 && number < INT64_MAX)
            highest = MAX(highest, number);
    }
    return highest + 1;
}

/* rename() replaces what it finds, so the name is first made ours with an empty file. Returns 0 or an errno. */
static int rename_to_new(const char *path, const char *name)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0)
        return errno;
    close(fd);
    int failure = rename(path, name) == 0 ? 0 : errno;
    if (failure)
        unlink(name);
    return failure;
}

static bool fail_move(const char *path, const char *reason, struct ibs_error *error)
{
    return ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s is there already, and cannot be moved aside (%s): choose another name, or add --force", path,
                    reason);
}

bool cli_move_aside(const char *path, struct ibs_error *error)
{
    struct stat status;
    if (g_str_equal(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    /* A link stays, so that the new capture goes to the disk that it was meant for. */
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : g_strdup(path);
    if (!file)
        return fail_move(path, g_strerror(errno), error);
    g_autofree char *name = NULL;
    int failure = EEXIST;
    for (uint64_t number = cli_next_number(file); failure == EEXIST; number++) {
        g_free(name);
        name = cli_numbered_path(file, number);
        failure = rename_to_new(file, name);
    }
    if (failure)
        return fail_move(path, g_strerror(failure), error);
    if (access(path, F_OK) == 0) { /* /dev/stdout follows its file */
        (void)rename_to_new(name, file);
        return fail_move(path, "the name follows the file", error);
    }
    cli_say("moved the earlier %s to %s", path, name);
    return true;
}
