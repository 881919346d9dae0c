/* What the fuzz targets make of their input. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <stddef.h>

#include "lib/analysis/analysis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_SEPARATOR "FRME"
enum {
    FUZZ_SEPARATOR_SIZE = 4,
    FUZZ_PREFIX_SIZE = 4
};

/* Frames with a separator between them, so that inserting or removing bytes damages one frame and not all after it.
 * A prefix gives each its link type, its time step and the bytes that the capture cut, as seeds.py writes them. */
struct fuzz_frames {
    const uint8_t *rest;
    size_t size;
    uint8_t *copy; /* of exactly the frame's size, so that a sanitizer sees a read past it */
    struct ibs_packet packet;
};

uint16_t fuzz_link_type(uint8_t first_byte);
/* Sets the packet's `id` and `frame`. Call it until it returns false. */
bool fuzz_next_frame(struct fuzz_frames *frames);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

#endif
