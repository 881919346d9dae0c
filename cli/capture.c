/* `ibscope capture`: records until a limit, a signal or trouble. */
#include <inttypes.h>
#include <signal.h>

#include "cli/capture/options.h"
#include "cli/render/output.h"
#include "lib/analysis/fabric/cause.h"
#include "lib/capture/trim.h"

#define NEVER INT64_MAX

enum {
    NS_PER_US = 1000
};

struct recorder {
    struct cli_capture_options options;
    struct cli_input *input;
    struct cli_ring *ring;
    uint64_t frames;      /* written */
    ibs_frame_id written; /* the latest: the samples of an sFlow datagram share one */
    bool troubled;
    bool busy; /* a frame has come since the last pause */
    /* The end by the capture's clock, and by ours for a stream that falls silent. */
    int64_t end_ns;
    int64_t end_monotonic_us;
};

static void end_within(struct recorder *recorder, int64_t span_ns)
{
    int64_t end_us = g_get_monotonic_time() + span_ns / NS_PER_US;
    recorder->end_monotonic_us = MIN(recorder->end_monotonic_us, end_us);
}

static bool awaits(const struct recorder *recorder, enum ibs_severity severity)
{
    return recorder->options.stops_on_trouble && !recorder->troubled && severity >= recorder->options.stop_on;
}

static void meet_trouble(struct recorder *recorder, enum ibs_severity severity, int64_t now_ns, const char *words)
{
    recorder->troubled = true;
    recorder->end_ns = MIN(recorder->end_ns, now_ns + recorder->options.linger_ns);
    end_within(recorder, recorder->options.linger_ns);
    cli_ring_hold(recorder->ring);
    cli_input_note_severity(recorder->input, severity);
    g_autoptr(GString) time = g_string_new(NULL);
    ibs_append_time(time, now_ns, ibs_analysis_counts(cli_input_analysis(recorder->input))->time_digits);
    cli_say("stopping at %s for this %s: %s", time->str, ibs_severity_key(severity), words);
}

static void hear(void *context, const struct ibs_event *event)
{
    struct recorder *recorder = context;
    if (event->type == IBS_ON_NOTICE)
        cli_input_note_severity(recorder->input, event->severity);
    if (!awaits(recorder, event->severity))
        return;
    g_autoptr(GString) words = g_string_new(event->type == IBS_ON_NOTICE ? "trap" : event->kind);
    ibs_append(words, ": ");
    if (event->type == IBS_ON_NOTICE) {
        /* Not the details, which may hold an M_Key. */
        ibs_append_notice_source(words, &event->notice->source);
        ibs_append_notice_title(g_string_append(words, ": "), &event->notice->source);
    } else if (event->type == IBS_ON_CAUSE) {
        ibs_append_cause_place(words, event->cause.it);
        ibs_append_cause(g_string_append(words, ": "), event->cause.it);
    } else {
        ibs_append_subject(words, &event->subject);
        event->evidence->diagnosis->tell(g_string_append(words, ": "), event->evidence);
    }
    meet_trouble(recorder, event->severity, event->time_ns, words->str);
}

/* These return whether to go on. */
static bool write_packet(struct recorder *recorder, const struct ibs_packet *packet)
{
    const struct cli_capture_options *options = &recorder->options;
    struct ibs_frame kept =
        options->decap ? ibs_frame_unwrap_mirror(&packet->frame, &packet->dissection) : packet->frame;
    recorder->written = packet->id;
    if (options->snap_length)
        kept = ibs_frame_snap(&kept, (uint32_t)options->snap_length);
    return cli_ring_add(recorder->ring, &kept) && ++recorder->frames != options->max_frames &&
           (!options->max_bytes || cli_ring_bytes(recorder->ring) < options->max_bytes);
}

static bool take_packet(struct recorder *recorder, const struct ibs_packet *packet)
{
    const struct ibs_frame *frame = &packet->frame;
    recorder->busy = true;
    if (frame->link_type == IBS_LINK_NO_PACKET || packet->id == recorder->written)
        return true;
    if (recorder->options.max_ns && recorder->end_ns == NEVER)
        recorder->end_ns = frame->time_ns + recorder->options.max_ns;
    if (frame->time_ns > recorder->end_ns)
        return false;
    bool selected = !cli_input_is_selective(recorder->input) || cli_input_selects(recorder->input, packet);
    return !selected || write_packet(recorder, packet);
}

static bool take_pause(struct recorder *recorder)
{
    /* A busy port may have packets from before the end still waiting in the kernel. */
    bool may_lag = recorder->busy && cli_input_is_live(recorder->input);
    recorder->busy = false;
    return !ibs_scan_is_stream(cli_input_scan(recorder->input)) ||
           (cli_ring_flush(recorder->ring) && (may_lag || g_get_monotonic_time() < recorder->end_monotonic_us));
}

