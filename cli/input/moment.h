/* One end of a time range, as people type it. */
#ifndef CLI_INPUT_MOMENT_H
#define CLI_INPUT_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

enum cli_moment_kind {
    CLI_MOMENT_UNSET,
    CLI_MOMENT_ABSOLUTE,
    CLI_MOMENT_AFTER_START,
    CLI_MOMENT_TIME_OF_DAY
};

struct cli_moment {
    enum cli_moment_kind kind;
    int64_t ns;
};

/* RFC 3339 (UTC unless it names an offset), a UTC time of day, or a duration since the first frame. */
bool cli_moment_parse(const char *text, struct cli_moment *moment);
/* Nanoseconds since 1970. A time of day means the one nearest to `start_ns`, the first frame's time. */
int64_t cli_moment_resolve(const struct cli_moment *moment, int64_t start_ns);

#endif
