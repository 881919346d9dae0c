/* The summary line: what the packet is, its transport fields, then the analysis's verdicts in brackets. */
#include "lib/records/summary/summary.h"
#include "lib/events/subject.h"

#include "dissectors/link.h"
#include "dissectors/mad/mad.h"
#include "dissectors/opcode.h"
#include "dissectors/sflow.h"
#include "dissectors/transport.h"
#include "lib/records/summary/ipoib.h"
#include "lib/records/summary/mad.h"
#include "lib/records/value.h"

IBS_INLINE void append_hex(GString *text, const char *label, uint64_t value)
{
    ibs_append(text, label);
    ibs_append_hex(text, value, 1);
}

static void append_name_or_number(GString *text, const struct ibs_name *names, uint32_t value, const char *label)
{
    const char *name = ibs_name_of(names, value);
    if (name)
        ibs_append(text, name);
    else
        append_hex(text, label, value);
}

/* A refusal travels under the opcode of an acknowledgement, and must not read as one. */
static void append_operation(GString *text, const struct ibs_dissection *packet, const uint8_t *aeth)
{
    enum ibs_aeth_kind kind = aeth ? ibs_syndrome_kind(ibs_aeth_syndrome(aeth)) : IBS_AETH_ACK;
    if (kind != IBS_AETH_NAK && kind != IBS_AETH_RNR_NAK) {
        append_name_or_number(text, ibs_opcode_names, ibs_bth_opcode(packet->bytes + packet->bth), "Unknown opcode ");
        return;
    }
    for (const char *letter = ibs_transport_key(ibs_dissection_opcode(packet)->transport); *letter; letter++)
        ibs_append_char(text, g_ascii_toupper(*letter));
    ibs_append(text, kind == IBS_AETH_NAK ? " NAK" : " RNR NAK");
}

static void append_qps(GString *text, const struct ibs_packet *packet)
{
    const struct ibs_dissection *dissection = &packet->dissection;
    const uint8_t *deth = ibs_dissection_extension(dissection, IBS_DETH);
    if (deth)
        append_hex(text, ", qp ", ibs_deth_source_qp(deth));
    else if (packet->verdict.marks & IBS_MARK_SOURCE_QP_KNOWN)
        append_hex(text, ", qp ", packet->verdict.source_qp);
    else
        ibs_append(text, ", qp ?");
    append_hex(text, " > ", ibs_bth_dest_qp(dissection->bytes + dissection->bth));
}

static void append_atomic(GString *text, const uint8_t *atomic, enum ibs_message message)
{
    append_hex(text, ", va ", ibs_atomic_eth_virtual_address(atomic));
    append_hex(text, ", rkey ", ibs_atomic_eth_r_key(atomic));
    if (message == IBS_CMP_SWAP)
        append_hex(text, ", compare ", ibs_atomic_eth_compare_data(atomic));
    append_hex(text, message == IBS_CMP_SWAP ? ", swap " : ", add ", ibs_atomic_eth_swap_or_add_data(atomic));
}

static void append_extension(GString *text, const struct ibs_opcode *opcode, enum ibs_extension extension,
                             const uint8_t *header)
{
    switch (extension) {
    case IBS_RDETH:
        append_hex(text, ", eec ", ibs_rdeth_ee_context(header));
        break;
    case IBS_DETH:
        append_hex(text, ", qkey ", ibs_deth_q_key(header));
        break;
    case IBS_XRCETH:
        append_hex(text, ", srq ", ibs_xrceth_srq(header));
        break;
    case IBS_RETH:
        append_hex(text, ", va ", ibs_reth_virtual_address(header));
        append_hex(text, ", rkey ", ibs_reth_r_key(header));
        ibs_append_labelled(text, ", dma length ", ibs_reth_dma_length(header));
        break;
    case IBS_ATOMIC_ETH:
        append_atomic(text, header, opcode->message);
        break;
    case IBS_AETH:
        ibs_append_labelled(text, ", msn ", ibs_aeth_msn(header));
        break;
    case IBS_ATOMIC_ACK_ETH:
        append_hex(text, ", original ", ibs_atomic_ack_eth_original_remote_data(header));
        break;
    case IBS_IMMDT:
        append_hex(text, ", imm ", ibs_immdt_immediate_data(header));
        break;
    case IBS_IETH:
        append_hex(text, ", invalidates rkey ", ibs_ieth_r_key(header));
        break;
    default:
        break;
    }
}

