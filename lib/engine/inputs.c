#include "lib/engine/inputs.h"

#include "lib/base/memory.h"
#include "lib/capture/bpf.h"
#include "lib/capture/text_input.h"
#include "lib/capture/unpacker.h"

enum {
    YOUNG_LOG_SIZE = 4096
};

struct input {
    const char *path;
    struct ibs_source *source; /* a file is open only while it is read, so that any number can be given */
    uint64_t size;
};

struct ibs_inputs {
    struct input *list;
    uint32_t count, current;
    uint64_t frames_in_current;
    struct ibs_source *forecast_source; /* left, but open until the next fill, since a preload may still read it */
    struct ibs_unpacker *unpacker;      /* or NULL */
    struct ibs_bpf *bpf;
    bool have_stream, reads_logs, follows;
    bool had_capture; /* among the inputs that were left */
    uint64_t total_size, size_done;
    uint64_t drops_done;
    bool drops_known;
};

void ibs_batch_init(struct ibs_batch *batch)
{
    *batch = (struct ibs_batch){0};
    ibs_block_init(&batch->block, IBS_BLOCK_SIZE);
}

void ibs_batch_clear(struct ibs_batch *batch)
{
    ibs_block_clear(&batch->block);
    ibs_source_close(batch->log);
    g_free(batch->filtered);
    ibs_partition_clear(&batch->partition);
    ibs_free_aligned(batch->digests);
    ibs_free_aligned(batch->mads);
}

void ibs_batch_digest(struct ibs_batch *batch, const struct ibs_digester *digester)
{
    const struct ibs_frame *frames = batch->block.frames;
    size_t count = batch->outcome == IBS_FILL_FRAMES ? batch->block.frame_count : 0;
    if (!batch->filtered) {
        ibs_digest_frames(digester, frames, count, batch->digests, batch->mads);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (batch->filtered[i])
            batch->digests[i] = (struct ibs_digest){.time_ns = frames[i].time_ns, .flags = IBS_DIGEST_FILTERED};
        else
            ibs_digest_frame(digester, &frames[i], &batch->digests[i], &batch->mads[i]);
    }
}

static bool try_input(struct ibs_inputs *inputs, struct input *input, struct ibs_error *error)
{
    if (!input->source)
        input->source = ibs_source_open_file(input->path, error);
    if (!input->source)
        return false;
    uint64_t done;
    if (ibs_source_is_stream(input->source) || !ibs_source_progress(input->source, &done, &input->size))
        inputs->have_stream = true;
    else if (input != inputs->list && strcmp(input->path, "-") != 0)
        g_clear_pointer(&input->source, ibs_source_close);
    inputs->total_size += input->size;
    return true;
}

static bool prepare(struct ibs_inputs *inputs, const struct ibs_scan_options *options, struct ibs_error *error)
{
    if (inputs->count > IBS_MAX_FILES)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "more than %d files, which is the limit", IBS_MAX_FILES);
    if (options->bpf) {
        inputs->bpf = ibs_bpf_new(options->bpf, error);
        if (!inputs->bpf)
            return false;
    }
    /* An input that does not open is tried again, and told of, in its turn. */
    bool any_opens = inputs->count == 0;
    struct ibs_error cause;
    for (uint32_t i = 0; i < inputs->count; i++) {
        inputs->list[i].path = options->live ? "" : options->paths[i];
        any_opens |= try_input(inputs, &inputs->list[i], &cause);
    }
    if (!any_opens)
        *error = cause;
    return any_opens;
}

struct ibs_inputs *ibs_inputs_open(const struct ibs_scan_options *options, struct ibs_error *error)
{
    struct ibs_inputs *inputs = g_new0(struct ibs_inputs, 1);
    inputs->count = options->live ? 1 : g_strv_length((char **)options->paths);
    inputs->list = g_new0(struct input, inputs->count + 1);
    inputs->list[0].source = options->live;
    inputs->reads_logs = options->reads_logs;
    inputs->have_stream = inputs->follows = options->follows;
    if (!prepare(inputs, options, error))
        g_clear_pointer(&inputs, ibs_inputs_close);
    return inputs;
}

void ibs_inputs_close(struct ibs_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++)
        g_clear_pointer(&inputs->list[i].source, ibs_source_close);
    ibs_source_close(inputs->forecast_source);
    g_clear_pointer(&inputs->unpacker, ibs_unpacker_free);
    g_clear_pointer(&inputs->bpf, ibs_bpf_free);
    g_free(inputs->list);
    g_free(inputs);
}

bool ibs_inputs_have_stream(const struct ibs_inputs *inputs)
{
    return inputs->have_stream;
}

void ibs_inputs_allow_unpacking(struct ibs_inputs *inputs, const char *const *paths, unsigned files_ahead)
{
    if (files_ahead && inputs->count > 1)
        inputs->unpacker = ibs_unpacker_new(paths, files_ahead);
}

bool ibs_inputs_unpack(struct ibs_inputs *inputs)
{
    return inputs->unpacker && ibs_unpacker_step(inputs->unpacker);
}

