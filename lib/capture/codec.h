/* The decompressors, behind one interface. */
#ifndef IBS_CAPTURE_CODEC_H
#define IBS_CAPTURE_CODEC_H

#include <stddef.h>
#include <stdint.h>

enum {
    IBS_DECODER_MEMORY_BITS = 28 /* 256 MiB */
};

/* A step moves `in` and `out` on, and shortens what is left of each. */
struct ibs_codec_buffers {
    const uint8_t *in;
    size_t in_left;
    uint8_t *out;
    size_t out_left;
};

enum ibs_codec_step {
    IBS_CODEC_GOING,
    IBS_CODEC_MEMBER_END, /* and the decoder is ready for another member */
    IBS_CODEC_CORRUPT,
    IBS_CODEC_NEEDS_MEMORY,
};

struct ibs_codec {
    const char *name;
    const char *command; /* that decompresses to standard output, whatever memory it takes */
    void *(*open)(void); /* NULL for want of memory */
    enum ibs_codec_step (*step)(void *decoder, struct ibs_codec_buffers *buffers);
    void (*close)(void *decoder);
};

extern const struct ibs_codec ibs_codec_gzip, ibs_codec_zstd, ibs_codec_xz, ibs_codec_lz4;

#endif
