/* Folds the lines of a job's logs into errors and connections, and learns whose each address is. */
#include "lib/analysis/job/job.h"

#include "lib/analysis/job/names.h"
#include "lib/base/order.h"

enum {
    KEY_SIZE = 256
};

/* One rank of NCCL, or one thread of UCX. */
struct ibs_job_process {
    const char *host;
    int32_t rank, ranks; /* in its largest communicator */
    bool has_subgroups;  /* whose channels count their ranks anew */
    GArray *peers;       /* int32_t: the rank at the far end of each channel that it sends on; or NULL */
    uint32_t qps, qps_placed, errors, events;
    int32_t next_qpn;
    struct ibs_job_error *last_error; /* while it may get details */
};

static void free_process(void *data)
{
    struct ibs_job_process *process = data;
    g_clear_pointer(&process->peers, g_array_unref);
    g_free(process);
}

static void free_error(void *data)
{
    struct ibs_job_error *error = data;
    g_clear_pointer(&error->qps, g_ptr_array_unref);
    g_free(error);
}

struct ibs_job *ibs_job_new(void)
{
    struct ibs_job job = {.errors = g_ptr_array_new_with_free_func(free_error),
                          .events = g_ptr_array_new_with_free_func(free_error),
                          .qps = g_ptr_array_new_with_free_func(g_free),
                          .suspects = g_ptr_array_new_with_free_func(g_free),
                          .connections = g_array_new(FALSE, FALSE, sizeof(struct ibs_job_connection)),
                          .link_changes = g_array_new(FALSE, FALSE, sizeof(struct ibs_job_link_change)),
                          .names = g_string_chunk_new(1 << 16),
                          .processes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_process),
                          .devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                          .qps_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&job, sizeof job);
}

void ibs_job_free(struct ibs_job *job)
{
    g_ptr_array_unref(job->errors);
    g_ptr_array_unref(job->events);
    g_ptr_array_unref(job->qps);
    g_ptr_array_unref(job->suspects);
    g_array_unref(job->connections);
    g_array_unref(job->link_changes);
    g_hash_table_unref(job->processes);
    g_hash_table_unref(job->devices);
    g_hash_table_unref(job->owners);
    g_hash_table_unref(job->qps_by_name);
    g_string_chunk_free(job->names);
    g_free(job);
}

static int32_t number_of(const char *text)
{
    uint64_t number = 0;
    return text && ibs_parse_number(text, INT32_MAX, &number) ? (int32_t)number : IBS_UNKNOWN;
}

static const char *key_within_process(char key[KEY_SIZE], const struct ibs_job_line *line, const char *part)
{
    char *at = key;
    const char *words[] = {line->host, line->pid, part};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        at = ibs_put(ibs_put(at, words[i] ? words[i] : ""), ":");
    *at = '\0';
    return key;
}

/* Lines without a prefix share one with no host. NULL past the limit. */
static struct ibs_job_process *process_of(struct ibs_job *job, const struct ibs_job_line *line)
{
    char key[KEY_SIZE];
    struct ibs_job_process *process = g_hash_table_lookup(job->processes, key_within_process(key, line, line->unit));
    if (process || g_hash_table_size(job->processes) == IBS_JOB_MAX_RECORDS)
        return process;
    process = g_new(struct ibs_job_process, 1);
    *process = (struct ibs_job_process){ibs_job_name(job, line->host), .rank = IBS_UNKNOWN, .next_qpn = IBS_UNKNOWN};
    g_hash_table_insert(job->processes, g_strdup(key), process);
    return process;
}

static void add_details(struct ibs_job *job, struct ibs_job_error *error, const struct ibs_job_line *line)
{
    if (line->qpn)
        error->near.qpn = number_of(line->qpn);
    error->far.qpn = number_of(line->peer_qpn);
    /* On RoCE the LID is a filler. */
    error->far.address = error->peer_address = ibs_job_address(job, line->peer_gid ? line->peer_gid : line->peer_lid);
}

