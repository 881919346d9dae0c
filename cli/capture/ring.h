/* Where a recording goes: one file, or a row of numbered files of which the oldest may be removed. */
#ifndef CLI_CAPTURE_RING_H
#define CLI_CAPTURE_RING_H

#include <glib.h>

#include "lib/capture/writer.h"

struct cli_ring_options {
    const char *path;
    uint64_t file_bytes; /* a file is full at this size; 0: never */
    int64_t file_ns;     /* or when it spans this long; 0: never */
    uint64_t files;      /* to keep; 0: all */
    bool overwrites;     /* else a file that is in the way moves to a numbered name */
};

struct cli_ring;

/* Touches no file yet. `uniform` is as for ibs_writer_open_uniform(). */
struct cli_ring *cli_ring_new(const struct cli_ring_options *options, bool uniform);
void cli_ring_free(struct cli_ring *ring);

/* These return false once anything has failed; see cli_ring_error(). */
/* Creates the first file, unless that has been done. */
bool cli_ring_start(struct cli_ring *ring);
bool cli_ring_add(struct cli_ring *ring, const struct ibs_frame *frame);
bool cli_ring_flush(struct cli_ring *ring);
bool cli_ring_finish(struct cli_ring *ring);
const char *cli_ring_error(const struct cli_ring *ring);

/* From now on no file is removed. */
void cli_ring_hold(struct cli_ring *ring);
/* Written so far, removed files included. */
uint64_t cli_ring_bytes(const struct cli_ring *ring);
/* Where the frames went: " to a.pcap", or ", of which the last are in 3 files, a-00000007.pcap to a-00000009.pcap". */
void cli_ring_append_files(const struct cli_ring *ring, GString *text);

#endif
