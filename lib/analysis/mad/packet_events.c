#include "lib/analysis/mad/packet_events.h"

#include "dissectors/link.h"
#include "dissectors/mad/perf.h"
#include "lib/analysis/fabric/learn.h"

IBS_INLINE void start_event(struct ibs_event *event, const struct ibs_event_stream *events, enum ibs_event_type type,
                            const struct ibs_packet *packet)
{
    const struct ibs_dissection *headers = &packet->dissection;
    uint32_t lid = headers->lrh == IBS_ABSENT ? headers->source_lid : ibs_lrh_slid(headers->bytes + headers->lrh);
    ibs_stream_start_event(events, event, type, packet->id, packet->frame.time_ns);
    event->packet = packet;
    event->subject.port.lid = lid == IBS_PERMISSIVE_LID ? 0 : lid;
}

static void name_port(struct ibs_event *event, uint32_t lid, uint32_t number)
{
    const struct ibs_port *port = ibs_fabric_port_by_lid(event->fabric, lid);
    event->subject.port.number = (int)number;
    event->subject.port.cable = port && number ? ibs_node_port(port->node, number) : NULL;
}

void ibs_tell_notice(const struct ibs_event_stream *events, const struct ibs_packet *packet,
                     const struct ibs_notice_view *notice)
{
    const struct ibs_notice_source *source = &notice->source;
    struct ibs_event event;
    start_event(&event, events, IBS_ON_NOTICE, packet);
    event.notice = notice;
    event.severity = notice->severity;
    event.subject.port.lid = ibs_notice_lid(source);
    if (source->has_port)
        name_port(&event, source->issuer_lid, source->port);
    else if (ibs_notice_is_subnet_trap(source) && source->trap_number == IBS_TRAP_LINK_STATE)
        event.subject.port.cable = ibs_fabric_suspect(events->fabric, event.subject.port.lid, event.time_ns);
    ibs_stream_tell(events, &event);
}

/* The SMInfo in an answer, or in the first try of a Set, is its sender's own. */
static void tell_attribute(const struct ibs_event_stream *events, const struct ibs_packet *packet,
                           const struct ibs_mad_view *mad)
{
    struct ibs_header attribute;
    bool is_answer = mad->topic.method == IBS_METHOD_GET_RESP;
    bool is_set = mad->topic.method == IBS_METHOD_SET && !(packet->verdict.marks & IBS_MARK_MAD_RETRY);
    if (!(is_answer || is_set) || ibs_mad_status(mad->bytes) != 0 ||
        !ibs_mad_attribute(mad->bytes, mad->size, &attribute) || attribute.size < attribute.layout->size)
        return;
    struct ibs_event event;
    start_event(&event, events, IBS_ON_COUNTERS, packet);
    if (attribute.layout == &ibs_sm_info_layout && ibs_sm_info_guid(attribute.bytes)) {
        event.subject.port.guid = ibs_sm_info_guid(attribute.bytes);
        ibs_event_set_sm(&event, MIN(ibs_sm_info_sm_state(attribute.bytes), IBS_SM_STATE_UNKNOWN), 0);
        event.sm.is_lossy = events->clock.now_ns < events->lossy_until_ns;
        ibs_stream_tell(events, &event);
    } else if (attribute.layout == &ibs_port_counters_layout && is_answer) {
        name_port(&event, event.subject.port.lid, ibs_port_counters_port_select(attribute.bytes));
        ibs_stream_tell(events, &event);
    }
}

static void tell_whole(const struct ibs_event_stream *events, enum ibs_event_type type, const struct ibs_packet *packet)
{
    if (!ibs_stream_wants(events, type))
        return;
    struct ibs_event event;
    start_event(&event, events, type, packet);
    ibs_stream_tell(events, &event);
}

void ibs_tell_packet(const struct ibs_event_stream *events, const struct ibs_packet *packet,
                     const struct ibs_mad_view *mad)
{
    if (packet->dissection.content == IBS_CONTENT_RDMA)
        tell_whole(events, IBS_ON_PACKET, packet);
    if (!mad || mad->size < ibs_mad_size)
        return;
    tell_whole(events, IBS_ON_MAD, packet);
    if (packet->verdict.marks & IBS_MARK_NOTICE)
        ibs_tell_notice(events, packet, &mad->notice);
    else
        tell_attribute(events, packet, mad);
}
