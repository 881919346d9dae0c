/* What the fuzz targets make of their input. */
#include "tests/fuzz/input.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TIME_GOES_BACK = 0x80,
    TIME_STEP_BITS = 44
};

uint16_t fuzz_link_type(uint8_t first_byte)
{
    static const uint16_t link_types[] = {IBS_LINK_ETHERNET,  IBS_LINK_ERF,    IBS_LINK_INFINIBAND, IBS_LINK_LINUX_SLL2,
                                          IBS_LINK_LINUX_SLL, IBS_LINK_RAW_IP, IBS_LINK_IPOIB,      0};
    return link_types[first_byte % G_N_ELEMENTS(link_types)];
}

static void read_prefix(const uint8_t *prefix, struct ibs_frame *frame)
{
    int64_t step_ns = INT64_C(1) << (prefix[1] & ~TIME_GOES_BACK) % TIME_STEP_BITS;
    frame->link_type = fuzz_link_type(prefix[0]);
    frame->interface = prefix[0] >> 4;
    frame->time_ns = MAX(0, frame->time_ns + (prefix[1] & TIME_GOES_BACK ? -step_ns : step_ns));
    frame->time_digits = 9;
    frame->length = frame->captured + ibs_be16(prefix + 2);
}

bool fuzz_next_frame(struct fuzz_frames *frames)
{
    g_clear_pointer(&frames->copy, g_free);
    if (frames->size <= FUZZ_PREFIX_SIZE)
        return false;
    const uint8_t *bytes = frames->rest + FUZZ_PREFIX_SIZE;
    const uint8_t *input_end = frames->rest + frames->size;
    const uint8_t *separator = memmem(bytes + 1, (size_t)(input_end - bytes) - 1, FUZZ_SEPARATOR, FUZZ_SEPARATOR_SIZE);

    struct ibs_frame *frame = &frames->packet.frame;
    frame->captured = (uint32_t)((separator ? separator : input_end) - bytes);
    frame->bytes = frames->copy = g_memdup2(bytes, frame->captured);
    read_prefix(frames->rest, frame);
    frames->packet.id++;
    frames->rest = separator ? separator + FUZZ_SEPARATOR_SIZE : input_end;
    frames->size = (size_t)(input_end - frames->rest);
    return true;
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        g_error("cannot write %s", path);
    return path;
}
