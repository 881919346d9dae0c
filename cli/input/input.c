/* The loop over a reading command's scan, and its exit status. */
#include "cli/input/input.h"

#include "cli/input/signals.h"
#include "cli/input/state.h"
#include "cli/render/output.h"
#include "lib/capture/peek.h"

#define IDLE_NS (INT64_C(600) * 1000 * 1000 * 1000)
#define SILENCE_US (INT64_C(3) * G_USEC_PER_SEC)
#define BETWEEN_DROP_WARNINGS_US (INT64_C(60) * G_USEC_PER_SEC)
/* The kernel and the reading thread may still hold packets that came before a signal. */
#define LINGER_US (INT64_C(5000) * IBS_LIVE_DELAY_MS)

/* Opens what takes privileges, and gives them up. */
static bool open_ports(struct cli_input *input, struct ibs_scan_options *options, struct ibs_error *error)
{
    const GArray *sources = input->sources;
    if (sources->len &&
        !(options->sources = ibs_event_sources_open((const void *)sources->data, sources->len, &cli_messenger, error)))
        return false;
    if (!input->is_live)
        return cli_drop_privileges(input->live.user, error);
    options->paths = NULL;
    options->live = cli_live_open(&input->live, input->snap_length, input->buffer_size, error);
    input->hint_due_us = g_get_monotonic_time() + SILENCE_US;
    return options->live != NULL;
}

void cli_input_ask(struct cli_input *input, unsigned questions)
{
    input->questions |= questions;
}

void cli_input_select_events(struct cli_input *input)
{
    input->selects_events = true;
}

static void hear_if_selected(void *context, const struct ibs_event *event)
{
    struct cli_input *input = context;
    if (event->packet ? cli_input_selects(input, event->packet)
                      : event->type != IBS_ON_FINDING ||
                            cli_selection_matches_evidence(input->selection, event->evidence,
                                                           ibs_analysis_qps(cli_input_analysis(input))))
        input->listener.hear(input->listener.context, event);
}

static void pass_time_on(void *context, const struct ibs_clock *clock)
{
    const struct ibs_listener *listener = &((struct cli_input *)context)->listener;
    listener->time_passed(listener->context, clock);
}

bool cli_input_open(struct cli_input *input, const struct ibs_analysis_options *analysis)
{
    ibs_sort_by_first_time(input->names);
    struct ibs_scan_options options = {.paths = cli_input_names(input),
                                       .reads_logs = input->reads_logs,
                                       .follows = input->follows,
                                       .queries_ports = input->queries_ports,
                                       .threads = (unsigned)input->threads,
                                       .bpf = input->bpf,
                                       .messenger = cli_messenger};
    if (analysis)
        options.analysis = *analysis;
    options.analysis.verify_crc |= input->verify_crc != FALSE;
    options.analysis.roce_port = input->roce_port;
    options.analysis.filtered = input->bpf != NULL;
    options.questions = input->questions | (input->selects_events ? 0 : cli_selection_questions(input->selection));
    input->listener = options.analysis.listener;
    if (input->selects_events && input->selective)
        options.analysis.listener =
            (struct ibs_listener){hear_if_selected, pass_time_on, input, .wanted = input->listener.wanted};
    bool live = input->is_live || input->sources->len || input->follows;
    if (!options.analysis.idle_ns && (live || (input->watches && cli_input_reads_a_pipe(input))))
        options.analysis.idle_ns = IDLE_NS;

    struct ibs_error error;
    if (open_ports(input, &options, &error))
        input->scan = ibs_scan_open(&options, &error);
    else
        ibs_event_sources_close(options.sources);
    input->open_failed = !input->scan;
    if (input->open_failed) {
        cli_say("%s", error.message);
        return false;
    }
    cli_selection_attach(input->selection, cli_input_names(input));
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
    const struct ibs_capture_counts *counts = ibs_analysis_counts(cli_input_analysis(input));
    if (counts->contents[IBS_CONTENT_RDMA] || counts->contents[IBS_CONTENT_SFLOW])
        return;
    if (counts->unread_tunnel) {
        cli_say("no RDMA traffic so far; it may be inside %s, a tunnel that ibscope cannot open",
                counts->unread_tunnel);
    } else {
        g_autofree char *hint = cli_live_silence_hint(&input->live);
        cli_say("%s", hint);
    }
}

