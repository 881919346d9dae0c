/* A source of frames: a capture file, a pipe or a live port. */
#ifndef IBS_CAPTURE_SOURCE_H
#define IBS_CAPTURE_SOURCE_H

#include <stddef.h>

#include "dissectors/frame.h"
#include "lib/base/error.h"
#include "lib/base/room.h"

/* A fill reads at most a span. A block of IBS_BLOCK_SIZE also has room for the record that the last fill left
 * unfinished. */
enum {
    IBS_READ_SPAN = IBS_ROOM(256 << 10, 1 << 10),
    IBS_BLOCK_SIZE = IBS_READ_SPAN + IBS_READ_SPAN / 16
};

/* Where in a plain file a fill is expected to read. */
struct ibs_forecast {
    const struct ibs_source *source; /* NULL: no forecast */
    int fd;
    uint64_t offset;
};

/* Frames and the memory that they point into. The caller owns it, so that one thread can fill a block while another
 * reads the one before. A source grows `buffer` for a record that does not fit. */
struct ibs_block {
    uint8_t *buffer;
    size_t buffer_size;
    struct ibs_frame *frames;
    size_t frame_capacity;
    size_t frame_count;
    struct ibs_forecast preloaded; /* see ibs_block_preload() */
};

void ibs_block_init(struct ibs_block *block, size_t buffer_size);
void ibs_block_clear(struct ibs_block *block);

enum {
    IBS_MAX_FRAME_SIZE = 1 << 20,
    IBS_MAX_PCAPNG_BLOCK_SIZE = 16 << 20,
    IBS_MAX_INTERFACES = 1 << 16, /* in one pcapng section */
    /* The link type of an empty frame that stands for a pcapng block which is no packet, but has a frame number. */
    IBS_LINK_NO_PACKET = 0xFFFF,
};

enum ibs_fill {
    IBS_FILL_FRAMES, /* at least one */
    IBS_FILL_QUIET,  /* none in the time allowed, or a signal came */
    IBS_FILL_END,
    IBS_FILL_FAILED,
};

struct ibs_live_options {
    const char *interface; /* a name that libpcap knows */
    uint32_t snap_length;  /* 0: whole packets */
    size_t buffer_size;    /* 0: the default */
    bool rdma_sniffer;     /* `interface` is DEVICE:PORT, for libpcap's RDMA sniffer */
};

enum {
    IBS_LIVE_DELAY_MS = 10 /* the kernel hands packets over in batches, about this long after the first arrived */
};

/* Whether libpcap's RDMA sniffer, which is a build option, offers this RDMA device. */
bool ibs_has_rdma_sniffer(const char *device);

/* Any thread may use a source, but only one at a time. */
struct ibs_source;

/* "-" is standard input. Opening does not wait for a pipe's first bytes, so "no capture" may come from the first fill.
 */
struct ibs_source *ibs_source_open_file(const char *path, struct ibs_error *error);
/* The source takes the descriptor over, even if it fails. `name` is for messages. */
struct ibs_source *ibs_source_open_fd(int fd, const char *name, struct ibs_error *error);
struct ibs_source *ibs_source_open_live(const struct ibs_live_options *options, struct ibs_error *error);
void ibs_source_close(struct ibs_source *source);

/* Replaces the block's frames with the next ones. From a pipe or a port it returns what has arrived, and waits at most
 * `timeout_ms` (if negative, without limit) for the first. Frames that came before a fault are delivered first, and the
 * next call fails. */
enum ibs_fill ibs_source_fill(struct ibs_source *source, struct ibs_block *block, int timeout_ms,
                              struct ibs_error *error);

/* Of the next fill; each one after it is expected a span further on. It holds until the source is closed. */
struct ibs_forecast ibs_source_forecast(const struct ibs_source *source);
/* Copies the bytes that a later fill will want, which is most of its work, and can run beside other fills. A wrong
 * forecast costs time and does no harm: the fill then reads for itself. */
void ibs_block_preload(struct ibs_block *block, struct ibs_forecast forecast);

/* Whether frames arrive as time passes: a pipe or a port. */
bool ibs_source_is_stream(const struct ibs_source *source);
/* Frames that the capture says it dropped. False where it cannot count them. */
bool ibs_source_drops(struct ibs_source *source, uint64_t *drops);
/* The bytes read so far and the file's size, before decompression. False for a stream. */
bool ibs_source_progress(const struct ibs_source *source, uint64_t *done, uint64_t *total);

#endif
