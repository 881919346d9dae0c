/* The messages of the communication manager. Each is whole once all that comes before its private data was captured. */
#ifndef IBS_DISSECTORS_MAD_CM_H
#define IBS_DISSECTORS_MAD_CM_H

#include "dissectors/mad/common.h"

enum ibs_cm_transport {
    IBS_CM_RC,
    IBS_CM_UC,
    IBS_CM_RD
};

enum {
    IBS_CM_EXTENDED_XRC = 1
};

extern const struct ibs_name ibs_cm_transport_names[];
extern const struct ibs_name ibs_cm_reject_reason_names[];
extern const struct ibs_name ibs_cm_sidr_status_names[];
extern const struct ibs_name ibs_cm_apr_status_names[];

/* clang-format off */
#define IBS_CM_REQ_FIELDS(WIRE, DERIVED) \
    WIRE(cm_req, local_comm_id,              IBS_BYTES(0, 4),    HEX,    "Local communication ID") \
    WIRE(cm_req, vendor_id,                  IBS_BYTES(5, 3),    HEX,    "Vendor ID") \
    WIRE(cm_req, service_id,                 IBS_BYTES(8, 8),    HEX64,  "Service ID") \
    DERIVED(cm_req, service_protocol,        IBS_BYTES(13, 1),   NUMBER, "IP protocol of an IP service", \
            .present = is_ip_service) \
    DERIVED(cm_req, service_port,            IBS_BYTES(14, 2),   NUMBER, "Port of an IP service", \
            .present = is_ip_service) \
    WIRE(cm_req, local_ca_guid,              IBS_BYTES(16, 8),   HEX64,  "Local CA GUID") \
    WIRE(cm_req, local_q_key,                IBS_BYTES(28, 4),   HEX,    "Local Q_Key") \
    WIRE(cm_req, local_qpn,                  IBS_BYTES(32, 3),   HEX,    "Local QP") \
    WIRE(cm_req, responder_resources,        IBS_BYTES(35, 1),   NUMBER, "READs and atomics that it accepts at once") \
    WIRE(cm_req, local_eecn,                 IBS_BYTES(36, 3),   HEX,    "Local end-to-end context") \
    WIRE(cm_req, initiator_depth,            IBS_BYTES(39, 1),   NUMBER, "READs and atomics that it sends at once") \
    WIRE(cm_req, remote_eecn,                IBS_BYTES(40, 3),   HEX,    "Remote end-to-end context") \
    WIRE(cm_req, remote_cm_response_timeout, IBS_BITS(43, 0, 5), NUMBER, \
         "Remote CM timeout: 4.096 us times 2 to this power") \
    WIRE(cm_req, transport_service_type,     IBS_BITS(43, 5, 2), ENUM,   "Transport", .names = ibs_cm_transport_names) \
    WIRE(cm_req, end_to_end_flow_control,    IBS_BITS(43, 7, 1), BIT,    "End-to-end flow control") \
    WIRE(cm_req, starting_psn,               IBS_BYTES(44, 3),   NUMBER, "Starting PSN") \
    WIRE(cm_req, local_cm_response_timeout,  IBS_BITS(47, 0, 5), NUMBER, \
         "Local CM timeout: 4.096 us times 2 to this power") \
    WIRE(cm_req, retry_count,                IBS_BITS(47, 5, 3), NUMBER, "Retry count") \
    WIRE(cm_req, partition_key,              IBS_BYTES(48, 2),   HEX,    "Partition key") \
    WIRE(cm_req, path_packet_payload_mtu,    IBS_BITS(50, 0, 4), ENUM,   "Path MTU", .names = ibs_mtu_names) \
    WIRE(cm_req, rdc_exists,                 IBS_BITS(50, 4, 1), BIT,    "Reliable datagram channel exists") \
    WIRE(cm_req, rnr_retry_count,            IBS_BITS(50, 5, 3), NUMBER, "RNR retry count (7: no limit)") \
    WIRE(cm_req, max_cm_retries,             IBS_BITS(51, 0, 4), NUMBER, "Most CM retries") \
    WIRE(cm_req, srq,                        IBS_BITS(51, 4, 1), BIT,    "Uses a shared receive queue") \
    WIRE(cm_req, extended_transport_type,    IBS_BITS(51, 5, 3), ENUM,   "Extended transport", \
         .names = extended_transport_names) \
    WIRE(cm_req, primary,                    IBS_BYTES(52, 44),  GROUP,  "Primary path", \
         .layout = &ibs_cm_path_layout) \
    WIRE(cm_req, alternate,                  IBS_BYTES(96, 44),  GROUP,  "Alternate path", \
         .layout = &ibs_cm_alternate_path_layout, .present = has_alternate_path) \
    WIRE(cm_req, private_data,               IBS_BYTES(140, 92), BYTES,  "Private data") \
    DERIVED(cm_req, ip_cm,                   IBS_BYTES(140, 92), GROUP,  "IP addresses", .layout = &ibs_ip_cm_layout, \
            .present = is_ip_service)

