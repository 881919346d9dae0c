/* An input that has proved to be text, and so is read as bytes and not as frames. */
#ifndef IBS_CAPTURE_TEXT_INPUT_H
#define IBS_CAPTURE_TEXT_INPUT_H

#include "lib/capture/source.h"
#include "lib/capture/stream.h"

enum ibs_text_kind {
    IBS_NO_TEXT,
    IBS_OTHER_TEXT, /* or empty */
    IBS_OPENSM_LOG,
    IBS_TOPOLOGY_FILE, /* of ibnetdiscover */
};

struct ibs_text_input {
    enum ibs_text_kind kind;
    int fd; /* the source's own */
    bool is_compressed;
};

/* After a fill has failed: what the source holds in place of a capture. */
struct ibs_text_input ibs_source_text(const struct ibs_source *base);
/* Reads as far as it takes to tell. Without text, the error is that of a source that is no sound capture either. */
enum ibs_text_kind ibs_source_find_text(struct ibs_source *source, struct ibs_error *error);
/* Takes such a source over, and gives its text from the start. */
struct ibs_stream *ibs_source_into_text(struct ibs_source *source);

/* Takes over a descriptor of the plain file at `path`, and gives its text from the start and without end. It never
 * waits. Where the file was truncated or another took its name, a NUL comes, and then the new text. */
struct ibs_stream *ibs_stream_following(int fd, const char *path);

#endif
