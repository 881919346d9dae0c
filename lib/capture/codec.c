/* gzip, zstd, xz and lz4, each through its own library. */
#include "lib/capture/codec.h"

#define ZLIB_CONST
#include <glib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <stdbool.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static void advance(struct ibs_codec_buffers *buffers, size_t consumed, size_t produced)
{
    buffers->in += consumed;
    buffers->in_left -= consumed;
    buffers->out += produced;
    buffers->out_left -= produced;
}

static void *gzip_open(void)
{
    const int expect_gzip_header = 16;
    g_autofree z_stream *stream = g_new0(z_stream, 1);
    return inflateInit2(stream, MAX_WBITS + expect_gzip_header) == Z_OK ? g_steal_pointer(&stream) : NULL;
}

static enum ibs_codec_step gzip_step(void *decoder, struct ibs_codec_buffers *buffers)
{
    z_stream *stream = decoder;
    stream->next_in = buffers->in;
    stream->avail_in = (uInt)MIN(buffers->in_left, UINT_MAX);
    stream->next_out = buffers->out;
    stream->avail_out = (uInt)MIN(buffers->out_left, UINT_MAX);
    int result = inflate(stream, Z_NO_FLUSH);
    advance(buffers, (size_t)(stream->next_in - buffers->in), (size_t)(stream->next_out - buffers->out));
    if (result == Z_STREAM_END) {
        inflateReset(stream);
        return IBS_CODEC_MEMBER_END;
    }
    if (result == Z_OK || result == Z_BUF_ERROR)
        return IBS_CODEC_GOING;
    return result == Z_MEM_ERROR ? IBS_CODEC_NEEDS_MEMORY : IBS_CODEC_CORRUPT;
}

static void gzip_close(void *decoder)
{
    inflateEnd(decoder);
    g_free(decoder);
}

const struct ibs_codec ibs_codec_gzip = {"gzip", "gzip -dc", gzip_open, gzip_step, gzip_close};

static bool xz_start(lzma_stream *stream)
{
    return lzma_stream_decoder(stream, UINT64_C(1) << IBS_DECODER_MEMORY_BITS, 0) == LZMA_OK;
}

static void *xz_open(void)
{
    g_autofree lzma_stream *stream = g_new0(lzma_stream, 1);
    return xz_start(stream) ? g_steal_pointer(&stream) : NULL;
}

static enum ibs_codec_step xz_step(void *decoder, struct ibs_codec_buffers *buffers)
{
    lzma_stream *stream = decoder;
    stream->next_in = buffers->in;
    stream->avail_in = buffers->in_left;
    stream->next_out = buffers->out;
    stream->avail_out = buffers->out_left;
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    advance(buffers, buffers->in_left - stream->avail_in, buffers->out_left - stream->avail_out);
    if (result == LZMA_STREAM_END)
        return xz_start(stream) ? IBS_CODEC_MEMBER_END : IBS_CODEC_NEEDS_MEMORY;
    if (result == LZMA_OK || result == LZMA_BUF_ERROR)
        return IBS_CODEC_GOING;
    return result == LZMA_MEMLIMIT_ERROR || result == LZMA_MEM_ERROR ? IBS_CODEC_NEEDS_MEMORY : IBS_CODEC_CORRUPT;
}

static void xz_close(void *decoder)
{
    lzma_end(decoder);
    g_free(decoder);
}

const struct ibs_codec ibs_codec_xz = {"xz", "xz -dc", xz_open, xz_step, xz_close};

/* A zstd or lz4 call that fails does not tell how much it had decoded. So each gets only the input that the call before
 * asked for, which is one block, and the blocks before a corrupt one are not lost with it. */
struct block_decoder {
    void *context;
    size_t asked;
};

static struct block_decoder *block_decoder_new(void *context)
{
    struct block_decoder *decoder = g_new0(struct block_decoder, 1);
    decoder->context = context;
    return decoder;
}

static size_t portion(const struct block_decoder *decoder, const struct ibs_codec_buffers *buffers)
{
    return MIN(buffers->in_left, MAX(decoder->asked, 1));
}

static void *zstd_open(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        return NULL;
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, IBS_DECODER_MEMORY_BITS);
    return block_decoder_new(context);
}

static enum ibs_codec_step zstd_step(void *state, struct ibs_codec_buffers *buffers)
{
    struct block_decoder *decoder = state;
    ZSTD_inBuffer in = {.src = buffers->in, .size = portion(decoder, buffers)};
    ZSTD_outBuffer out = {.dst = buffers->out, .size = buffers->out_left};
    decoder->asked = ZSTD_decompressStream(decoder->context, &out, &in);
    switch (ZSTD_getErrorCode(decoder->asked)) {
    case ZSTD_error_no_error:
        advance(buffers, in.pos, out.pos);
        return decoder->asked ? IBS_CODEC_GOING : IBS_CODEC_MEMBER_END;
    case ZSTD_error_frameParameter_windowTooLarge:
    case ZSTD_error_memory_allocation:
        return IBS_CODEC_NEEDS_MEMORY;
    default:
        return IBS_CODEC_CORRUPT;
    }
}

static void zstd_close(void *state)
{
    struct block_decoder *decoder = state;
    ZSTD_freeDCtx(decoder->context);
    g_free(decoder);
}

const struct ibs_codec ibs_codec_zstd = {"zstd", "zstd -dc --long=31", zstd_open, zstd_step, zstd_close};

static void *lz4_open(void)
{
    LZ4F_dctx *context = NULL;
    return LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ? NULL : block_decoder_new(context);
}

static enum ibs_codec_step lz4_step(void *state, struct ibs_codec_buffers *buffers)
{
    struct block_decoder *decoder = state;
    size_t consumed = portion(decoder, buffers);
    size_t produced = buffers->out_left;
    decoder->asked = LZ4F_decompress(decoder->context, buffers->out, &produced, buffers->in, &consumed, NULL);
    if (LZ4F_isError(decoder->asked))
        return IBS_CODEC_CORRUPT;
    advance(buffers, consumed, produced);
    return decoder->asked ? IBS_CODEC_GOING : IBS_CODEC_MEMBER_END;
}

static void lz4_close(void *state)
{
    struct block_decoder *decoder = state;
    LZ4F_freeDecompressionContext(decoder->context);
    g_free(decoder);
}

const struct ibs_codec ibs_codec_lz4 = {"lz4", "lz4 -dc", lz4_open, lz4_step, lz4_close};
