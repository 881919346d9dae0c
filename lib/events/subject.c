#include "lib/events/subject.h"

#include "lib/base/hash.h"
#include "lib/base/text.h"

enum {
    SERVICE_ID_DIGITS = 16
};

static uint64_t with_address(uint64_t id, const struct ibs_address *address)
{
    return ibs_hash_bytes(id, address, sizeof *address);
}

uint64_t ibs_subject_id(const struct ibs_subject *subject)
{
    switch (subject->kind) {
    case IBS_ABOUT_PORT:
        /* A port of this host is known by its name alone. */
        return ibs_hash_word(subject->port.guid ? subject->port.guid : (uintptr_t)subject->port.name,
                             (uint64_t)subject->port.number << 56 | (subject->port.guid ? 0 : subject->port.lid));
    case IBS_ABOUT_AGENT:
        return ibs_hash_bytes(0, &subject->agent.peer, sizeof subject->agent.peer);
    case IBS_ABOUT_QP:
        /* One sFlow datagram can be the first frame of several. */
        return ibs_hash_word(subject->qp.row, 0) ^ subject->qp.first_frame;
    case IBS_ABOUT_SERVICE:
        return with_address(with_address(ibs_hash_word(0, subject->service.id), &subject->service.client),
                            &subject->service.server);
    case IBS_ABOUT_PRIORITY:
        return with_address(ibs_hash_word(0, (uint64_t)subject->priority.number), &subject->priority.sender);
    case IBS_ABOUT_NOTICES:
        return ibs_hash_bytes(0, &subject->notices, sizeof subject->notices);
    case IBS_ABOUT_SWITCH_PORT:
        return with_address(
            ibs_hash_word(0, (uint64_t)subject->switch_port.number << 32 | subject->switch_port.towards),
            &subject->switch_port.agent);
    default:
        return 0;
    }
}

static void append_qp_end(GString *text, const struct ibs_address *address, int32_t qpn)
{
    ibs_append_address(text, address);
    if (qpn != IBS_UNKNOWN)
        ibs_append_hex(g_string_append(text, " QP "), (uint64_t)qpn, 1);
}

static void append_service(GString *text, const struct ibs_subject *subject)
{
    ibs_append_address(text, &subject->service.client);
    ibs_append_address(g_string_append(text, " > "), &subject->service.server);
    if (subject->service.port != IBS_UNKNOWN)
        ibs_append_labelled(text, " port ", (uint64_t)subject->service.port);
    else if (subject->service.id)
        ibs_append_hex(g_string_append(text, " service "), subject->service.id, SERVICE_ID_DIGITS);
}

static void append_switch_port(GString *text, const struct ibs_switch_port_subject *port)
{
    ibs_append_address(g_string_append(text, "switch "), &port->agent);
    if (port->number)
        ibs_append_labelled(text, " port ", port->number);
    if (port->towards)
        ibs_append_labelled(text, " towards port ", port->towards);
}

void ibs_append_subject(GString *text, const struct ibs_subject *subject)
{
    switch (subject->kind) {
    case IBS_ABOUT_CAPTURE:
        ibs_append(text, "the capture");
        break;
    case IBS_ABOUT_PORT:
        if (subject->port.name)
            ibs_append(text, *subject->port.name);
        else
            ibs_append_labelled(text, "lid:", subject->port.lid);
        if (subject->port.number != IBS_NO_PORT)
            ibs_append_labelled(text, " port ", (uint64_t)subject->port.number);
        break;
    case IBS_ABOUT_AGENT:
        ibs_append_mad_peer(text, &subject->agent.peer);
        break;
    case IBS_ABOUT_QP:
        append_qp_end(text, &subject->qp.address, subject->qp.qpn);
        append_qp_end(g_string_append(text, " > "), &subject->qp.peer_address, (int32_t)subject->qp.peer_qpn);
        break;
    case IBS_ABOUT_SERVICE:
        append_service(text, subject);
        break;
    case IBS_ABOUT_SWITCH_PORT:
        append_switch_port(text, &subject->switch_port);
        break;
    case IBS_ABOUT_NOTICES:
        ibs_append_notice_source(text, &subject->notices);
        break;
    case IBS_ABOUT_PRIORITY:
        ibs_append_address(text, &subject->priority.sender);
        if (subject->priority.number != IBS_ALL_PRIORITIES)
            ibs_append_labelled(text, " priority ", (uint64_t)subject->priority.number);
        break;
    }
}
