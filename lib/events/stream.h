/* Where the parts of an analysis say what they saw, and read the one clock. */
#ifndef IBS_EVENTS_STREAM_H
#define IBS_EVENTS_STREAM_H

#include "lib/base/memory.h"
#include "lib/events/cases.h"
#include "lib/events/event.h"

/* May keep evidence from the findings for a while, and then adds it itself. */
struct ibs_evidence_holder {
    bool (*hold)(void *context, const struct ibs_evidence *evidence); /* or NULL */
    void *context;
};

/* Its owner sets the members down to `holder`. */
struct ibs_event_stream {
    const struct ibs_fabric *fabric;
    uint8_t time_digits;
    struct ibs_listener listener;
    struct ibs_reviser reviser;
    struct ibs_evidence_holder holder;

    struct ibs_clock clock;
    int64_t lossy_until_ns; /* on that clock: a minute after the capture last showed that it misses packets */
    struct ibs_cases *cases;
    struct ibs_packet *packet; /* in hand, or NULL */
    GArray *waiting;           /* struct ibs_evidence, until that packet's verdict is complete */
};

/* `most_subjects` is as for ibs_cases_new(). */
void ibs_stream_init(struct ibs_event_stream *stream, uint32_t most_subjects);
void ibs_stream_clear(struct ibs_event_stream *stream);

static inline void ibs_stream_show_clock(const struct ibs_event_stream *stream)
{
    if (stream->listener.time_passed)
        stream->listener.time_passed(stream->listener.context, &stream->clock);
}

static inline void ibs_stream_note_gap(struct ibs_event_stream *stream, int64_t at_ns)
{
    stream->lossy_until_ns = MAX(stream->lossy_until_ns, at_ns + 60 * IBS_SECOND_NS);
}

static inline bool ibs_stream_wants(const struct ibs_event_stream *stream, enum ibs_event_type type)
{
    const struct ibs_listener *listener = &stream->listener;
    return listener->hear && (listener->wanted ? *listener->wanted >> type & 1 : type < IBS_ON_MAD);
}

/* As ibs_stream_event(), in place: in a storm the copy costs more than the rest. */
IBS_INLINE void ibs_stream_start_event(const struct ibs_event_stream *stream, struct ibs_event *event,
                                       enum ibs_event_type type, ibs_frame_id frame, int64_t time_ns)
{
    ibs_clear_small(event, sizeof *event);
    event->type = type;
    event->time_ns = time_ns;
    event->time_digits = stream->time_digits;
    event->frame = ibs_frame_shown(frame);
    event->fabric = stream->fabric;
    event->subject.kind = IBS_ABOUT_PORT;
    event->subject.port.number = IBS_NO_PORT;
}

/* An event about a port of which nothing is known yet. */
static inline struct ibs_event ibs_stream_event(const struct ibs_event_stream *stream, enum ibs_event_type type,
                                                ibs_frame_id frame, int64_t time_ns)
{
    struct ibs_event event;
    ibs_stream_start_event(stream, &event, type, frame, time_ns);
    return event;
}

static inline void ibs_stream_tell(const struct ibs_event_stream *stream, const struct ibs_event *event)
{
    if (!ibs_stream_wants(stream, event->type))
        return;
    ibs_stream_show_clock(stream);
    stream->listener.hear(stream->listener.context, event);
}

/* To the findings and to the listener alike. */
void ibs_stream_tell_evidence(struct ibs_event_stream *stream, const struct ibs_evidence *evidence);

void ibs_stream_revise(struct ibs_event_stream *stream, const struct ibs_revision *revision);
/* The verdict of the packet in hand is complete, so the listener can judge by it. */
void ibs_stream_end_packet(struct ibs_event_stream *stream);

#endif