#define IBS_CM_PATH_FIELDS(WIRE, DERIVED) \
    WIRE(cm_path, local_port_lid,    IBS_BYTES(0, 2),     NUMBER, "Local port LID") \
    WIRE(cm_path, remote_port_lid,   IBS_BYTES(2, 2),     NUMBER, "Remote port LID") \
    WIRE(cm_path, local_port_gid,    IBS_BYTES(4, 16),    GID,    "Local port GID") \
    WIRE(cm_path, remote_port_gid,   IBS_BYTES(20, 16),   GID,    "Remote port GID") \
    WIRE(cm_path, flow_label,        IBS_BITS(36, 0, 20), HEX,    "Flow label") \
    WIRE(cm_path, packet_rate,       IBS_BITS(39, 2, 6),  ENUM,   "Packet rate", .names = ibs_rate_names) \
    WIRE(cm_path, traffic_class,     IBS_BYTES(40, 1),    NUMBER, "Traffic class") \
    WIRE(cm_path, hop_limit,         IBS_BYTES(41, 1),    NUMBER, "Hop limit") \
    WIRE(cm_path, sl,                IBS_BITS(42, 0, 4),  NUMBER, "Service level") \
    WIRE(cm_path, subnet_local,      IBS_BITS(42, 4, 1),  BIT,    "Within one subnet") \
    WIRE(cm_path, local_ack_timeout, IBS_BITS(43, 0, 5),  NUMBER, "ACK timeout: 4.096 us times 2 to this power")


#define IBS_CM_ALTERNATE_PATH_FIELDS(WIRE, DERIVED) IBS_CM_PATH_FIELDS(WIRE##_AGAIN, DERIVED)

/* What the RDMA IP CM service puts at the start of a request's private data. */
#define IBS_IP_CM_FIELDS(WIRE, DERIVED) \
    WIRE(ip_cm, major_version,       IBS_BITS(0, 0, 4), NUMBER, "Major version") \
    WIRE(ip_cm, minor_version,       IBS_BITS(0, 4, 4), NUMBER, "Minor version") \
    WIRE(ip_cm, ip_version,          IBS_BITS(1, 0, 4), NUMBER, "IP version") \
    WIRE(ip_cm, source_port,         IBS_BYTES(2, 2),   NUMBER, "Source port") \
    WIRE(ip_cm, source_ipv6,         IBS_BYTES(4, 16),  GID,    "Source address", .present = is_not_ipv4) \
    DERIVED(ip_cm, source_ipv4,      IBS_BYTES(16, 4),  IPV4,   "Source address", .present = is_ipv4) \
    WIRE(ip_cm, destination_ipv6,    IBS_BYTES(20, 16), GID,    "Destination address", .present = is_not_ipv4) \
    DERIVED(ip_cm, destination_ipv4, IBS_BYTES(32, 4),  IPV4,   "Destination address", .present = is_ipv4) \
    WIRE(ip_cm, consumer_data,       IBS_BYTES(36, 56), BYTES,  "Private data of the application")

#define IBS_CM_MRA_FIELDS(WIRE, DERIVED) \
    WIRE(cm_mra, local_comm_id,   IBS_BYTES(0, 4),    HEX,    "Local communication ID") \
    WIRE(cm_mra, remote_comm_id,  IBS_BYTES(4, 4),    HEX,    "Remote communication ID") \
    WIRE(cm_mra, message_mraed,   IBS_BITS(8, 0, 2),  ENUM,   "Message acknowledged", .names = acknowledged_names) \
    WIRE(cm_mra, service_timeout, IBS_BITS(9, 0, 5),  NUMBER, "Time asked for: 4.096 us times 2 to this power") \
    WIRE(cm_mra, private_data,    IBS_BYTES(10, 222), BYTES,  "Private data")

