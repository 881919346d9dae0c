#include "lib/alert/state_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define NAME "ibscope state "
#define HEADING NAME "1\n"

enum {
    DIGEST_SIZE = 32,
    MAX_SIZE = 1 << 30,
    PRIVATE = 0600
};

static void digest_of(const char *bytes, size_t size, uint8_t digest[DIGEST_SIZE])
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)bytes, (gssize)size);
    g_checksum_get_digest(sum, digest, &(gsize){DIGEST_SIZE});
}

bool ibs_state_file_write(const char *path, void (*fill)(void *context, struct ibs_archive *archive), void *context,
                          struct ibs_error *error)
{
    g_autoptr(GString) bytes = g_string_new(HEADING);
    fill(context, &(struct ibs_archive){.written = bytes});
    uint8_t digest[DIGEST_SIZE];
    digest_of(bytes->str, bytes->len, digest);
    g_string_append_len(bytes, (const char *)digest, sizeof digest);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_CONSISTENT, PRIVATE,
                                    &failure) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", failure->message);
}

bool ibs_state_file_read(const char *path, char **bytes, struct ibs_archive *archive, struct ibs_error *error)
{
    GStatBuf file;
    if (g_stat(path, &file) != 0)
        return errno == ENOENT || ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", g_strerror(errno));
    if (!S_ISREG(file.st_mode) || file.st_size > MAX_SIZE)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "it is no plain file of at most 1 GiB");
    g_autoptr(GError) failure = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, bytes, &size, &failure))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", failure->message);
    uint8_t digest[DIGEST_SIZE];
    size_t end = size - MIN(size, sizeof digest);
    digest_of(*bytes, end, digest);
    if (end < strlen(HEADING) || memcmp(digest, *bytes + end, sizeof digest) != 0)
        return ibs_fail(error, IBS_FAULT_DAMAGED,
                        g_str_has_prefix(*bytes, NAME) ? "it is damaged" : "it is damaged, or no state file");
    if (!g_str_has_prefix(*bytes, HEADING))
        return ibs_fail(error, IBS_FAULT_DAMAGED, "it has the format of another version");
    *archive =
        (struct ibs_archive){.next = (const uint8_t *)*bytes + strlen(HEADING), .end = (const uint8_t *)*bytes + end};
    return true;
}

char *ibs_state_file_set_aside(const char *path)
{
    g_autofree char *name = g_strconcat(path, ".unusable", NULL);
    for (unsigned number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("%s.unusable-%u", path, number);
    }
    return g_rename(path, name) == 0 ? g_steal_pointer(&name) : NULL;
}
