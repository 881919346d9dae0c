/* The lines of a text file, however it was saved. */
#ifndef IBS_BASE_LINES_H
#define IBS_BASE_LINES_H

#include <glib.h>

#include "lib/base/error.h"

/* Gets a line that is neither blank nor a comment, without the space around it. Its error needs no line number. */
typedef bool ibs_line_reader(void *context, const char *line, struct ibs_error *error);

bool ibs_read_lines(const char *text, size_t size, ibs_line_reader *read_line, void *context, struct ibs_error *error);
/* Text from a terminal may keep the codes that coloured it or cleared the line's rest, and text from a web page its
 * no-break spaces. Each starts with one of these bytes. */
#define IBS_PASTED_BYTES "\x1B\xC2"
void ibs_clean_pasted_line(GString *line);
/* Fails with `complaint`, and the start of the line as printable text. */
bool ibs_refuse_line(struct ibs_error *error, const char *complaint, const char *line);

#endif