#define IBS_CM_REJ_FIELDS(WIRE, DERIVED) \
    WIRE(cm_rej, local_comm_id,                 IBS_BYTES(0, 4),    HEX,    "Local communication ID") \
    WIRE(cm_rej, remote_comm_id,                IBS_BYTES(4, 4),    HEX,    "Remote communication ID") \
    WIRE(cm_rej, message_rejected,              IBS_BITS(8, 0, 2),  ENUM,   "Message rejected", \
         .names = rejected_names) \
    WIRE(cm_rej, reject_info_length,            IBS_BITS(9, 0, 7),  NUMBER, "Length of the additional information") \
    WIRE(cm_rej, reason,                        IBS_BYTES(10, 2),   ENUM,   "Reason", \
         .names = ibs_cm_reject_reason_names) \
    WIRE(cm_rej, additional_reject_information, IBS_BYTES(12, 72),  BYTES,  "Additional information", \
         .compute = reject_information) \
    WIRE(cm_rej, private_data,                  IBS_BYTES(84, 148), BYTES,  "Private data")

#define IBS_CM_REP_FIELDS(WIRE, DERIVED) \
    WIRE(cm_rep, local_comm_id,           IBS_BYTES(0, 4),    HEX,    "Local communication ID") \
    WIRE(cm_rep, remote_comm_id,          IBS_BYTES(4, 4),    HEX,    "Remote communication ID") \
    WIRE(cm_rep, local_q_key,             IBS_BYTES(8, 4),    HEX,    "Local Q_Key") \
    WIRE(cm_rep, local_qpn,               IBS_BYTES(12, 3),   HEX,    "Local QP") \
    WIRE(cm_rep, local_eecn,              IBS_BYTES(16, 3),   HEX,    "Local end-to-end context") \
    WIRE(cm_rep, starting_psn,            IBS_BYTES(20, 3),   NUMBER, "Starting PSN") \
    DERIVED(cm_rep, vendor_id,            IBS_BYTES(23, 1),   HEX,    "Vendor ID", .compute = reply_vendor) \
    WIRE(cm_rep, responder_resources,     IBS_BYTES(24, 1),   NUMBER, "READs and atomics that it accepts at once") \
    WIRE(cm_rep, initiator_depth,         IBS_BYTES(25, 1),   NUMBER, "READs and atomics that it sends at once") \
    WIRE(cm_rep, target_ack_delay,        IBS_BITS(26, 0, 5), NUMBER, "ACK delay: 4.096 us times 2 to this power") \
    WIRE(cm_rep, failover_accepted,       IBS_BITS(26, 5, 2), ENUM,   "Answer to the alternate path", \
         .names = failover_names) \
    WIRE(cm_rep, end_to_end_flow_control, IBS_BITS(26, 7, 1), BIT,    "End-to-end flow control") \
    WIRE(cm_rep, rnr_retry_count,         IBS_BITS(27, 0, 3), NUMBER, "RNR retry count (7: no limit)") \
    WIRE(cm_rep, srq,                     IBS_BITS(27, 3, 1), BIT,    "Uses a shared receive queue") \
    WIRE(cm_rep, local_ca_guid,           IBS_BYTES(28, 8),   HEX64,  "Local CA GUID") \
    WIRE(cm_rep, private_data,            IBS_BYTES(36, 196), BYTES,  "Private data")

#define IBS_CM_RTU_FIELDS(WIRE, DERIVED) \
    WIRE(cm_rtu, local_comm_id,  IBS_BYTES(0, 4),   HEX,   "Local communication ID") \
    WIRE(cm_rtu, remote_comm_id, IBS_BYTES(4, 4),   HEX,   "Remote communication ID") \
    WIRE(cm_rtu, private_data,   IBS_BYTES(8, 224), BYTES, "Private data")

#define IBS_CM_DREQ_FIELDS(WIRE, DERIVED) \
    WIRE(cm_dreq, local_comm_id,  IBS_BYTES(0, 4),    HEX,   "Local communication ID") \
    WIRE(cm_dreq, remote_comm_id, IBS_BYTES(4, 4),    HEX,   "Remote communication ID") \
    WIRE(cm_dreq, remote_qpn,     IBS_BYTES(8, 3),    HEX,   "Remote QP or end-to-end context") \
    WIRE(cm_dreq, private_data,   IBS_BYTES(12, 220), BYTES, "Private data")

