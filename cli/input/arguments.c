/* The command line of a reading command: its shared options, and the files that it names. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input/state.h"
#include "cli/render/output.h"

void cli_input_free(struct cli_input *input)
{
    if (input->scan)
        ibs_scan_close(input->scan);
    cli_selection_free(input->selection);
    cli_live_options_clear(&input->live);
    g_strfreev(input->names);
    g_free(input->bpf);
    g_free(input->typed_fail_on);
    g_free(input);
}

static bool parse(struct cli_input *input, const struct cli_reading_command *command, int argc, char **argv,
                  enum cli_status *status)
{
    const GOptionEntry reading[] = {
        {"fail-on", 0, 0, G_OPTION_ARG_STRING, &input->typed_fail_on,
         "Exit with 1 at this severity or above: info, warning, error or critical", "SEVERITY"},
        {"filter", 'f', 0, G_OPTION_ARG_STRING, &input->bpf, "Drop what this BPF filter rejects, before the analysis",
         "BPF"},
        {"verify-crc", 0, 0, G_OPTION_ARG_NONE, &input->verify_crc, "Check each ICRC and VCRC", NULL},
        {0},
    };
    g_autofree GOptionEntry *live = cli_live_option_entries(&input->live);
    const struct cli_option_group groups[] = {
        {"Reading:", command->offers_fail_on ? reading : reading + 1},
        {"Live capture:", live},
        {"Selecting (narrows what is shown, not what is analysed):", cli_selection_options(input->selection)},
        {0},
    };
    return cli_parse_options(&command->usage, groups, argc, argv, &input->names, status);
}

static bool check(struct cli_input *input, const struct cli_reading_command *command)
{
    if (input->typed_fail_on && !ibs_severity_parse(input->typed_fail_on, &input->fail_on))
        cli_say("--fail-on takes info, warning, error or critical, not '%s'", input->typed_fail_on);
    else if (input->names[0] && input->is_live)
        cli_say("read either files or a port: leave out '%s', or -i and -d", input->names[0]);
    else if (!input->names[0] && !input->is_live && !command->has_other_sources)
        cli_say("no input: name a capture file, - for standard input, or a port with -i or -d; see 'ibscope %s --help'",
                input->command);
    else if (g_strv_contains((const char *const *)input->names, "-") && isatty(STDIN_FILENO))
        cli_say("standard input is a terminal: pipe a capture into it, or name a file");
    else
        return cli_selection_compile(input->selection);
    return false;
}

static void name_the_port(struct cli_input *input)
{
    if (!input->is_live)
        return;
    const char *name = input->live.device ? input->live.device : input->live.interface;
    g_strfreev(input->names);
    input->names = g_new0(char *, 2);
    input->names[0] = g_strdup(name ? name : "the first RDMA device");
}

struct cli_input *cli_input_new(const struct cli_reading_command *command, int argc, char **argv,
                                enum cli_status *status)
{
    struct cli_input *input = g_new0(struct cli_input, 1);
    input->command = argv[0];
    input->watches = command->watches;
    input->selection = cli_selection_new();
    cli_progress_init(&input->progress, command->prints_while_reading);
    if (parse(input, command, argc, argv, status)) {
        input->is_live = cli_live_requested(&input->live) || (command->defaults_to_first_device && !input->names[0]);
        if (check(input, command)) {
            input->selective = !cli_selection_is_empty(input->selection);
            name_the_port(input);
            return input;
        }
        *status = CLI_FAILED;
    }
    cli_input_free(input);
    return NULL;
}

bool cli_input_is_given(const struct cli_input *input)
{
    return input->names[0] != NULL;
}

bool cli_input_is_live(const struct cli_input *input)
{
    return input->is_live;
}

void cli_input_be_silent(struct cli_input *input)
{
    input->progress.wanted = false;
}

void cli_input_tune_live(struct cli_input *input, uint32_t snap_length, size_t buffer_size)
{
    input->snap_length = snap_length;
    input->buffer_size = buffer_size;
}

const struct cli_live_options *cli_input_live(const struct cli_input *input)
{
    return &input->live;
}

const char *const *cli_input_names(const struct cli_input *input)
{
    return (const char *const *)input->names;
}

const char *const *cli_input_files(const struct cli_input *input)
{
    return input->names[0] && input->names[1] ? cli_input_names(input) : NULL;
}

static bool find_file(const char *path, int standard, struct stat *file)
{
    return (g_str_equal(path, "-") ? fstat(standard, file) : stat(path, file)) == 0;
}

bool cli_input_allows_output(const struct cli_input *input, const char *path)
{
    struct stat output;
    struct stat other;
    if (input->is_live || !find_file(path, STDOUT_FILENO, &output) || !S_ISREG(output.st_mode))
        return true;
    for (char **name = input->names; *name; name++) {
        if (find_file(*name, STDIN_FILENO, &other) && other.st_dev == output.st_dev && other.st_ino == output.st_ino) {
            cli_say("the output would overwrite the input %s: choose another name", *name);
            return false;
        }
    }
    return true;
}

bool cli_input_reads_a_pipe(const struct cli_input *input)
{
    struct stat file;
    for (char **name = input->names; *name; name++)
        if (find_file(*name, STDIN_FILENO, &file) && !S_ISREG(file.st_mode))
            return true;
    return false;
}
