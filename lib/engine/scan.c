#include "lib/engine/scan.h"

#include "lib/capture/text_input.h"
#include "lib/engine/fabric_files.h"
#include "lib/engine/held_briefs.h"
#include "lib/engine/held_packets.h"
#include "lib/engine/log_input.h"
#include "lib/engine/shards.h"

enum {
    FEWEST_SHARDS = 3 /* of two threads, one is busy enough with reading for the other */
};

struct ibs_scan {
    struct ibs_scan_options options;
    struct ibs_analysis *analysis;
    struct ibs_inputs *inputs;
    struct ibs_read_ahead *ahead; /* from the first read on */
    struct ibs_shards *shards;    /* or NULL */
    struct ibs_batch *batch;
    size_t at; /* the batch's next frame */
    struct ibs_packet packet;
    struct ibs_held_packets *held;
    struct ibs_held_briefs held_briefs;
    struct ibs_log_input log;
    struct ibs_error error;
    bool ended, is_in_datagram;
    double progress;
    int64_t now_ns;
    int64_t batch_time_ns, batch_arrival_us; /* a stream's clock runs on from the last frame's time, since it came */
};

static bool has_capture(const struct ibs_scan_options *options)
{
    return options->live || options->paths[0];
}

struct ibs_scan *ibs_scan_open(const struct ibs_scan_options *options, struct ibs_error *error)
{
    struct ibs_inputs *inputs = ibs_inputs_open(options, error);
    if (!inputs) {
        ibs_event_sources_close(options->sources);
        return NULL;
    }
    struct ibs_scan *scan = g_new0(struct ibs_scan, 1);
    scan->options = *options;
    scan->options.analysis.filtered |= options->bpf != NULL;
    scan->options.analysis.without_capture = !has_capture(options);
    scan->inputs = inputs;
    scan->log.options.notices_only = options->queries_ports;
    scan->held = ibs_held_new(options->questions, ibs_inputs_have_stream(inputs));
    scan->options.analysis.reviser = ibs_held_reviser(scan->held);
    scan->analysis = ibs_analysis_new(&scan->options.analysis);
    return scan;
}

void ibs_scan_close(struct ibs_scan *scan)
{
    if (!scan)
        return;
    g_clear_pointer(&scan->shards, ibs_shards_free);
    g_clear_pointer(&scan->ahead, ibs_read_ahead_free);
    ibs_inputs_close(scan->inputs);
    ibs_log_input_clear(&scan->log);
    ibs_event_sources_close(scan->options.sources);
    ibs_analysis_free(scan->analysis);
    ibs_held_free(scan->held);
    ibs_held_briefs_clear(&scan->held_briefs);
    g_free(scan);
}

/* The files after a damaged one are still read. The last fault is the scan's, and earlier ones are told as they give
 * way to it. */
static void note_fault(struct ibs_scan *scan, const struct ibs_error *error)
{
    if (scan->error.fault)
        ibs_say(&scan->options.messenger, "warning: %s", scan->error.message);
    scan->error = *error;
}

/* False once all have ended. */
static bool step_sources(struct ibs_scan *scan, int longest_ms)
{
    struct ibs_error error = {0};
    bool goes_on =
        scan->options.sources && ibs_event_sources_step(scan->options.sources, scan->analysis, longest_ms, &error);
    if (error.fault)
        note_fault(scan, &error);
    return goes_on;
}

void ibs_scan_stop(struct ibs_scan *scan)
{
    if (scan->ended)
        return;
    scan->ended = true;
    scan->is_in_datagram = false;
    scan->batch = NULL;
    ibs_log_input_end(&scan->log, &scan->options.messenger);
    if (scan->options.sources)
        ibs_event_sources_leave(scan->options.sources);
    while (step_sources(scan, IBS_QUIET_MS))
        continue;
    uint64_t drops;
    if (ibs_scan_is_stream(scan) && ibs_inputs_drops(scan->inputs, &drops))
        ibs_analysis_set_drops(scan->analysis, drops);
    ibs_analysis_finish(scan->analysis);
    ibs_held_briefs_release(&scan->held_briefs, true);
}

