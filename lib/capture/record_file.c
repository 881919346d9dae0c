/* A buffered output file that, when the disk fills, still ends with a whole record. */
#include "lib/capture/record_file.h"

#include <errno.h>
#include <unistd.h>

#include "lib/capture/name.h"

enum {
    FLUSH_SIZE = 256 << 10
};

void ibs_record_file_init(struct ibs_record_file *file, int fd, const char *name)
{
    *file = (struct ibs_record_file){.fd = fd,
                                     .name = ibs_shown_name(name),
                                     .pending = g_byte_array_new(),
                                     .record_ends = g_array_new(FALSE, FALSE, sizeof(guint))};
}

void ibs_record_file_put(struct ibs_record_file *file, const void *bytes, size_t size)
{
    g_byte_array_append(file->pending, bytes, (guint)size);
}

bool ibs_record_file_end_record(struct ibs_record_file *file, struct ibs_error *error)
{
    g_array_append_val(file->record_ends, file->pending->len);
    if (file->pending->len < FLUSH_SIZE && file->fault.fault == IBS_FAULT_NONE)
        return true;
    return ibs_record_file_flush(file, error);
}

/* `done` bytes of the pending ones reached the file. False where the output is no file that can be cut. */
static bool cut_partial_record(const struct ibs_record_file *file, size_t done)
{
    size_t whole = 0;
    for (guint i = 0; i < file->record_ends->len && g_array_index(file->record_ends, guint, i) <= done; i++)
        whole = g_array_index(file->record_ends, guint, i);
    off_t end = lseek(file->fd, 0, SEEK_CUR);
    return end > 0 && ftruncate(file->fd, end - (off_t)(done - whole)) == 0;
}

static void write_pending(struct ibs_record_file *file)
{
    for (size_t done = 0; done < file->pending->len;) {
        ssize_t count = write(file->fd, file->pending->data + done, file->pending->len - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            const char *reason = g_strerror(errno);
            ibs_fail(&file->fault, IBS_FAULT_UNUSABLE, "%s: cannot be written: %s%s", file->name, reason,
                     cut_partial_record(file, done) ? "; the frames written so far can be read" : "");
            return;
        }
    }
    file->written += file->pending->len;
}

bool ibs_record_file_flush(struct ibs_record_file *file, struct ibs_error *error)
{
    if (file->fault.fault == IBS_FAULT_NONE)
        write_pending(file);
    g_byte_array_set_size(file->pending, 0);
    g_array_set_size(file->record_ends, 0);
    if (file->fault.fault == IBS_FAULT_NONE)
        return true;
    *error = file->fault;
    return false;
}

bool ibs_record_file_close(struct ibs_record_file *file, struct ibs_error *error)
{
    bool good = ibs_record_file_flush(file, error);
    if (close(file->fd) != 0 && good)
        good = ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot be written: %s", file->name, g_strerror(errno));
    g_byte_array_unref(file->pending);
    g_array_unref(file->record_ends);
    g_free(file->name);
    return good;
}
