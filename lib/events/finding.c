#include "lib/events/finding.h"

#include <stdarg.h>

const struct ibs_finding_type ibs_finding_types[IBS_FINDING_KINDS] = {
    [IBS_FINDING_PACKET_LOSS] =
        {"packet_loss", "Packets lost in the fabric", IBS_WARNING,
         "Read the error and discard counters of each port on the path; on RoCE, check that PFC "
         "and ECN are on for this traffic class at every hop."},
    [IBS_FINDING_CAPTURE_LOSS] = {"capture_loss", "Packets missed by the capture", IBS_INFO,
                                  "The fabric is not at fault. Capture with a snap length or a larger buffer, or write "
                                  "to a faster disk."},
    [IBS_FINDING_RNR_STALL] = {"rnr_stall", "Receiver not ready", IBS_WARNING,
                               "Post receives earlier or keep more of them posted; a lower min_rnr_timer shortens each "
                               "wait."},
    [IBS_FINDING_REMOTE_ACCESS_ERROR] = {"remote_access_error", "Remote access error", IBS_ERROR,
                                         "Check the R_Key, the address range and the access flags of the responder's "
                                         "memory region, and that it was still registered."},
    [IBS_FINDING_REMOTE_OPERATIONAL_ERROR] = {"remote_operational_error", "Remote operational error", IBS_ERROR,
                                              "Look for a failed completion or an asynchronous event on the responder; "
                                              "often its receive names a bad L_Key or buffer."},
    [IBS_FINDING_INVALID_REQUEST] =
        {"invalid_request", "Invalid request", IBS_ERROR,
         "Check that the receive buffer is long enough, that both ends use one MTU, and the "
         "responder's QP access flags and max_dest_rd_atomic."},
    [IBS_FINDING_ATOMIC_REFUSED] =
        {"atomic_refused", "Atomic operation refused", IBS_ERROR,
         "Check atomic_cap on the responder ('ibscope devices'), IBV_ACCESS_REMOTE_ATOMIC on "
         "its QP, and max_dest_rd_atomic."},
    [IBS_FINDING_PROTOCOL_VIOLATION] =
        {"protocol_violation", "Protocol violation", IBS_WARNING,
         "The sender's RDMA stack is at fault: look at the frame with 'ibscope dump -v'."},
    [IBS_FINDING_REORDERING] = {"reordering", "Packets reordered", IBS_INFO,
                                "Expected with adaptive routing or packet spraying; otherwise check how the switches "
                                "hash this traffic."},
    [IBS_FINDING_ONE_DIRECTION_ONLY] = {"one_direction_only", "Only one direction was captured", IBS_INFO,
                                        "Mirror both directions of the port to get pairing, latency and NAKs."},
    [IBS_FINDING_DUPLICATE_PACKETS] = {"duplicate_packets", "Packets recorded twice", IBS_INFO,
                                       "Capture on one interface, or mirror each packet at one point only."},
    [IBS_FINDING_PEER_NEVER_ANSWERED] = {"peer_never_answered", "The peer never answered", IBS_ERROR,
                                         "Check the GID index and RoCE version at both ends, the peer's QPN and P_Key, "
                                         "that its QP reached RTR, and the route back."},
    [IBS_FINDING_PEER_STOPPED_ANSWERING] = {"peer_stopped_answering", "The peer stopped answering", IBS_ERROR,
                                            "See whether the peer's process ended, its QP went into the error state or "
                                            "a link went down at that time."},
    [IBS_FINDING_CM_REJECTED] = {"cm_rejected", "Connection rejected", IBS_WARNING,
                                 "Check that the server listens on that address and port, and its log for why it "
                                 "refused."},
    [IBS_FINDING_MAD_UNANSWERED] = {"mad_unanswered", "Management request unanswered", IBS_WARNING,
                                    "Check that the target is up, routed and serves this class; for an SMP, also its "
                                    "M_Key and VL15Dropped on the path."},
    [IBS_FINDING_MAD_ERROR] = {"mad_error", "Management request refused", IBS_WARNING,
                               "Compare the request with what the target supports; 'ibscope dump -v' shows both."},
    [IBS_FINDING_BAD_CRC] =
        {"bad_crc", "Bad CRC", IBS_ERROR,
         "If only some packets are bad, check cables and symbol errors; if all of one sender's are, "
         "its ICRC code or a device that rewrites headers."},
    [IBS_FINDING_CONGESTION] = {"congestion", "Congestion", IBS_INFO,
                                "Look for many senders to one receiver or an oversubscribed uplink, and at the "
                                "switches' marking thresholds."},
    [IBS_FINDING_PFC_PAUSE] = {"pfc_pause", "Link paused", IBS_INFO,
                               "The sender of the pauses cannot drain its buffer: check its PCIe and memory bandwidth, "
                               "or the congestion beyond it."},
    [IBS_FINDING_DEGRADED_LINK] =
        {"degraded_link", "Degraded link", IBS_WARNING,
         "Reseat or replace the cable, and check the widths and speeds enabled at both ends."},
    [IBS_FINDING_NO_RDMA_TRAFFIC] =
        {"no_rdma_traffic", "No RDMA traffic", IBS_INFO,
         "RDMA hardware bypasses the kernel, so an ordinary interface does not show it: use "
         "ibdump, 'ibscope capture -d DEVICE' or a switch's mirror port."},
    [IBS_FINDING_ATOMICS_SUPPORTED] = {"atomics_supported", "Atomics are supported", IBS_INFO,
                                       "Nothing to mend. 'ibscope devices' on that host tells whether they are atomic "
                                       "for the adapter alone or for the whole system."},
};

