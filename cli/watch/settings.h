/* The command line of `watch`. */
#ifndef CLI_WATCH_SETTINGS_H
#define CLI_WATCH_SETTINGS_H

#include "cli/fabric_files.h"
#include "cli/input/input.h"
#include "cli/watch/sinks/sinks.h"
#include "lib/alert/alerter.h"
#include "lib/sources/counters/local_counters.h"
#include "lib/sources/subscription/subscription.h"

/* Starts as all zeros. */
struct cli_watch_settings {
    gboolean subscribe, print_rules, check_rules;
    char *state; /* or NULL */
    char *metrics;
    struct cli_fabric_files fabric_files;
    struct ibs_rule_files rule_files;
    struct ibs_subscription_options subscription;
    struct ibs_local_counter_options local_counters;
    struct ibs_alert_format format;
    GArray *sinks; /* struct cli_sink_spec */
    int64_t flush_ns;

    struct {
        gboolean json, quiet, show_keys, no_default_rules, query_ports, follow, local_counters;
        char *min_severity, *flush_timeout, *renew, *poll_counters, *sa_key, *m_key;
        char **sinks, **labels;
    } typed;
};

/* As cli_input_new(). Clear the settings either way. */
struct cli_input *cli_watch_parse(struct cli_watch_settings *settings, int argc, char **argv, enum cli_status *status);
void cli_watch_settings_clear(struct cli_watch_settings *settings);

#endif