#define IBS_CM_DREP_FIELDS(WIRE, DERIVED) \
    WIRE(cm_drep, local_comm_id,  IBS_BYTES(0, 4),   HEX,   "Local communication ID") \
    WIRE(cm_drep, remote_comm_id, IBS_BYTES(4, 4),   HEX,   "Remote communication ID") \
    WIRE(cm_drep, private_data,   IBS_BYTES(8, 224), BYTES, "Private data")

#define IBS_CM_SIDR_REQ_FIELDS(WIRE, DERIVED) \
    WIRE(cm_sidr_req, request_id,          IBS_BYTES(0, 4),    HEX,    "Request ID") \
    WIRE(cm_sidr_req, partition_key,       IBS_BYTES(4, 2),    HEX,    "Partition key") \
    WIRE(cm_sidr_req, service_id,          IBS_BYTES(8, 8),    HEX64,  "Service ID") \
    DERIVED(cm_sidr_req, service_protocol, IBS_BYTES(13, 1),   NUMBER, "IP protocol of an IP service", \
            .present = is_ip_service) \
    DERIVED(cm_sidr_req, service_port,     IBS_BYTES(14, 2),   NUMBER, "Port of an IP service", \
            .present = is_ip_service) \
    WIRE(cm_sidr_req, private_data,        IBS_BYTES(16, 216), BYTES,  "Private data") \
    DERIVED(cm_sidr_req, ip_cm,            IBS_BYTES(16, 92),  GROUP,  "IP addresses", .layout = &ibs_ip_cm_layout, \
            .present = is_ip_service)

#define IBS_CM_SIDR_REP_FIELDS(WIRE, DERIVED) \
    WIRE(cm_sidr_rep, request_id,             IBS_BYTES(0, 4),    HEX,    "Request ID") \
    WIRE(cm_sidr_rep, status,                 IBS_BYTES(4, 1),    ENUM,   "Status", .names = ibs_cm_sidr_status_names) \
    WIRE(cm_sidr_rep, additional_information_length, IBS_BYTES(5, 1),    NUMBER, \
         "Length of the additional information") \
    WIRE(cm_sidr_rep, qpn,                    IBS_BYTES(8, 3),    HEX,    "QP of the service") \
    DERIVED(cm_sidr_rep, vendor_id,           IBS_BYTES(11, 1),   HEX,    "Vendor ID", .compute = resolution_vendor) \
    WIRE(cm_sidr_rep, service_id,             IBS_BYTES(12, 8),   HEX64,  "Service ID") \
    WIRE(cm_sidr_rep, q_key,                  IBS_BYTES(20, 4),   HEX,    "Q_Key") \
    WIRE(cm_sidr_rep, additional_information, IBS_BYTES(24, 72),  BYTES,  "Additional information", \
         .compute = resolution_information) \
    WIRE(cm_sidr_rep, private_data,           IBS_BYTES(96, 136), BYTES,  "Private data")

#define IBS_CM_LAP_FIELDS(WIRE, DERIVED) \
    WIRE(cm_lap, local_comm_id,              IBS_BYTES(0, 4),     HEX,    "Local communication ID") \
    WIRE(cm_lap, remote_comm_id,             IBS_BYTES(4, 4),     HEX,    "Remote communication ID") \
    WIRE(cm_lap, remote_qpn,                 IBS_BYTES(12, 3),    HEX,    "Remote QP or end-to-end context") \
    WIRE(cm_lap, remote_cm_response_timeout, IBS_BITS(15, 0, 5),  NUMBER, \
         "Remote CM timeout: 4.096 us times 2 to this power") \
    WIRE(cm_lap, local_port_lid,             IBS_BYTES(20, 2),    NUMBER, "Local port LID") \
    WIRE(cm_lap, remote_port_lid,            IBS_BYTES(22, 2),    NUMBER, "Remote port LID") \
    WIRE(cm_lap, local_port_gid,             IBS_BYTES(24, 16),   GID,    "Local port GID") \
    WIRE(cm_lap, remote_port_gid,            IBS_BYTES(40, 16),   GID,    "Remote port GID") \
    WIRE(cm_lap, flow_label,                 IBS_BITS(56, 0, 20), HEX,    "Flow label") \
    WIRE(cm_lap, traffic_class,              IBS_BYTES(59, 1),    NUMBER, "Traffic class") \
    WIRE(cm_lap, hop_limit,                  IBS_BYTES(60, 1),    NUMBER, "Hop limit") \
    WIRE(cm_lap, packet_rate,                IBS_BITS(61, 2, 6),  ENUM,   "Packet rate", .names = ibs_rate_names) \
    WIRE(cm_lap, sl,                         IBS_BITS(62, 0, 4),  NUMBER, "Service level") \
    WIRE(cm_lap, subnet_local,               IBS_BITS(62, 4, 1),  BIT,    "Within one subnet") \
    WIRE(cm_lap, local_ack_timeout,          IBS_BITS(63, 0, 5),  NUMBER, \
         "ACK timeout: 4.096 us times 2 to this power") \
    WIRE(cm_lap, private_data,               IBS_BYTES(64, 168),  BYTES,  "Private data")

