/* Names of classes, methods and statuses. */
#include "dissectors/mad/mad.h"

/* clang-format off */
#define VENDOR(number) {number, "Vendor" #number}
#define EIGHT_VENDORS(high, a, b, c, d, e, f, g, h) \
    VENDOR(high##a), VENDOR(high##b), VENDOR(high##c), VENDOR(high##d), \
    VENDOR(high##e), VENDOR(high##f), VENDOR(high##g), VENDOR(high##h)
#define SIXTEEN_VENDORS(high) EIGHT_VENDORS(high, 0, 1, 2, 3, 4, 5, 6, 7), EIGHT_VENDORS(high, 8, 9, a, b, c, d, e, f)

/* The commonest come first. */
const struct ibs_name ibs_mad_class_names[] = {
    {IBS_CLASS_SMP_DIRECTED, "SubnDR"},
    {IBS_CLASS_SMP, "Subn"},
    {IBS_CLASS_SA, "SubnAdm"},
    {IBS_CLASS_PERF, "PerfMgt"},
    {IBS_CLASS_CM, "CM"},
    {IBS_CLASS_CC, "CongestionMgt"},
    {IBS_CLASS_BASEBOARD, "BM"},
    {IBS_CLASS_DEVICE, "DevMgt"},
    {IBS_CLASS_SNMP, "SNMP"},
    {IBS_CLASS_DEVICE_ADMIN, "DevAdm"},
    {IBS_CLASS_BOOT, "BootMgt"},
    {IBS_CLASS_BIS, "BIS"},
    VENDOR(0x09), VENDOR(0x0a), VENDOR(0x0b), VENDOR(0x0c), VENDOR(0x0d), VENDOR(0x0e), VENDOR(0x0f),
    SIXTEEN_VENDORS(0x3), SIXTEEN_VENDORS(0x4),
    {0},
};

#define COMMON_METHODS \
    {IBS_METHOD_GET, "Get"}, \
    {IBS_METHOD_GET_RESP, "GetResp"}, \
    {IBS_METHOD_SET, "Set"}, \
    {IBS_METHOD_SEND, "Send"}, \
    {IBS_METHOD_TRAP, "Trap"}, \
    {IBS_METHOD_TRAP_REPRESS, "TrapRepress"}, \
    {IBS_METHOD_REPORT, "Report"}, \
    {IBS_METHOD_REPORT_RESP, "ReportResp"}

static const struct ibs_name common_method_names[] = {COMMON_METHODS, {0}};

const struct ibs_name ibs_sa_method_names[] = {
    COMMON_METHODS,
    {IBS_METHOD_GET_TABLE, "GetTable"},
    {IBS_METHOD_GET_TABLE_RESP, "GetTableResp"},
    {IBS_METHOD_GET_TRACE_TABLE, "GetTraceTable"},
    {IBS_METHOD_GET_TRACE_TABLE_RESP, "GetTraceTableResp"},
    {IBS_METHOD_GET_MULTI, "GetMulti"},
    {IBS_METHOD_GET_MULTI_RESP, "GetMultiResp"},
    {IBS_METHOD_DELETE, "Delete"},
    {IBS_METHOD_DELETE_RESP, "DeleteResp"},
    {0},
};

#define COMMON_STATUSES \
    {0, "success"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_BUSY), "busy"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_REDIRECT), "redirect required"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_UNSUP_CLASS_VER), "class or version not supported"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_UNSUP_METHOD), "method not supported"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_UNSUP_METHOD_ATTR), "method and attribute not supported"}, \
    {IBS_NTOH16(IBS_MAD_STATUS_INVALID_FIELD), "invalid value in attribute or modifier"}

const struct ibs_name ibs_mad_common_status_names[] = {COMMON_STATUSES, {0}};

static const struct ibs_name sa_status_names[] = {
    COMMON_STATUSES,
    {0x0100, "no resources"},
    {0x0200, "request invalid"},
    {IBS_SA_STATUS_NO_RECORDS, "no records"},
    {0x0400, "too many records"},
    {0x0500, "invalid GID"},
    {0x0600, "insufficient components"},
    {0x0700, "request denied"},
    {0x0800, "priority suggested"},
    {0},
};

static const struct ibs_name device_status_names[] = {
    COMMON_STATUSES,
    {0x0100, "I/O controller not responding"},
    {0x0200, "no service entries"},
    {0x8000, "I/O controller failure"},
    {0},
};

const struct ibs_name ibs_rmpp_type_names[] = {
    {IBS_RMPP_DATA, "DATA"}, {IBS_RMPP_ACK, "ACK"}, {IBS_RMPP_STOP, "STOP"}, {IBS_RMPP_ABORT, "ABORT"}, {0},
};

const struct ibs_name ibs_rmpp_status_names[] = {
    {0, "normal"},
    {1, "resources exhausted"},
    {118, "total time too long"},
    {119, "last flag and payload length disagree"},
    {120, "first flag and segment number disagree"},
    {121, "bad RMPP type"},
    {122, "new window too small"},
    {123, "segment number too big"},
    {124, "illegal status"},
    {125, "version not supported"},
    {126, "too many retries"},
    {127, "unspecified"},
    {0},
};
/* clang-format on */

const struct ibs_name *ibs_mad_method_names(uint32_t mgmt_class)
{
    return mgmt_class == IBS_CLASS_SA ? ibs_sa_method_names : common_method_names;
}

const struct ibs_name *ibs_mad_status_names(uint32_t mgmt_class)
{
    if (mgmt_class == IBS_CLASS_SA)
        return sa_status_names;
    return mgmt_class == IBS_CLASS_DEVICE ? device_status_names : ibs_mad_common_status_names;
}

const char *ibs_mad_class_name(uint32_t mgmt_class)
{
    return ibs_name_of(ibs_mad_class_names, mgmt_class);
}

const char *ibs_mad_method_name(uint32_t mgmt_class, uint32_t method)
{
    return ibs_name_of(ibs_mad_method_names(mgmt_class), method);
}

const char *ibs_mad_status_name(uint32_t mgmt_class, uint32_t status)
{
    /* The code for an invalid field has all three bits of its part set, so it is that part's mask too. */
    static const uint16_t parts[] = {IBS_MAD_STATUS_CLASS_MASK, IBS_MAD_STATUS_INVALID_FIELD, IBS_MAD_STATUS_REDIRECT,
                                     IBS_MAD_STATUS_BUSY};
    const struct ibs_name *names = ibs_mad_status_names(mgmt_class);
    for (size_t i = 0; i < IBS_COUNT(parts); i++) {
        uint32_t part = status & IBS_NTOH16(parts[i]);
        const char *name = part ? ibs_name_of(names, part) : NULL;
        if (name)
            return name;
    }
    return ibs_name_of(names, status);
}
