/* The source, the place and the summary of each type of event. */
#include "lib/alert/event_text.h"

#include "dissectors/mad/notice.h"
#include "lib/records/summary/mad.h"
#include "lib/records/summary/summary.h"

enum {
    GUID_DIGITS = 16
};

const char *const ibs_event_type_keys[] = {
    [IBS_ON_NOTICE] = "notice", [IBS_ON_FINDING] = "finding",   [IBS_ON_CHANGE] = "change",
    [IBS_ON_SM] = "sm",         [IBS_ON_COUNTERS] = "counters", [IBS_ON_MAD] = "mad",
    [IBS_ON_PACKET] = "packet", [IBS_ON_CAUSE] = "cause",       [IBS_EVENT_TYPES] = NULL,
};

void ibs_event_kinds(enum ibs_event_type type, const char *kinds[IBS_MAX_EVENT_KINDS])
{
    for (int kind = 0; kind < IBS_FINDING_KINDS; kind++)
        if (kind != IBS_FINDING_TRAP &&
            type == (ibs_is_cause((enum ibs_finding_kind)kind) ? IBS_ON_CAUSE : IBS_ON_FINDING))
            *kinds++ = ibs_finding_types[kind].key;
    for (int kind = 0; type == IBS_ON_CHANGE && kind < IBS_CHANGE_KINDS; kind++)
        if (kind != IBS_CHANGE_LINK_TRAP)
            *kinds++ = ibs_change_key((enum ibs_change_kind)kind);
    if (type == IBS_ON_SM) {
        *kinds++ = IBS_SM_ANSWERED;
        *kinds++ = IBS_SM_SILENT;
        *kinds++ = IBS_SM_HINDERED;
        *kinds++ = IBS_SM_UNHINDERED;
    }
    *kinds = NULL;
}

void ibs_append_node(GString *text, const struct ibs_fabric *fabric, const struct ibs_address *address)
{
    const struct ibs_port *port = ibs_fabric_port_by_address(fabric, address);
    const char *name = port ? port->node->name : NULL;
    if (!name && address->kind == IBS_ADDRESS_GID)
        name = ibs_fabric_name(fabric, ibs_be64(address->bytes + sizeof(uint64_t)));
    if (name)
        ibs_append(text, name);
    else
        ibs_append_address(text, address);
}

void ibs_append_node_of_guid(GString *text, const struct ibs_fabric *fabric, uint64_t guid)
{
    const char *name = ibs_fabric_name(fabric, guid);
    if (name)
        ibs_append(text, name);
    else
        ibs_append_hex(text, guid, GUID_DIGITS);
}

static void append_port_number(GString *text, int port)
{
    if (port == IBS_NO_PORT)
        return;
    ibs_append(text, " port ");
    ibs_append_decimal(text, (uint64_t)port);
}

/* Who it is about, where that is no more than a GUID, a LID or the sender of the packet. */
static void append_port(GString *text, const struct ibs_event *event, bool named)
{
    const struct ibs_port_subject *port = ibs_event_port(event);
    struct ibs_address address = ibs_address_of_lid(port->lid);
    struct ibs_address destination;
    if (!port->lid && event->packet)
        ibs_dissection_addresses(&event->packet->dissection, &address, &destination);
    if (port->name && !port->guid)
        ibs_append(text, *port->name);
    else if (port->guid && named && ibs_fabric_name(event->fabric, port->guid))
        ibs_append_node_of_guid(text, event->fabric, port->guid);
    else if (port->guid && !(named && ibs_fabric_port_by_lid(event->fabric, port->lid)))
        ibs_append_hex(text, port->guid, GUID_DIGITS);
    else if (named)
        ibs_append_node(text, event->fabric, &address);
    else
        ibs_append_address(text, &address);
    append_port_number(text, port->number);
}

static void append_source(GString *text, const struct ibs_event *event)
{
    if (event->type == IBS_ON_NOTICE) {
        const struct ibs_notice_source *source = &event->notice->source;
        if (source->mgmt_class != IBS_CLASS_SMP)
            g_string_append_printf(text, "class 0x%02x ", source->mgmt_class);
        if (source->generic) {
            ibs_append(text, "trap ");
            ibs_append_decimal(text, source->trap_number);
        } else {
            g_string_append_printf(text, "vendor 0x%06x device 0x%04x", source->vendor_id, source->trap_number);
        }
        ibs_append_char(text, ' ');
        ibs_append_notice_source(text, source);
    } else if (event->type == IBS_ON_FINDING) {
        ibs_append_subject(g_string_append_c(g_string_append(text, event->kind), ' '), &event->subject);
    } else if (event->type == IBS_ON_CAUSE) {
        ibs_append(text, event->cause.it->source);
    } else {
        append_port(text, event, false);
    }
}

