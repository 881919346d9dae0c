/* The command line of a reading command: its shared options, and the files that it names. */
#include <unistd.h>

#include "cli/input/state.h"
#include "cli/render/output.h"

void cli_input_free(struct cli_input *input)
{
    if (input->scan)
        ibs_scan_close(input->scan);
    cli_selection_free(input->selection);
    cli_live_options_clear(&input->live);
    g_array_unref(input->sources);
    g_strfreev(input->names);
    g_ptr_array_unref(input->also_read);
    g_free(input->bpf);
    g_free(input->typed_fail_on);
    g_free(input);
}

/* Several filters must all hold. NULL for none. */
static char *join_filters(char **filters)
{
    if (!filters || !filters[1])
        return g_strdup(filters ? filters[0] : NULL);
    g_autofree char *joined = g_strjoinv(") and (", filters);
    return g_strconcat("(", joined, ")", NULL);
}

static bool parse(struct cli_input *input, const struct cli_reading_command *command, int argc, char **argv,
                  enum cli_status *status)
{
    g_auto(GStrv) filters = NULL;
    g_autofree char *threads = NULL;
    g_autofree char *roce_port = NULL;
    gboolean tcpdump_read = FALSE;
    const GOptionEntry reading[] = {
        {"fail-on", 0, 0, G_OPTION_ARG_STRING, &input->typed_fail_on,
         "Exit with 1 at this severity or above: info, warning, error or critical", "SEVERITY"},
        {"filter", 'f', 0, G_OPTION_ARG_STRING_ARRAY, &filters,
         "Drop what this BPF filter rejects, before the analysis", "BPF"},
        {"verify-crc", 0, 0, G_OPTION_ARG_NONE, &input->verify_crc, "Check each ICRC and VCRC", NULL},
        {"threads", 0, 0, G_OPTION_ARG_STRING, &threads, "Read files on N threads (default: the cores, up to 8)", "N"},
        CLI_ROCE_PORT_OPTION(&roce_port),
        {"read-file", 'r', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &tcpdump_read, NULL, NULL},
        {0},
    };
    const GOptionEntry writing[] = {
        {"force", 0, 0, G_OPTION_ARG_NONE, &input->force, "Write over a capture that is in the output's place", NULL},
        {0},
    };
    g_autofree GOptionEntry *live = cli_live_option_entries(&input->live);
    const struct cli_option_group groups[] = {
        {"Reading:", command->offers_fail_on ? reading : reading + 1},
        {"Live capture:", live},
        {"Selecting (narrows what is shown, not what is analysed):", cli_selection_options(input->selection)},
        {command->writes_files ? "Writing:" : NULL, writing},
        {0},
    };
    if (!cli_parse_options(&command->usage, groups, argc, argv, &input->names, status))
        return false;
    input->bpf = join_filters(filters);
    if (!cli_parse_roce_port(roce_port, &input->roce_port)) {
        *status = CLI_FAILED;
        return false;
    }
    if (tcpdump_read)
        *status = cli_fail("files are named without -r, as in 'ibscope %s job.pcap'", input->command);
    else if (threads && !g_ascii_string_to_unsigned(threads, 10, 1, IBS_MOST_THREADS, &input->threads, NULL))
        *status = cli_fail("--threads takes a number from 1 to %d, not '%s'", IBS_MOST_THREADS, threads);
    else
        return true;
    return false;
}

static bool check_names(char **names)
{
    bool reads_stdin = false;
    for (; *names; names++) {
        bool is_stdin = g_str_equal(*names, "-");
        if (is_stdin && reads_stdin) {
            cli_say("standard input can be read only once: give - once");
            return false;
        }
        if (is_stdin && isatty(STDIN_FILENO)) {
            cli_say("standard input is a terminal: pipe a capture into it, or name a file");
            return false;
        }
        if (!is_stdin && access(*names, F_OK) != 0 &&
            g_regex_match_simple("^(udp|tcp|ip6?|ether|vlan|host|net|port|src|dst|not)( |$)", *names, G_REGEX_RAW, 0)) {
            cli_say("there is no file '%s': a BPF filter goes after -f, in quotes", *names);
            return false;
        }
        reads_stdin |= is_stdin;
    }
    return true;
}

static void explain_no_input(const struct cli_input *input, const char *last_word)
{
    if (last_word && g_file_test(last_word, G_FILE_TEST_IS_REGULAR))
        cli_say("no input: '%s' was taken as an option's value, so name a capture after it; see 'ibscope %s --help'",
                last_word, input->command);
    else
        cli_say("no input: name a capture file, - for standard input, or a port with -i or -d; see 'ibscope %s --help'",
                input->command);
}

static bool check(struct cli_input *input, const struct cli_reading_command *command, const char *last_word)
{
    if (input->typed_fail_on && !ibs_severity_parse(input->typed_fail_on, &input->fail_on))
        cli_say("--fail-on takes info, warning, error or critical, not '%s'", input->typed_fail_on);
    else if (input->names[0] && input->is_live)
        cli_say("read either files or a port: leave out '%s', or -i and -d", input->names[0]);
    else if (!input->names[0] && !input->is_live && !command->has_other_sources)
        explain_no_input(input, last_word);
    else
        return check_names(input->names) && cli_input_allows_output(input, "-") &&
               cli_selection_compile(input->selection);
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
    input->tells_drops = command->prints_while_reading;
    input->reads_logs = command->reads_logs;
    input->moves_files_aside = command->moves_files_aside;
    input->also_read = g_ptr_array_new_with_free_func(g_free);
    input->sources = g_array_new(FALSE, FALSE, sizeof(struct ibs_event_source));
    input->selection = cli_selection_new();
    cli_progress_init(&input->progress, command->prints_while_reading);
    if (parse(input, command, argc, argv, status)) {
        input->is_live = cli_live_requested(&input->live) || (command->defaults_to_first_device && !input->names[0]);
        if (check(input, command, argc > 1 ? argv[argc - 1] : NULL)) {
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

void cli_input_add_source(struct cli_input *input, const struct ibs_source_type *type, const void *options)
{
    g_array_append_vals(input->sources, &(struct ibs_event_source){type, options}, 1);
}

void cli_input_follow(struct cli_input *input, bool queries_ports)
{
    input->follows = true;
    input->queries_ports = queries_ports;
    cli_input_be_silent(input);
}

const struct cli_live_options *cli_input_port(const struct cli_input *input)
{
    return &input->live;
}

void cli_input_claim_port(struct cli_input *input)
{
    if (input->is_live)
        g_clear_pointer(&input->names[0], g_free);
    input->is_live = false;
}

const char *const *cli_input_names(const struct cli_input *input)
{
    return (const char *const *)input->names;
}

const char *const *cli_input_files(const struct cli_input *input)
{
    return input->names[0] && input->names[1] ? cli_input_names(input) : NULL;
}
