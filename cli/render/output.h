/* Results on standard output, buffered, and everything else on standard error. */
#ifndef CLI_RENDER_OUTPUT_H
#define CLI_RENDER_OUTPUT_H

#include "cli/commands.h"
#include "lib/base/error.h"
#include "lib/base/text.h"
#include "lib/events/finding.h"

/* Append results here. Do not mix it with stdio's stdout. */
GString *cli_output(void);
/* Call between records: writes the buffer once it is large. False once nothing more can be written. */
bool cli_output_drain(void);
/* Writes the buffer now. False as above. */
bool cli_output_flush(void);
/* Flushes, then writes and empties a text of the caller's. */
void cli_output_write(GString *text);
/* Flushes. CLI_FAILED where a write failed, which was reported then; a reader that went away is no failure. */
enum cli_status cli_output_finish(void);

bool cli_output_is_terminal(void);
/* The terminal's columns; 0 where the output is no terminal. */
size_t cli_output_width(void);

enum cli_style {
    CLI_PLAIN,
    CLI_BOLD,
    CLI_DIM,
    CLI_RED,
    CLI_YELLOW,
    CLI_GREEN,
    CLI_CYAN
};

/* The escape sequence that starts a style. It is empty unless the output is a terminal and NO_COLOR is unset. */
const char *cli_style(enum cli_style style);
enum cli_style cli_severity_style(enum ibs_severity severity);
void cli_append_styled(GString *text, enum cli_style style, const char *string);

/* One escaped line on standard error, after "ibscope: ". */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The same, for what the library has to say. */
extern const struct ibs_messenger cli_messenger;
/* As cli_say(), returning CLI_FAILED. */
enum cli_status cli_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* From now on, waiting for standard error takes a second at most, and over time this share. Messages that find no room
 * are counted, and the next says so. */
void cli_limit_waiting_to_say(unsigned percent);
/* A line that the next output replaces, where standard error is a terminal. NULL erases it. */
void cli_show_progress(const char *line);

#endif
