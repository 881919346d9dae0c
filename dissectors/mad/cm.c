/* The layouts of the CM messages. */
#include "dissectors/mad/cm.h"

#include "dissectors/mad/attributes.h"

/* clang-format off */
const struct ibs_name ibs_cm_transport_names[] = {{IBS_CM_RC, "RC"}, {IBS_CM_UC, "UC"}, {IBS_CM_RD, "RD"}, {0}};

const struct ibs_name ibs_cm_reject_reason_names[] = {
    {1, "no QP available"},
    {2, "no EEC available"},
    {3, "no resources available"},
    {4, "timeout"},
    {5, "unsupported request"},
    {6, "invalid communication ID"},
    {7, "invalid communication instance"},
    {8, "invalid service ID"},
    {9, "invalid transport service type"},
    {10, "stale connection"},
    {11, "RDC does not exist"},
    {12, "primary remote port GID rejected"},
    {13, "primary remote port LID rejected"},
    {14, "invalid primary SL"},
    {15, "invalid primary traffic class"},
    {16, "invalid primary hop limit"},
    {17, "invalid primary packet rate"},
    {18, "alternate remote port GID rejected"},
    {19, "alternate remote port LID rejected"},
    {20, "invalid alternate SL"},
    {21, "invalid alternate traffic class"},
    {22, "invalid alternate hop limit"},
    {23, "invalid alternate packet rate"},
    {24, "port and CM redirection"},
    {25, "port redirection"},
    {26, "invalid path MTU"},
    {27, "insufficient responder resources"},
    {28, "consumer reject"},
    {29, "RNR retry count rejected"},
    {30, "duplicate local communication ID"},
    {31, "unsupported class version"},
    {32, "invalid primary flow label"},
    {33, "invalid alternate flow label"},
    {35, "vendor option not supported"},
    {0},
};

const struct ibs_name ibs_cm_sidr_status_names[] = {
    {0, "success"}, {1, "service ID not supported"}, {2, "rejected"}, {3, "no QP available"}, {4, "redirect"},
    {5, "unsupported class version"}, {0},
};

const struct ibs_name ibs_cm_apr_status_names[] = {
    {0, "path loaded"}, {1, "invalid communication ID"}, {2, "alternate paths not supported"}, {3, "rejected"},
    {4, "redirect"}, {5, "same as the primary path"}, {6, "QP or EEC does not match"}, {7, "invalid LID"},
    {8, "invalid GID"}, {9, "invalid flow label"}, {10, "invalid traffic class"}, {11, "invalid hop limit"},
    {12, "invalid packet rate"}, {13, "invalid SL"}, {0},
};
/* clang-format on */

static const struct ibs_name extended_transport_names[] = {{0, "none"}, {IBS_CM_EXTENDED_XRC, "XRC"}, {0}};
static const struct ibs_name acknowledged_names[] = {{0, "REQ"}, {1, "REP"}, {2, "LAP"}, {0}};
static const struct ibs_name rejected_names[] = {{0, "REQ"}, {1, "REP"}, {2, "other"}, {0}};
static const struct ibs_name failover_names[] = {{0, "accepted"}, {1, "not supported"}, {2, "rejected"}, {0}};

/* REQ and SIDR_REQ have their service ID in the same place. */
static bool is_ip_service(const struct ibs_header *header)
{
    return ibs_is_ip_service(ibs_cm_req_service_id(header->bytes));
}

/* On RoCE a path has no LID, and within a subnet it needs no GID. */
static bool has_alternate_path(const struct ibs_header *header)
{
    const uint8_t *path = ibs_cm_req_alternate(header->bytes);
    const uint8_t *gid = ibs_cm_path_local_port_gid(path);
    return ibs_cm_path_local_port_lid(path) || ibs_be64(gid) || ibs_be64(gid + 8);
}

static bool is_ipv4(const struct ibs_header *header)
{
    return ibs_ip_cm_ip_version(header->bytes) == 4;
}

static bool is_not_ipv4(const struct ibs_header *header)
{
    return !is_ipv4(header);
}

/* The replies keep the vendor ID in what once were reserved bytes. */
static bool reply_vendor(const struct ibs_header *header, struct ibs_value *value)
{
    value->number |= (uint64_t)header->bytes[15] << 16 | (uint64_t)header->bytes[19] << 8;
    return true;
}

static bool resolution_vendor(const struct ibs_header *header, struct ibs_value *value)
{
    value->number |= (uint64_t)ibs_be16(header->bytes + 6) << 8;
    return true;
}

static bool shorten(struct ibs_value *value, uint32_t length)
{
    value->size = ibs_at_most(length, value->size);
    return length > 0;
}

static bool reject_information(const struct ibs_header *header, struct ibs_value *value)
{
    return shorten(value, ibs_cm_rej_reject_info_length(header->bytes));
}

static bool resolution_information(const struct ibs_header *header, struct ibs_value *value)
{
    return shorten(value, ibs_cm_sidr_rep_additional_information_length(header->bytes));
}

static bool path_information(const struct ibs_header *header, struct ibs_value *value)
{
    return shorten(value, ibs_cm_apr_additional_information_length(header->bytes));
}

IBS_DEFINE_LAYOUTS(cm, IBS_CM_LAYOUTS);
