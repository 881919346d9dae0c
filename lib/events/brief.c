#include "lib/events/brief.h"

#include "dissectors/opcode.h"
#include "dissectors/transport.h"

struct ibs_brief ibs_brief_of(const struct ibs_packet *packet)
{
    const uint32_t everyday = IBS_MARK_CONSUMES_RECEIVE | IBS_MARK_TRUNCATED | IBS_MARK_SOURCE_QP_KNOWN;
    const struct ibs_dissection *headers = &packet->dissection;
    const struct ibs_verdict *verdict = &packet->verdict;
    bool is_rdma = headers->content == IBS_CONTENT_RDMA;
    return (struct ibs_brief){.frame = packet->id,
                              .time_ns = packet->frame.time_ns,
                              .qp = verdict->qp,
                              .requester = verdict->requester,
                              .marks = verdict->marks & ~everyday,
                              .wire_length = headers->wire_length,
                              .new_bytes = verdict->new_bytes,
                              .psn = is_rdma ? ibs_bth_psn(headers->bytes + headers->bth) : 0,
                              .content = (uint8_t)headers->content,
                              .is_request = is_rdma && ibs_dissection_opcode(headers)->traits & IBS_OP_REQUEST,
                              .may_be_resent = verdict->open_questions & IBS_ASKS_IF_RESENT};
}
