#include "lib/engine/locate.h"

#include "lib/base/clock.h"
#include "lib/engine/mirror_views.h"
#include "lib/engine/read_ahead.h"

enum {
    MOST_FILES_READ_AHEAD = 2, /* at a time; each takes a thread and some megabytes */
    MOST_FILES_OPEN = 256
};

/* One file. In the join it is open only from the time of its first packet on, so that a ring may have any number. */
struct reader {
    const char *paths[2];
    uint32_t file, point;
    bool has_view;
    struct ibs_view_choice view;
    int64_t first_ns;
    uint64_t frames; /* that the survey read; a file that is still growing must not give the join more */
    struct ibs_inputs *inputs;
    struct ibs_read_ahead *ahead; /* or NULL, and then `own` is used */
    struct ibs_batch own;
    const struct ibs_digest *next, *end;
    GPtrArray *flows; /* of the batch */
    struct ibs_path_flow **next_flow;
    ibs_frame_id next_frame;
    int64_t now_ns; /* of `next`, shifted */
    int64_t shift_ns, shifted_at_ns;
};

struct run {
    struct ibs_paths *paths;
    const struct ibs_locate_options *options;
    struct ibs_error *error;
    struct reader *readers;
    uint32_t count, open;
    uint64_t frames, frames_joined;
};

static bool open_reader(struct run *run, struct reader *reader)
{
    if (run->open == MOST_FILES_OPEN)
        return ibs_fail(run->error, IBS_FAULT_UNUSABLE, "more than %d files cover the same time, which is the limit",
                        MOST_FILES_OPEN);
    struct ibs_error error;
    reader->inputs = ibs_inputs_open(&(struct ibs_scan_options){reader->paths, .bpf = run->options->bpf}, &error);
    if (!reader->inputs)
        return ibs_fail(run->error, IBS_FAULT_UNUSABLE, "%s", error.message);
    reader->flows = g_ptr_array_new();
    if (run->open++ < MOST_FILES_READ_AHEAD)
        reader->ahead =
            ibs_read_ahead_new(reader->inputs, ibs_paths_digester(run->paths), MIN(2U, ibs_usual_threads()), false);
    else
        ibs_batch_init(&reader->own);
    return true;
}

static void close_reader(struct run *run, struct reader *reader)
{
    if (!reader->inputs)
        return;
    if (reader->ahead)
        g_clear_pointer(&reader->ahead, ibs_read_ahead_free);
    else
        ibs_batch_clear(&reader->own);
    g_clear_pointer(&reader->inputs, ibs_inputs_close);
    g_ptr_array_unref(reader->flows);
    run->open--;
}

static const struct ibs_batch *next_batch(const struct run *run, struct reader *reader)
{
    const struct ibs_digester *digester = ibs_paths_digester(run->paths);
    struct ibs_batch *batch = reader->ahead ? ibs_read_ahead_next(reader->ahead) : &reader->own;
    if (!reader->ahead) {
        ibs_inputs_fill(reader->inputs, batch);
        ibs_batch_digest(batch, digester);
    }
    if (reader->has_view)
        ibs_view_choice_apply(&reader->view, digester->roce_port, batch);
    return batch;
}

static void tell_progress(const struct run *run, double share)
{
    if (run->options->progress)
        run->options->progress(run->options->context, share);
}

static bool note_fault(const struct run *run, const struct ibs_error *error)
{
    if (run->error->fault)
        ibs_say(&run->options->messenger, "warning: %s", run->error->message);
    *run->error = *error;
    return error->fault != IBS_FAULT_UNUSABLE;
}

/* One file that does not open leaves the results of the others. */
static bool opens(const struct run *run, const struct reader *reader)
{
    struct ibs_error error;
    struct ibs_source *source = ibs_source_open_file(reader->paths[0], &error);
    if (source) {
        ibs_source_close(source);
        return true;
    }
    error.fault = IBS_FAULT_DAMAGED;
    note_fault(run, &error);
    return false;
}

