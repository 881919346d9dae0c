/* Posts JSON to one URL. A URL is often a secret, so no message shows more of it than the host. */
#ifndef CLI_WATCH_SINKS_HTTP_H
#define CLI_WATCH_SINKS_HTTP_H

#include "cli/watch/sinks/driver.h"

struct cli_http;

/* The target is a URL or "@FILE". `path`, unless NULL, is added to a URL that does not end with it. */
struct cli_http *cli_http_open(struct cli_driver_options *options, const char *path, struct ibs_error *error);
enum cli_outcome cli_http_post(struct cli_http *http, const GString *json, struct ibs_error *error);
void cli_http_close(struct cli_http *http);

#endif
