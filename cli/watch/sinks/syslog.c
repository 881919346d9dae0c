/* The sink "syslog". It writes to the socket itself, because syslog(3) can block and reports no failure. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "cli/watch/alert_line.h"
#include "cli/watch/sinks/driver.h"

struct logger {
    const struct cli_driver_options *options;
    struct sockaddr_un address;
    int descriptor; /* or -1 */
};

static void *open_logger(struct cli_driver_options *options, struct ibs_error *error)
{
    const char *path = options->target ? options->target : _PATH_LOG;
    struct logger logger = {.options = options, .address.sun_family = AF_UNIX, .descriptor = -1};
    if (g_strlcpy(logger.address.sun_path, path, sizeof logger.address.sun_path) < sizeof logger.address.sun_path)
        return g_memdup2(&logger, sizeof logger);
    ibs_fail(error, IBS_FAULT_UNUSABLE, "the path of a socket has at most %zu bytes",
             sizeof logger.address.sun_path - 1);
    return NULL;
}

static void disconnect(struct logger *logger)
{
    if (logger->descriptor >= 0)
        close(logger->descriptor);
    logger->descriptor = -1;
}

static bool reach(struct logger *logger)
{
    if (logger->descriptor >= 0)
        return true;
    logger->descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return logger->descriptor >= 0 &&
           connect(logger->descriptor, (const struct sockaddr *)&logger->address, sizeof logger->address) == 0;
}

static void append_record(GString *text, const struct ibs_alert *alert, const struct ibs_alert_format *format)
{
    static const int levels[] = {
        [IBS_INFO] = LOG_INFO, [IBS_WARNING] = LOG_WARNING, [IBS_ERROR] = LOG_ERR, [IBS_CRITICAL] = LOG_CRIT};
    int level = alert->state == IBS_ALERT_RESOLVED ? LOG_NOTICE : levels[alert->severity];
    char stamp[sizeof "Jan 31 23:59:59"];
    struct tm local;
    strftime(stamp, sizeof stamp, "%b %e %T", localtime_r(&(time_t){time(NULL)}, &local));
    g_string_append_printf(text, "<%d>%s ibscope[%ld]: ", LOG_DAEMON | level, stamp, (long)getpid());
    cli_append_alert_brief(text, alert, format);
}

static enum cli_outcome send_record(void *state, struct ibs_alert *const *alerts, size_t *count,
                                    struct ibs_error *error)
{
    struct logger *logger = state;
    g_autoptr(GString) record = g_string_new(NULL);
    *count = 1;
    append_record(record, alerts[0], logger->options->format);
    if (reach(logger)) {
        cli_driver_wait(logger->options, logger->descriptor, POLLOUT, logger->options->timeout_ns);
        if (send(logger->descriptor, record->str, record->len, 0) >= 0)
            return CLI_DELIVERED;
    }
    ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot write to the socket %s: %s", logger->address.sun_path,
             g_strerror(errno));
    disconnect(logger);
    return CLI_UNREACHABLE;
}

static void close_logger(void *state)
{
    disconnect(state);
    g_free(state);
}

const struct cli_driver cli_syslog_driver = {
    .kind = "syslog", .rate = "600/min", .open = open_logger, .send = send_record, .close = close_logger};
