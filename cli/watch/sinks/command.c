/* The sink "command": a program, run for each alert with its JSON on standard input. No shell takes part. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/watch/sinks/driver.h"
#include "lib/alert/alert_record.h"

enum {
    EXIT_CHECK_US = 2000
};

struct command {
    const struct cli_driver_options *options;
    char **words;
};

static void *open_command(struct cli_driver_options *options, struct ibs_error *error)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(options->target, NULL, &words, NULL)) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "the command is empty, or a quote in it is not closed");
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "'%s' is no program that can be run: check its path and mode", words[0]);
        return NULL;
    }
    return g_memdup2(&(struct command){options, g_steal_pointer(&words)}, sizeof(struct command));
}

/* In a group of its own it is spared a Ctrl-C, and can be ended together with what it started. */
static void enter_own_group(G_GNUC_UNUSED void *unused)
{
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
}

/* Its output goes to standard error, to stay out of the alerts on standard output. */
static bool start(const struct command *command, const GString *input, GPid *child, struct ibs_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot make a pipe: %s", g_strerror(errno));
    g_autoptr(GError) cause = NULL;
    bool filled =
        fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0 && write(ends[1], input->str, input->len) == (ssize_t)input->len;
    close(ends[1]);
    bool started =
        filled && g_spawn_async_with_fds(NULL, command->words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                         enter_own_group, NULL, child, ends[0], STDERR_FILENO, STDERR_FILENO, &cause);
    close(ends[0]);
    return started || ibs_fail(error, IBS_FAULT_UNUSABLE, "%s", cause ? cause->message : "cannot fill a pipe");
}

static bool await(const struct command *command, GPid child, struct ibs_error *error)
{
    int64_t deadline_us = g_get_monotonic_time() + command->options->timeout_ns / 1000;
    const char *name = command->words[0];
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (atomic_load(&command->options->cancelled) || g_get_monotonic_time() >= deadline_us) {
            kill(-child, SIGKILL);
            waitpid(child, &status, 0);
            return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s took too long, and was ended", name);
        }
        g_usleep(EXIT_CHECK_US);
    }
    if (WIFSIGNALED(status))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "%s was ended by signal %d", name, WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "%s exited with status %d", name, WEXITSTATUS(status));
}

static enum cli_outcome run(void *state, struct ibs_alert *const *alerts, size_t *count, struct ibs_error *error)
{
    const struct command *command = state;
    g_autoptr(GString) input = g_string_new(NULL);
    GPid child = 0;
    *count = 1;
    ibs_append_alert_json(input, alerts[0], command->options->format);
    ibs_append_char(input, '\n');
    if (!start(command, input, &child, error))
        return CLI_UNREACHABLE;
    return await(command, child, error) ? CLI_DELIVERED : CLI_SEND_FAILED;
}

static void close_command(void *state)
{
    g_strfreev(((struct command *)state)->words);
    g_free(state);
}

const struct cli_driver cli_command_driver = {.kind = "command",
                                              .needs = "/usr/local/bin/page-someone",
                                              .rate = "60/min",
                                              .open = open_command,
                                              .send = run,
                                              .close = close_command};
