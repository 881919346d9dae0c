/* Drives the files of several points through both readings of lib/analysis/path/paths.h. */
#ifndef IBS_ENGINE_LOCATE_H
#define IBS_ENGINE_LOCATE_H

#include "lib/analysis/path/paths.h"

struct ibs_locate_options {
    const char *const *files;       /* point by point, and for each as ibs_sort_by_first_time() leaves them */
    const char *const *names;       /* of the point of each file */
    const char *const *views;       /* for each file, as for ibs_view_choice_parse(); "" for all of it */
    const char *bpf;                /* or NULL */
    struct ibs_messenger messenger; /* hears of damaged files but the last, and of points that share no packet */
    /* Optional: told the share that is done, from 0 to 1. */
    void (*progress)(void *context, double share);
    void *context;
};

/* NULL where a file is unusable or the files have nothing in common. With a result, `error` may still tell of a damaged
 * file, whose point then ends there. */
const struct ibs_located *ibs_locate(struct ibs_paths *paths, const struct ibs_locate_options *options,
                                     struct ibs_error *error);

#endif