static const char *const severity_keys[] = {
    [IBS_INFO] = "info", [IBS_WARNING] = "warning", [IBS_ERROR] = "error", [IBS_CRITICAL] = "critical"};

const char *ibs_severity_key(enum ibs_severity severity)
{
    return severity_keys[severity];
}

bool ibs_severity_parse(const char *text, enum ibs_severity *severity)
{
    for (size_t i = 0; i < G_N_ELEMENTS(severity_keys); i++) {
        if (g_ascii_strcasecmp(text, severity_keys[i]) == 0) {
            *severity = (enum ibs_severity)i;
            return true;
        }
    }
    return false;
}

void ibs_listener_tell(const struct ibs_listener *listener, enum ibs_finding_kind kind, ibs_frame_id frame,
                       int64_t time_ns, const char *subject, const char *detail)
{
    struct ibs_sighting sighting = {kind, ibs_finding_types[kind].severity, frame, time_ns, subject, detail};
    if (listener->sighted)
        listener->sighted(listener->context, &sighting);
}

static void free_finding(void *item)
{
    struct ibs_finding *finding = item;
    g_free(finding->message);
    g_ptr_array_unref(finding->subjects);
    g_free(finding);
}

GPtrArray *ibs_findings_new(void)
{
    return g_ptr_array_new_with_free_func(free_finding);
}

struct ibs_finding *ibs_findings_add(GPtrArray *findings, enum ibs_finding_kind kind, ibs_frame_id frame,
                                     uint64_t count, const char *format, ...)
{
    struct ibs_finding *finding = g_new(struct ibs_finding, 1);
    va_list arguments;
    va_start(arguments, format);
    *finding = (struct ibs_finding){
        .kind = kind,
        .severity = ibs_finding_types[kind].severity,
        .frame = frame,
        .count = count,
        .message = g_strdup_vprintf(format, arguments),
        .advice = ibs_finding_types[kind].advice,
        .subjects = g_ptr_array_new_with_free_func(g_free),
    };
    va_end(arguments);
    g_ptr_array_add(findings, finding);
    return finding;
}

void ibs_finding_add_subject(struct ibs_finding *finding, const char *format, ...)
{
    finding->subject_count++;
    if (finding->subjects->len == IBS_FINDING_SUBJECTS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(finding->subjects, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static int worst_first(const void *left, const void *right)
{
    const struct ibs_finding *a = *(struct ibs_finding *const *)left;
    const struct ibs_finding *b = *(struct ibs_finding *const *)right;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

void ibs_findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, worst_first);
}