static bool open_input(struct recorder *recorder)
{
    const struct cli_capture_options *options = &recorder->options;
    /* Cutting in the kernel is cheaper, but leaves too little for these to look at. */
    bool reads_deep = options->stops_on_trouble || options->decap || cli_input_is_selective(recorder->input);
    cli_input_tune_live(recorder->input, reads_deep ? 0 : (uint32_t)options->snap_length, options->buffer_size);
    if (options->silent)
        cli_input_be_silent(recorder->input);
    static const unsigned wanted = 1U << IBS_ON_NOTICE | 1U << IBS_ON_FINDING | 1U << IBS_ON_CAUSE;
    return cli_input_open(recorder->input,
                          &(struct ibs_analysis_options){.listener = {hear, NULL, recorder, .wanted = &wanted}});
}

static void announce(const struct recorder *recorder)
{
    g_autoptr(GString) files = g_string_new(NULL);
    cli_ring_append_files(recorder->ring, files);
    cli_say("recording%s; Ctrl-C stops", files->str);
}

static void report(const struct recorder *recorder)
{
    const struct ibs_capture_counts *counts = ibs_analysis_counts(cli_input_analysis(recorder->input));
    g_autoptr(GString) line = g_string_new("wrote ");
    ibs_append_count(line, recorder->frames, "frame");
    cli_ring_append_files(recorder->ring, line);
    if (counts->drops_known)
        g_string_append_printf(line, "; dropped by the capture: %" PRIu64, counts->dropped);
    else
        ibs_append(line, "; dropped by the capture: unknown");
    if (counts->dropped && cli_input_is_live(recorder->input))
        ibs_append(line, " (raise -b, or add --snaplen 128)");
    if (!recorder->options.silent || counts->dropped || recorder->troubled)
        cli_say("%s", line->str);
}

static void record(struct recorder *recorder)
{
    if (recorder->options.max_ns)
        end_within(recorder, recorder->options.max_ns);
    if (recorder->options.max_ns && cli_input_is_live(recorder->input))
        recorder->end_ns = g_get_real_time() * NS_PER_US + recorder->options.max_ns;
    if (!recorder->options.silent && ibs_scan_is_stream(cli_input_scan(recorder->input)))
        announce(recorder);
    const struct ibs_packet *packet = NULL;
    for (enum ibs_scan_step step; (step = cli_input_next(recorder->input, &packet)) != IBS_SCAN_END;) {
        if (recorder->troubled && !recorder->options.linger_ns)
            ibs_scan_stop(cli_input_scan(recorder->input));
        if (step == IBS_SCAN_PACKET ? take_packet(recorder, packet) : take_pause(recorder))
            continue;
        recorder->options.stops_on_trouble = false; /* what the end leaves unanswered is no reason for it */
        cli_input_stop(recorder->input);
    }
}

static enum cli_status run(struct recorder *recorder)
{
    if (!open_input(recorder))
        return CLI_FAILED;
    /* A port's file is made at once, to show now that it can be. Other input must first prove to be a capture. */
    if (!cli_input_is_live(recorder->input) || cli_ring_start(recorder->ring))
        record(recorder);
    bool usable = cli_input_has_results(recorder->input);
    if (usable)
        cli_ring_start(recorder->ring);
    if (!cli_ring_finish(recorder->ring))
        return cli_fail("%s", cli_ring_error(recorder->ring));
    if (usable) {
        g_autoptr(GPtrArray) findings = ibs_analysis_findings(cli_input_analysis(recorder->input));
        cli_input_note_findings(recorder->input, findings);
        report(recorder);
    }
    return CLI_DONE;
}

static void stop_on_hangup(int number G_GNUC_UNUSED)
{
    (void)raise(SIGTERM);
}

static void keep_signals_from_cutting_the_file(void)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    if (signal(SIGHUP, stop_on_hangup) == SIG_IGN)
        (void)signal(SIGHUP, SIG_IGN); /* under nohup */
}

enum cli_status cli_capture(int argc, char **argv)
{
    struct recorder recorder = {.end_ns = NEVER, .end_monotonic_us = NEVER};
    enum cli_status status = CLI_DONE;
    recorder.input = cli_capture_parse(argc, argv, &recorder.options, &status);
    if (recorder.input) {
        keep_signals_from_cutting_the_file();
        recorder.ring = cli_ring_new(&recorder.options.ring, cli_input_is_live(recorder.input));
        status = run(&recorder);
        status = cli_input_close(recorder.input, status);
        cli_ring_free(recorder.ring);
    }
    g_free(recorder.options.path);
    return status;
}
