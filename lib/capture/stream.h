/* A stream of bytes: those of a file descriptor, or those of another stream, decompressed. */
#ifndef IBS_CAPTURE_STREAM_H
#define IBS_CAPTURE_STREAM_H

#include "lib/base/error.h"
#include "lib/capture/codec.h"

enum ibs_read {
    IBS_READ_BYTES, /* at least one */
    IBS_READ_QUIET,
    IBS_READ_END,
    IBS_READ_FAILED,
};

/* The first member of each kind's own structure. */
struct ibs_stream {
    /* `size` gives the room, and gets what was read. The error's message is a clause, without the file's name. */
    enum ibs_read (*read)(struct ibs_stream *stream, uint8_t *bytes, size_t *size, int64_t deadline,
                          struct ibs_error *error);
    void (*close)(struct ibs_stream *stream);
};

/* Takes `fd` over, and adds what it reads to `*bytes_read`. */
struct ibs_stream *ibs_stream_of_fd(int fd, bool may_wait, uint64_t *bytes_read);
/* Takes `compressed` over. `head` is what has been read from it already. */
struct ibs_stream *ibs_stream_decompress(struct ibs_stream *compressed, const struct ibs_codec *codec,
                                         const uint8_t *head, size_t head_size);

#endif
