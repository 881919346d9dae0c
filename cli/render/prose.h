/* Text laid out for a terminal. */
#ifndef CLI_RENDER_PROSE_H
#define CLI_RENDER_PROSE_H

#include "lib/base/text.h"

/* The columns that valid UTF-8 without escape sequences takes. */
size_t cli_text_width(const char *string, size_t size);
/* Whole lines of at most `width` columns, broken at spaces. The first starts with `lead`, the others with as many
 * spaces. A `width` of 0 gives one line. */
void cli_append_wrapped(GString *text, const char *lead, const char *words, size_t width);
/* "frame 40", or "frame 40 of b.pcap" where `files`, as in struct ibs_json, is not NULL. */
void cli_append_frame(GString *text, ibs_frame_id frame, const char *const *files);

#endif
