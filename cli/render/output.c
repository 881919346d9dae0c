/* The process's standard output and standard error. */
#include "cli/render/output.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DRAIN_SIZE = 64 * 1024,
    USUAL_WIDTH = 80,
    LONGEST_WAIT_US = G_USEC_PER_SEC
};

static GString *buffer;
static int write_errno;
static bool progress_shown;
static pthread_mutex_t saying = PTHREAD_MUTEX_INITIALIZER; /* guards `patience` */
static struct {
    unsigned percent; /* 0: no limit */
    int64_t left_us, counted_us;
    uint64_t unsaid;
} patience;

GString *cli_output(void)
{
    if (!buffer)
        buffer = g_string_sized_new((size_t)2 * DRAIN_SIZE);
    return buffer;
}

static int write_all(const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static void write_out(GString *text)
{
    if (text->len > 0 && write_errno == 0) {
        if (cli_output_is_terminal())
            cli_show_progress(NULL);
        write_errno = write_all(text->str, text->len);
        if (write_errno != 0 && write_errno != EPIPE)
            cli_say("cannot write the output: %s", g_strerror(write_errno));
    }
    g_string_truncate(text, 0);
}

bool cli_output_flush(void)
{
    write_out(cli_output());
    return write_errno == 0;
}

void cli_output_write(GString *text)
{
    write_out(cli_output());
    write_out(text);
}

bool cli_output_drain(void)
{
    return cli_output()->len < DRAIN_SIZE ? write_errno == 0 : cli_output_flush();
}

enum cli_status cli_output_finish(void)
{
    return cli_output_flush() || write_errno == EPIPE ? CLI_DONE : CLI_FAILED;
}

bool cli_output_is_terminal(void)
{
    static int terminal = -1;
    if (terminal < 0)
        terminal = isatty(STDOUT_FILENO);
    return terminal;
}

size_t cli_output_width(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static bool understands_escapes(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

const char *cli_style(enum cli_style style)
{
    static const char *const sequences[] = {
        [CLI_PLAIN] = "\033[0m",   [CLI_BOLD] = "\033[1m",   [CLI_DIM] = "\033[2m",   [CLI_RED] = "\033[31m",
        [CLI_YELLOW] = "\033[33m", [CLI_GREEN] = "\033[32m", [CLI_CYAN] = "\033[36m",
    };
    static int colour = -1;
    if (colour < 0) {
        const char *refusal = g_getenv("NO_COLOR");
        colour = understands_escapes(STDOUT_FILENO) && !(refusal && *refusal);
    }
    return colour ? sequences[style] : "";
}

enum cli_style cli_severity_style(enum ibs_severity severity)
{
    static const enum cli_style styles[] = {
        [IBS_INFO] = CLI_CYAN, [IBS_WARNING] = CLI_YELLOW, [IBS_ERROR] = CLI_RED, [IBS_CRITICAL] = CLI_RED};
    return styles[severity];
}

void cli_append_styled(GString *text, enum cli_style style, const char *string)
{
    ibs_append(text, cli_style(style));
    ibs_append(text, string);
    ibs_append(text, cli_style(CLI_PLAIN));
}

void cli_limit_waiting_to_say(unsigned percent)
{
    pthread_mutex_lock(&saying);
    patience.percent = percent;
    patience.left_us = LONGEST_WAIT_US;
    pthread_mutex_unlock(&saying);
}

static bool has_room_for_message(void)
{
    if (!patience.percent)
        return true;
    int64_t start_us = g_get_monotonic_time();
    patience.left_us =
        MIN(patience.left_us + (start_us - patience.counted_us) * patience.percent / 100, LONGEST_WAIT_US);
    patience.counted_us = start_us;
    struct pollfd errors = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&errors, 1, 0) != 0)
        return true;
    bool has_room = poll(&errors, 1, (int)MAX(patience.left_us / 1000, 0)) > 0;
    patience.left_us -= g_get_monotonic_time() - start_us;
    return has_room;
}

static void write_message(GString *line)
{
    if (!has_room_for_message()) {
        patience.unsaid++;
        return;
    }
    if (patience.unsaid) {
        g_autoptr(GString) gap = g_string_new("ibscope: standard error was too slow, and missed ");
        ibs_append_count(gap, patience.unsaid, "message");
        g_string_prepend(line, g_string_append_c(gap, '\n')->str);
    }
    patience.unsaid = 0;
    cli_show_progress(NULL);
    fputs(line->str, stderr);
}

G_GNUC_PRINTF(1, 0) static void say(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) line = g_string_new("ibscope: ");
    ibs_append_escaped(line, message, strlen(message));
    ibs_append_char(line, '\n');
    pthread_mutex_lock(&saying);
    write_message(line);
    pthread_mutex_unlock(&saying);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

static void pass_on(G_GNUC_UNUSED void *context, const char *message)
{
    cli_say("%s", message);
}

const struct ibs_messenger cli_messenger = {.say = pass_on};

enum cli_status cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

void cli_show_progress(const char *line)
{
    if (line ? understands_escapes(STDERR_FILENO) : progress_shown) {
        fprintf(stderr, "\r%s\033[K", line ? line : "");
        progress_shown = line != NULL;
    }
}