static enum ibs_scan_step fail(struct ibs_scan *scan, const struct ibs_error *error)
{
    note_fault(scan, error);
    ibs_scan_stop(scan);
    return IBS_SCAN_END;
}

static enum ibs_scan_step fail_at_limit(struct ibs_scan *scan, const struct ibs_error *limit)
{
    struct ibs_error error;
    ibs_fail(&error, limit->fault, "stopped after %" G_GUINT64_FORMAT " frames: %s",
             ibs_analysis_counts(scan->analysis)->frames, limit->message);
    return fail(scan, &error);
}

static void warn_of_overlap(const struct ibs_scan *scan, const struct ibs_batch *batch)
{
    uint32_t file = ibs_frame_file(batch->first);
    const struct ibs_capture_counts *counts = ibs_analysis_counts(scan->analysis);
    if (!file || ibs_frame_number(batch->first) != 1 || !counts->frames ||
        batch->block.frames[0].time_ns >= counts->last_ns)
        return;
    ibs_say(&scan->options.messenger,
            "warning: %s starts before the files in front of it end, so their times overlap: if they are from "
            "several points, use 'ibscope locate'; else interleave them with mergecap, or give pipes in time order",
            scan->options.paths[file]);
}

static void let_time_pass(struct ibs_scan *scan)
{
    if (!scan->batch_arrival_us)
        return;
    scan->now_ns = scan->batch_time_ns + (g_get_monotonic_time() - scan->batch_arrival_us) * 1000;
    ibs_analysis_tick(scan->analysis, scan->now_ns);
    ibs_held_briefs_release(&scan->held_briefs, false);
}

static enum ibs_scan_step follow_sources_alone(struct ibs_scan *scan, int longest_ms)
{
    if (!step_sources(scan, longest_ms)) {
        ibs_scan_stop(scan);
        return IBS_SCAN_END;
    }
    scan->now_ns = ibs_event_sources_time_ns(scan->options.sources);
    ibs_analysis_tick(scan->analysis, scan->now_ns);
    return IBS_SCAN_PAUSE;
}

/* The sources wait until the log has come to the present. From then on their clock holds. */
static enum ibs_scan_step read_log(struct ibs_scan *scan)
{
    struct ibs_log_input *log = &scan->log;
    struct ibs_error error;
    log->options.keeps_clock = scan->options.sources && log->has_caught_up;
    enum ibs_read result = ibs_log_input_read(log, log->options.keeps_clock ? 0 : IBS_QUIET_MS, &error);
    if (result == IBS_READ_FAILED)
        note_fault(scan, &error);
    if (result == IBS_READ_FAILED || result == IBS_READ_END) {
        ibs_log_input_end(log, &scan->options.messenger);
        return IBS_SCAN_PAUSE;
    }
    if (log->options.keeps_clock)
        return follow_sources_alone(scan, result == IBS_READ_QUIET ? IBS_QUIET_MS : 0);
    scan->now_ns = ibs_log_input_now_ns(log);
    if (result == IBS_READ_QUIET && scan->now_ns)
        ibs_analysis_tick(scan->analysis, scan->now_ns);
    return IBS_SCAN_PAUSE;
}

static enum ibs_scan_step start_log(struct ibs_scan *scan, struct ibs_batch *batch)
{
    const char *const *path = &scan->options.paths[ibs_frame_file(batch->first)];
    struct ibs_error error;
    if (ibs_source_text(batch->log).kind == IBS_TOPOLOGY_FILE)
        return ibs_take_topology_input(scan->analysis, g_steal_pointer(&batch->log), *path, &error)
                   ? IBS_SCAN_PAUSE
                   : fail(scan, &error);
    ibs_log_input_start(&scan->log, g_steal_pointer(&batch->log), *path, scan->options.follows && !path[1],
                        scan->analysis);
    return IBS_SCAN_PAUSE;
}

