#include "cli/explain/inputs.h"

#include "cli/render/output.h"
#include "lib/analysis/mad/management.h"
#include "lib/capture/name.h"
#include "lib/capture/peek.h"
#include "lib/capture/text_input.h"
#include "lib/capture/wait.h"
#include "lib/engine/scan.h"
#include "lib/logs/job_log.h"
#include "lib/logs/line_splitter.h"

enum {
    BLOCK_SIZE = 64 << 10
};

/* NULL, with a message, for anything else. */
static struct ibs_stream *open_text(const char *path, const char *name)
{
    struct ibs_error error = {0};
    struct ibs_source *source = ibs_source_open_file(path, &error);
    if (!source) {
        cli_say("%s", error.message);
        return NULL;
    }
    enum ibs_text_kind kind = ibs_source_find_text(source, &error);
    if (kind == IBS_OTHER_TEXT)
        return ibs_source_into_text(source);
    if (kind == IBS_OPENSM_LOG || error.fault == IBS_FAULT_NONE)
        cli_say("%s: only a job's log may come through a pipe; give captures and OpenSM's log as files", name);
    else
        cli_say("%s (and it is no log in UTF-8 either)", error.message);
    ibs_source_close(source);
    return NULL;
}

/* CLI_FAILED where it is no log. */
static enum cli_status read_log(struct ibs_job_log *log, struct ibs_job *job, const char *path)
{
    g_autofree char *name = ibs_shown_name(path);
    struct ibs_stream *text = open_text(path, name);
    if (!text)
        return CLI_FAILED;
    g_autofree uint8_t *bytes = g_malloc(BLOCK_SIZE);
    struct ibs_error error;
    enum ibs_read result = IBS_READ_QUIET;
    ibs_job_log_begin_file(log, job, path);
    while (result != IBS_READ_END && result != IBS_READ_FAILED) {
        size_t size = BLOCK_SIZE;
        result = text->read(text, bytes, &size, ibs_deadline_after(-1), &error);
        ibs_job_log_feed(log, bytes, result == IBS_READ_BYTES ? size : 0);
    }
    text->close(text);
    uint64_t too_long = ibs_job_log_end_file(log);
    if (too_long)
        cli_say("%s: skipped %" G_GUINT64_FORMAT " line%s of more than %d bytes", name, too_long,
                too_long == 1 ? "" : "s", IBS_MAX_LOG_LINE);
    if (result == IBS_READ_FAILED)
        cli_say("%s: %s", name, error.message);
    return result == IBS_READ_FAILED ? CLI_INPUT_DAMAGED : CLI_DONE;
}

static enum cli_status read_recording(const struct cli_job_inputs *inputs, struct cli_job_recording *recording,
                                      bool is_log)
{
    struct ibs_job *job = inputs->job;
    g_ptr_array_add(recording->files, NULL);
    ibs_sort_by_first_time((char **)recording->files->pdata);
    const char *const *files = (const char *const *)recording->files->pdata;
    g_autoptr(GArray) notes = g_array_new(FALSE, TRUE, sizeof(struct ibs_job_qp_note));
    struct ibs_scan_options options = {
        .paths = files,
        .reads_logs = is_log,
        .analysis = {.roce_port = inputs->roce_port, .listener = ibs_job_listener(notes)},
        .messenger = cli_messenger};
    struct ibs_error error;
    struct ibs_scan *scan = ibs_scan_open(&options, &error);
    if (scan) {
        while (ibs_scan_next_block(scan) != IBS_SCAN_END)
            continue;
        error = *ibs_scan_error(scan);
        const struct ibs_analysis *analysis = ibs_scan_analysis(scan);
        ibs_job_take_fabric(job, ibs_management_fabric(ibs_analysis_management(analysis)));
        ibs_job_take_qps(job, ibs_analysis_qps(analysis), notes, files);
        recording->findings = is_log ? NULL : ibs_analysis_findings(analysis);
        ibs_scan_close(scan);
    }
    if (error.fault != IBS_FAULT_NONE)
        cli_say("%s", error.message);
    return error.fault != IBS_FAULT_NONE ? CLI_INPUT_DAMAGED : CLI_DONE;
}

static void free_recording(void *data)
{
    struct cli_job_recording *recording = data;
    g_ptr_array_unref(recording->files);
    g_clear_pointer(&recording->findings, g_ptr_array_unref);
    g_free(recording);
}

/* Takes the key over. */
static void add_file(struct cli_job_inputs *inputs, GHashTable *by_key, char *key, char *path)
{
    struct cli_job_recording *recording = g_hash_table_lookup(by_key, key);
    if (!recording) {
        recording = g_memdup2(&(struct cli_job_recording){.files = g_ptr_array_new()}, sizeof *recording);
        g_ptr_array_add(inputs->recordings, recording);
    }
    g_hash_table_insert(by_key, key, recording);
    g_ptr_array_add(recording->files, path);
}

enum cli_status cli_job_inputs_read(struct cli_job_inputs *inputs, char **names, uint16_t roce_port)
{
    *inputs =
        (struct cli_job_inputs){ibs_job_new(), .recordings = g_ptr_array_new_with_free_func(free_recording), roce_port};
    /* Each host's capture has its own clock and so its own analysis, which the files of a ring share. */
    g_autoptr(GRegex) ring_number = g_regex_new("-\\d{8}(?=(\\.\\w+)*$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct ibs_job_log *log = ibs_job_log_new();
    enum cli_status status = CLI_DONE;
    bool has_log = false;
    for (char **name = names; *name; name++) {
        struct ibs_peek peek = ibs_peek_at(*name);
        inputs->has_captures |= peek.is_capture;
        if (peek.is_capture || peek.is_log) {
            add_file(inputs, by_key,
                     peek.is_log ? g_strdup("") : g_regex_replace_literal(ring_number, *name, -1, 0, "", 0, NULL),
                     *name);
            continue;
        }
        enum cli_status of_log = read_log(log, inputs->job, *name);
        has_log |= of_log != CLI_FAILED;
        status = of_log == CLI_DONE ? status : CLI_INPUT_DAMAGED;
    }
    ibs_job_log_free(log);
    if (!has_log)
        return status == CLI_DONE ? cli_fail("none of these files is a job's log: add what the job printed")
                                  : CLI_FAILED;

    ibs_job_end_logs(inputs->job);
    /* OpenSM's log comes first, since it names the hosts of LIDs. */
    struct cli_job_recording *logs = g_hash_table_lookup(by_key, "");
    if (logs)
        status = cli_worse_status(status, read_recording(inputs, logs, true));
    for (guint i = 0; i < inputs->recordings->len; i++)
        if (inputs->recordings->pdata[i] != logs)
            status = cli_worse_status(status, read_recording(inputs, inputs->recordings->pdata[i], false));
    ibs_job_finish(inputs->job);
    if (!inputs->job->is_cut_short)
        return status;
    cli_say("the logs hold more than %d errors, events or processes, which is the limit, so no suspect is named; "
            "give the logs of one run",
            IBS_JOB_MAX_RECORDS);
    return CLI_INPUT_DAMAGED;
}

void cli_job_inputs_clear(struct cli_job_inputs *inputs)
{
    ibs_job_free(inputs->job);
    g_ptr_array_unref(inputs->recordings);
}