static struct ibs_job_error *new_error(struct ibs_job *job, const struct ibs_job_process *process,
                                       const struct ibs_job_line *line, const char *file, uint64_t number)
{
    struct ibs_job_error error = {.file = file,
                                  .line = number,
                                  .time_ns = line->time_ns,
                                  .status = IBS_UNKNOWN,
                                  .vendor_error = number_of(line->vendor),
                                  .near = {process->host, ibs_job_name(job, line->device),
                                           ibs_job_address(job, line->address), .qpn = process->next_qpn},
                                  .far = {.socket = ibs_job_address(job, line->socket), .rank = IBS_UNKNOWN},
                                  .socket_port = number_of(line->port),
                                  .process = process};
    error.address = error.near.address;
    add_details(job, &error, line);
    return g_memdup2(&error, sizeof error);
}

static void take_error(struct ibs_job *job, struct ibs_job_process *process, const struct ibs_job_line *line,
                       const char *file, uint64_t number)
{
    int32_t status = line->syndrome || line->wording ? ibs_status_number(number_of(line->syndrome), line->wording)
                                                     : number_of(line->status);
    ibs_job_learn_owner(job, line->address, process->host, line->device);
    process->last_error = NULL;
    if (status == IBS_STATUS_FLUSHED) {
        job->flushes++;
    } else if (job->errors->len == IBS_JOB_MAX_RECORDS ||
               (process->host && process->errors == IBS_JOB_MAX_ERRORS_OF_PROCESS)) {
        job->errors_omitted++;
        job->is_cut_short |= process->errors < IBS_JOB_MAX_ERRORS_OF_PROCESS || !process->host;
    } else {
        struct ibs_job_error *error = new_error(job, process, line, file, number);
        error->status = status;
        error->is_local = ibs_status_of(status)->is_local;
        g_ptr_array_add(job->errors, error);
        process->last_error = error;
        process->errors++;
    }
    process->next_qpn = IBS_UNKNOWN;
}

static void take_event(struct ibs_job *job, struct ibs_job_process *process, const struct ibs_job_line *line,
                       const char *file, uint64_t number)
{
    if (process->events == IBS_JOB_MAX_ERRORS_OF_PROCESS)
        return;
    if (job->events->len == IBS_JOB_MAX_RECORDS) {
        job->is_cut_short = true;
        return;
    }
    struct ibs_job_error *event = new_error(job, process, line, file, number);
    event->text = ibs_job_name(job, line->text);
    event->is_local = line->fault != NULL;
    g_ptr_array_add(job->events, event);
    process->events++;
}

static void take_rank(struct ibs_job_process *process, const struct ibs_job_line *line)
{
    int32_t ranks = number_of(line->ranks);
    int32_t rank = number_of(line->rank);
    process->has_subgroups |= process->ranks && (ranks != process->ranks || rank != process->rank);
    if (ranks > process->ranks) {
        for (guint i = 0; process->ranks && process->peers && i < process->peers->len; i++)
            g_array_index(process->peers, int32_t, i) = IBS_UNKNOWN;
        process->ranks = ranks;
        process->rank = rank;
    }
}

static void take_channel(struct ibs_job *job, struct ibs_job_process *process, const struct ibs_job_line *line)
{
    if (process->rank == IBS_UNKNOWN)
        process->rank = number_of(line->rank);
    process->has_subgroups |= process->rank != number_of(line->rank);
    if (job->channels++ >= IBS_JOB_MAX_RECORDS)
        return;
    if (!process->peers)
        process->peers = g_array_new(FALSE, FALSE, sizeof(int32_t));
    int32_t peer = process->has_subgroups ? IBS_UNKNOWN : number_of(line->peer_rank);
    g_array_append_val(process->peers, peer);
}

/* Two 64-bit numbers in hex, as a little-endian host reads the GID's bytes. */
static const char *gid_of_halves(GString *text, const char *halves)
{
    char *second = NULL;
    uint64_t words[2] = {GUINT64_TO_LE(g_ascii_strtoull(halves, &second, 16))};
    words[1] = GUINT64_TO_LE(g_ascii_strtoull(second + 1, NULL, 16));
    ibs_append_gid(text, (const uint8_t *)words);
    return text->str;
}

static void take_connection(struct ibs_job *job, struct ibs_job_process *process, const struct ibs_job_line *line)
{
    char key[KEY_SIZE];
    g_autoptr(GString) gid = g_string_new(NULL);
    const char *address = line->halves ? gid_of_halves(gid, line->halves) : line->address;
    const char *device = g_hash_table_lookup(job->devices, key_within_process(key, line, line->index));
    ibs_job_learn_owner(job, address, process->host, device);
    if (job->connections->len == IBS_JOB_MAX_RECORDS) {
        job->connections_omitted++;
        return;
    }
    struct ibs_job_connection connection = {
        {process->host, device, ibs_job_address(job, address), .qpn = number_of(line->qpn)}, .process = process};
    g_array_append_val(job->connections, connection);
    process->qps++;
}

