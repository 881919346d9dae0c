/* A buffered output file that, when the disk fills, still ends with a whole record. */
#ifndef IBS_CAPTURE_RECORD_FILE_H
#define IBS_CAPTURE_RECORD_FILE_H

#include <glib.h>
#include <stdint.h>

#include "lib/base/error.h"

struct ibs_record_file {
    int fd;
    char *name; /* for messages */
    uint64_t written;
    GByteArray *pending;
    GArray *record_ends; /* within `pending` */
    struct ibs_error fault;
};

/* Takes `fd` over. */
void ibs_record_file_init(struct ibs_record_file *file, int fd, const char *name);
void ibs_record_file_put(struct ibs_record_file *file, const void *bytes, size_t size);
/* What was put since the last call is one record. */
bool ibs_record_file_end_record(struct ibs_record_file *file, struct ibs_error *error);
bool ibs_record_file_flush(struct ibs_record_file *file, struct ibs_error *error);
bool ibs_record_file_close(struct ibs_record_file *file, struct ibs_error *error);

#endif
