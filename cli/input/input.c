/* The command line of a reading command, and the loop over its scan. */
#include "cli/input/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/input/progress.h"
#include "cli/input/selection.h"
#include "cli/input/signals.h"
#include "cli/render/output.h"

#define IDLE_NS (INT64_C(600) * 1000 * 1000 * 1000)
#define SILENCE_US (INT64_C(3) * G_USEC_PER_SEC)
/* The kernel and the reading thread may still hold packets that came before a signal. */
#define LINGER_US (INT64_C(5000) * IBS_LIVE_DELAY_MS)

struct cli_input {
    const char *command;
    bool watches;
    char **names;
    char *bpf;
    char *typed_fail_on;
    gboolean verify_crc;
    struct cli_live_options live;
    bool is_live;
    uint32_t snap_length;
    size_t buffer_size;
    struct cli_selection *selection;
    bool selective;

    enum ibs_severity fail_on;
    bool fail_on_reached;

    struct ibs_scan *scan;
    struct cli_progress progress;
    int64_t hint_due_us; /* when a port without RDMA traffic deserves a word; 0: never */
    int64_t stop_due_us; /* 0 until a signal comes */
    int64_t signal_ns;
    uint64_t frames_at_pause;
    bool started, ended, interrupted, open_failed;
};

static void free_input(struct cli_input *input)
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
    free_input(input);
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

static bool reads_a_pipe(const struct cli_input *input)
{
    struct stat file;
    for (char **name = input->names; *name; name++)
        if (find_file(*name, STDIN_FILENO, &file) && !S_ISREG(file.st_mode))
            return true;
    return false;
}

static void warn(G_GNUC_UNUSED void *context, const char *message)
{
    cli_say("warning: %s", message);
}

static bool open_port(struct cli_input *input, struct ibs_scan_options *options, struct ibs_error *error)
{
    options->paths = NULL;
    options->live = cli_live_open(&input->live, input->snap_length, input->buffer_size, error);
    input->hint_due_us = g_get_monotonic_time() + SILENCE_US;
    return options->live != NULL;
}

bool cli_input_open(struct cli_input *input, const struct ibs_analysis_options *analysis)
{
    struct ibs_scan_options options = {.paths = cli_input_names(input), .bpf = input->bpf, .warn = warn};
    if (analysis)
        options.analysis = *analysis;
    options.analysis.verify_crc |= input->verify_crc != FALSE;
    options.analysis.filtered = input->bpf != NULL;
    bool live = input->is_live;
    if (!options.analysis.idle_ns && (live || (input->watches && reads_a_pipe(input))))
        options.analysis.idle_ns = IDLE_NS;

    struct ibs_error error;
    if (live ? open_port(input, &options, &error) : cli_drop_privileges(input->live.user, &error))
        input->scan = ibs_scan_open(&options, &error);
    input->open_failed = !input->scan;
    if (input->open_failed) {
        cli_say("%s", error.message);
        return false;
    }
    cli_selection_attach(input->selection, &options, cli_input_names(input));
    cli_catch_stop_signals();
    return true;
}

struct ibs_scan *cli_input_scan(const struct cli_input *input)
{
    return input->scan;
}

struct ibs_analysis *cli_input_analysis(const struct cli_input *input)
{
    return ibs_scan_analysis(input->scan);
}

static enum ibs_scan_step end(struct cli_input *input)
{
    input->ended = true;
    cli_show_progress(NULL);
    return IBS_SCAN_END;
}

void cli_input_stop(struct cli_input *input)
{
    if (!input->ended)
        ibs_scan_stop(input->scan);
    end(input);
}

static void explain_silence(struct cli_input *input)
{
    if (!input->hint_due_us || g_get_monotonic_time() < input->hint_due_us)
        return;
    input->hint_due_us = 0;
    if (ibs_analysis_counts(cli_input_analysis(input))->contents[IBS_CONTENT_RDMA] == 0) {
        g_autofree char *hint = cli_live_silence_hint(&input->live);
        cli_say("%s", hint);
    }
}

static bool is_time_to_stop(struct cli_input *input, bool stream)
{
    if (!cli_stop_requested())
        return false;
    if (!input->stop_due_us) {
        input->stop_due_us = g_get_monotonic_time() + (stream ? LINGER_US : 0);
        input->signal_ns = g_get_real_time() * 1000;
    }
    const struct ibs_capture_counts *counts = ibs_analysis_counts(cli_input_analysis(input));
    bool in_backlog = input->is_live && counts->frames > input->frames_at_pause && counts->last_ns < input->signal_ns;
    input->frames_at_pause = counts->frames;
    return !in_backlog && g_get_monotonic_time() >= input->stop_due_us;
}