static void tell_drops(struct cli_input *input)
{
    const struct ibs_capture_counts *counts = ibs_analysis_counts(cli_input_analysis(input));
    if (!input->is_live || !input->tells_drops || counts->dropped == input->drops_told ||
        (!input->ended && g_get_monotonic_time() < input->drops_due_us))
        return;
    input->drops_told = counts->dropped;
    input->drops_due_us = g_get_monotonic_time() + BETWEEN_DROP_WARNINGS_US;
    cli_say("warning: dropped by the capture%s: %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames",
            input->ended ? "" : " so far", counts->dropped, counts->dropped + counts->frames);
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
        tell_drops(input);
        cli_progress_update(&input->progress, input->scan);
        return IBS_SCAN_PAUSE;
    }
    /* A signal is how a stream is meant to end, but it leaves a file half read. */
    input->interrupted = output_open && !stream;
    ibs_scan_stop(input->scan);
    return IBS_SCAN_PAUSE;
}

static enum ibs_scan_step after_packets(struct cli_input *input, enum ibs_scan_step step)
{
    return step == IBS_SCAN_PAUSE ? take_pause(input) : end(input);
}

static void start_selection(struct cli_input *input, const struct ibs_packet *packet)
{
    if (!input->started)
        cli_selection_start(input->selection, packet->frame.time_ns);
    input->started = true;
}

enum ibs_scan_step cli_input_next(struct cli_input *input, const struct ibs_packet **packet)
{
    if (G_UNLIKELY(input->selective) && cli_selection_failed(input->selection))
        cli_input_stop(input);
    enum ibs_scan_step step = input->ended ? IBS_SCAN_END : ibs_scan_next(input->scan, packet);
    if (step != IBS_SCAN_PACKET)
        return after_packets(input, step);
    start_selection(input, *packet);
    /* What is decided later of a QP goes by whether any of its packets was selected. */
    if (input->selects_events)
        cli_input_selects(input, *packet);
    return step;
}

enum ibs_scan_step cli_input_next_block(struct cli_input *input)
{
    if (!input->ended && !cli_selection_needs_packets(input->selection) && !(input->selects_events && input->selective))
        return after_packets(input, ibs_scan_next_block(input->scan));
    const struct ibs_packet *packet = NULL;
    enum ibs_scan_step step;
    while ((step = cli_input_next(input, &packet)) == IBS_SCAN_PACKET)
        if (packet->verdict.qp)
            cli_input_selects(input, packet);
    return step;
}

void cli_input_take_briefs(struct cli_input *input, struct ibs_brief_taker taker)
{
    if (!input->selective)
        ibs_scan_give_briefs(input->scan, taker);
}

enum ibs_scan_step cli_input_next_to_select(struct cli_input *input, const struct ibs_packet **packet)
{
    return input->selective ? cli_input_next(input, packet) : cli_input_next_block(input);
}

bool cli_input_read_all(struct cli_input *input)
{
    while (cli_input_next_block(input) != IBS_SCAN_END)
        continue;
    return cli_input_has_results(input);
}

bool cli_input_has_results(const struct cli_input *input)
{
    return input->scan && ibs_scan_error(input->scan)->fault != IBS_FAULT_UNUSABLE &&
           !cli_selection_failed(input->selection);
}

uint16_t cli_input_roce_port(const struct cli_input *input)
{
    return input->roce_port;
}

bool cli_input_needs_frames(const struct cli_input *input)
{
    return input->bpf || input->verify_crc;
}

const char *cli_input_filter(const struct cli_input *input)
{
    return input->bpf;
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
    if (!input->selective)
        return true;
    start_selection(input, packet);
    if (packet->id != input->tested_frame || packet->dissection.outer.sample != input->tested_sample)
        input->tested_matches = cli_selection_matches(input->selection, packet);
    input->tested_frame = packet->id;
    input->tested_sample = packet->dissection.outer.sample;
    return input->tested_matches;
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
    if (input->ended) {
        input->drops_told = 0; /* the final count is always told */
        tell_drops(input);
    }
    status = cli_worse_status(status, report_end(input));
    if (input->fail_on_reached)
        status = cli_worse_status(status, CLI_FAIL_ON_REACHED);
    cli_input_free(input);
    return status;
}
