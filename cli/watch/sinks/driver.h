/* What each kind of sink provides. */
#ifndef CLI_WATCH_SINKS_DRIVER_H
#define CLI_WATCH_SINKS_DRIVER_H

#include "lib/alert/alert.h"
#include "lib/base/error.h"

/* It outlives the driver's state. */
struct cli_driver_options {
    const char *target; /* or NULL */
    const struct ibs_alert_format *format;
    int64_t timeout_ns, resend_ns;
    bool is_only_sink;
    atomic_bool cancelled;  /* the program will wait no longer */
    int64_t quiet_until_us; /* the driver sets it where a server asks for a pause; of g_get_monotonic_time() */
};

enum cli_outcome {
    CLI_DELIVERED,
    CLI_UNREACHABLE, /* try again for as long as it takes */
    CLI_SEND_FAILED, /* the alert may be the cause, so try again a few times only */
    CLI_REFUSED,     /* another try would not help */
    /* These two end the program: standard output, its only sink, was closed or cannot be written. */
    CLI_READER_GONE,
    CLI_OUTPUT_FAILED,
};

enum {
    CLI_MAX_BATCH = 64,
    CLI_CANCEL_CHECK_MS = 50
};

/* `send` and `resend` run in the sink's own thread. */
struct cli_driver {
    const char *kind;
    const char *needs; /* an example of the target that it cannot do without, or NULL */
    const char *rate;  /* the default cap */
    void *(*open)(struct cli_driver_options *options, struct ibs_error *error);
    /* Tries the first of `*count` alerts, or more, and sets `*count` to how many the outcome is about. */
    enum cli_outcome (*send)(void *state, struct ibs_alert *const *alerts, size_t *count, struct ibs_error *error);
    /* Optional: called every `resend_ns`. False where it had nothing to send. */
    bool (*resend)(void *state, enum cli_outcome *outcome, struct ibs_error *error);
    void (*close)(void *state);
};

extern const struct cli_driver cli_text_driver, cli_json_driver, cli_syslog_driver, cli_command_driver,
    cli_webhook_driver, cli_slack_driver, cli_alertmanager_driver;

/* False where the descriptor is not ready for `events` within `timeout_ns`, or the sink is cancelled first. */
bool cli_driver_wait(const struct cli_driver_options *options, int descriptor, short events, int64_t timeout_ns);

#endif
