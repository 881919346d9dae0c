/* Words for the messages of the communication manager. */
#include "dissectors/mad/cm.h"
#include "lib/records/summary/words.h"

enum {
    ID_DIGITS = 8
};

static void append_ip(GString *out, const uint8_t *ip_cm, const uint8_t *address)
{
    if (ibs_ip_cm_ip_version(ip_cm) == 4) {
        ibs_append_ipv4(out, address + 12);
    } else {
        ibs_append_char(out, '[');
        ibs_append_gid(out, address);
        ibs_append_char(out, ']');
    }
}

static void say_service(GString *out, const struct ibs_header *request, uint64_t id, const uint8_t *private_data)
{
    if (!ibs_is_ip_service(id)) {
        ibs_say_hex(out, "service", id, 16);
    } else if (ibs_ip_cm_consumer_data(private_data) - request->bytes > request->size) {
        ibs_say_number(out, "to port", id & UINT16_MAX);
    } else {
        ibs_append_char(out, ' ');
        append_ip(out, private_data, ibs_ip_cm_source_ipv6(private_data));
        ibs_append_char(out, ':');
        ibs_append_decimal(out, ibs_ip_cm_source_port(private_data));
        ibs_append(out, " > ");
        append_ip(out, private_data, ibs_ip_cm_destination_ipv6(private_data));
        ibs_append_char(out, ':');
        ibs_append_decimal(out, id & UINT16_MAX);
    }
}

static void say_request(GString *out, const struct ibs_header *message)
{
    const uint8_t *request = message->bytes;
    if (ibs_cm_req_extended_transport_type(request) == IBS_CM_EXTENDED_XRC)
        ibs_say(out, "XRC");
    else
        ibs_say_name(out, ibs_cm_transport_names, "transport", ibs_cm_req_transport_service_type(request));
    say_service(out, message, ibs_cm_req_service_id(request), ibs_cm_req_private_data(request));
    ibs_say_hex(out, "qp", ibs_cm_req_local_qpn(request), 1);
    ibs_say_number(out, "psn", ibs_cm_req_starting_psn(request));
    ibs_say(out, "mtu");
    ibs_say_name(out, ibs_mtu_names, "code", ibs_cm_req_path_packet_payload_mtu(request));
}

static void say_reply(GString *out, const uint8_t *reply)
{
    ibs_say_hex(out, "qp", ibs_cm_rep_local_qpn(reply), 1);
    ibs_say_number(out, "psn", ibs_cm_rep_starting_psn(reply));
}

static void say_reject(GString *out, const uint8_t *reject)
{
    uint32_t reason = ibs_cm_rej_reason(reject);
    const char *name = ibs_name_of(ibs_cm_reject_reason_names, reason);
    ibs_say_number(out, "reason", reason);
    ibs_say_remark(out, name);
}

static void say_resolution(GString *out, const uint8_t *reply)
{
    ibs_say_name(out, ibs_cm_sidr_status_names, "status", ibs_cm_sidr_rep_status(reply));
    if (ibs_cm_sidr_rep_status(reply) == 0)
        ibs_say_hex(out, "qp", ibs_cm_sidr_rep_qpn(reply), 1);
}

static void say_particulars(GString *out, const struct ibs_header *message)
{
    const uint8_t *bytes = message->bytes;
    switch (ibs_mad_attribute_id(message->mad)) {
    case IBS_ATTR_CM_REQ:
        say_request(out, message);
        break;
    case IBS_ATTR_CM_REP:
        say_reply(out, bytes);
        break;
    case IBS_ATTR_CM_REJ:
        say_reject(out, bytes);
        break;
    case IBS_ATTR_CM_DREQ:
        ibs_say_hex(out, "remote qp", ibs_cm_dreq_remote_qpn(bytes), 1);
        break;
    case IBS_ATTR_CM_SIDR_REQ:
        say_service(out, message, ibs_cm_sidr_req_service_id(bytes), ibs_cm_sidr_req_private_data(bytes));
        break;
    case IBS_ATTR_CM_SIDR_REP:
        say_resolution(out, bytes);
        break;
    case IBS_ATTR_CM_LAP:
        ibs_say_gid(out, ibs_cm_lap_local_port_gid(bytes));
        ibs_say(out, ">");
        ibs_say_gid(out, ibs_cm_lap_remote_port_gid(bytes));
        break;
    case IBS_ATTR_CM_APR:
        ibs_say_name(out, ibs_cm_apr_status_names, "status", ibs_cm_apr_ap_status(bytes));
        break;
    default:
        break;
    }
}

bool ibs_say_cm_message(GString *out, const struct ibs_header *message)
{
    uint32_t id = ibs_mad_attribute_id(message->mad);
    if (ibs_header_class(message) != IBS_CLASS_CM || id < IBS_ATTR_CM_REQ || id > IBS_ATTR_CM_APR)
        return false;
    say_particulars(out, message);
    /* Every message starts with its sender's ID, and all but three go on with the peer's. */
    ibs_say_hex(out, "id", ibs_cm_rtu_local_comm_id(message->bytes), ID_DIGITS);
    if (id != IBS_ATTR_CM_REQ && id != IBS_ATTR_CM_SIDR_REQ && id != IBS_ATTR_CM_SIDR_REP)
        ibs_say_hex(out, "peer id", ibs_cm_rtu_remote_comm_id(message->bytes), ID_DIGITS);
    return true;
}
