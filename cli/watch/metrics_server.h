/* Serves /metrics over HTTP. It has no thread: an answer shows that the reading goes on, and needs no lock. */
#ifndef CLI_WATCH_METRICS_SERVER_H
#define CLI_WATCH_METRICS_SERVER_H

#include "cli/watch/metrics.h"

struct cli_metrics_server;

/* "PORT", on loopback, or "HOST:PORT". The sources must outlive it, and be whole before it first serves. */
struct cli_metrics_server *cli_metrics_listen(const char *address, const struct cli_metric_sources *sources,
                                              struct ibs_error *error);
/* Never waits. Both take NULL. */
void cli_metrics_serve(struct cli_metrics_server *server);
void cli_metrics_close(struct cli_metrics_server *server);

#endif
