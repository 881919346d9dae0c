/* Writes a capture, as pcap where its frames allow and as pcapng where they do not. */
#include "lib/capture/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/capture/encode.h"
#include "lib/capture/name.h"

enum {
    REWRITE_BLOCK_SIZE = 256 << 10
};

struct ibs_writer {
    struct ibs_record_file file;
    char *rewritable_path; /* NULL unless the output is a regular file */
    bool is_pcapng;
    GTree *interfaces; /* from each class of frame met so far to its number, plus 1 */
};

static int compare_classes(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const struct ibs_frame_class *a = left;
    const struct ibs_frame_class *b = right;
    if (a->interface != b->interface)
        return a->interface < b->interface ? -1 : 1;
    return a->link_type != b->link_type ? a->link_type - b->link_type : a->nanoseconds - b->nanoseconds;
}

static struct ibs_writer *writer_new(int fd, const char *name, bool is_pcapng)
{
    struct ibs_writer *writer = g_new0(struct ibs_writer, 1);
    ibs_record_file_init(&writer->file, fd, name);
    writer->is_pcapng = is_pcapng;
    writer->interfaces = g_tree_new_full(compare_classes, NULL, g_free, NULL);
    return writer;
}

static struct ibs_writer *open_path(const char *path, bool uniform, struct ibs_error *error)
{
    bool is_stdout = strcmp(path, "-") == 0;
    const char *name = is_stdout ? "standard output" : path;
    int fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (fd < 0 || isatty(fd)) {
        const char *reason = fd < 0 ? g_strerror(errno) : "it is a terminal; name a file, or use a pipe";
        g_autofree char *shown = ibs_shown_name(name);
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot be written: %s", shown, reason);
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    char *rewritable = !is_stdout && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    struct ibs_writer *writer = writer_new(fd, name, g_str_has_suffix(path, ".pcapng") || !(rewritable || uniform));
    writer->rewritable_path = rewritable;
    return writer;
}

struct ibs_writer *ibs_writer_open(const char *path, struct ibs_error *error)
{
    return open_path(path, false, error);
}

struct ibs_writer *ibs_writer_open_uniform(const char *path, struct ibs_error *error)
{
    return open_path(path, true, error);
}

static bool is_blank(const struct ibs_writer *writer)
{
    return g_tree_nnodes(writer->interfaces) == 0;
}

/* The number of the class's interface, which is described first if it is new. */
static uint32_t interface_for(struct ibs_writer *writer, struct ibs_frame_class class)
{
    uint32_t known = GPOINTER_TO_UINT(g_tree_lookup(writer->interfaces, &class));
    if (known)
        return known - 1;
    if (!writer->is_pcapng) {
        ibs_encode_pcap_header(&writer->file, class);
    } else {
        if (is_blank(writer))
            ibs_encode_pcapng_section(&writer->file);
        ibs_encode_pcapng_interface(&writer->file, class);
    }
    uint32_t number = (uint32_t)g_tree_nnodes(writer->interfaces);
    struct ibs_frame_class *key = g_new(struct ibs_frame_class, 1);
    *key = class;
    g_tree_insert(writer->interfaces, key, GUINT_TO_POINTER(number + 1));
    return number;
}

static bool put_frame(struct ibs_writer *writer, const struct ibs_frame *frame, struct ibs_frame_class class,
                      struct ibs_error *error)
{
    uint32_t interface = interface_for(writer, class);
    if (writer->is_pcapng)
        ibs_encode_pcapng_frame(&writer->file, frame, interface);
    else
        ibs_encode_pcap_frame(&writer->file, frame);
    return ibs_record_file_end_record(&writer->file, error);
}

static gboolean take_class(void *key, void *value G_GNUC_UNUSED, void *class)
{
    *(struct ibs_frame_class *)class = *(struct ibs_frame_class *)key;
    return TRUE;
}

static bool copy_frames(const struct ibs_writer *from, struct ibs_writer *to, struct ibs_error *error)
{
    struct ibs_source *source = ibs_source_open_file(from->rewritable_path, error);
    if (!source)
        return false;
    struct ibs_frame_class class = {0};
    g_tree_foreach(from->interfaces, take_class, &class);
    struct ibs_block block;
    ibs_block_init(&block, REWRITE_BLOCK_SIZE);
    enum ibs_fill fill = IBS_FILL_QUIET;
    while (fill != IBS_FILL_END && fill != IBS_FILL_FAILED) {
        fill = ibs_source_fill(source, &block, -1, error);
        for (size_t i = 0; i < block.frame_count && fill != IBS_FILL_FAILED; i++)
            if (!put_frame(to, &block.frames[i], class, error))
                fill = IBS_FILL_FAILED;
    }
    ibs_block_clear(&block);
    ibs_source_close(source);
    return fill == IBS_FILL_END && ibs_writer_flush(to, error);
}

static bool fail_rewrite(const struct ibs_writer *writer, const char *reason, struct ibs_error *error)
{
    return ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s: its frames need pcapng, and it cannot be rewritten (%s); give it a name that ends in .pcapng",
                    writer->file.name, reason);
}

/* The copy takes the file's place only when it is whole. */
static bool rewrite_as_pcapng(struct ibs_writer *writer, struct ibs_error *error)
{
    if (!writer->rewritable_path)
        return fail_rewrite(writer, "it is not a file", error);
    if (!ibs_writer_flush(writer, error))
        return false;
    g_autofree char *temporary = g_strconcat(writer->rewritable_path, ".XXXXXX", NULL);
    struct stat status;
    int fd = fstat(writer->file.fd, &status) == 0
                 ? g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, (int)(status.st_mode & ACCESSPERMS))
                 : -1;
    if (fd < 0)
        return fail_rewrite(writer, g_strerror(errno), error);

    struct ibs_writer *spare = writer_new(fd, writer->file.name, true);
    bool done = copy_frames(writer, spare, error) &&
                (rename(temporary, writer->rewritable_path) == 0 || fail_rewrite(writer, g_strerror(errno), error));
    if (done) {
        struct ibs_writer old = *writer;
        *writer = *spare;
        *spare = old;
    } else {
        unlink(temporary);
    }
    struct ibs_error ignored;
    ibs_writer_close(spare, &ignored);
    return done;
}

bool ibs_writer_add(struct ibs_writer *writer, const struct ibs_frame *frame, struct ibs_error *error)
{
    if (frame->link_type == IBS_LINK_NO_PACKET)
        return true;
    struct ibs_frame_class class = ibs_frame_class_of(frame);
    bool fits = writer->is_pcapng || is_blank(writer) || g_tree_lookup(writer->interfaces, &class);
    return (fits || rewrite_as_pcapng(writer, error)) && put_frame(writer, frame, class, error);
}

bool ibs_writer_flush(struct ibs_writer *writer, struct ibs_error *error)
{
    return ibs_record_file_flush(&writer->file, error);
}

uint64_t ibs_writer_size(const struct ibs_writer *writer)
{
    return writer->file.written + writer->file.pending->len;
}

bool ibs_writer_close(struct ibs_writer *writer, struct ibs_error *error)
{
    if (is_blank(writer))
        interface_for(writer, (struct ibs_frame_class){.link_type = IBS_LINK_ETHERNET});
    bool good = ibs_record_file_close(&writer->file, error);
    g_tree_unref(writer->interfaces);
    free(writer->rewritable_path);
    g_free(writer);
    return good;
}
