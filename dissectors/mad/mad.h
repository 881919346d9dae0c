/* Management datagrams: the common header, the class headers, and how to find the attribute. */
#ifndef IBS_DISSECTORS_MAD_MAD_H
#define IBS_DISSECTORS_MAD_MAD_H

#include "dissectors/field.h"
#include "dissectors/ib_types.h"
#include "dissectors/mad/numbers.h"

enum {
    IBS_MAD_BYTES = 256,
    IBS_MAD_MAX_HEADERS = 7,
    IBS_SMP_DATA_OFFSET = 64,
    IBS_SMP_DATA_SIZE = 64,
    IBS_SMP_MAX_HOPS = 63,
    /* Where headers start in the MAD. Those of "mad" and "smp" start at 0. */
    IBS_RMPP_OFFSET = 24,
    IBS_SA_OFFSET = 36,
    IBS_VENDOR_OFFSET = 36,
    IBS_CLASS_KEY_OFFSET = 24,
    IBS_PERF_DATA_OFFSET = 64,
    IBS_SA_DATA_OFFSET = 56,
};

/* clang-format off */
#define IBS_MAD_FIELDS(WIRE, DERIVED) \
    WIRE(mad, base_version,       IBS_BYTES(0, 1),  NUMBER, "Base version") \
    WIRE(mad, mgmt_class,         IBS_BYTES(1, 1),  ENUM,   "Management class", .names = ibs_mad_class_names) \
    WIRE(mad, class_version,      IBS_BYTES(2, 1),  NUMBER, "Class version") \
    WIRE(mad, method,             IBS_BYTES(3, 1),  ENUM,   "Method, with the response bit", \
         .names = ibs_sa_method_names, .names_in = method_names) \
    DERIVED(mad, response,        IBS_BITS(3, 0, 1), BIT,   "Response bit") \
    DERIVED(mad, status,          IBS_BYTES(4, 2),  ENUM,   "Status, without the direction bit", \
            .names = ibs_mad_common_status_names, .names_in = status_names, .compute = status) \
    WIRE(mad, class_specific,     IBS_BYTES(6, 2),  HEX,    "Class specific", .present = is_not_directed) \
    WIRE(mad, transaction_id,     IBS_BYTES(8, 8),  HEX64,  "Transaction ID") \
    WIRE(mad, attribute_id,       IBS_BYTES(16, 2), ENUM,   "Attribute", .names_in = attribute_names) \
    WIRE(mad, attribute_modifier, IBS_BYTES(20, 4), HEX,    "Attribute modifier")

#define IBS_SMP_FIELDS(WIRE, DERIVED) \
    WIRE(smp, m_key, IBS_BYTES(24, 8), HEX64, "M_Key", .traits = IBS_TRAIT_SECRET)

/* Entry 0 of a path is unused, and entry N is the port taken at hop N. */
#define IBS_DR_SMP_FIELDS(WIRE, DERIVED) \
    WIRE(dr_smp, direction,    IBS_MASK16(4, IBS_SMP_DIRECTION), ENUM, "Direction", .names = direction_names) \
    WIRE(dr_smp, hop_pointer,  IBS_BYTES(6, 1),    NUMBER, "Hop pointer") \
    WIRE(dr_smp, hop_count,    IBS_BYTES(7, 1),    NUMBER, "Hop count") \
    WIRE(dr_smp, m_key,        IBS_BYTES(24, 8),   HEX64,  "M_Key", .traits = IBS_TRAIT_SECRET) \
    WIRE(dr_smp, dr_slid,      IBS_BYTES(32, 2),   NUMBER, "Directed-route source LID") \
    WIRE(dr_smp, dr_dlid,      IBS_BYTES(34, 2),   NUMBER, "Directed-route destination LID") \
    WIRE(dr_smp, initial_path, IBS_BYTES(128, 64), PATH,   "Initial path", .compute = hops_in_use) \
    WIRE(dr_smp, return_path,  IBS_BYTES(192, 64), PATH,   "Return path", .compute = hops_in_use)