static bool survey_file(struct run *run, struct reader *reader, uint64_t *dropped)
{
    if (!opens(run, reader))
        return true;
    if (!open_reader(run, reader))
        return false;
    const struct ibs_batch *batch;
    struct ibs_error error = {0};
    while (!error.fault && (batch = next_batch(run, reader))->outcome != IBS_FILL_END) {
        if (batch->outcome == IBS_FILL_FAILED)
            ibs_fail(&error, IBS_FAULT_DAMAGED, "%s", batch->error.message);
        if (batch->outcome != IBS_FILL_FRAMES)
            continue;
        const struct ibs_digested digested = {batch->digests, batch->mads, batch->block.frame_count};
        if (!reader->frames)
            reader->first_ns = batch->block.frames[0].time_ns;
        if (ibs_survey_feed(run->paths, ibs_frame_id_of(reader->file, batch->first), batch->block.frames, &digested,
                            &error))
            reader->frames += digested.count;
        tell_progress(run, (reader->file + batch->progress) / run->count / 2);
    }
    *dropped += batch->drops_known ? batch->drops : 0;
    run->frames += reader->frames;
    close_reader(run, reader);
    return !error.fault || note_fault(run, &error);
}

static bool survey(struct run *run)
{
    for (struct reader *reader = run->readers, *end = reader + run->count; reader < end;) {
        uint32_t point = reader->point;
        uint64_t dropped = 0;
        ibs_survey_begin(run->paths, point, run->options->bpf != NULL);
        for (; reader < end && reader->point == point; reader++)
            if (!survey_file(run, reader, &dropped))
                return false;
        ibs_survey_end(run->paths, dropped);
    }
    return true;
}

IBS_INLINE void set_time(const struct run *run, struct reader *reader, int64_t time_ns)
{
    time_ns = MIN(time_ns, IBS_CLOCK_LATEST_NS);
    if (G_UNLIKELY(ABS(time_ns - reader->shifted_at_ns) > IBS_SHIFT_HOLDS_NS)) {
        reader->shift_ns = ibs_paths_shift_ns(run->paths, reader->point, time_ns);
        reader->shifted_at_ns = time_ns;
    }
    reader->now_ns = CLAMP(time_ns - reader->shift_ns, 0, IBS_CLOCK_LATEST_NS);
}

static bool refill(struct run *run, struct reader *reader)
{
    const struct ibs_batch *batch = reader->frames ? next_batch(run, reader) : NULL;
    if (!batch || batch->outcome != IBS_FILL_FRAMES)
        return false;
    size_t count = MIN(batch->block.frame_count, reader->frames);
    reader->frames -= count;
    g_ptr_array_set_size(reader->flows, (int)count + IBS_FLOWS_AHEAD);
    reader->next_flow = (struct ibs_path_flow **)reader->flows->pdata;
    ibs_paths_find_flows(run->paths, batch->digests, count, reader->next_flow);
    reader->next = batch->digests;
    reader->end = batch->digests + count;
    reader->next_frame = ibs_frame_id_of(reader->file, batch->first);
    run->frames_joined += count;
    tell_progress(run, 0.5 + (double)run->frames_joined / (double)run->frames / 2);
    return true;
}

/* On to the next RDMA packet. False at the file's end. */
IBS_INLINE bool advance(struct run *run, struct reader *reader)
{
    for (;; reader->next++, reader->next_flow++, reader->next_frame++) {
        if (G_UNLIKELY(reader->next == reader->end) && !refill(run, reader))
            return false;
        if (G_LIKELY(*reader->next_flow))
            break;
    }
    set_time(run, reader, reader->next->time_ns);
    return true;
}