bool ibs_inputs_drops(struct ibs_inputs *inputs, uint64_t *drops)
{
    struct ibs_source *source = inputs->list[inputs->current].source;
    uint64_t current = 0;
    bool known = source && ibs_source_drops(source, &current);
    *drops = inputs->drops_done + (known ? current : 0);
    return known || inputs->drops_known;
}

static void leave_input(struct ibs_inputs *inputs)
{
    struct input *input = &inputs->list[inputs->current];
    inputs->drops_known = ibs_inputs_drops(inputs, &inputs->drops_done);
    if (!inputs->forecast_source && !inputs->have_stream)
        inputs->forecast_source = g_steal_pointer(&input->source);
    g_clear_pointer(&input->source, ibs_source_close);
    inputs->size_done += input->size;
    inputs->frames_in_current = 0;
    inputs->current++;
    struct ibs_source *unpacked = inputs->unpacker && inputs->current < inputs->count
                                      ? ibs_unpacker_take(inputs->unpacker, inputs->current)
                                      : NULL;
    if (unpacked)
        inputs->list[inputs->current].source = unpacked;
}

static bool filter(struct ibs_inputs *inputs, struct ibs_batch *batch)
{
    for (size_t i = 0; i < batch->block.frame_count; i++) {
        enum ibs_bpf_result result = ibs_bpf_match(inputs->bpf, &batch->block.frames[i], &batch->error);
        if (result == IBS_BPF_FAILED)
            return false;
        batch->filtered[i] = result == IBS_BPF_DROP;
    }
    return true;
}

/* A log that was just rotated may have no stamp yet. */
static bool is_log(const struct ibs_inputs *inputs, const struct input *input)
{
    enum ibs_text_kind kind = ibs_source_text(input->source).kind;
    bool is_followed = inputs->follows && inputs->current + 1 == inputs->count && !ibs_source_is_stream(input->source);
    return kind == IBS_OPENSM_LOG || (kind == IBS_TOPOLOGY_FILE && !is_followed) ||
           (kind == IBS_OTHER_TEXT && is_followed && input->size < YOUNG_LOG_SIZE);
}

/* An unusable input only damages the whole, unless it is the last and no other was a capture. */
static enum ibs_fill read_block(struct ibs_inputs *inputs, struct input *input, struct ibs_batch *batch)
{
    if (!input->source)
        input->source = ibs_source_open_file(input->path, &batch->error);
    enum ibs_fill outcome =
        input->source ? ibs_source_fill(input->source, &batch->block, IBS_QUIET_MS, &batch->error) : IBS_FILL_FAILED;
    if (outcome == IBS_FILL_FRAMES || outcome == IBS_FILL_QUIET)
        return outcome;
    if (inputs->reads_logs && input->source && is_log(inputs, input)) {
        batch->log = g_steal_pointer(&input->source);
        batch->first = ibs_frame_id_of(inputs->current, 1);
    }
    if (outcome == IBS_FILL_END || batch->log || batch->error.fault != IBS_FAULT_UNUSABLE)
        inputs->had_capture = true;
    else if (inputs->had_capture || inputs->current + 1 < inputs->count)
        batch->error.fault = IBS_FAULT_DAMAGED;
    return outcome;
}

static enum ibs_fill fill_from(struct ibs_inputs *inputs, struct input *input, struct ibs_batch *batch)
{
    enum ibs_fill outcome = read_block(inputs, input, batch);
    if (outcome != IBS_FILL_FRAMES)
        return outcome;

    if (batch->block.frame_count > batch->capacity) {
        batch->capacity = batch->block.frame_count * 2;
        ibs_free_aligned(batch->digests);
        batch->digests = ibs_allocate_aligned(batch->capacity, sizeof *batch->digests, IBS_CACHE_LINE);
        ibs_free_aligned(batch->mads);
        batch->mads = ibs_allocate_aligned(batch->capacity, sizeof *batch->mads, IBS_CACHE_LINE);
        batch->filtered = inputs->bpf ? g_renew(bool, batch->filtered, batch->capacity) : NULL;
    }
    batch->first = ibs_frame_id_of(inputs->current, inputs->frames_in_current + 1);
    inputs->frames_in_current += batch->block.frame_count;
    uint64_t done;
    uint64_t size;
    if (inputs->total_size && ibs_source_progress(input->source, &done, &size))
        batch->progress = MIN((double)(inputs->size_done + done) / (double)inputs->total_size, 1.0);
    return !inputs->bpf || filter(inputs, batch) ? IBS_FILL_FRAMES : IBS_FILL_FAILED;
}

void ibs_inputs_fill(struct ibs_inputs *inputs, struct ibs_batch *batch)
{
    g_clear_pointer(&inputs->forecast_source, ibs_source_close);
    batch->outcome = IBS_FILL_END;
    while (batch->outcome == IBS_FILL_END && inputs->current < inputs->count) {
        batch->outcome = fill_from(inputs, &inputs->list[inputs->current], batch);
        if (batch->outcome == IBS_FILL_END || batch->outcome == IBS_FILL_FAILED)
            leave_input(inputs);
    }
    batch->drops_known = ibs_inputs_drops(inputs, &batch->drops);
    const struct ibs_source *next = inputs->list[inputs->current].source;
    batch->block.preloaded.source = NULL;
    batch->next = next ? ibs_source_forecast(next) : (struct ibs_forecast){0};
}