#define IBS_RMPP_FIELDS(WIRE, DERIVED) \
    WIRE(rmpp, version,            IBS_BYTES(0, 1),   NUMBER, "RMPP version") \
    WIRE(rmpp, type,               IBS_BYTES(1, 1),   ENUM,   "RMPP type", .names = ibs_rmpp_type_names) \
    WIRE(rmpp, r_resp_time,        IBS_BITS(2, 0, 5), NUMBER, "Response time (31: none given)") \
    WIRE(rmpp, flags,              IBS_BITS(2, 5, 3), FLAGS,  "RMPP flags", .names = rmpp_flag_names) \
    WIRE(rmpp, status,             IBS_BYTES(3, 1),   ENUM,   "RMPP status", .names = ibs_rmpp_status_names) \
    WIRE(rmpp, segment_number,     IBS_BYTES(4, 4),   NUMBER, "Segment number", .present = is_not_ended) \
    WIRE(rmpp, payload_length,     IBS_BYTES(8, 4),   NUMBER, "Payload length", .present = is_data) \
    DERIVED(rmpp, new_window_last, IBS_BYTES(8, 4),   NUMBER, "Last segment that may be sent", .present = is_ack)

#define IBS_SA_FIELDS(WIRE, DERIVED) \
    WIRE(sa, sm_key,           IBS_BYTES(0, 8),  HEX64,   "SM_Key", .traits = IBS_TRAIT_SECRET) \
    WIRE(sa, attribute_offset, IBS_BYTES(8, 2),  NUMBER,  "Distance between records, in units of 8 bytes") \
    WIRE(sa, component_mask,   IBS_BYTES(12, 8), FLAGS64, "Component mask", .names_in = component_names)

#define IBS_VENDOR_FIELDS(WIRE, DERIVED) \
    WIRE(vendor, oui, IBS_BYTES(1, 3), HEX, "Vendor OUI")

#define IBS_BM_FIELDS(WIRE, DERIVED) \
    WIRE(bm, b_key, IBS_BYTES(0, 8), HEX64, "B_Key", .traits = IBS_TRAIT_SECRET)

#define IBS_CC_FIELDS(WIRE, DERIVED) \
    WIRE(cc, cc_key, IBS_BYTES(0, 8), HEX64, "CC_Key", .traits = IBS_TRAIT_SECRET)

#define IBS_NVIDIA_KEY_FIELDS(WIRE, DERIVED) \
    WIRE(nvidia_key, key, IBS_BYTES(0, 8), HEX64, "Vendor key", .traits = IBS_TRAIT_SECRET)

#define IBS_SHARP_FIELDS(WIRE, DERIVED) \
    WIRE(sharp, am_key, IBS_BYTES(0, 8), HEX64, "AM key", .traits = IBS_TRAIT_SECRET)

/* As long as its header says: an unknown attribute, a vendor's data, or an RMPP segment after the first. */
#define IBS_MAD_DATA_FIELDS(WIRE, DERIVED) \
    DERIVED(mad_data, bytes, IBS_NOWHERE, BYTES, "Data that is not decoded", .compute = ibs_whole_header)

#define IBS_MAD_SECRET_FIELDS(WIRE, DERIVED) \
    DERIVED(mad_secret, secret_bytes, IBS_NOWHERE, BYTES, "Data that is not decoded, and may hold a key", \
            .compute = ibs_whole_header, .traits = IBS_TRAIT_SECRET)

#define IBS_MAD_LAYOUTS(LAYOUT) \
    LAYOUT(mad, 24, "mad", "Management datagram", IBS_MAD_FIELDS) \
    LAYOUT(smp, 32, "smp", "Subnet management packet, LID-routed", IBS_SMP_FIELDS) \
    LAYOUT(dr_smp, 256, "smp", "Subnet management packet, directed-route", IBS_DR_SMP_FIELDS) \
    LAYOUT(rmpp, 12, "rmpp", "Reliable multi-packet protocol", IBS_RMPP_FIELDS) \
    LAYOUT(sa, 20, "sa", "Subnet administration", IBS_SA_FIELDS) \
    LAYOUT(vendor, 4, "vendor", "Vendor class", IBS_VENDOR_FIELDS) \
    LAYOUT(bm, 8, "bm", "Baseboard management", IBS_BM_FIELDS) \
    LAYOUT(cc, 8, "cc", "Congestion control", IBS_CC_FIELDS) \
    LAYOUT(nvidia_key, 8, "nvidia", "NVIDIA vendor class", IBS_NVIDIA_KEY_FIELDS) \
    LAYOUT(sharp, 8, "sharp", "SHARP aggregation management", IBS_SHARP_FIELDS) \
    LAYOUT(mad_data, 1, "mad_data", "MAD data", IBS_MAD_DATA_FIELDS) \
    LAYOUT(mad_secret, 1, "mad_data", "MAD data with a key", IBS_MAD_SECRET_FIELDS)
IBS_DECLARE_LAYOUTS(mad, IBS_MAD_LAYOUTS);

