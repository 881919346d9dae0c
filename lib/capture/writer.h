/* Writes frames as a capture that Wireshark 4.0 opens: link type 247 comes out in ibdump's ERF framing. */
#ifndef IBS_CAPTURE_WRITER_H
#define IBS_CAPTURE_WRITER_H

#include "lib/capture/source.h"

struct ibs_writer;

/* "-" is standard output. */
struct ibs_writer *ibs_writer_open(const char *path, struct ibs_error *error);
bool ibs_writer_add(struct ibs_writer *writer, const struct ibs_frame *frame, struct ibs_error *error);
bool ibs_writer_flush(struct ibs_writer *writer, struct ibs_error *error);
/* Frees the writer, whatever it returns. With no frame added, the file is still a valid capture. */
bool ibs_writer_close(struct ibs_writer *writer, struct ibs_error *error);

#endif