/* The SM issues 64 to 67 about a GID. Any other notice is of its issuer, whose own GID a Report adds. */
static void append_notice_place(GString *text, const struct ibs_event *event)
{
    const struct ibs_header *notice = &event->notice->header;
    struct ibs_address address = ibs_address_of_lid(event->notice->source.issuer_lid);
    const char *mapped = NULL;
    if (ibs_notice_details_header(notice).layout == &ibs_trap_gid_layout)
        address = ibs_address_of(IBS_ADDRESS_GID, event->notice->source.gid);
    else if (notice->size >= ibs_notice_size)
        mapped = ibs_fabric_name(event->fabric, ibs_be64(ibs_notice_issuer_gid(notice->bytes) + sizeof(uint64_t)));
    if (mapped && !ibs_fabric_port_by_address(event->fabric, &address))
        ibs_append(text, mapped);
    else
        ibs_append_node(text, event->fabric, &address);
    append_port_number(text, ibs_event_port(event)->number);
}

static void append_where(GString *text, const struct ibs_event *event)
{
    const struct ibs_subject *subject = &event->subject;
    if (subject->kind == IBS_ABOUT_AGENT && subject->agent.peer.address.kind != IBS_PEER_DIRECTED)
        ibs_append_node(text, event->fabric, &subject->agent.peer.address);
    else if (event->type == IBS_ON_CAUSE)
        ibs_append_cause_place(text, event->cause.it);
    else if (event->type == IBS_ON_FINDING)
        ibs_append_subject(text, subject);
    else if (subject->port.cable && subject->port.number != IBS_NO_PORT)
        ibs_append_cable(text, subject->port.cable);
    else if (event->type == IBS_ON_NOTICE)
        append_notice_place(text, event);
    else
        append_port(text, event, true);
}

static void append_summary(GString *text, const struct ibs_event *event)
{
    if (event->type == IBS_ON_NOTICE) {
        ibs_append_notice(text, &event->notice->header);
    } else if (event->type == IBS_ON_FINDING) {
        const struct ibs_diagnosis *diagnosis = event->evidence->diagnosis;
        g_string_append_printf(text, "%s: ", ibs_finding_types[diagnosis->kind].title);
        diagnosis->tell(text, event->evidence);
    } else if (event->type == IBS_ON_CAUSE) {
        ibs_append_cause(text, event->cause.it);
    } else if (event->type == IBS_ON_CHANGE) {
        ibs_append_change(text, event->fabric, event->change);
    } else if (event->type == IBS_ON_SM && event->sm.hindrance) {
        ibs_append(text, event->sm.hindrance);
    } else if (event->type == IBS_ON_SM && event->sm.missed) {
        ibs_append(text, "the subnet manager has missed ");
        ibs_append_count(text, event->sm.missed, "poll");
    } else if (event->type == IBS_ON_SM) {
        const char *state = ibs_manager_state_key(event->sm.state);
        g_string_append_printf(text, "the subnet manager's state is %s", state ? state : "unknown");
    } else {
        ibs_append_summary(text, event->packet, NULL);
    }
}

void ibs_append_event_text(GString *text, const struct ibs_event *event, enum ibs_event_text part)
{
    if (part == IBS_EVENT_SOURCE)
        append_source(text, event);
    else if (part == IBS_EVENT_WHERE)
        append_where(text, event);
    else if (part == IBS_EVENT_SUMMARY)
        append_summary(text, event);
    else if (part == IBS_EVENT_ADVICE && event->type == IBS_ON_FINDING)
        ibs_append(text, event->evidence->advice);
    else if (part == IBS_EVENT_ADVICE && event->type == IBS_ON_CAUSE)
        ibs_append(text, ibs_finding_types[event->cause.it->kind].advice);
    else if (part == IBS_EVENT_CABLE && ibs_event_port(event)->cable)
        ibs_append_cable(text, ibs_event_port(event)->cable);
}
