/* What a run of the rules hands to the next: a line with the format's version, the archive, and its SHA-256. */
#ifndef IBS_ALERT_STATE_FILE_H
#define IBS_ALERT_STATE_FILE_H

#include "lib/base/archive.h"
#include "lib/base/error.h"

/* Replaces the file at once, so that no crash leaves half of it. */
bool ibs_state_file_write(const char *path, void (*fill)(void *context, struct ibs_archive *archive), void *context,
                          struct ibs_error *error);
/* Gives an archive that reads from `*bytes`, which the caller frees. A file that is missing gives NULL for those. One
 * that cannot be read is IBS_FAULT_UNUSABLE, and one that holds something else IBS_FAULT_DAMAGED. */
bool ibs_state_file_read(const char *path, char **bytes, struct ibs_archive *archive, struct ibs_error *error);
/* Returns its new name, or NULL. */
char *ibs_state_file_set_aside(const char *path);

#endif
