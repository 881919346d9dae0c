/* Ties the errors and the ranks of the logs to the QPs of a capture. */
#include "lib/analysis/job/names.h"
#include "lib/analysis/qp/row.h"

enum {
    QPS_OF_ERROR = 8
};

/* How well a QP fits an error. Only the best are kept. */
enum {
    FITS_NOT,
    FITS_BY_HOSTS,
    FITS_BY_NUMBER = FITS_BY_HOSTS + IBS_STATUS_CAUSES + 2 /* leaves room for what a finding adds */
};

struct joining {
    struct ibs_job *job;
    GHashTable *errors;      /* by the best name of an end */
    GHashTable *connections; /* by address and QPN */
};

static void note_evidence(void *context, const struct ibs_event *event)
{
    GArray *notes = context;
    const struct ibs_evidence *evidence = event->evidence;
    if (evidence->subject.kind != IBS_ABOUT_QP || evidence->severity < IBS_WARNING)
        return;
    g_array_set_size(notes, MAX(notes->len, evidence->subject.qp.row + 1));
    struct ibs_job_qp_note *note = &g_array_index(notes, struct ibs_job_qp_note, evidence->subject.qp.row);
    ibs_finding_set_add(&note->kinds, evidence->diagnosis->kind);
    if (evidence->severity > note->severity)
        *note = (struct ibs_job_qp_note){note->kinds, evidence->diagnosis->kind, evidence->severity, evidence->frame};
}

struct ibs_listener ibs_job_listener(GArray *notes)
{
    static const unsigned wanted = 1U << IBS_ON_FINDING;
    return (struct ibs_listener){note_evidence, NULL, notes, .wanted = &wanted};
}

static char *qp_key(const struct ibs_job_end *end)
{
    return g_strdup_printf("%s %d", end->address, end->qpn);
}

static bool differ(const char *a, const char *b)
{
    return a && b && a != b;
}

static bool contradicts(const struct ibs_job_end *logged, const struct ibs_job_end *seen)
{
    return differ(logged->address, seen->address) || differ(logged->host, seen->host) ||
           differ(logged->device, seen->device) || (logged->qpn >= 0 && seen->qpn >= 0 && logged->qpn != seen->qpn);
}

static bool is_same_port(const struct ibs_job_end *logged, const struct ibs_job_end *seen)
{
    return logged->address ? logged->address == seen->address : logged->host && logged->host == seen->host;
}

static unsigned fit_of(const struct ibs_job_error *error, const struct ibs_job_qp *qp,
                       const struct ibs_job_qp_note *note, const struct ibs_finding_type **finding)
{
    bool same_near = is_same_port(&error->near, &qp->near);
    bool same_far = is_same_port(&error->far, &qp->far);
    bool by_number = (error->near.qpn >= 0 && error->near.qpn == qp->near.qpn) || error->far.qpn == qp->far.qpn;
    if (contradicts(&error->near, &qp->near) || contradicts(&error->far, &qp->far) ||
        !(by_number ? same_near || same_far : same_near && same_far))
        return FITS_NOT;
    unsigned fit = by_number ? FITS_BY_NUMBER : FITS_BY_HOSTS;
    const struct ibs_finding_type *const *causes = ibs_status_of(error->status)->causes;
    for (unsigned i = 0; i < IBS_STATUS_CAUSES && causes[i]; i++) {
        if (ibs_finding_set_has(&note->kinds, (enum ibs_finding_kind)(causes[i] - ibs_finding_types))) {
            *finding = causes[i];
            return fit + 1 + IBS_STATUS_CAUSES - i;
        }
    }
    /* Any other finding is the error's only where the QP is certain. */
    *finding = by_number ? qp->finding : NULL;
    return fit + (*finding != NULL);
}

/* One that several captures show is kept once, as the first with the worst finding shows it. */
static struct ibs_job_qp *keep(struct ibs_job *job, const struct ibs_job_qp *qp)
{
    char *key = g_strdup_printf("%s %s %d", qp->near.address, qp->far.address, qp->far.qpn);
    struct ibs_job_qp *kept = g_hash_table_lookup(job->qps_by_name, key);
    if (!kept)
        g_ptr_array_add(job->qps, kept = g_memdup2(qp, sizeof *qp));
    else if (qp->finding && (!kept->finding || qp->finding->severity > kept->finding->severity))
        *kept = *qp;
    g_hash_table_insert(job->qps_by_name, key, kept);
    return kept;
}