/* A stream is read on the caller's thread, and never ahead, so that stopping loses nothing. */
unsigned ibs_scan_threads(const struct ibs_scan *scan)
{
    if (ibs_scan_is_stream(scan))
        return 1;
    return scan->options.threads ? scan->options.threads : ibs_usual_threads();
}

static void start_reading(struct ibs_scan *scan, bool by_blocks)
{
    unsigned threads = ibs_scan_threads(scan);
    bool take_shards = by_blocks && threads >= FEWEST_SHARDS && !scan->options.sources;
    ibs_inputs_allow_unpacking(scan->inputs, scan->options.paths, threads - 1);
    scan->ahead = ibs_read_ahead_new(scan->inputs, ibs_analysis_digester(scan->analysis), threads, take_shards);
    if (take_shards)
        scan->shards = ibs_shards_new(scan->analysis, scan->ahead, threads);
}

/* IBS_SCAN_PACKET where `scan->batch` has frames. */
static enum ibs_scan_step next_batch(struct ibs_scan *scan, bool by_blocks)
{
    if (scan->ended)
        return IBS_SCAN_END;
    if (!has_capture(&scan->options))
        return follow_sources_alone(scan, IBS_QUIET_MS);
    if (scan->log.text)
        return read_log(scan);
    if (scan->ahead && !scan->options.follows)
        step_sources(scan, 0);
    if (!scan->ahead)
        start_reading(scan, by_blocks);
    struct ibs_batch *batch = ibs_read_ahead_next(scan->ahead);
    if (batch->log)
        return start_log(scan, batch);
    if (batch->drops_known)
        ibs_analysis_set_drops(scan->analysis, batch->drops);

    switch (batch->outcome) {
    case IBS_FILL_FRAMES:
        warn_of_overlap(scan, batch);
        scan->batch = batch;
        scan->at = 0;
        scan->progress = batch->progress;
        scan->batch_time_ns = batch->block.frames[batch->block.frame_count - 1].time_ns;
        return IBS_SCAN_PACKET;
    case IBS_FILL_QUIET:
        let_time_pass(scan);
        return IBS_SCAN_PAUSE;
    case IBS_FILL_FAILED:
        if (batch->error.fault == IBS_FAULT_UNUSABLE)
            return fail(scan, &batch->error);
        note_fault(scan, &batch->error);
        return IBS_SCAN_PAUSE;
    default:
        ibs_scan_stop(scan);
        return IBS_SCAN_END;
    }
}

static enum ibs_scan_step end_batch(struct ibs_scan *scan)
{
    scan->batch = NULL;
    scan->now_ns = scan->batch_time_ns;
    scan->batch_arrival_us = ibs_scan_is_stream(scan) ? g_get_monotonic_time() : 0;
    return IBS_SCAN_PAUSE;
}

static struct ibs_digested rest_of_batch(const struct ibs_scan *scan)
{
    const struct ibs_batch *batch = scan->batch;
    return ibs_digested_from(&(struct ibs_digested){batch->digests, batch->mads, batch->block.frame_count}, scan->at);
}

/* IBS_SCAN_PAUSE where the sFlow datagram in hand has no more. */
G_GNUC_NO_INLINE static enum ibs_scan_step next_sample(struct ibs_scan *scan)
{
    struct ibs_error error;
    scan->is_in_datagram = ibs_analysis_feed_sample(scan->analysis, &scan->packet, &error);
    if (error.fault)
        return fail_at_limit(scan, &error);
    return scan->is_in_datagram ? IBS_SCAN_PACKET : IBS_SCAN_PAUSE;
}

