#include "lib/engine/log_input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "lib/capture/name.h"
#include "lib/capture/wait.h"

enum {
    BLOCK_SIZE = 64 << 10
};

void ibs_log_input_start(struct ibs_log_input *input, struct ibs_source *source, const char *path, bool follow,
                         struct ibs_analysis *analysis)
{
    struct ibs_text_input text = ibs_source_text(source);
    bool is_pipe = ibs_source_is_stream(source);
    struct stat file;
    if (!input->log)
        input->log = ibs_opensm_log_new(analysis, &input->options);
    input->path = path;
    input->written_s = !is_pipe && fstat(text.fd, &file) == 0 ? file.st_mtime : 0;
    follow &= !is_pipe && !text.is_compressed;
    input->is_endless = follow || is_pipe;
    input->has_caught_up = false;
    input->text =
        follow ? ibs_stream_following(fcntl(text.fd, F_DUPFD_CLOEXEC, 0), path) : ibs_source_into_text(source);
    if (follow)
        ibs_source_close(source);
}

enum ibs_read ibs_log_input_read(struct ibs_log_input *input, int timeout_ms, struct ibs_error *error)
{
    g_autofree uint8_t *bytes = g_malloc(BLOCK_SIZE);
    size_t size = BLOCK_SIZE;
    struct ibs_error cause;
    int64_t deadline = ibs_deadline_after(timeout_ms);
    enum ibs_read result = input->text->read(input->text, bytes, &size, deadline, &cause);
    if (result == IBS_READ_QUIET && input->is_endless) {
        ibs_wait_readable(-1, deadline);
        input->has_caught_up = true;
        ibs_opensm_log_let_time_pass(input->log, ibs_log_input_now_ns(input));
    } else if (result == IBS_READ_BYTES) {
        int64_t before_ns = ibs_opensm_log_time_ns(input->log);
        bool is_fresh = input->has_caught_up || !input->written_s;
        if (!ibs_opensm_log_feed(input->log, bytes, size,
                                 is_fresh ? g_get_real_time() / G_USEC_PER_SEC : input->written_s, &cause))
            result = IBS_READ_FAILED;
        if (ibs_opensm_log_time_ns(input->log) != before_ns)
            input->arrival_us = g_get_monotonic_time();
    }
    if (result == IBS_READ_FAILED) {
        g_autofree char *name = ibs_shown_name(input->path);
        ibs_fail(error, IBS_FAULT_DAMAGED, "%s: %s", name, cause.message);
    }
    return result;
}

int64_t ibs_log_input_now_ns(const struct ibs_log_input *input)
{
    int64_t time_ns = ibs_opensm_log_time_ns(input->log);
    return time_ns && input->has_caught_up ? time_ns + (g_get_monotonic_time() - input->arrival_us) * 1000 : time_ns;
}

void ibs_log_input_end(struct ibs_log_input *input, const struct ibs_messenger *messenger)
{
    if (!input->text)
        return;
    input->text->close(input->text);
    input->text = NULL;
    uint64_t skipped = ibs_opensm_log_end_file(input->log);
    g_autofree char *name = ibs_shown_name(input->path);
    if (skipped)
        ibs_say(messenger, "%s: skipped %" G_GUINT64_FORMAT " unknown line%s", name, skipped, skipped == 1 ? "" : "s");
}

void ibs_log_input_clear(struct ibs_log_input *input)
{
    if (input->text)
        input->text->close(input->text);
    ibs_opensm_log_free(input->log);
}
