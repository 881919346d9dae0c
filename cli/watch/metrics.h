/* The metrics of a run, in Prometheus's text format. No label takes its value from the wire. */
#ifndef CLI_WATCH_METRICS_H
#define CLI_WATCH_METRICS_H

#include "cli/watch/sinks/sinks.h"
#include "lib/alert/alerter.h"
#include "lib/sources/subscription/subscription.h"

struct cli_metric_sources {
    const struct ibs_analysis *analysis;
    const struct ibs_alerter *alerter;
    const struct cli_sinks *sinks;
    const struct ibs_subscription *subscription; /* or NULL */
};

void cli_append_metrics(GString *text, const struct cli_metric_sources *sources);

#endif
