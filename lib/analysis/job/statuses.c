#include "lib/analysis/job/statuses.h"

#include "lib/events/subject.h"

#define CAUSE(kind) &ibs_finding_types[IBS_FINDING_##kind]
#define SEE_KERNEL_LOG "Read the kernel's log on that host for the adapter's own report."

/* clang-format off */
static const struct ibs_status statuses[] = {
    {IBS_UNKNOWN, 0, .wording = "the connection could not be set up",
     "The QP could not be pointed at its peer. On RoCE, a timeout here means that the peer's address did not resolve.",
     "Check the GID index at both ends, and that each RDMA address answers a ping from the other's interface."},
    {1, 0x01, .wording = "local length error", "A message did not fit the buffer that this side had posted for it.",
     "Check that all ranks run one version of the library, with the same settings and sizes.", .is_local = true},
    {2, 0x02, .wording = "local QP operation error", "The adapter refused a work request that does not suit its QP.",
     SEE_KERNEL_LOG, .is_local = true},
    {4, 0x04, .wording = "local protection error", "The adapter could not reach this side's own buffer. The network is not at fault.",
     "With GPU memory, check PCIe ACS, the IOMMU and the peer memory module. Otherwise look for a buffer that was freed "
     "too early.", .is_local = true},
    {IBS_STATUS_FLUSHED, 0x05, .wording = "Work Request Flushed Error", "It follows an earlier error.", "Look for that error."},
    {6, 0x06, .wording = "memory bind operation error", "A memory window could not be bound.",
     "Check the access flags of its memory region.", .is_local = true},
    {7, 0x10, .wording = "bad response error", "The peer's reply was not of the kind that the request called for.",
     "Capture the QP, and look for a protocol violation.", .causes = {CAUSE(PROTOCOL_VIOLATION)}},
    {8, 0x11, .wording = "local access error", "The peer's write with immediate data named memory here that it may not use.",
     "Check that the buffer was still registered, with remote write access."},
    {9, 0x12, .wording = "remote invalid request error", "The peer got the request and refused it as invalid. The network delivered it.",
     "Check that both ends use one MTU and the same settings, and that the receive buffer is long enough.",
     .causes = {CAUSE(INVALID_REQUEST), CAUSE(ATOMIC_REFUSED)}},
    {10, 0x13, .wording = "remote access error", "The peer got the request and refused access to its memory. The network delivered it.",
     "See whether the peer had freed the buffer or was shutting down.", .causes = {CAUSE(REMOTE_ACCESS_ERROR)}},
    {11, 0x14, .wording = "remote operation error", "The peer got the request and failed to carry it out. The network delivered it.",
     "Look for a local error in the peer's log at that time.", .causes = {CAUSE(REMOTE_OPERATIONAL_ERROR)}},
    {12, 0x15, .wording = "transport retry counter exceeded",
     "A packet was sent again and again, and no reply came. The peer's process or port is gone, this side's port is, or "
     "the path between them drops the packets. The host that logs this is often only a witness.",
     "See whether the peer's process died first, then the links of both ports. If it fails from the start, check the GID "
     "index, the route and the MTU.",
     .causes = {CAUSE(MTU_BLACK_HOLE), CAUSE(PEER_STOPPED_ANSWERING), CAUSE(PEER_NEVER_ANSWERED)}},
    {13, 0x16, .wording = "RNR retry counter exceeded", "The peer kept answering that it had no receive posted. The network works.",
     "Find out why the peer's process is stuck or slow.", .causes = {CAUSE(RNR_STALL), CAUSE(PAGE_FAULT_STALL)}},
    {16, 0x22, .wording = "aborted error", "The peer aborted the operation.", "Look in the peer's log at that time."},
    {19, 0, .wording = "fatal error", "The adapter failed.", SEE_KERNEL_LOG, .is_local = true},
    {20, 0, .wording = "response timeout error", "No response came in time.", "See whether the peer's process and port are up."},
    {IBS_STATUS_GENERAL, 0, .wording = "another error", "The status does not tell the cause.", SEE_KERNEL_LOG},
};
/* clang-format on */

const struct ibs_status *ibs_status_of(int32_t number)
{
    const struct ibs_status *status = statuses;
    while (status->number != number && status->number != IBS_STATUS_GENERAL)
        status++;
    return status;
}

int32_t ibs_status_number(int32_t syndrome, const char *wording)
{
    for (const struct ibs_status *status = statuses + 1; status->number != IBS_STATUS_GENERAL; status++)
        if (wording ? g_str_has_suffix(status->wording, wording) : syndrome > 0 && syndrome == status->syndrome)
            return status->number;
    return IBS_STATUS_GENERAL;
}
