/* The metrics of a run, in Prometheus's text format. No label takes its value from the wire. */
#ifndef CLI_ALERT_METRICS_H
#define CLI_ALERT_METRICS_H

#include "cli/alert/subscription/subscription.h"

struct cli_metric_sources {
    const struct ibs_analysis *analysis;
    const struct cli_observer *observer;
    const struct cli_engine *engine;
    const struct cli_sinks *sinks;
    const struct cli_subscription *subscription; /* or NULL */
};

void cli_append_metrics(GString *text, const struct cli_metric_sources *sources);

#endif
