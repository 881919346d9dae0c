/* Reads a file as `tail -F` does. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/capture/text_input.h"

enum {
    TAIL_SIZE = 256
};

struct follower {
    struct ibs_stream base;
    char *path;
    int fd;
    off_t offset;
    uint8_t tail[TAIL_SIZE]; /* what lay before the offset */
    size_t tail_size;
};

static ssize_t read_tail(const struct follower *follower, uint8_t *tail)
{
    off_t size = MIN(follower->offset, TAIL_SIZE);
    return pread(follower->fd, tail, (size_t)size, follower->offset - size);
}

/* Its size would not tell, since it may have grown again. */
static bool was_truncated(const struct follower *follower)
{
    uint8_t tail[TAIL_SIZE];
    return read_tail(follower, tail) != (ssize_t)follower->tail_size ||
           memcmp(tail, follower->tail, follower->tail_size) != 0;
}

/* The writer keeps to the old file until it is told of the new, which is empty until then. */
static bool has_successor(const struct follower *follower)
{
    struct stat old;
    struct stat named;
    return fstat(follower->fd, &old) == 0 && stat(follower->path, &named) == 0 && S_ISREG(named.st_mode) &&
           named.st_size > 0 && (named.st_dev != old.st_dev || named.st_ino != old.st_ino);
}

static enum ibs_read start_over(struct follower *follower, uint8_t *bytes, size_t *size)
{
    follower->offset = 0;
    follower->tail_size = 0;
    *bytes = '\0';
    *size = 1;
    return IBS_READ_BYTES;
}

static enum ibs_read fail(const char *what, struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_DAMAGED, "%s: %s", what, g_strerror(errno));
    return IBS_READ_FAILED;
}

static enum ibs_read follow(struct ibs_stream *base, uint8_t *bytes, size_t *size, G_GNUC_UNUSED int64_t deadline,
                            struct ibs_error *error)
{
    struct follower *follower = (struct follower *)base;
    bool is_finished = has_successor(follower);
    ssize_t count = pread(follower->fd, bytes, *size, follower->offset);
    if (count < 0)
        return fail("cannot be read", error);
    if (was_truncated(follower))
        return start_over(follower, bytes, size);
    if (count > 0) {
        *size = (size_t)count;
        follower->offset += count;
        size_t fresh = MIN(*size, (size_t)TAIL_SIZE);
        size_t kept = MIN(follower->tail_size, TAIL_SIZE - fresh);
        memmove(follower->tail, follower->tail + follower->tail_size - kept, kept);
        memcpy(follower->tail + kept, bytes + *size - fresh, fresh);
        follower->tail_size = kept + fresh;
        return IBS_READ_BYTES;
    }
    if (!is_finished)
        return IBS_READ_QUIET;
    int fd = open(follower->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? IBS_READ_QUIET : fail("was rotated, and the new file cannot be opened", error);
    close(follower->fd);
    follower->fd = fd;
    return start_over(follower, bytes, size);
}

static void close_follower(struct ibs_stream *base)
{
    struct follower *follower = (struct follower *)base;
    close(follower->fd);
    g_free(follower->path);
    g_free(follower);
}

struct ibs_stream *ibs_stream_following(int fd, const char *path)
{
    struct follower *follower = g_new(struct follower, 1);
    *follower = (struct follower){.base = {follow, close_follower}, .path = g_strdup(path), .fd = fd};
    return &follower->base;
}