static void append_refusal(GString *text, uint32_t syndrome)
{
    enum ibs_aeth_kind kind = ibs_syndrome_kind(syndrome);
    if (kind == IBS_AETH_RNR_NAK) {
        g_string_append_printf(text, ": receiver not ready, wait %g ms",
                               (double)ibs_rnr_timer_ns(ibs_syndrome_value(syndrome)) / 1e6);
    } else if (kind == IBS_AETH_NAK) {
        ibs_append(text, ": ");
        append_name_or_number(text, ibs_nak_names, ibs_syndrome_value(syndrome), "reserved code ");
    } else if (kind != IBS_AETH_ACK) {
        append_hex(text, ": reserved syndrome ", syndrome);
    }
}

G_GNUC_NO_INLINE static void append_transport(GString *text, const struct ibs_packet *packet)
{
    const struct ibs_dissection *dissection = &packet->dissection;
    const struct ibs_opcode *opcode = ibs_dissection_opcode(dissection);
    const uint8_t *aeth = ibs_dissection_extension(dissection, IBS_AETH);
    append_operation(text, dissection, aeth);
    append_qps(text, packet);
    if (opcode->traits & IBS_OP_CNP) {
        ibs_append(text, ": congestion on the way here, slow down");
        return;
    }
    ibs_append_labelled(text, ", psn ", ibs_bth_psn(dissection->bytes + dissection->bth));
    if (opcode->traits & IBS_OP_PAYLOAD || dissection->payload_length) {
        ibs_append(text, ", ");
        ibs_append_count(text, dissection->payload_length, "byte");
    }
    for (enum ibs_extension extension = 0; extension < IBS_EXTENSIONS; extension++) {
        const uint8_t *header = opcode->offsets[extension] ? ibs_dissection_extension(dissection, extension) : NULL;
        if (header)
            append_extension(text, opcode, extension, header);
    }
    if (aeth)
        append_refusal(text, ibs_aeth_syndrome(aeth));
    ibs_append_ipoib_summary(text, dissection);
}

static void append_other(GString *text, const struct ibs_packet *packet)
{
    const struct ibs_dissection *dissection = &packet->dissection;
    ibs_append(text, ibs_content_label(dissection->content));
    if (dissection->outer.unread)
        g_string_append_printf(text, " (%s)", dissection->outer.unread);
    if (dissection->outer.pfc_counters) {
        const uint8_t *counters = dissection->bytes + dissection->outer.pfc_counters;
        ibs_append_labelled(text, ", sent ", ibs_pfc_counters_requests(counters));
        ibs_append_labelled(text, ", received ", ibs_pfc_counters_indications(counters));
    }
    if (dissection->control == IBS_ABSENT && dissection->outer.sample)
        return;
    if (dissection->control == IBS_ABSENT) {
        ibs_append(text, ", ");
        ibs_append_count(text, packet->frame.length, "byte");
        return;
    }
    const uint8_t *control = dissection->bytes + dissection->control;
    if (dissection->content == IBS_CONTENT_PAUSE)
        ibs_append_labelled(text, ", quanta ", ibs_pause_quanta(control));
    for (uint32_t priority = 0; dissection->content == IBS_CONTENT_PFC && priority < IBS_PRIORITIES; priority++) {
        if (ibs_pfc_priorities(control) >> priority & 1) {
            ibs_append_labelled(text, ", priority ", priority);
            ibs_append_labelled(text, " quanta ", ibs_pfc_quanta(control, priority));
        }
    }
}

IBS_INLINE void append_link(GString *text, const struct ibs_packet *packet, const char *relation, ibs_frame_id other,
                            const char *const *files)
{
    ibs_append_labelled(text, relation, ibs_frame_number(other));
    if (ibs_frame_file(other) != ibs_frame_file(packet->id)) {
        const char *file = files ? files[ibs_frame_file(other)] : "an earlier file";
        ibs_append_escaped(g_string_append(text, " of "), file, strlen(file));
    }
    if (!(packet->verdict.marks & IBS_MARK_MAD_RETRY)) {
        ibs_append(text, " after ");
        ibs_append_duration(text, packet->verdict.latency_ns);
    }
    ibs_append_char(text, ']');
}

