/* Chooses the subcommand. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "cli/commands.h"

static const struct command {
    const char *name;
    enum cli_status (*run)(int argc, char **argv);
    const char *job;
} commands[] = {
    {"stats", cli_stats, "per-QP statistics, a management summary, and what is wrong"},
    {"locate", cli_locate, "which hop loses or delays packets, from captures at several points"},
    {"dump", cli_dump, "a line per packet, or every field"},
    {"watch", cli_watch, "alerts on traps, notices and findings"},
    {"fabric", cli_fabric, "nodes, links and routes, from a captured sweep"},
    {"explain", cli_explain, "what a failed job's NCCL or UCX errors mean, and which host it is"},
    {"report", cli_report, "all of it as one HTML file"},
    {"capture", cli_capture, "record from a port, in ibdump's manner"},
    {"devices", cli_devices, "the local RDMA devices and interfaces"},
    {"fields", cli_fields, "every field's name, type and meaning"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: ibscope COMMAND [OPTION...] [FILE...]\n\n"
          "Decodes and analyses InfiniBand and RoCE traffic.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].job);
    fputs("\nExamples:\n"
          "  ibscope stats job.pcap\n"
          "  ibscope dump --qp 0x11 job.pcap\n"
          "  ibscope watch --follow /var/log/opensm.log\n\n"
          "'ibscope COMMAND --help' describes a command, and 'ibscope --version' prints the version.\n",
          out);
}

static enum cli_status flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return CLI_DONE;
    perror("ibscope: cannot write the output");
    return CLI_FAILED;
}

/* Else the next file opened would take a closed one's number, and messages would be written into a capture. Each is
 * opened the wrong way round, so that using it still fails. */
static void occupy_closed_standard_files(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_strcmp0(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

int main(int argc, char **argv)
{
    occupy_closed_standard_files();
    if (argc < 2) {
        print_usage(stderr);
        return CLI_FAILED;
    }
    const char *word = argv[1];
    const struct command *command = find_command(word);
    if (command)
        return (int)command->run(argc - 1, argv + 1);

    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        command = find_command(argv[2]);
        if (command)
            return (int)command->run(2, (char *[]){argv[2], (char *)"--help", NULL});
        print_usage(stdout);
        return (int)flush_output();
    }
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        puts("ibscope " IBSCOPE_VERSION);
        return (int)flush_output();
    }
    g_autofree char *shown = g_strescape(word, NULL);
    if (g_file_test(word, G_FILE_TEST_IS_REGULAR))
        fprintf(stderr, "ibscope: a command comes before the file: try 'ibscope stats %s'\n", shown);
    else if (word[0] == '-')
        fprintf(stderr, "ibscope: a command comes before '%s': 'ibscope --help' lists them\n", shown);
    else
        fprintf(stderr, "ibscope: there is no command '%s': 'ibscope --help' lists them\n", shown);
    return CLI_FAILED;
}