static void tie(struct ibs_job *job, struct ibs_job_error *error, const struct ibs_job_qp *qp,
                const struct ibs_job_qp_note *note)
{
    const struct ibs_finding_type *finding = NULL;
    unsigned fit = fit_of(error, qp, note, &finding);
    if (fit == FITS_NOT || fit < error->fit)
        return;
    if (fit > error->fit) {
        g_clear_pointer(&error->qps, g_ptr_array_unref);
        error->qps = g_ptr_array_new();
        error->fit = fit;
        error->finding = finding;
    }
    struct ibs_job_qp *kept = error->qps->len < QPS_OF_ERROR ? keep(job, qp) : NULL;
    if (kept && !g_ptr_array_find(error->qps, kept, NULL))
        g_ptr_array_add(error->qps, kept);
}

static bool label(const struct joining *joining, struct ibs_job_end *end, struct ibs_job_end *other)
{
    g_autofree char *key = qp_key(end);
    const struct ibs_job_connection *connection = g_hash_table_lookup(joining->connections, key);
    if (connection) {
        end->rank = connection->end.rank;
        other->rank = connection->peer_rank;
    }
    return connection != NULL;
}

static struct ibs_job_end end_of(struct ibs_job *job, struct ibs_address address, int32_t qpn)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_job_end end = {
        .address = ibs_job_name(job, ibs_job_address_text(text, address)), .qpn = qpn, .rank = IBS_UNKNOWN};
    ibs_job_name_end(job, &end);
    return end;
}

static void take_row(const struct joining *joining, const struct ibs_qp_row *row, const struct ibs_job_qp_note *note,
                     const char *const *files)
{
    struct ibs_job *job = joining->job;
    ibs_frame_id frame = note->frame ? note->frame : row->first_frame;
    struct ibs_job_qp qp = {end_of(job, row->address, row->qpn),
                            end_of(job, row->peer_address, (int32_t)row->peer_qpn),
                            note->severity ? &ibs_finding_types[note->worst] : NULL,
                            files[ibs_frame_file(frame)],
                            ibs_frame_number(frame),
                            row->address,
                            row->peer_address};
    if (label(joining, &qp.near, &qp.far) || label(joining, &qp.far, &qp.near))
        keep(job, &qp);
    const char *names[] = {qp.far.address, qp.far.host, qp.near.address, qp.near.host};
    for (size_t name = 0; name < G_N_ELEMENTS(names); name++) {
        const GPtrArray *errors = ibs_job_index_find(joining->errors, names[name]);
        for (guint i = 0; i < errors->len; i++)
            tie(job, errors->pdata[i], &qp, note);
    }
}

void ibs_job_take_qps(struct ibs_job *job, const struct ibs_qps *qps, const GArray *notes, const char *const *files)
{
    g_autoptr(GHashTable) errors = ibs_job_index_new();
    g_autoptr(GHashTable) connections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < job->errors->len; i++) {
        struct ibs_job_error *error = job->errors->pdata[i];
        const struct ibs_job_end *end = error->far.address || error->far.host ? &error->far : &error->near;
        ibs_job_index_add(errors, end->address ? end->address : end->host, error);
    }
    for (guint i = 0; i < job->connections->len; i++) {
        struct ibs_job_connection *connection = &g_array_index(job->connections, struct ibs_job_connection, i);
        if (connection->end.address)
            g_hash_table_insert(connections, qp_key(&connection->end), connection);
    }
    static const struct ibs_job_qp_note no_note;
    struct ibs_qp_row row;
    for (uint32_t id = 1; id <= ibs_qps_last_id(qps); id++)
        if (ibs_qps_row(qps, id, &row) && row.packets)
            take_row(&(struct joining){job, errors, connections}, &row,
                     id < notes->len ? &g_array_index(notes, struct ibs_job_qp_note, id) : &no_note, files);
}

void ibs_append_job_qp_options(GString *text, const struct ibs_job_qp *qp)
{
    g_string_append_printf(text, "--host %s --qp 0x%x", qp->far.address, (unsigned)qp->far.qpn);
}

static void append_direction(GString *text, const struct ibs_address *address, int32_t qpn)
{
    ibs_append_address(g_string_append(text, "(ibscope.destination == \""), address);
    g_string_append_printf(text, "\" && ibscope.bth.dest_qp == 0x%x)", (unsigned)qpn);
}

void ibs_append_job_qp_filter(GString *text, const struct ibs_job_qp *qp)
{
    append_direction(text, &qp->destination, qp->far.qpn);
    if (qp->near.qpn >= 0)
        append_direction(g_string_append(text, " || "), &qp->source, qp->near.qpn);
}
