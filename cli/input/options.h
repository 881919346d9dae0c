/* A command's options, its --help and its usage errors. */
#ifndef CLI_INPUT_OPTIONS_H
#define CLI_INPUT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

#include "cli/commands.h"

struct cli_usage {
    const char *operands; /* "FILE...", or NULL where the command takes none */
    const char *summary;  /* a sentence or two */
    const char *examples; /* whole lines, each indented by two spaces */
    /* Or NULL. Strings arrive as the bytes that were typed, whatever the locale; the caller frees them. */
    const GOptionEntry *options;
};

/* Further options under a heading of their own. A list of these ends with a NULL heading. */
struct cli_option_group {
    const char *heading;
    const GOptionEntry *options;
};

/* True where the command should go on; `*operands`, if asked for, is then a new list, perhaps empty. Else help or a
 * one-line error has been printed, and `*status` is the exit status. `groups` may be NULL. */
bool cli_parse_options(const struct cli_usage *usage, const struct cli_option_group *groups, int argc, char **argv,
                       char ***operands, enum cli_status *status);

/* The values of a repeated option (or NULL), split at commas and trimmed, as a new list. An empty value stays one. */
char **cli_split_values(char **values);
/* The value of `option`, a whole number from `min` to `max`. A NULL `text` leaves `*value` alone. Reports a bad one. */
bool cli_parse_count(const char *option, const char *text, uint64_t min, uint64_t max, uint64_t *value);

#define CLI_ROCE_PORT_OPTION(text) \
    { \
        "roce-port", 0, 0, G_OPTION_ARG_STRING, text, "Read RoCE v2 on this UDP port too, beside 4791", "PORT" \
    }
/* Its value, which is 0 for a NULL `text`. Reports a bad one. */
bool cli_parse_roce_port(const char *text, uint16_t *port);

#endif
