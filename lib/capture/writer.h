/* Writes frames as a capture that Wireshark 4.0 opens: link type 247 comes out in ibdump's ERF framing. */
#ifndef IBS_CAPTURE_WRITER_H
#define IBS_CAPTURE_WRITER_H

#include "lib/capture/source.h"

struct ibs_writer;

/* "-" is standard output. A file is classic pcap while its frames share a link type, an interface and a time precision,
 * and is rewritten as pcapng when they stop doing so. What cannot be rewritten, such as standard output, is pcapng from
 * the start, and so is a file named *.pcapng. */
struct ibs_writer *ibs_writer_open(const char *path, struct ibs_error *error);
/* For frames that are known to be all alike, as one port's are: classic pcap even to a pipe. */
struct ibs_writer *ibs_writer_open_uniform(const char *path, struct ibs_error *error);
/* After a failure the file ends with its last whole record, and takes no more. */
bool ibs_writer_add(struct ibs_writer *writer, const struct ibs_frame *frame, struct ibs_error *error);
bool ibs_writer_flush(struct ibs_writer *writer, struct ibs_error *error);
/* In bytes, with what is not yet flushed. */
uint64_t ibs_writer_size(const struct ibs_writer *writer);
/* Frees the writer, whatever it returns. With no frame added, the file is still a valid capture. */
bool ibs_writer_close(struct ibs_writer *writer, struct ibs_error *error);

#endif
