#include "cli/explain/text.h"

#include "cli/render/findings.h"
#include "cli/render/output.h"
#include "cli/render/prose.h"

enum {
    READABLE_WIDTH = 110
};

static const char no_common_host[] =
    "The evidence singles out nobody. An error between two hosts can be the fault of "
    "either, or of the path, and no host has most of these in common with several others.";
static const char several_faults[] =
    "The evidence singles out nobody. Several hosts show a fault of their own, so look at "
    "what they share: a switch, their power, or the job's software and settings.";

static void append_paragraph(GString *text, const char *lead, const char *words)
{
    cli_append_wrapped(text, lead, words, MIN(cli_output_width(), READABLE_WIDTH));
}

static void append_title(GString *text, const char *title)
{
    cli_append_styled(g_string_append_c(text, '\n'), CLI_BOLD, title);
    ibs_append_char(text, '\n');
}

static void append_omission(GString *text, size_t count, size_t top)
{
    if (count > top)
        g_string_append_printf(text, "  and %zu more; --top 0 shows all\n", count - top);
}

/* "gpu17 mlx5_2 (198.51.100.17) rank 11 QP 0x1267", or as much as is known. */
static void append_end(GString *text, const struct ibs_job_end *end)
{
    if (end->host || !end->address)
        g_string_append_printf(text, "%s%s", !end->host && end->socket ? "the host at " : "",
                               end->host     ? end->host
                               : end->socket ? end->socket
                                             : "an unnamed host");
    if (end->device)
        g_string_append_printf(text, " %s", end->device);
    if (end->address)
        g_string_append_printf(text, end->host ? " (%s)" : "%s", end->address);
    if (end->rank >= 0)
        ibs_append_labelled(text, " rank ", (uint64_t)end->rank);
    if (end->qpn >= 0)
        ibs_append_hex(g_string_append(text, " QP "), (uint64_t)end->qpn, 1);
}

static void append_summary(GString *text, const struct ibs_job *job)
{
    if (!job->known_lines) {
        append_paragraph(text, "",
                         "These logs have no line of NCCL or UCX about InfiniBand or RoCE. Run the job with "
                         "NCCL_DEBUG=INFO, or UCX_LOG_LEVEL=diag, and give both its output and its errors.");
        return;
    }
    if (job->errors->len)
        ibs_append_count(text, job->errors->len + job->errors_omitted, "RDMA error");
    else
        ibs_append(text, "No RDMA error");
    if (job->flushes)
        g_string_append_printf(text, ", apart from %" G_GUINT64_FORMAT " flush%s", job->flushes,
                               job->flushes == 1 ? "" : "es");
    ibs_append(text, job->flushes ? ". A flush only follows an earlier failure.\n" : ".\n");
    if (job->flushes && !job->errors->len)
        append_paragraph(text, "",
                         "That failure is not in these logs: add those of the other ranks, and see whether a "
                         "process died or was stopped.");
}

static void append_suspects(GString *text, const struct ibs_job *job, size_t top)
{
    if (job->suspects->len || job->errors->len)
        append_title(text, "Suspects");
    if (!job->suspects->len && job->errors->len)
        append_paragraph(text, "  ", job->faulty_hosts > 1 ? several_faults : no_common_host);
    for (guint i = 0; i < MIN(job->suspects->len, top); i++) {
        const struct ibs_job_suspect *suspect = job->suspects->pdata[i];
        struct ibs_job_end port = suspect->end;
        port.qpn = port.rank = IBS_UNKNOWN;
        append_end(g_string_append(text, "  "), &port);
        if (suspect->errors) {
            g_string_append_printf(text, ": in %" G_GUINT64_FORMAT " of ", suspect->errors);
            ibs_append_count(text, job->errors->len, "error");
        }
        if (suspect->partners)
            ibs_append_count(g_string_append(text, "; its host failed with "), suspect->partners, "peer");
        ibs_append(text, suspect->has_own_fault ? "; a fault shows on that host itself\n" : "\n");
    }
    append_omission(text, job->suspects->len, top);
}

static void append_file(GString *text, const char *file)
{
    ibs_append_escaped(text, file, strlen(file));
}

static void append_qp(GString *text, const struct ibs_job_qp *qp)
{
    append_end(text, &qp->near);
    append_end(g_string_append(text, " > "), &qp->far);
    if (qp->finding) {
        g_string_append_printf(text, ": %s, frame %" G_GUINT64_FORMAT " of ", qp->finding->key, qp->frame);
        append_file(text, qp->file);
    }
    ibs_append_char(text, '\n');
}

