/* What `watch` reads besides a capture. */
#ifndef CLI_WATCH_SOURCES_H
#define CLI_WATCH_SOURCES_H

#include "cli/watch/settings.h"

#define CLI_DEFAULT_RENEW "5s"

/* These report what is wrong. */
bool cli_watch_add_sources(struct cli_watch_settings *settings, struct cli_input *input);
bool cli_read_time(const char *option, const char *text, int64_t least_ns, int64_t *time_ns);

#endif
