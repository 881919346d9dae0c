/* Reads a file descriptor, and decompresses, without waiting for more than has arrived. */
#include "lib/capture/stream.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "lib/capture/wait.h"

enum {
    COMPRESSED_READ_SIZE = 128 << 10
};

struct fd_stream {
    struct ibs_stream base;
    int fd;
    bool may_wait;
    uint64_t *bytes_read;
};

static enum ibs_read fd_read(struct ibs_stream *base, uint8_t *bytes, size_t *size, int64_t deadline,
                             struct ibs_error *error)
{
    struct fd_stream *stream = (struct fd_stream *)base;
    if (stream->may_wait && !ibs_wait_readable(stream->fd, deadline))
        return IBS_READ_QUIET;
    ssize_t count = read(stream->fd, bytes, *size);
    if (count < 0 && (errno == EINTR || errno == EAGAIN))
        return IBS_READ_QUIET;
    if (count < 0) {
        ibs_fail(error, *stream->bytes_read ? IBS_FAULT_DAMAGED : IBS_FAULT_UNUSABLE, "cannot be read: %s",
                 g_strerror(errno));
        return IBS_READ_FAILED;
    }
    *size = (size_t)count;
    *stream->bytes_read += *size;
    return count ? IBS_READ_BYTES : IBS_READ_END;
}

static void fd_close(struct ibs_stream *base)
{
    close(((struct fd_stream *)base)->fd);
    g_free(base);
}

struct ibs_stream *ibs_stream_of_fd(int fd, bool may_wait, uint64_t *bytes_read)
{
    struct fd_stream *stream = g_new(struct fd_stream, 1);
    *stream = (struct fd_stream){.base = {fd_read, fd_close}, .fd = fd, .may_wait = may_wait};
    stream->bytes_read = bytes_read;
    return &stream->base;
}

struct decoding_stream {
    struct ibs_stream base;
    struct ibs_stream *compressed;
    const struct ibs_codec *codec;
    void *decoder;
    enum ibs_codec_step state;
    bool holds_output; /* the last step filled its buffer, so the decoder may give more without more input */
    uint8_t *input;
    struct ibs_codec_buffers buffers;
};

static bool has_failed(const struct decoding_stream *stream)
{
    return stream->state == IBS_CODEC_CORRUPT || stream->state == IBS_CODEC_NEEDS_MEMORY;
}

/* Until the input is used up, the output is full, or the data proves bad. */
static void decode(struct decoding_stream *stream)
{
    struct ibs_codec_buffers *buffers = &stream->buffers;
    while (!has_failed(stream) && buffers->out_left && (buffers->in_left || stream->holds_output)) {
        if (stream->state == IBS_CODEC_MEMBER_END && *buffers->in == 0) {
            buffers->in++; /* padding, which xz allows and gzip forgives */
            buffers->in_left--;
            continue;
        }
        stream->state = stream->codec->step(stream->decoder, buffers);
        stream->holds_output = stream->state == IBS_CODEC_GOING && buffers->out_left == 0;
    }
}

static enum ibs_read report_bad_data(const struct decoding_stream *stream, struct ibs_error *error)
{
    const struct ibs_codec *codec = stream->codec;
    if (stream->state == IBS_CODEC_NEEDS_MEMORY)
        ibs_fail(error, IBS_FAULT_DAMAGED,
                 "its %s data needs more than the limit of %d MiB to decompress; pipe it in from '%s'", codec->name,
                 1 << (IBS_DECODER_MEMORY_BITS - 20), codec->command);
    else if (stream->state == IBS_CODEC_CORRUPT)
        ibs_fail(error, IBS_FAULT_DAMAGED, "its %s data is corrupt, so earlier frames may be wrong too; copy it again",
                 codec->name);
    else
        ibs_fail(error, IBS_FAULT_DAMAGED, "its %s data is cut short", codec->name);
    return IBS_READ_FAILED;
}

static enum ibs_read decoding_read(struct ibs_stream *base, uint8_t *bytes, size_t *size, int64_t deadline,
                                   struct ibs_error *error)
{
    struct decoding_stream *stream = (struct decoding_stream *)base;
    struct ibs_codec_buffers *buffers = &stream->buffers;
    buffers->out = bytes;
    buffers->out_left = *size;
    for (bool has_read = false;; has_read = true) {
        decode(stream);
        if (buffers->out_left < *size) {
            *size -= buffers->out_left;
            return IBS_READ_BYTES;
        }
        if (has_failed(stream))
            return report_bad_data(stream, error);
        if (has_read && ibs_deadline_passed(deadline))
            return IBS_READ_QUIET;

        size_t count = COMPRESSED_READ_SIZE;
        enum ibs_read result = stream->compressed->read(stream->compressed, stream->input, &count, deadline, error);
        if (result == IBS_READ_END && stream->state != IBS_CODEC_MEMBER_END)
            return report_bad_data(stream, error);
        if (result != IBS_READ_BYTES)
            return result;
        buffers->in = stream->input;
        buffers->in_left = count;
    }
}

static void decoding_close(struct ibs_stream *base)
{
    struct decoding_stream *stream = (struct decoding_stream *)base;
    if (stream->decoder)
        stream->codec->close(stream->decoder);
    stream->compressed->close(stream->compressed);
    g_free(stream->input);
    g_free(stream);
}

struct ibs_stream *ibs_stream_decompress(struct ibs_stream *compressed, const struct ibs_codec *codec,
                                         const uint8_t *head, size_t head_size)
{
    struct decoding_stream *stream = g_new0(struct decoding_stream, 1);
    stream->base = (struct ibs_stream){decoding_read, decoding_close};
    stream->compressed = compressed;
    stream->codec = codec;
    stream->decoder = codec->open();
    stream->state = stream->decoder ? IBS_CODEC_GOING : IBS_CODEC_NEEDS_MEMORY;
    stream->input = g_malloc(MAX(head_size, COMPRESSED_READ_SIZE));
    stream->buffers.in = memcpy(stream->input, head, head_size);
    stream->buffers.in_left = head_size;
    return &stream->base;
}
