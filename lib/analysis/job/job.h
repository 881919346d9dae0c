/* A failed job, as its logs, its captures and the fabric's changes show it. Feed it in this order:
 *
 *     ibs_job_take_line()..., ibs_job_end_logs(), ibs_job_take_qps() and ibs_job_take_fabric()..., ibs_job_finish()
 *
 * Its names are printable ASCII, and equal names are one pointer. What is unknown is NULL or IBS_UNKNOWN. */
#ifndef IBS_ANALYSIS_JOB_JOB_H
#define IBS_ANALYSIS_JOB_JOB_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/job/line.h"
#include "lib/analysis/job/statuses.h"

enum {
    IBS_JOB_MAX_ERRORS_OF_PROCESS = 1000,
    IBS_JOB_MAX_RECORDS = 1 << 18, /* of each kind: errors, events, processes, addresses, connections */
};

/* What lies further from an error is another matter. */
#define IBS_JOB_WINDOW_NS (600 * IBS_SECOND_NS)

struct ibs_job_end {
    const char *host, *device;
    const char *address; /* as ibs_append_address() writes it */
    const char *socket;  /* the host's address for NCCL's own TCP connections */
    int32_t qpn, rank;
};

/* One direction of a QP in a capture. */
struct ibs_job_qp {
    struct ibs_job_end near, far;
    const struct ibs_finding_type *finding;
    const char *file;
    uint64_t frame;                         /* of the finding, or else its first */
    struct ibs_address source, destination; /* as in its packets, where an IPv4 address may be a GID */
};

/* An error, or with `text` an event of an adapter. */
struct ibs_job_error {
    const char *file;
    uint64_t line;
    int64_t time_ns; /* or 0 */
    int32_t status, vendor_error, socket_port;
    const char *text;
    struct ibs_job_end near, far;       /* with what other lines tell of them */
    const char *address, *peer_address; /* in the line itself */
    const struct ibs_job_process *process;
    bool is_local;     /* the fault lies at the near end */
    bool follows_peer; /* whose host had failed a run of retries earlier */

    GPtrArray *qps; /* struct ibs_job_qp: the first of those that it may be about; or NULL */
    unsigned fit;   /* how well they fit */
    const struct ibs_finding_type *finding;
};

struct ibs_job_connection {
    struct ibs_job_end end;
    int32_t peer_rank;
    struct ibs_job_process *process;
};

struct ibs_job_suspect {
    struct ibs_job_end end;
    uint64_t errors;   /* that have this port at one end */
    uint64_t partners; /* the other hosts in its host's errors */
    bool has_own_fault;
};

struct ibs_job_link_change {
    struct ibs_job_end end;
    int64_t time_ns;
    const char *kind, *message;
    bool is_fault; /* it went down before an error of known time */
};

/* The lists hold the structures of their names. */
struct ibs_job {
    GPtrArray *errors, *events, *qps, *suspects;
    GArray *connections, *link_changes;
    uint64_t known_lines, flushes;
    uint64_t errors_omitted, connections_omitted;
    unsigned faulty_hosts; /* that show a fault of their own */
    bool is_cut_short;     /* errors or their hosts were lost to IBS_JOB_MAX_RECORDS, so it names no suspect */
    bool has_fabric;

    GStringChunk *names;
    GHashTable *processes, *devices;
    GHashTable *owners; /* struct ibs_job_end, by address or socket */
    GHashTable *qps_by_name;
    uint64_t channels;
};

struct ibs_job *ibs_job_new(void);
void ibs_job_free(struct ibs_job *job);

/* `file` must outlive the job. */
void ibs_job_take_line(struct ibs_job *job, const struct ibs_job_line *line, const char *file, uint64_t number);
void ibs_job_end_logs(struct ibs_job *job);

/* Notes the findings of each QP in `notes`, an empty array of struct ibs_job_qp_note that clears its elements. */
struct ibs_job_qp_note {
    struct ibs_finding_set kinds;
    enum ibs_finding_kind worst;
    enum ibs_severity severity;
    ibs_frame_id frame;
};
struct ibs_listener ibs_job_listener(GArray *notes);
/* Of one finished analysis. The names of its `files` must outlive the job. */
void ibs_job_take_qps(struct ibs_job *job, const struct ibs_qps *qps, const GArray *notes, const char *const *files);
void ibs_job_take_fabric(struct ibs_job *job, const struct ibs_fabric *fabric);
/* Ranks the suspects. */
void ibs_job_finish(struct ibs_job *job);

/* A list of the caller's. Those without a time come last. */
GPtrArray *ibs_job_errors_by_time(const struct ibs_job *job);

/* Options of `ibscope dump`, and a display filter for the plugin, that select both directions. */
void ibs_append_job_qp_options(GString *text, const struct ibs_job_qp *qp);
void ibs_append_job_qp_filter(GString *text, const struct ibs_job_qp *qp);

#endif
