/* The numbers in MAD headers, in host order as the accessors return them, and their names. */
#ifndef IBS_DISSECTORS_MAD_NUMBERS_H
#define IBS_DISSECTORS_MAD_NUMBERS_H

#include "dissectors/field.h"

enum ibs_mad_class {
    IBS_CLASS_SMP = 0x01,
    IBS_CLASS_SA = 0x03,
    IBS_CLASS_PERF = 0x04,
    IBS_CLASS_BASEBOARD = 0x05,
    IBS_CLASS_DEVICE = 0x06,
    IBS_CLASS_CM = 0x07,
    IBS_CLASS_SNMP = 0x08,
    IBS_CLASS_VENDOR_FIRST = 0x09,
    IBS_CLASS_NVIDIA_REDUCTION = 0x09,
    IBS_CLASS_NVIDIA = 0x0A,
    IBS_CLASS_SHARP = 0x0B,
    IBS_CLASS_NVIDIA_NEIGHBOR = 0x0C,
    IBS_CLASS_VENDOR_LAST = 0x0F,
    IBS_CLASS_DEVICE_ADMIN = 0x10,
    IBS_CLASS_BOOT = 0x11,
    IBS_CLASS_BIS = 0x12,
    IBS_CLASS_CC = 0x21,
    IBS_CLASS_VENDOR_OUI_FIRST = 0x30,
    IBS_CLASS_VENDOR_OUI_LAST = 0x4F,
    IBS_CLASS_SMP_DIRECTED = 0x81,
};

enum ibs_mad_method {
    IBS_METHOD_GET = 0x01,
    IBS_METHOD_SET = 0x02,
    IBS_METHOD_SEND = 0x03,
    IBS_METHOD_TRAP = 0x05,
    IBS_METHOD_REPORT = 0x06,
    IBS_METHOD_TRAP_REPRESS = 0x07,
    IBS_METHOD_GET_TABLE = 0x12,
    IBS_METHOD_GET_TRACE_TABLE = 0x13,
    IBS_METHOD_GET_MULTI = 0x14,
    IBS_METHOD_DELETE = 0x15,
    IBS_METHOD_RESPONSE = 0x80,
    IBS_METHOD_GET_RESP = 0x81,
    IBS_METHOD_REPORT_RESP = 0x86,
    IBS_METHOD_GET_TABLE_RESP = 0x92,
    IBS_METHOD_GET_TRACE_TABLE_RESP = 0x93,
    IBS_METHOD_GET_MULTI_RESP = 0x94,
    IBS_METHOD_DELETE_RESP = 0x95,
};

/* The attributes that code refers to. An ID has a meaning only together with its class; attributes.c lists them all. */
enum {
    IBS_ATTR_CLASS_PORT_INFO = 0x01,
    IBS_ATTR_NOTICE = 0x02,
    IBS_ATTR_INFORM_INFO = 0x03,

    IBS_ATTR_NODE_DESCRIPTION = 0x10,
    IBS_ATTR_NODE_INFO = 0x11,
    IBS_ATTR_SWITCH_INFO = 0x12,
    IBS_ATTR_PORT_INFO = 0x15,
    IBS_ATTR_LINEAR_FORWARDING_TABLE = 0x19,
    IBS_ATTR_SM_INFO = 0x20,
    IBS_ATTR_MLNX_EXT_PORT_INFO = 0xFF90,

    IBS_ATTR_NODE_RECORD = 0x11,
    IBS_ATTR_PORT_INFO_RECORD = 0x12,
    IBS_ATTR_SM_INFO_RECORD = 0x18,
    IBS_ATTR_LINK_RECORD = 0x20,
    IBS_ATTR_PATH_RECORD = 0x35,

    IBS_ATTR_PORT_COUNTERS = 0x12,
    IBS_ATTR_PORT_COUNTERS_EXTENDED = 0x1D,

    IBS_ATTR_ACCESS_REGISTER = 0x51,

    IBS_ATTR_CM_REQ = 0x10,
    IBS_ATTR_CM_MRA = 0x11,
    IBS_ATTR_CM_REJ = 0x12,
    IBS_ATTR_CM_REP = 0x13,
    IBS_ATTR_CM_RTU = 0x14,
    IBS_ATTR_CM_DREQ = 0x15,
    IBS_ATTR_CM_DREP = 0x16,
    IBS_ATTR_CM_SIDR_REQ = 0x17,
    IBS_ATTR_CM_SIDR_REP = 0x18,
    IBS_ATTR_CM_LAP = 0x19,
    IBS_ATTR_CM_APR = 0x1A,
};

enum {
    IBS_SA_STATUS_NO_RECORDS = 0x0300
};

enum ibs_rmpp_type {
    IBS_RMPP_DATA = 1,
    IBS_RMPP_ACK,
    IBS_RMPP_STOP,
    IBS_RMPP_ABORT
};

enum ibs_rmpp_flag {
    IBS_RMPP_ACTIVE = 1,
    IBS_RMPP_FIRST = 2,
    IBS_RMPP_LAST = 4
};

extern const struct ibs_name ibs_mad_class_names[];
extern const struct ibs_name ibs_sa_method_names[];
extern const struct ibs_name ibs_mad_common_status_names[];
extern const struct ibs_name ibs_rmpp_type_names[];
extern const struct ibs_name ibs_rmpp_status_names[];

const struct ibs_name *ibs_mad_method_names(uint32_t mgmt_class);
const struct ibs_name *ibs_mad_attribute_names(uint32_t mgmt_class);
const struct ibs_name *ibs_mad_status_names(uint32_t mgmt_class);

/* Each is NULL where the number is unknown. */
const char *ibs_mad_class_name(uint32_t mgmt_class);
const char *ibs_mad_method_name(uint32_t mgmt_class, uint32_t method);
const char *ibs_mad_attribute_name(uint32_t mgmt_class, uint32_t attribute_id);
/* Of a status that says several things, the most specific. */
const char *ibs_mad_status_name(uint32_t mgmt_class, uint32_t status);

#endif
