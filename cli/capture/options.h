/* The command line of `ibscope capture`: ibdump's, and more. */
#ifndef CLI_CAPTURE_OPTIONS_H
#define CLI_CAPTURE_OPTIONS_H

#include "cli/capture/ring.h"
#include "cli/input/input.h"

/* A limit of 0 is no limit. */
struct cli_capture_options {
    char *path;
    struct cli_ring_options ring;
    uint64_t snap_length;
    size_t buffer_size;
    uint64_t max_frames;
    uint64_t max_bytes;
    int64_t max_ns;
    bool stops_on_trouble;
    enum ibs_severity stop_on;
    int64_t linger_ns;
    gboolean silent;
    gboolean decap;
};

/* As cli_input_new(). The caller frees `options->path` in any case. */
struct cli_input *cli_capture_parse(int argc, char **argv, struct cli_capture_options *options,
                                    enum cli_status *status);

#endif