/* Restores a heap, the earliest on top, in which only the reader at `at` may be too late for its place. */
IBS_INLINE void sift_down(struct reader **heap, size_t count, size_t at)
{
    struct reader *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->now_ns < heap[child]->now_ns;
        if (heap[child]->now_ns >= moved->now_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static bool join(struct run *run)
{
    g_autofree struct reader **heap = g_new(struct reader *, run->count);
    size_t count = run->count;
    for (size_t i = count; i-- > 0;) {
        heap[i] = &run->readers[i];
        heap[i]->shifted_at_ns = -2 * IBS_SHIFT_HOLDS_NS;
        set_time(run, heap[i], heap[i]->first_ns);
        sift_down(heap, count, i);
    }
    while (count) {
        struct reader *reader = heap[0];
        if (G_LIKELY(reader->inputs))
            ibs_join_feed(run->paths, reader->point, reader->next_frame++, reader->next++, reader->next_flow++,
                          reader->now_ns);
        else if (reader->frames && !open_reader(run, reader))
            return false;
        if (!advance(run, reader)) {
            close_reader(run, reader);
            heap[0] = heap[--count];
        }
        sift_down(heap, count, 0);
    }
    return true;
}

static bool add_points(struct run *run)
{
    const struct ibs_locate_options *options = run->options;
    uint32_t points = 0;
    for (uint32_t first = 0, file = 0; file < run->count; first = file, points++) {
        if (points == IBS_MOST_POINTS)
            return ibs_fail(run->error, IBS_FAULT_UNUSABLE, "more than %d points, which is the limit", IBS_MOST_POINTS);
        for (; file < run->count && g_str_equal(options->names[file], options->names[first]); file++) {
            const char *path = options->files[file];
            if (g_str_equal(path, "-") || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                                           !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
                return ibs_fail(run->error, IBS_FAULT_UNUSABLE,
                                "%s is no plain file, and each capture is read twice: save it first", path);
            const char *view = options->views[file];
            run->readers[file] = (struct reader){{path}, file, points, .has_view = *view != '\0'};
            if (*view && !ibs_view_choice_parse(view, &run->readers[file].view))
                return ibs_fail(run->error, IBS_FAULT_UNUSABLE,
                                "'%s' names no mirror: after @ come the switch's address, an ERSPAN session, and "
                                "ingress or egress, any of them, between commas",
                                view);
        }
        ibs_paths_add_point(run->paths, options->names[first], file - first);
        for (uint32_t other = 0; other < first; other++)
            if (g_str_equal(options->files[other], options->files[first]))
                ibs_paths_share_files(run->paths, points, run->readers[other].point);
    }
    return points > 1 || ibs_fail(run->error, IBS_FAULT_UNUSABLE,
                                  "give captures from two points or more; for one point, use 'ibscope stats'");
}

static bool share_packets(const struct run *run)
{
    if (ibs_join_begin(run->paths))
        return true;
    struct ibs_error error;
    ibs_fail(&error, IBS_FAULT_UNUSABLE,
             "the captures have nothing in common: no RDMA packet from one host "
             "to another is in two of them. They must show the same "
             "traffic at the same time, with the same addresses");
    return note_fault(run, &error);
}

const struct ibs_located *ibs_locate(struct ibs_paths *paths, const struct ibs_locate_options *options,
                                     struct ibs_error *error)
{
    struct run run = {paths, options, error, .count = g_strv_length((char **)options->files)};
    *error = (struct ibs_error){0};
    if (run.count > IBS_MAX_FILES) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "more than %d files, which is the limit", IBS_MAX_FILES);
        return NULL;
    }
    run.readers = g_new0(struct reader, run.count);
    bool is_done = add_points(&run) && survey(&run) && share_packets(&run) && join(&run);
    for (uint32_t i = 0; i < run.count; i++)
        close_reader(&run, &run.readers[i]);
    g_free(run.readers);
    const struct ibs_located *located = is_done ? ibs_join_end(paths) : NULL;
    for (guint i = 0; located && i < located->points->len; i++) {
        const struct ibs_capture_point *point = located->points->pdata[i];
        if (!point->is_linked)
            ibs_say(&options->messenger, "warning: %s has no packet in common with another point", point->name);
        if (point->at_odds_with)
            ibs_say(
                &options->messenger,
                "warning: no steady clock fits the times at %s and %s: one was stepped, or the files are of two runs "
                "with the same QPs and PSNs, and then the results mean nothing",
                point->at_odds_with->name, point->name);
    }
    return located;
}