static void append_error(GString *text, const struct ibs_job_error *error, bool has_captures)
{
    append_file(g_string_append(text, "  "), error->file);
    ibs_append_labelled(text, ":", error->line);
    if (error->time_ns)
        ibs_append_time(g_string_append(text, "  "), error->time_ns, 0);
    append_end(g_string_append(text, "  "), &error->near);
    if (error->far.address || error->far.socket)
        append_end(g_string_append(text, " > "), &error->far);
    if (error->text)
        g_string_append_printf(text, ": %s", error->text);
    if (error->vendor_error > 0)
        ibs_append_labelled(text, ", vendor error ", (uint64_t)error->vendor_error);
    if (error->follows_peer)
        ibs_append(text, "; that peer had failed already");
    ibs_append(text, has_captures && !error->qps ? "\n    No capture shows its QP.\n" : "\n");
    for (guint i = 0; error->qps && i < error->qps->len; i++) {
        const struct ibs_job_qp *qp = error->qps->pdata[i];
        g_autofree char *quoted = g_shell_quote(qp->file);
        append_qp(g_string_append(text, error->qps->len > 1 ? "    Perhaps " : "    It is "), qp);
        ibs_append_job_qp_options(g_string_append(text, "      ibscope dump "), qp);
        append_file(g_string_append(text, qp->file[0] == '-' ? " ./" : " "), quoted);
        ibs_append_job_qp_filter(g_string_append(text, "\n      Wireshark: "), qp);
        ibs_append_char(text, '\n');
    }
}

static void append_status(GString *text, const GPtrArray *errors, int32_t number, bool has_captures, size_t top)
{
    const struct ibs_status *status = ibs_status_of(number);
    g_autofree char *title = number < 0 ? g_strdup_printf("Before any traffic: %s", status->wording)
                                        : g_strdup_printf("Status %d: %s", number, status->wording);
    append_title(text, title);
    append_paragraph(text, "  ", status->meaning);
    append_paragraph(text, "  Next: ", status->advice);
    size_t count = 0;
    for (guint i = 0; i < errors->len; i++) {
        const struct ibs_job_error *error = errors->pdata[i];
        if (error->status == number && count++ < top)
            append_error(text, error, has_captures);
    }
    append_omission(text, count, top);
}

/* By status, the one that came first at the top. */
static void append_errors(GString *text, const struct cli_job_inputs *inputs, size_t top)
{
    g_autoptr(GPtrArray) errors = ibs_job_errors_by_time(inputs->job);
    g_autoptr(GHashTable) shown = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < errors->len; i++) {
        struct ibs_job_error *error = errors->pdata[i];
        if (g_hash_table_add(shown, &error->status))
            append_status(text, errors, error->status, inputs->has_captures, top);
    }
}

/* Where the `count` changes around that time start; with no time, the last ones. */
static size_t first_shown(const GArray *changes, int64_t time_ns, size_t count)
{
    size_t start = 0;
    while (start + count < changes->len &&
           (!time_ns || g_array_index(changes, struct ibs_job_link_change, start + (count + 1) / 2).time_ns < time_ns))
        start++;
    return start;
}

static void append_link_changes(GString *text, const struct ibs_job *job, size_t top)
{
    const GArray *changes = job->link_changes;
    if (!job->has_fabric || !(job->errors->len + job->events->len))
        return;
    append_title(text, "The links of these ports");
    g_autoptr(GPtrArray) errors = ibs_job_errors_by_time(job);
    const struct ibs_job_error *first = (errors->len ? errors : job->events)->pdata[0];
    if (!changes->len)
        ibs_append(text, first->time_ns ? "  No change is on record within ten minutes of their errors.\n"
                                        : "  No change is on record.\n");
    else if (!first->time_ns)
        ibs_append(text, "  The job's log has no times, so these may be from before or after it.\n");
    size_t count = MIN(changes->len, top);
    for (size_t i = first_shown(changes, first->time_ns, count); count--; i++) {
        const struct ibs_job_link_change *change = &g_array_index(changes, struct ibs_job_link_change, i);
        ibs_append_time(g_string_append(text, "  "), change->time_ns, 3);
        g_string_append_printf(text, "  %s\n", change->message);
    }
    append_omission(text, changes->len, top);
}

static void append_ranked_qps(GString *text, const struct ibs_job *job, size_t top)
{
    size_t count = 0;
    for (guint i = 0; i < job->qps->len; i++) {
        const struct ibs_job_qp *qp = job->qps->pdata[i];
        if ((qp->near.rank < 0 && qp->far.rank < 0) || count++ >= top)
            continue;
        if (count == 1)
            append_title(text, "QPs by rank");
        append_qp(g_string_append(text, "  "), qp);
    }
    append_omission(text, count, top);
}

void cli_append_job(GString *text, const struct cli_job_inputs *inputs, size_t top)
{
    const struct ibs_job *job = inputs->job;
    append_summary(text, job);
    append_suspects(text, job, top);
    append_errors(text, inputs, top);
    if (job->events->len)
        append_title(text, "Events of the adapters");
    for (guint i = 0; i < MIN(job->events->len, top); i++)
        append_error(text, job->events->pdata[i], false);
    append_omission(text, job->events->len, top);
    append_link_changes(text, job, top);
    append_ranked_qps(text, job, top);
    for (guint i = 0; i < inputs->recordings->len; i++) {
        const struct cli_job_recording *recording = inputs->recordings->pdata[i];
        if (!recording->findings)
            continue;
        append_file(g_string_append_c(text, '\n'), recording->files->pdata[0]);
        cli_append_findings(g_string_append(text, recording->files->pdata[1] ? " and on: " : ": "), recording->findings,
                            (const char *const *)recording->files->pdata);
    }
}
