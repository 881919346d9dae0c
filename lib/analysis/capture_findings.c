#include "lib/analysis/capture_findings.h"

#include "lib/base/text.h"

/* The variant says whether a BPF filter was at work, and the details are the counts. */
static void tell_no_rdma(GString *text, const struct ibs_evidence *evidence)
{
    const struct ibs_capture_counts *counts = evidence->details;
    ibs_append(text, evidence->variant ? "The BPF filter let through " : "The capture holds ");
    ibs_append_count(text, counts->frames, "frame");
    const char *separator = " (";
    for (enum ibs_content content = 0; content < IBS_CONTENT_COUNT; content++) {
        if (!counts->contents[content])
            continue;
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s", separator, counts->contents[content],
                               ibs_content_label(content));
        if (content == IBS_CONTENT_UNREAD_TUNNEL)
            g_string_append_printf(text, ", such as %s", counts->unread_tunnel);
        if (content == IBS_CONTENT_UNREAD_TUNNEL && counts->unread_tunnel_type)
            g_string_append_printf(text, " with type 0x%04x", counts->unread_tunnel_type);
        separator = ", ";
    }
    if (counts->contents[IBS_CONTENT_IWARP])
        ibs_append(text, "), and no InfiniBand or RoCE packet. iWARP is RDMA over TCP, which Wireshark decodes");
    else if (counts->frames)
        ibs_append(text, "), and no RDMA packet");
}

static void tell_drops(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(g_string_append(text, "The capture itself reports "), evidence->count, "frame");
    ibs_append(text, " dropped");
}

static const struct ibs_diagnosis no_rdma = {IBS_FINDING_NO_RDMA_TRAFFIC, .tell = tell_no_rdma};
static const struct ibs_diagnosis drops = {IBS_FINDING_CAPTURE_LOSS, .tell = tell_drops};
static const struct ibs_subject capture = {.kind = IBS_ABOUT_CAPTURE};

void ibs_tell_drops(struct ibs_event_stream *events, uint64_t count)
{
    struct ibs_evidence evidence = ibs_evidence_of(&drops, &capture, 0, events->clock.current.time_ns);
    evidence.count = count;
    ibs_stream_tell_evidence(events, &evidence);
}

void ibs_count_carrier(struct ibs_capture_counts *counts, const struct ibs_dissection *packet)
{
    const struct ibs_outer_headers *outer = &packet->outer;
    counts->mirrored_others += outer->is_mirrored && packet->content != IBS_CONTENT_RDMA;
    if (!outer->unread)
        return;
    /* Boyer and Moore's majority vote. */
    if (!counts->unread_tunnel_lead) {
        counts->unread_tunnel = outer->unread;
        counts->unread_tunnel_type = outer->unread_type;
    }
    if (counts->unread_tunnel == outer->unread && counts->unread_tunnel_type == outer->unread_type)
        counts->unread_tunnel_lead++;
    else
        counts->unread_tunnel_lead--;
}

/* A collector's interface has other traffic too, and any interface a stray frame. */
static bool is_much_of(const struct ibs_capture_counts *counts, uint64_t frames)
{
    return frames > counts->frames / 10;
}

void ibs_tell_no_rdma(struct ibs_event_stream *events, const struct ibs_capture_counts *counts, bool filtered)
{
    struct ibs_evidence evidence = ibs_evidence_of(&no_rdma, &capture, 0, counts->first_ns);
    evidence.count = counts->frames;
    evidence.variant = filtered;
    evidence.details = counts;
    if (counts->contents[IBS_CONTENT_IWARP])
        evidence.advice = "ibscope does not analyse iWARP: open the capture in Wireshark, with the display filter "
                          "'iwarp_mpa'. Wireshark needs the start of each connection.";
    else if (is_much_of(counts, counts->contents[IBS_CONTENT_UNREAD_TUNNEL]))
        evidence.advice = "RDMA may be inside that tunnel, which ibscope cannot open: capture where it has ended, or "
                          "have the mirror send ERSPAN.";
    else if (filtered)
        evidence.advice = "Run it without -f to see whether the filter dropped the RDMA packets.";
    else if (counts->contents[IBS_CONTENT_CUT] > counts->frames / 2)
        evidence.advice = "The snap length is too short to reach the BTH: capture at least 128 bytes of each frame.";
    else if (is_much_of(counts, counts->contents[IBS_CONTENT_SFLOW]))
        evidence.advice = "sFlow arrives, but no sample shows RDMA: check that the switches sample the ports that "
                          "carry it, with headers of 128 bytes, and that the capture keeps whole datagrams.";
    else if (is_much_of(counts, counts->mirrored_others))
        evidence.advice = "A mirror's frames arrive, but none shows RDMA: check its ports and its ACL, and that its "
                          "GRE type is the one for its header (0x8949 on NVIDIA Spectrum).";
    else if (counts->contents[IBS_CONTENT_UDP] > counts->frames / 2)
        evidence.advice = "If RoCE runs on another UDP port than 4791, give that with --roce-port. Else use ibdump, "
                          "'ibscope capture -d DEVICE' or a switch's mirror port: RDMA hardware bypasses the kernel.";
    else if (counts->contents[IBS_CONTENT_IPOIB])
        evidence.advice = "An IPoIB interface shows only its IP packets: capture the port itself with ibdump or "
                          "'ibscope capture -d DEVICE'.";
    ibs_stream_tell_evidence(events, &evidence);
}
