/* The source that reads a file or a pipe, straight into the caller's block. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/capture/magic.h"
#include "lib/capture/name.h"
#include "lib/capture/source_kind.h"
#include "lib/capture/stream.h"
#include "lib/capture/wait.h"

enum {
    MOST_COMPRESSION_LAYERS = 3,
    PIPE_SIZE = 1 << 20
};

struct file_source {
    struct ibs_source base;
    char *name;
    int fd; /* the stream owns it */
    struct ibs_stream *stream;
    int compression_layers;
    const struct ibs_codec *codec;   /* the innermost */
    const struct ibs_format *format; /* NULL until it is known */
    void *state;
    enum ibs_text_kind text; /* of what was refused; `carried` then holds its start */

    GByteArray *carried; /* between two fills: the start of the record that comes next */
    size_t wanted;       /* the bytes from that record's start that it takes to get further */
    uint64_t offset;     /* of that record, after decompression */
    uint64_t frames;

    bool ended;
    struct ibs_error fault; /* why it ended, or IBS_FAULT_NONE */
};

/* During a fill, the bytes not yet parsed lie at the start of the block's buffer, unless they were preloaded. */
struct filling {
    struct ibs_block *block;
    size_t start, size;
};

enum {
    PRELOAD_START = IBS_BLOCK_SIZE - IBS_READ_SPAN
};

static void end_with(struct file_source *source, const struct ibs_error *cause)
{
    source->ended = true;
    if (cause->fault == IBS_FAULT_UNUSABLE)
        ibs_fail(&source->fault, cause->fault, "%s: %s", source->name, cause->message);
    else if (source->frames == 0)
        ibs_fail(&source->fault, cause->fault, "%s: %s (before the first frame)", source->name, cause->message);
    else
        ibs_fail(&source->fault, cause->fault, "%s: %s (after frame %" PRIu64 ", at byte %" PRIu64 "%s)", source->name,
                 cause->message, source->frames, source->offset,
                 source->compression_layers ? " of the decompressed data" : "");
}

static void end_for(struct file_source *source, enum ibs_fault fault, const char *reason)
{
    struct ibs_error cause;
    ibs_fail(&cause, fault, "%s", reason);
    end_with(source, &cause);
}

/* A checksum comes only at its member's end, so corrupt data often shows first as a record that makes no sense. */
static void end_at_bad_record(struct file_source *source, const struct ibs_error *cause)
{
    struct ibs_error told = *cause;
    if (source->codec && cause->fault == IBS_FAULT_DAMAGED)
        ibs_fail(&told, cause->fault, "%s; the %s data may be corrupt, which '%s -t' tells", cause->message,
                 source->codec->name, source->codec->name);
    end_with(source, &told);
}

static void identify(struct file_source *source, struct filling *filling, bool complete)
{
    const uint8_t *bytes = filling->block->buffer;
    const struct ibs_file_type *content = ibs_identify(bytes, filling->size, complete);
    if (!content) {
        source->wanted = filling->size + 1;
    } else if (content->refusal) {
        source->text = content->text;
        g_byte_array_append(g_byte_array_set_size(source->carried, 0), bytes, (guint)filling->size);
        end_for(source, IBS_FAULT_UNUSABLE, content->refusal);
    } else if (content->format) {
        source->format = content->format;
        source->state = g_malloc0(content->format->state_size);
    } else if (source->compression_layers++ < MOST_COMPRESSION_LAYERS) {
        source->stream = ibs_stream_decompress(source->stream, content->codec, bytes, filling->size);
        source->codec = content->codec;
        filling->size = 0;
        source->wanted = 1;
    } else {
        end_for(source, IBS_FAULT_UNUSABLE, "is compressed more than three times over; decompress it first");
    }
}

/* Returns the bytes that follow the last whole record, and leaves their count in `filling`. */
static const uint8_t *parse(struct file_source *source, struct filling *filling)
{
    struct ibs_block *block = filling->block;
    const uint8_t *start = block->buffer + filling->start;
    struct ibs_cursor cursor = {.at = start, .end = start + filling->size, .frame = block->frames};
    struct ibs_error cause;
    bool good = source->format->parse(source->state, &cursor, &cause);
    block->frame_count = (size_t)(cursor.frame - block->frames);
    filling->size = (size_t)(cursor.end - cursor.at);
    source->frames += block->frame_count;
    source->offset += (uint64_t)(cursor.at - start);
    filling->start = 0;
    source->wanted = cursor.wanted;
    if (!good)
        end_at_bad_record(source, &cause);
    return cursor.at;
}

