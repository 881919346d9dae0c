/* Parses the argument of --sink. */
#include "cli/watch/sinks/spec.h"

#include "lib/base/room.h"

enum {
    DEFAULT_QUEUE = 10000,
    DEFAULT_QUEUE_OF_LINES = IBS_ROOM(100000, 16),
    LONGEST_QUEUE = 1000000,
    DEFAULT_TIMEOUT_SECONDS = 10,
    DEFAULT_RESEND_SECONDS = 60,
    LONGEST_WAIT_SECONDS = 24 * 3600
};

static const struct cli_driver *const drivers[] = {
    &cli_text_driver,    &cli_json_driver,  &cli_syslog_driver,       &cli_command_driver,
    &cli_webhook_driver, &cli_slack_driver, &cli_alertmanager_driver,
};

bool cli_sink_writes_lines(const struct cli_sink_spec *spec)
{
    return spec->driver == &cli_text_driver || spec->driver == &cli_json_driver;
}

static const struct cli_driver *driver_named(const char *kind, struct ibs_error *error)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        if (g_ascii_strcasecmp(kind, drivers[i]->kind) == 0)
            return drivers[i];
        g_string_append_printf(kinds, "%s%s", i ? ", " : "", drivers[i]->kind);
    }
    ibs_fail(error, IBS_FAULT_UNUSABLE, "'%s' is no kind of sink: write KIND or KIND:TARGET, with one of %s", kind,
             kinds->str);
    return NULL;
}

static bool parse_wait(const char *text, int64_t *wait_ns)
{
    return ibs_parse_duration(text, wait_ns) && *wait_ns >= IBS_SECOND_NS / 1000 &&
           *wait_ns <= LONGEST_WAIT_SECONDS * IBS_SECOND_NS;
}

static bool parse_option(char *option, struct cli_sink_spec *spec, struct ibs_error *error)
{
    const char *name = g_strstrip(strsep(&option, "="));
    const char *value = option ? g_strstrip(option) : "";
    const char *wanted = "a time from 1ms to 24h, such as 30s";
    bool good = false;
    if (g_ascii_strcasecmp(name, "min-severity") == 0) {
        good = ibs_severity_parse(value, &spec->min_severity);
        wanted = "info, warning, error or critical";
    } else if (g_ascii_strcasecmp(name, "rate") == 0) {
        good = cli_parse_rate(value, &spec->rate);
        wanted = "a cap such as 10/min or 100/5s, or none";
    } else if (g_ascii_strcasecmp(name, "queue") == 0) {
        good = ibs_parse_number(value, LONGEST_QUEUE, &spec->queue_size) && spec->queue_size > 0;
        wanted = "a number of alerts from 1 to 1000000";
    } else if (g_ascii_strcasecmp(name, "timeout") == 0 && !cli_sink_writes_lines(spec)) {
        good = parse_wait(value, &spec->timeout_ns);
    } else if (g_ascii_strcasecmp(name, "resend") == 0 && spec->driver->resend) {
        good = parse_wait(value, &spec->resend_ns);
    } else {
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s has no option '%s': it has min-severity, rate, queue%s%s",
                        spec->driver->kind, name, cli_sink_writes_lines(spec) ? "" : ", timeout",
                        spec->driver->resend ? ", resend" : "");
    }
    return good || ibs_fail(error, IBS_FAULT_UNUSABLE, "%s takes %s, not '%s'", name, wanted, value);
}

bool cli_parse_sink(const char *argument, enum ibs_severity min_severity, struct cli_sink_spec *spec,
                    struct ibs_error *error)
{
    size_t head_size = strcspn(argument, ":");
    g_autofree char *head = g_strndup(argument, head_size);
    char *options = head;
    *spec = (struct cli_sink_spec){.driver = driver_named(g_strstrip(strsep(&options, ",")), error),
                                   .min_severity = min_severity,
                                   .timeout_ns = DEFAULT_TIMEOUT_SECONDS * IBS_SECOND_NS,
                                   .resend_ns = DEFAULT_RESEND_SECONDS * IBS_SECOND_NS};
    if (!spec->driver)
        return false;
    if (argument[head_size] && argument[head_size + 1] && strcmp(argument + head_size, ":-") != 0)
        spec->target = argument + head_size + 1;
    if (!spec->target && spec->driver->needs)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s needs a target, as in %s:%s", spec->driver->kind,
                        spec->driver->kind, spec->driver->needs);

    spec->queue_size = cli_sink_writes_lines(spec) ? DEFAULT_QUEUE_OF_LINES : DEFAULT_QUEUE;
    cli_parse_rate(spec->driver->rate, &spec->rate);
    while (options)
        if (!parse_option(strsep(&options, ","), spec, error))
            return false;
    return true;
}