#define IBS_CM_APR_FIELDS(WIRE, DERIVED) \
    WIRE(cm_apr, local_comm_id,                 IBS_BYTES(0, 4),    HEX,    "Local communication ID") \
    WIRE(cm_apr, remote_comm_id,                IBS_BYTES(4, 4),    HEX,    "Remote communication ID") \
    WIRE(cm_apr, additional_information_length, IBS_BYTES(8, 1),    NUMBER, "Length of the additional information") \
    WIRE(cm_apr, ap_status,                     IBS_BYTES(9, 1),    ENUM,   "Status", \
         .names = ibs_cm_apr_status_names) \
    WIRE(cm_apr, additional_information,        IBS_BYTES(12, 72),  BYTES,  "Additional information", \
         .compute = path_information) \
    WIRE(cm_apr, private_data,                  IBS_BYTES(84, 148), BYTES,  "Private data")

#define IBS_CM_LAYOUTS(LAYOUT) \
    LAYOUT(cm_req, 232, "cm_req", "CM connection request (REQ)", IBS_CM_REQ_FIELDS) \
    LAYOUT(cm_path, 44, "cm_req.primary", "Primary path", IBS_CM_PATH_FIELDS) \
    LAYOUT(cm_alternate_path, ibs_cm_path_size, "cm_req.alternate", "Alternate path", IBS_CM_ALTERNATE_PATH_FIELDS) \
    LAYOUT(ip_cm, 92, "ip_cm", "RDMA IP CM header", IBS_IP_CM_FIELDS) \
    LAYOUT(cm_mra, 232, "cm_mra", "CM message receipt acknowledgement (MRA)", IBS_CM_MRA_FIELDS) \
    LAYOUT(cm_rej, 232, "cm_rej", "CM reject (REJ)", IBS_CM_REJ_FIELDS) \
    LAYOUT(cm_rep, 232, "cm_rep", "CM connection reply (REP)", IBS_CM_REP_FIELDS) \
    LAYOUT(cm_rtu, 232, "cm_rtu", "CM ready to use (RTU)", IBS_CM_RTU_FIELDS) \
    LAYOUT(cm_dreq, 232, "cm_dreq", "CM disconnect request (DREQ)", IBS_CM_DREQ_FIELDS) \
    LAYOUT(cm_drep, 232, "cm_drep", "CM disconnect reply (DREP)", IBS_CM_DREP_FIELDS) \
    LAYOUT(cm_sidr_req, 232, "cm_sidr_req", "CM service ID resolution request (SIDR_REQ)", IBS_CM_SIDR_REQ_FIELDS) \
    LAYOUT(cm_sidr_rep, 232, "cm_sidr_rep", "CM service ID resolution reply (SIDR_REP)", IBS_CM_SIDR_REP_FIELDS) \
    LAYOUT(cm_lap, 232, "cm_lap", "CM load alternate path (LAP)", IBS_CM_LAP_FIELDS) \
    LAYOUT(cm_apr, 232, "cm_apr", "CM alternate path response (APR)", IBS_CM_APR_FIELDS)
IBS_DECLARE_LAYOUTS(cm, IBS_CM_LAYOUTS);
/* clang-format on */

/* Whether a service ID belongs to the RDMA IP CM service. Its low 16 bits are then a port. */
IBS_INLINE bool ibs_is_ip_service(uint64_t service_id)
{
    return service_id >> 24 == 1;
}

#endif
