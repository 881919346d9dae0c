/* The argument of --sink: KIND[,OPTION=VALUE...][:TARGET]. */
#ifndef CLI_WATCH_SINKS_SPEC_H
#define CLI_WATCH_SINKS_SPEC_H

#include "cli/watch/sinks/driver.h"
#include "cli/watch/sinks/rate_cap.h"

struct cli_sink_spec {
    const struct cli_driver *driver;
    const char *target; /* inside the argument, or NULL */
    enum ibs_severity min_severity;
    struct cli_rate rate;
    uint64_t queue_size;
    int64_t timeout_ns, resend_ns;
};

/* `min_severity` serves where the argument names none. No message shows the target, which may be a secret. */
bool cli_parse_sink(const char *argument, enum ibs_severity min_severity, struct cli_sink_spec *spec,
                    struct ibs_error *error);
bool cli_sink_writes_lines(const struct cli_sink_spec *spec);

#endif