/* For layouts: ROW(0, ...) ROW(1, ...) and so on. */
#define IBS_REPEAT_12(ROW, ...) \
    ROW(0, __VA_ARGS__) ROW(1, __VA_ARGS__) ROW(2, __VA_ARGS__) ROW(3, __VA_ARGS__) ROW(4, __VA_ARGS__) \
    ROW(5, __VA_ARGS__) ROW(6, __VA_ARGS__) ROW(7, __VA_ARGS__) ROW(8, __VA_ARGS__) ROW(9, __VA_ARGS__) \
    ROW(10, __VA_ARGS__) ROW(11, __VA_ARGS__)
#define IBS_REPEAT_15(ROW, ...) \
    IBS_REPEAT_12(ROW, __VA_ARGS__) ROW(12, __VA_ARGS__) ROW(13, __VA_ARGS__) ROW(14, __VA_ARGS__)
#define IBS_REPEAT_16(ROW, ...) IBS_REPEAT_15(ROW, __VA_ARGS__) ROW(15, __VA_ARGS__)
/* clang-format on */

/* The `compute` of a field that is as long as its header. */
bool ibs_whole_header(const struct ibs_header *header, struct ibs_value *value);

/* Without the direction bit of a directed-route SMP. */
IBS_INLINE uint32_t ibs_mad_status(const uint8_t *mad)
{
    uint32_t status = ibs_be16(mad + 4);
    return ibs_mad_mgmt_class(mad) == IBS_CLASS_SMP_DIRECTED ? status & IBS_NTOH16(IBS_SMP_STATUS_MASK) : status;
}

IBS_INLINE bool ibs_mad_is_response(const uint8_t *mad)
{
    return (ibs_mad_method(mad) & IBS_METHOD_RESPONSE) != 0;
}

IBS_INLINE bool ibs_mad_class_is_smp(uint32_t mgmt_class)
{
    return mgmt_class == IBS_CLASS_SMP || mgmt_class == IBS_CLASS_SMP_DIRECTED;
}

/* The vendor classes whose MADs name their vendor. */
IBS_INLINE bool ibs_mad_class_has_oui(uint32_t mgmt_class)
{
    return mgmt_class >= IBS_CLASS_VENDOR_OUI_FIRST && mgmt_class <= IBS_CLASS_VENDOR_OUI_LAST;
}

/* The class of the MAD that holds a header. One that stands alone is taken to be of subnet management. */
IBS_INLINE uint32_t ibs_header_class(const struct ibs_header *header)
{
    return header->mad ? ibs_mad_mgmt_class(header->mad) : IBS_CLASS_SMP;
}

IBS_INLINE bool ibs_mad_class_has_rmpp(uint32_t mgmt_class)
{
    return mgmt_class == IBS_CLASS_SA || mgmt_class == IBS_CLASS_DEVICE || mgmt_class == IBS_CLASS_DEVICE_ADMIN ||
           mgmt_class == IBS_CLASS_BIS || ibs_mad_class_has_oui(mgmt_class);
}

/* Where a class's data starts. The headers before it are repeated in every RMPP segment. */
uint32_t ibs_mad_data_offset(uint32_t mgmt_class);

/* The RMPP header, where the class has one, it was captured and it is active. Else NULL. */
IBS_INLINE const uint8_t *ibs_mad_rmpp(const uint8_t *mad, uint32_t size)
{
    if (size < IBS_RMPP_OFFSET + ibs_rmpp_size || !ibs_mad_class_has_rmpp(ibs_mad_mgmt_class(mad)))
        return NULL;
    return ibs_rmpp_flags(mad + IBS_RMPP_OFFSET) & IBS_RMPP_ACTIVE ? mad + IBS_RMPP_OFFSET : NULL;
}

/* "mad", the class's headers, then the attribute. A `size` below 256 is a cut MAD, which keeps its whole headers. One
 * above is a reassembled RMPP transfer: the first segment's headers, then all the data. */
size_t ibs_mad_headers(const uint8_t *mad, uint32_t size, struct ibs_header *headers, size_t room);
/* The last of those alone; an SA table has its `stride` set. False where the MAD carries no attribute. Of a Get, and of
 * a response that reports an error, only what selects the answer counts, so `attribute->size` may be less than the
 * layout's: test it, or the method and status, before using accessors. The same goes for the records of a table. */
bool ibs_mad_attribute(const uint8_t *mad, uint32_t size, struct ibs_header *attribute);
/* Every MAD layout, nested ones too, each once. NULL past the last. */
const struct ibs_layout *ibs_mad_layout_at(size_t index);

#endif
