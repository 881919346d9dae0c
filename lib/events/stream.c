#include "lib/events/stream.h"

void ibs_stream_init(struct ibs_event_stream *stream, uint32_t most_subjects)
{
    stream->cases = ibs_cases_new(most_subjects);
    stream->waiting = g_array_new(FALSE, FALSE, sizeof(struct ibs_evidence));
}

void ibs_stream_clear(struct ibs_event_stream *stream)
{
    ibs_cases_free(stream->cases);
    g_array_unref(stream->waiting);
}

static void tell_listener(const struct ibs_event_stream *stream, const struct ibs_evidence *evidence)
{
    const struct ibs_packet *packet = stream->packet;
    int64_t time_ns = packet ? packet->frame.time_ns : stream->clock.current.time_ns;
    struct ibs_event event = ibs_stream_event(stream, IBS_ON_FINDING, evidence->frame, time_ns);
    event.severity = evidence->severity;
    event.kind = ibs_finding_types[evidence->diagnosis->kind].key;
    event.packet = packet && packet->id == evidence->frame ? packet : NULL;
    event.subject = evidence->subject;
    event.evidence = evidence;
    ibs_stream_tell(stream, &event);
}

void ibs_stream_tell_evidence(struct ibs_event_stream *stream, const struct ibs_evidence *evidence)
{
    if (!stream->holder.hold || !stream->holder.hold(stream->holder.context, evidence))
        ibs_cases_add(stream->cases, evidence);
    if (evidence->diagnosis->kind == IBS_FINDING_CAPTURE_LOSS ||
        evidence->diagnosis->kind == IBS_FINDING_SAMPLED_CAPTURE)
        ibs_stream_note_gap(stream, stream->clock.now_ns);
    if (evidence->role == IBS_ADDENDUM || !ibs_stream_wants(stream, IBS_ON_FINDING))
        return;
    if (stream->packet)
        g_array_append_vals(stream->waiting, evidence, 1);
    else
        tell_listener(stream, evidence);
}

void ibs_stream_revise(struct ibs_event_stream *stream, const struct ibs_revision *revision)
{
    if (stream->packet && stream->packet->id == revision->frame)
        ibs_verdict_revise(&stream->packet->verdict, revision);
    else
        stream->reviser.revise(stream->reviser.context, revision);
}

void ibs_stream_end_packet(struct ibs_event_stream *stream)
{
    if (G_UNLIKELY(stream->waiting->len)) {
        for (guint i = 0; i < stream->waiting->len; i++)
            tell_listener(stream, &g_array_index(stream->waiting, struct ibs_evidence, i));
        g_array_set_size(stream->waiting, 0);
    }
    stream->packet = NULL;
}
