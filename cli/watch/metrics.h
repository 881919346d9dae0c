/* The metrics of a run, in Prometheus's text format. No label takes its value from the wire. */
#ifndef CLI_WATCH_METRICS_H
#define CLI_WATCH_METRICS_H

#include "cli/watch/sinks/sinks.h"
#include "lib/alert/alerter.h"
#include "lib/engine/scan.h"

struct cli_metric_sources {
    const struct ibs_scan *scan;
    const struct ibs_alerter *alerter;
    const struct cli_sinks *sinks;
};

void cli_append_metrics(GString *text, const struct cli_metric_sources *sources);

#endif
