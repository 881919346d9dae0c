/* What one line of a job's log says, whichever library and version wrote it. */
#ifndef IBS_ANALYSIS_JOB_LINE_H
#define IBS_ANALYSIS_JOB_LINE_H

#include <stdint.h>

enum ibs_job_line_kind {
    IBS_JOB_ERROR,
    IBS_JOB_ERROR_AHEAD,   /* names the QP of its process's next error */
    IBS_JOB_ERROR_DETAILS, /* of its process's last error */
    IBS_JOB_EVENT,
    IBS_JOB_DEVICE,
    IBS_JOB_SOCKET,
    IBS_JOB_RANK,
    IBS_JOB_CHANNEL,
    IBS_JOB_CONNECTION,
};

/* Each is the name of a group in the patterns. `unit` is NCCL's GPU or UCX's thread, `index` NCCL's number for a
 * device, and `halves` a GID as NCCL prints it for a connection. */
/* clang-format off */
#define IBS_JOB_FIELDS(X) \
    X(host) X(pid) X(unit) X(status) X(syndrome) X(wording) X(vendor) X(text) X(fault) X(device) X(index) X(address) \
    X(halves) X(qpn) X(socket) X(port) X(peer_gid) X(peer_lid) X(peer_qpn) X(rank) X(ranks) X(peer_rank)
/* clang-format on */

/* A field is NULL, or a short text of printable ASCII. */
struct ibs_job_line {
    enum ibs_job_line_kind kind;
    int64_t time_ns; /* of an error or an event; or 0 */
#define IBS_JOB_MEMBER(name) const char *name;
    IBS_JOB_FIELDS(IBS_JOB_MEMBER)
};

#endif