static enum ibs_scan_step take_pause(struct cli_input *input)
{
    bool stream = ibs_scan_is_stream(input->scan);
    bool output_open = stream || cli_output_is_terminal() ? cli_output_flush() : cli_output_drain();
    if (output_open && !is_time_to_stop(input, stream)) {
        explain_silence(input);
        cli_progress_update(&input->progress, input->scan);
        return IBS_SCAN_PAUSE;
    }
    /* A signal is how a stream is meant to end, but it leaves a file half read. */
    input->interrupted = output_open && !stream;
    cli_input_stop(input);
    return IBS_SCAN_END;
}

static enum ibs_scan_step after_packets(struct cli_input *input, enum ibs_scan_step step)
{
    return step == IBS_SCAN_PAUSE ? take_pause(input) : end(input);
}

enum ibs_scan_step cli_input_next(struct cli_input *input, const struct ibs_packet **packet)
{
    enum ibs_scan_step step = input->ended ? IBS_SCAN_END : ibs_scan_next(input->scan, packet);
    if (step != IBS_SCAN_PACKET)
        return after_packets(input, step);
    if (!input->started)
        cli_selection_start(input->selection, (*packet)->frame.time_ns);
    input->started = true;
    return step;
}

enum ibs_scan_step cli_input_skim(struct cli_input *input)
{
    if (!input->ended && !cli_selection_needs_packets(input->selection))
        return after_packets(input, ibs_scan_skim(input->scan));
    const struct ibs_packet *packet = NULL;
    enum ibs_scan_step step;
    while ((step = cli_input_next(input, &packet)) == IBS_SCAN_PACKET)
        if (packet->verdict.qp)
            cli_input_selects(input, packet);
    return step;
}

bool cli_input_read_all(struct cli_input *input)
{
    while (cli_input_skim(input) != IBS_SCAN_END)
        continue;
    return cli_input_has_results(input);
}

bool cli_input_has_results(const struct cli_input *input)
{
    return input->scan && ibs_scan_error(input->scan)->fault != IBS_FAULT_UNUSABLE &&
           !cli_selection_failed(input->selection);
}

bool cli_input_is_selective(const struct cli_input *input)
{
    return input->selective;
}

bool cli_input_selection_needs_packets(const struct cli_input *input)
{
    return cli_selection_needs_packets(input->selection);
}

bool cli_input_selects(struct cli_input *input, const struct ibs_packet *packet)
{
    if (!input->selective || cli_selection_matches(input->selection, packet))
        return true;
    if (cli_selection_failed(input->selection))
        cli_input_stop(input);
    return false;
}

bool cli_input_selects_row(const struct cli_input *input, const struct ibs_qp_row *row)
{
    return cli_selection_matches_row(input->selection, row);
}

void cli_input_note_severity(struct cli_input *input, enum ibs_severity severity)
{
    input->fail_on_reached |= input->typed_fail_on && severity >= input->fail_on;
}

void cli_input_note_findings(struct cli_input *input, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        cli_input_note_severity(input, ((const struct ibs_finding *)findings->pdata[i])->severity);
}

static enum cli_status report_end(const struct cli_input *input)
{
    if (input->open_failed || cli_selection_failed(input->selection))
        return CLI_FAILED;
    if (!input->ended)
        return CLI_DONE;
    const struct ibs_error *error = ibs_scan_error(input->scan);
    /* Ctrl-C ends the producer of a pipe too, perhaps in the middle of a record. */
    if (error->fault == IBS_FAULT_DAMAGED && cli_stop_requested() && ibs_scan_is_stream(input->scan)) {
        cli_say("interrupted: %s", error->message);
        return CLI_DONE;
    }
    if (error->fault != IBS_FAULT_NONE) {
        cli_say("%s", error->message);
        return error->fault == IBS_FAULT_UNUSABLE ? CLI_FAILED : CLI_INPUT_DAMAGED;
    }
    if (!input->interrupted)
        return CLI_DONE;
    cli_say("interrupted: the results cover the first %" G_GUINT64_FORMAT " frames",
            ibs_analysis_counts(cli_input_analysis(input))->frames);
    return CLI_INPUT_DAMAGED;
}

enum cli_status cli_input_close(struct cli_input *input, enum cli_status status)
{
    status = cli_worse_status(status, cli_output_finish());
    status = cli_worse_status(status, report_end(input));
    if (input->fail_on_reached)
        status = cli_worse_status(status, CLI_FAIL_ON_REACHED);
    free_input(input);
    return status;
}