static void reach_end(struct file_source *source, struct filling *filling)
{
    if (!source->format)
        identify(source, filling, true);
    else if (filling->size)
        end_for(source, IBS_FAULT_DAMAGED, "cut short in the middle of a record");
    else
        source->ended = true;
}

/* False where nothing came in time. */
static bool read_more(struct file_source *source, struct filling *filling, int64_t deadline)
{
    struct ibs_block *block = filling->block;
    if (source->wanted > block->buffer_size)
        ibs_block_reserve(block, MAX(source->wanted, 2 * block->buffer_size));
    size_t count = MIN(block->buffer_size - filling->size, (size_t)IBS_READ_SPAN);
    struct ibs_error cause;
    enum ibs_read result =
        source->stream->read(source->stream, block->buffer + filling->size, &count, deadline, &cause);
    if (result == IBS_READ_BYTES)
        filling->size += count;
    else if (result == IBS_READ_END)
        reach_end(source, filling);
    else if (result == IBS_READ_FAILED)
        end_with(source, &cause);
    return result != IBS_READ_QUIET;
}

static void carry(struct file_source *source, const uint8_t *bytes, size_t size)
{
    g_byte_array_append(g_byte_array_set_size(source->carried, 0), bytes, (guint)size);
}

static struct ibs_forecast forecast(const struct ibs_source *base)
{
    const struct file_source *source = (const struct file_source *)base;
    bool is_plain = !base->is_stream && source->format && !source->compression_layers && !source->ended;
    off_t offset = is_plain ? lseek(source->fd, 0, SEEK_CUR) : -1;
    return offset < 0 ? (struct ibs_forecast){0} : (struct ibs_forecast){base, source->fd, (uint64_t)offset};
}

void ibs_block_preload(struct ibs_block *block, struct ibs_forecast forecast)
{
    bool whole =
        forecast.source && block->buffer_size >= IBS_BLOCK_SIZE &&
        pread(forecast.fd, block->buffer + PRELOAD_START, IBS_READ_SPAN, (off_t)forecast.offset) == IBS_READ_SPAN;
    block->preloaded = whole ? forecast : (struct ibs_forecast){0};
}

static void take_preloaded(struct file_source *source, struct filling *filling)
{
    struct ibs_forecast loaded = filling->block->preloaded;
    filling->block->preloaded.source = NULL;
    if (loaded.source != &source->base || filling->size > PRELOAD_START ||
        filling->size + IBS_READ_SPAN < source->wanted)
        return;
    struct ibs_forecast next = forecast(&source->base);
    if (!next.source || next.offset != loaded.offset || lseek(source->fd, IBS_READ_SPAN, SEEK_CUR) < 0)
        return;
    filling->start = PRELOAD_START - filling->size;
    filling->size += IBS_READ_SPAN;
    source->base.bytes_done += IBS_READ_SPAN;
}

static enum ibs_fill fill(struct ibs_source *base, struct ibs_block *block, int64_t deadline, struct ibs_error *error)
{
    struct file_source *source = (struct file_source *)base;
    struct filling filling = {.block = block, .size = source->carried->len};
    ibs_block_reserve(block, filling.size + 1);
    take_preloaded(source, &filling);
    memcpy(block->buffer + filling.start, source->carried->data, source->carried->len);

    bool has_read = false;
    while (!source->ended) {
        if (filling.size < source->wanted) {
            if ((has_read && ibs_deadline_passed(deadline)) || !read_more(source, &filling, deadline)) {
                carry(source, block->buffer, filling.size);
                return IBS_FILL_QUIET;
            }
            has_read = true;
        } else if (!source->format) {
            identify(source, &filling, false);
        } else {
            const uint8_t *rest = parse(source, &filling);
            if (block->frame_count) {
                carry(source, rest, source->ended ? 0 : filling.size);
                return IBS_FILL_FRAMES;
            }
            memmove(block->buffer, rest, filling.size);
        }
    }
    if (source->fault.fault == IBS_FAULT_NONE)
        return IBS_FILL_END;
    *error = source->fault;
    return IBS_FILL_FAILED;
}

