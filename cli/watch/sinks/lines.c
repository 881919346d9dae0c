/* The sinks "text" and "json": a line an alert, on standard output or at the end of a file. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/render/output.h"
#include "cli/watch/alert_line.h"
#include "cli/watch/sinks/driver.h"
#include "lib/alert/alert_record.h"

struct lines {
    const struct cli_driver_options *options;
    int descriptor;
    bool json, styled;
    bool torn; /* a write stopped inside a line */
    size_t chunk_size;
    GString *text;
};

static struct lines *open_lines(struct cli_driver_options *options, bool json, struct ibs_error *error)
{
    const char *path = options->target;
    int descriptor = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666) : STDOUT_FILENO;
    if (descriptor < 0) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot write to %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct stat status;
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    struct lines *lines = g_new(struct lines, 1);
    /* A pipe that has any room takes PIPE_BUF bytes whole, and without blocking. */
    *lines = (struct lines){.options = options,
                            .descriptor = descriptor,
                            .json = json,
                            .styled = !path && *cli_style(CLI_PLAIN),
                            .chunk_size = regular ? SIZE_MAX : PIPE_BUF,
                            .text = g_string_new(NULL)};
    return lines;
}

static void *open_text(struct cli_driver_options *options, struct ibs_error *error)
{
    return open_lines(options, false, error);
}

static void *open_json(struct cli_driver_options *options, struct ibs_error *error)
{
    return open_lines(options, true, error);
}

static size_t fill_chunk(struct lines *lines, struct ibs_alert *const *alerts, size_t count)
{
    GString *text = g_string_assign(lines->text, lines->torn ? "\n" : "");
    for (size_t i = 0; i < count; i++) {
        size_t start = text->len;
        if (lines->json)
            ibs_append_alert_json(text, alerts[i], lines->options->format);
        else
            cli_append_alert_line(text, alerts[i], lines->options->format, lines->styled);
        ibs_append_char(text, '\n');
        if (i > 0 && text->len > lines->chunk_size) {
            g_string_truncate(text, start);
            return i;
        }
    }
    return count;
}

/* Returns 0 or an errno, and in `*done` the bytes written. */
static int write_chunk(const struct lines *lines, size_t *done)
{
    while (*done < lines->text->len) {
        if (!cli_driver_wait(lines->options, lines->descriptor, POLLOUT, INT64_MAX))
            return EAGAIN;
        size_t size = MIN(lines->text->len - *done, lines->chunk_size);
        ssize_t written = write(lines->descriptor, lines->text->str + *done, size);
        if (written >= 0)
            *done += (size_t)written;
        else if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}

static enum cli_outcome send_lines(void *state, struct ibs_alert *const *alerts, size_t *count, struct ibs_error *error)
{
    struct lines *lines = state;
    size_t done = 0;
    *count = fill_chunk(lines, alerts, *count);
    int failure = write_chunk(lines, &done);
    size_t whole_lines = 0;
    for (size_t i = lines->torn; failure && i < done; i++)
        whole_lines += lines->text->str[i] == '\n';
    if (done > 0)
        lines->torn = lines->text->str[done - 1] != '\n';
    if (whole_lines > 0)
        *count = whole_lines;
    if (!failure || whole_lines > 0)
        return CLI_DELIVERED;

    const char *path = lines->options->target;
    ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot write %s: %s", path ? path : "the output",
             failure == EAGAIN ? "its reader takes no more" : g_strerror(failure));
    if (path || failure == EAGAIN)
        return CLI_UNREACHABLE;
    if (!lines->options->is_only_sink)
        return failure == EPIPE ? CLI_REFUSED : CLI_UNREACHABLE;
    return failure == EPIPE ? CLI_READER_GONE : CLI_OUTPUT_FAILED;
}

static void close_lines(void *state)
{
    struct lines *lines = state;
    if (lines->options->target)
        close(lines->descriptor);
    g_string_free(lines->text, TRUE);
    g_free(lines);
}

const struct cli_driver cli_text_driver = {
    .kind = "text", .rate = "none", .open = open_text, .send = send_lines, .close = close_lines};
const struct cli_driver cli_json_driver = {
    .kind = "json", .rate = "none", .open = open_json, .send = send_lines, .close = close_lines};