static void append_marks(GString *text, uint32_t marks)
{
    static const struct ibs_name remarks[] = {
        {IBS_MARK_RETRANSMISSION, " [retransmission]"},
        {IBS_MARK_RETRY_AFTER_NAK, " [retry after NAK]"},
        {IBS_MARK_RETRY_AFTER_RNR, " [retry after RNR NAK]"},
        {IBS_MARK_RETRY_AFTER_TIMEOUT, " [retry after timeout]"},
        {IBS_MARK_REORDERED, " [reordered]"},
        {IBS_MARK_DUPLICATE, " [captured twice]"},
        {IBS_MARK_CONGESTED, " [congestion mark]"},
        {IBS_MARK_BAD_ICRC, " [bad ICRC]"},
        {IBS_MARK_BAD_VCRC, " [bad VCRC]"},
        {IBS_MARK_TRUNCATED, " [truncated]"},
        {IBS_MARK_MALFORMED, " [malformed]"},
    };
#pragma GCC unroll 16
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
        if (marks & remarks[i].value)
            ibs_append(text, remarks[i].name);
}

static void append_verdict(GString *text, const struct ibs_packet *packet, const char *const *files)
{
    const struct ibs_verdict *verdict = &packet->verdict;
    if (verdict->marks & ~(uint32_t)(IBS_MARK_SOURCE_QP_KNOWN | IBS_MARK_CONSUMES_RECEIVE))
        append_marks(text, verdict->marks);
    if (verdict->marks & IBS_MARK_PSN_GAP) {
        ibs_append(text, " [");
        ibs_append_count(text, verdict->skipped_psns, "PSN");
        ibs_append(text, " skipped]");
    }
    if (verdict->violation)
        g_string_append_printf(text, " [protocol violation: %s]", verdict->violation);
    if (verdict->acknowledges)
        append_link(text, packet, " [acknowledges frame ", verdict->acknowledges, files);
    if (verdict->request)
        append_link(text, packet, verdict->marks & IBS_MARK_MAD_RETRY ? " [repeats frame " : " [answers frame ",
                    verdict->request, files);
}

G_GNUC_NO_INLINE static void append_sample(GString *text, const struct ibs_dissection *packet)
{
    struct ibs_sflow_sample sample = ibs_sample_of(packet->bytes + packet->outer.sample);
    struct ibs_subject place = {
        IBS_ABOUT_SWITCH_PORT, .switch_port = {ibs_sflow_datagram_of(packet).agent,
                                               .number = packet->outer.pfc_counters ? sample.source : sample.input_port,
                                               .towards = sample.output_port}};
    ibs_append(text, " [");
    if (sample.rate)
        g_string_append_printf(text, "1 in %u ", sample.rate);
    ibs_append_subject(g_string_append(text, sample.is_dropped ? "dropped at " : "at "), &place);
    const char *reason = ibs_name_of(ibs_drop_reasons, sample.drop_reason);
    if (sample.is_dropped && reason)
        g_string_append_printf(text, ": %s", reason);
    else if (sample.is_dropped)
        ibs_append_labelled(text, ": reason ", sample.drop_reason);
    ibs_append_char(text, ']');
}

void ibs_append_summary(GString *text, const struct ibs_packet *packet, const char *const *files)
{
    uint32_t size = 0;
    const uint8_t *mad = ibs_dissection_mad(&packet->dissection, &size);
    if (!mad && packet->dissection.content != IBS_CONTENT_RDMA)
        append_other(text, packet);
    else if (packet->verdict.reassembled)
        ibs_append_mad_summary(text, packet->verdict.reassembled, packet->verdict.reassembled_size);
    else if (mad && size >= ibs_mad_size)
        ibs_append_mad_summary(text, mad, size);
    else
        append_transport(text, packet);
    if (G_UNLIKELY(packet->dissection.outer.sample))
        append_sample(text, &packet->dissection);
    append_verdict(text, packet, files);
}
