/* Decompresses the files whose turn is still to come, on threads that would otherwise wait. */
#ifndef IBS_CAPTURE_UNPACKER_H
#define IBS_CAPTURE_UNPACKER_H

#include "lib/capture/source.h"

enum {
    IBS_MOST_FILES_AHEAD = 3,
    IBS_MOST_UNPACKED_MIB = 256 /* of all files together */
};

struct ibs_unpacker;

/* `paths` are regular files, and must outlive it. It must outlive the sources that it gives. */
struct ibs_unpacker *ibs_unpacker_new(const char *const *paths, unsigned files_ahead);
void ibs_unpacker_free(struct ibs_unpacker *unpacker);
/* Decompresses one block. Any number of threads may call it at once. False where there is nothing to do for now. */
bool ibs_unpacker_step(struct ibs_unpacker *unpacker);
/* For each file in turn, from the second. The source answers every call as a newly opened one would. NULL where nothing
 * was done ahead. */
struct ibs_source *ibs_unpacker_take(struct ibs_unpacker *unpacker, uint32_t number);

#endif