IBS_INLINE enum ibs_scan_step analyse_next(struct ibs_scan *scan)
{
    if (G_UNLIKELY(scan->is_in_datagram) && next_sample(scan) == IBS_SCAN_PACKET)
        return IBS_SCAN_PACKET;
    enum ibs_scan_step step = scan->batch ? IBS_SCAN_PACKET : next_batch(scan, false);
    if (step != IBS_SCAN_PACKET)
        return step;
    const struct ibs_batch *batch = scan->batch;
    while (scan->at < batch->block.frame_count && batch->digests[scan->at].flags & IBS_DIGEST_FILTERED)
        scan->at++;
    if (scan->at == batch->block.frame_count)
        return end_batch(scan);

    struct ibs_digested next = rest_of_batch(scan);
    ibs_expect_frames(batch->block.frames + scan->at, next.count);
    scan->packet.id = batch->first + scan->at;
    scan->packet.frame = batch->block.frames[scan->at++];
    scan->now_ns = scan->packet.frame.time_ns;
    struct ibs_error error;
    if (!ibs_analysis_feed_digested(scan->analysis, &scan->packet, &next, &error))
        return fail_at_limit(scan, &error);
    if (G_UNLIKELY(scan->packet.dissection.content == IBS_CONTENT_SFLOW) && next_sample(scan) == IBS_SCAN_END)
        return IBS_SCAN_END;
    return IBS_SCAN_PACKET;
}

enum ibs_scan_step ibs_scan_next(struct ibs_scan *scan, const struct ibs_packet **packet)
{
    if (!scan->options.questions) {
        *packet = &scan->packet;
        return analyse_next(scan);
    }
    while (!(*packet = ibs_held_release(scan->held, scan->analysis, scan->ended))) {
        if (scan->ended)
            return IBS_SCAN_END;
        enum ibs_scan_step step = analyse_next(scan);
        if (step == IBS_SCAN_PAUSE)
            return step;
        if (step == IBS_SCAN_PACKET && !ibs_held_take(scan->held, &scan->packet)) {
            *packet = &scan->packet;
            break;
        }
    }
    return IBS_SCAN_PACKET;
}

static bool feed_rest_of_batch(struct ibs_scan *scan, struct ibs_error *error)
{
    struct ibs_batch *batch = scan->batch;
    if (scan->shards)
        return ibs_shards_feed(scan->shards, batch, scan->at, error);
    struct ibs_digested rest = rest_of_batch(scan);
    return ibs_analysis_feed_block(scan->analysis, batch->first + scan->at, batch->block.frames + scan->at, &rest,
                                   error);
}

enum ibs_scan_step ibs_scan_next_block(struct ibs_scan *scan)
{
    while (scan->is_in_datagram)
        next_sample(scan);
    enum ibs_scan_step step;
    do {
        step = scan->batch ? IBS_SCAN_PACKET : next_batch(scan, true);
        if (step != IBS_SCAN_PACKET)
            return step;
        struct ibs_error error;
        if (!feed_rest_of_batch(scan, &error))
            return fail_at_limit(scan, &error);
        step = end_batch(scan);
    } while (scan->shards && ibs_shards_are_ahead(scan->shards));
    return step;
}

void ibs_scan_give_briefs(struct ibs_scan *scan, struct ibs_brief_taker taker)
{
    struct ibs_held_briefs *held = &scan->held_briefs;
    held->taker = taker;
    ibs_analysis_give_briefs(scan->analysis, ibs_held_briefs_taker(held), ibs_held_briefs_reviser(held));
}

const struct ibs_error *ibs_scan_error(const struct ibs_scan *scan)
{
    return &scan->error;
}

struct ibs_analysis *ibs_scan_analysis(const struct ibs_scan *scan)
{
    return scan->analysis;
}

const struct ibs_event_sources *ibs_scan_sources(const struct ibs_scan *scan)
{
    return scan->options.sources;
}

int64_t ibs_scan_now_ns(const struct ibs_scan *scan)
{
    return ibs_held_oldest_ns(scan->held, ibs_held_briefs_oldest_ns(&scan->held_briefs, scan->now_ns));
}

bool ibs_scan_is_stream(const struct ibs_scan *scan)
{
    return ibs_inputs_have_stream(scan->inputs) || !has_capture(&scan->options);
}

bool ibs_scan_is_catching_up(const struct ibs_scan *scan)
{
    return scan->options.follows && !scan->log.has_caught_up;
}

bool ibs_scan_progress(const struct ibs_scan *scan, double *fraction)
{
    *fraction = scan->progress;
    return !ibs_scan_is_stream(scan);
}
