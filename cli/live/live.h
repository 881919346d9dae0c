/* Live sources on the command line: -i INTERFACE, ibdump's -d DEVICE [-i PORT], and --user. */
#ifndef CLI_LIVE_LIVE_H
#define CLI_LIVE_LIVE_H

#include <glib.h>

#include "lib/capture/source.h"

struct cli_live_options {
    char *interface; /* or, with `device`, its port's number; a number alone is a port of the first device */
    char *device;
    char *user;
};

/* The options that fill `options`, as a new list that the caller frees with g_free(). */
GOptionEntry *cli_live_option_entries(struct cli_live_options *options);
void cli_live_options_clear(struct cli_live_options *options);

bool cli_live_requested(const struct cli_live_options *options);
/* Opens the port, and then becomes `options->user`. With no port named, it takes port 1 of the first RDMA device, as
 * ibdump does. 0 for `snap_length` or `buffer_size` is the default. */
struct ibs_source *cli_live_open(const struct cli_live_options *options, uint32_t snap_length, size_t buffer_size,
                                 struct ibs_error *error);
/* For a port that has shown no RDMA for some seconds: the likely cause and its cure. The caller frees it. */
char *cli_live_silence_hint(const struct cli_live_options *options);

/* Becomes that user, given by name or number, for good. NULL does nothing. */
bool cli_drop_privileges(const char *user, struct ibs_error *error);

#endif