void ibs_job_take_line(struct ibs_job *job, const struct ibs_job_line *line, const char *file, uint64_t number)
{
    char key[KEY_SIZE];
    struct ibs_job_process *process = process_of(job, line);
    job->known_lines++;
    job->is_cut_short |= !process;
    if (!process || (!process->host && line->kind > IBS_JOB_EVENT))
        return;
    switch (line->kind) {
    case IBS_JOB_ERROR:
        take_error(job, process, line, file, number);
        break;
    case IBS_JOB_ERROR_AHEAD:
        process->next_qpn = number_of(line->qpn);
        break;
    case IBS_JOB_ERROR_DETAILS:
        if (process->last_error)
            add_details(job, g_steal_pointer(&process->last_error), line);
        break;
    case IBS_JOB_EVENT:
        take_event(job, process, line, file, number);
        break;
    case IBS_JOB_DEVICE:
        if (g_hash_table_size(job->devices) < IBS_JOB_MAX_RECORDS)
            g_hash_table_insert(job->devices, g_strdup(key_within_process(key, line, line->index)),
                                (char *)ibs_job_name(job, line->device));
        break;
    case IBS_JOB_SOCKET:
        ibs_job_learn_owner(job, line->socket, process->host, NULL);
        break;
    case IBS_JOB_RANK:
        take_rank(process, line);
        break;
    case IBS_JOB_CHANNEL:
        take_channel(job, process, line);
        break;
    case IBS_JOB_CONNECTION:
        take_connection(job, process, line);
        break;
    }
}

/* No line has both a rank and a QPN. Where each channel got as many QPs, their order joins them. */
static void place_connection(const struct ibs_job *job, struct ibs_job_connection *connection)
{
    struct ibs_job_process *process = connection->process;
    const GArray *peers = process->peers;
    bool is_whole = !job->connections_omitted && job->channels <= IBS_JOB_MAX_RECORDS;
    connection->end.rank = process->rank;
    connection->peer_rank = is_whole && peers && process->qps % peers->len == 0
                                ? g_array_index(peers, int32_t, process->qps_placed++ / (process->qps / peers->len))
                                : IBS_UNKNOWN;
}

/* PyTorch's exception repeats NCCL's last warning, without the prefix. The peer's socket tells which it was. */
static void drop_echoes(struct ibs_job *job)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize count = 0;
    g_autofree struct ibs_job_error **errors = (struct ibs_job_error **)g_ptr_array_steal(job->errors, &count);
    for (int with_host = 1; with_host >= 0; with_host--) {
        for (gsize i = 0; i < count; i++) {
            const struct ibs_job_error *error = errors[i];
            if (!error->far.socket || (error->near.host != NULL) != with_host)
                continue;
            char *key = g_strdup_printf("%s %d %d", error->far.socket, error->socket_port, error->status);
            if (!g_hash_table_add(seen, key) && !with_host)
                g_clear_pointer(&errors[i], free_error);
        }
    }
    for (gsize i = 0; i < count; i++)
        if (errors[i])
            g_ptr_array_add(job->errors, errors[i]);
}

void ibs_job_end_logs(struct ibs_job *job)
{
    drop_echoes(job);
    for (guint i = 0; i < job->connections->len; i++)
        place_connection(job, &g_array_index(job->connections, struct ibs_job_connection, i));
    for (guint i = 0; i < job->events->len + job->errors->len; i++) {
        struct ibs_job_error *error = ibs_job_report(job, i);
        error->near.rank = error->process->rank;
    }
    ibs_job_name_ends(job);
}

static int compare_times(const void *left, const void *right)
{
    const struct ibs_job_error *a = *(void *const *)left;
    const struct ibs_job_error *b = *(void *const *)right;
    return ibs_order((uint64_t)a->time_ns - 1, (uint64_t)b->time_ns - 1);
}

GPtrArray *ibs_job_errors_by_time(const struct ibs_job *job)
{
    GPtrArray *errors = g_ptr_array_new();
    g_ptr_array_extend(errors, job->errors, NULL, NULL);
    g_ptr_array_sort(errors, compare_times);
    return errors;
}
