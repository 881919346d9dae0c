#include "lib/analysis/mad/cut_mads.h"

#include "lib/base/text.h"

enum {
    SMP_DATA_BYTES = 64
};

/* The facts. */
enum {
    BYTES_KEPT
};

static void tell_cut(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(g_string_append(text, "The capture cut off "), evidence->count, "MAD");
    g_string_append_printf(text, "%s after %u of its %d bytes, so traps and the fabric could not be read in full",
                           evidence->count > 1 ? ", the first" : "", (unsigned)evidence->facts[BYTES_KEPT],
                           IBS_MAD_BYTES);
}

static const struct ibs_diagnosis cut = {IBS_FINDING_TRUNCATED_MADS, .tell = tell_cut};

/* CM, the only class that RoCE has, tells of neither traps nor the fabric. A LID-routed SMP ends in reserved bytes. */
static uint32_t bytes_needed(const struct ibs_packet *packet, const struct ibs_mad_view *mad)
{
    if (mad->size < ibs_mad_size)
        return packet->dissection.lrh == IBS_ABSENT ? 0 : IBS_MAD_BYTES;
    if (mad->topic.mgmt_class == IBS_CLASS_CM)
        return 0;
    return mad->topic.mgmt_class == IBS_CLASS_SMP ? IBS_SMP_DATA_OFFSET + SMP_DATA_BYTES : IBS_MAD_BYTES;
}

void ibs_tell_if_cut(struct ibs_event_stream *events, const struct ibs_packet *packet, const struct ibs_mad_view *mad)
{
    if (mad->size >= MIN(bytes_needed(packet, mad), packet->dissection.payload_length))
        return;
    struct ibs_subject capture = {.kind = IBS_ABOUT_CAPTURE};
    struct ibs_evidence evidence = ibs_evidence_of(&cut, &capture, packet->id, mad->time_ns);
    evidence.count = 1;
    evidence.facts[BYTES_KEPT] = mad->size;
    ibs_stream_tell_evidence(events, &evidence);
}