static bool drops(struct ibs_source *base, uint64_t *count)
{
    const struct file_source *source = (struct file_source *)base;
    struct ibs_drops stated = source->format ? source->format->drops(source->state) : (struct ibs_drops){0};
    *count = stated.count;
    return stated.known;
}

static void close_source(struct ibs_source *base)
{
    struct file_source *source = (struct file_source *)base;
    if (source->format && source->format->clear)
        source->format->clear(source->state);
    source->stream->close(source->stream);
    g_byte_array_unref(source->carried);
    g_free(source->state);
    g_free(source->name);
    g_free(source);
}

static const struct ibs_source_kind file_kind = {
    .fill = fill, .drops = drops, .forecast = forecast, .close = close_source};

struct ibs_text_input ibs_source_text(const struct ibs_source *base)
{
    const struct file_source *source = (const struct file_source *)base;
    if (base->kind != &file_kind)
        return (struct ibs_text_input){IBS_NO_TEXT, -1, false};
    return (struct ibs_text_input){source->text, source->fd, source->codec != NULL};
}

enum ibs_text_kind ibs_source_find_text(struct ibs_source *source, struct ibs_error *error)
{
    struct ibs_block block;
    ibs_block_init(&block, IBS_BLOCK_SIZE);
    while (ibs_source_fill(source, &block, -1, error) == IBS_FILL_QUIET)
        continue;
    ibs_block_clear(&block);
    return ibs_source_text(source).kind;
}

struct text_stream {
    struct ibs_stream base;
    struct file_source *source;
};

static enum ibs_read read_text(struct ibs_stream *base, uint8_t *bytes, size_t *size, int64_t deadline,
                               struct ibs_error *error)
{
    const struct file_source *source = ((struct text_stream *)base)->source;
    if (!source->carried->len)
        return source->stream->read(source->stream, bytes, size, deadline, error);
    *size = MIN(*size, source->carried->len);
    memcpy(bytes, source->carried->data, *size);
    g_byte_array_remove_range(source->carried, 0, (guint)*size);
    return IBS_READ_BYTES;
}

static void close_text(struct ibs_stream *base)
{
    close_source(&((struct text_stream *)base)->source->base);
    g_free(base);
}

struct ibs_stream *ibs_source_into_text(struct ibs_source *source)
{
    struct text_stream stream = {{read_text, close_text}, (struct file_source *)source};
    return g_memdup2(&stream, sizeof stream);
}

static const char *why_unfit(int fd, struct stat *status)
{
    if (fstat(fd, status) != 0)
        return g_strerror(errno);
    if (S_ISDIR(status->st_mode))
        return "is a folder; name the captures in it";
    return isatty(fd) ? "is a terminal; name a capture file, or pipe one in" : NULL;
}

struct ibs_source *ibs_source_open_fd(int fd, const char *name, struct ibs_error *error)
{
    g_autofree char *shown = ibs_shown_name(name);
    struct stat status;
    const char *reason = why_unfit(fd, &status);
    if (reason) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: %s", shown, reason);
        close(fd);
        return NULL;
    }
    /* Only hints, for speed. */
    if (S_ISFIFO(status.st_mode))
        (void)fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    else
        (void)posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);

    struct file_source *source = g_new0(struct file_source, 1);
    source->base = (struct ibs_source){
        .kind = &file_kind, .is_stream = !S_ISREG(status.st_mode), .bytes_total = (uint64_t)status.st_size};
    source->name = g_steal_pointer(&shown);
    source->fd = fd;
    source->stream = ibs_stream_of_fd(fd, source->base.is_stream, &source->base.bytes_done);
    source->carried = g_byte_array_sized_new(1);
    source->wanted = 1;
    return &source->base;
}

struct ibs_source *ibs_source_open_file(const char *path, struct ibs_error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    /* Without O_NONBLOCK, opening a named pipe waits for its writer. */
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0)
        return ibs_source_open_fd(fd, name, error);
    const char *reason = g_strerror(errno);
    g_autofree char *shown = ibs_shown_name(name);
    ibs_fail(error, IBS_FAULT_UNUSABLE, "%s: cannot be opened: %s", shown, reason);
    return NULL;
}
