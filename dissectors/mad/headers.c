/* Finds the class headers and the attribute in a MAD. */
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/mad.h"

enum {
    RECORD_ALIGNMENT = 8,
    PADDED_DATA_OFFSET = 64,
    RMPP_END = IBS_RMPP_OFFSET + ibs_rmpp_size,
};

uint32_t ibs_mad_data_offset(uint32_t mgmt_class)
{
    switch (mgmt_class) {
    case IBS_CLASS_SA:
        return IBS_SA_DATA_OFFSET;
    case IBS_CLASS_SMP:
    case IBS_CLASS_SMP_DIRECTED:
    case IBS_CLASS_PERF:
    case IBS_CLASS_BASEBOARD:
    case IBS_CLASS_DEVICE:
    case IBS_CLASS_DEVICE_ADMIN:
    case IBS_CLASS_BIS:
    case IBS_CLASS_CC:
    case IBS_CLASS_SHARP:
        return PADDED_DATA_OFFSET;
    case IBS_CLASS_NVIDIA:
    case IBS_CLASS_NVIDIA_NEIGHBOR:
        return IBS_CLASS_KEY_OFFSET + ibs_nvidia_key_size;
    default:
        return ibs_mad_class_has_oui(mgmt_class) ? IBS_VENDOR_OFFSET + ibs_vendor_size : ibs_mad_size;
    }
}

/* Where the data ends, as the sender says; 0 where it does not. */
static uint32_t stated_end(const uint8_t *rmpp, uint32_t size, uint32_t data_offset)
{
    if (size > IBS_MAD_BYTES)
        return size;
    if (!rmpp || ibs_rmpp_type(rmpp) != IBS_RMPP_DATA)
        return 0;
    if (!(ibs_rmpp_flags(rmpp) & IBS_RMPP_LAST))
        return IBS_MAD_BYTES;
    /* The payload starts after the RMPP header, so it counts the class's own header. */
    uint32_t end = RMPP_END + ibs_at_most(ibs_rmpp_payload_length(rmpp), IBS_MAD_BYTES - RMPP_END);
    return end >= data_offset ? end : 0;
}

static bool is_table(const uint8_t *mad)
{
    uint32_t method = ibs_mad_method(mad);
    return ibs_mad_mgmt_class(mad) == IBS_CLASS_SA && method >= IBS_METHOD_GET_TABLE_RESP &&
           method <= IBS_METHOD_GET_MULTI_RESP;
}

static uint32_t without_trailing_zeros(const uint8_t *bytes, uint32_t size)
{
    while (size && !bytes[size - 1])
        size--;
    return size;
}

static uint32_t round_up(uint32_t value, uint32_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static void divide_into_records(struct ibs_header *table, bool length_stated)
{
    uint32_t stride = ibs_sa_attribute_offset(table->mad + IBS_SA_OFFSET) * RECORD_ALIGNMENT;
    table->stride = stride ? stride : round_up(table->layout->size, RECORD_ALIGNMENT);
    table->size -= table->size % table->stride;
    if (ibs_mad_status(table->mad))
        table->size = 0;
    else if (!length_stated)
        table->size = round_up(without_trailing_zeros(table->bytes, table->size), table->stride);
}

/* How many bytes of the attribute mean something. A question leaves most of them empty, and so does a refusal. */
IBS_INLINE uint32_t meaningful_size(const uint8_t *mad, const struct ibs_attribute *known)
{
    uint32_t method = ibs_mad_method(mad);
    bool question = method == IBS_METHOD_GET || method == IBS_METHOD_GET_TABLE;
    bool refusal = ibs_mad_is_response(mad) && ibs_mad_status(mad);
    if (!question && !refusal)
        return known->layout->size;
    if (ibs_mad_mgmt_class(mad) == IBS_CLASS_SA)
        return ibs_sa_component_mask(mad + IBS_SA_OFFSET) ? known->layout->size : 0;
    /* A redirection says where to ask instead. */
    if (refusal && ibs_mad_status(mad) & IBS_NTOH16(IBS_MAD_STATUS_REDIRECT) &&
        ibs_mad_attribute_id(mad) == IBS_ATTR_CLASS_PORT_INFO)
        return known->layout->size;
    return known->asked;
}

/* Cuts the attribute down to what means something. False where too little of that is there. */
IBS_INLINE bool trim(struct ibs_header *attribute, const struct ibs_attribute *known)
{
    if (attribute->layout == &ibs_mad_data_layout || attribute->layout == &ibs_mad_secret_layout)
        return attribute->size > 0;
    uint32_t meaningful = meaningful_size(attribute->mad, known);
    uint32_t needed = known->essential ? ibs_at_most(known->essential, meaningful) : meaningful;
    attribute->size = ibs_at_most(attribute->size, meaningful);
    return needed > 0 && attribute->size >= needed;
}

IBS_INLINE struct ibs_header attribute_at(const uint8_t *mad, const struct ibs_layout *layout, uint32_t start,
                                          uint32_t end)
{
    return (struct ibs_header){.layout = layout,
                               .bytes = mad + start,
                               .size = end - start,
                               .block = ibs_mad_attribute_modifier(mad),
                               .mad = mad};
}

static bool smp_attribute(const uint8_t *mad, uint32_t size, struct ibs_header *attribute)
{
    if (size < IBS_SMP_DATA_OFFSET)
        return false;
    const struct ibs_attribute *known = ibs_find_attribute(IBS_CLASS_SMP, ibs_mad_attribute_id(mad));
    *attribute = attribute_at(mad, known->layout, IBS_SMP_DATA_OFFSET,
                              ibs_at_most(size, IBS_SMP_DATA_OFFSET + IBS_SMP_DATA_SIZE));
    return trim(attribute, known);
}

__attribute__((noinline)) static bool general_attribute(const uint8_t *mad, uint32_t size, struct ibs_header *attribute)
{
    uint32_t mgmt_class = ibs_mad_mgmt_class(mad);
    const struct ibs_attribute *known = ibs_find_attribute(mgmt_class, ibs_mad_attribute_id(mad));
    uint32_t start = known->offset ? known->offset : ibs_mad_data_offset(mgmt_class);
    const uint8_t *rmpp = ibs_mad_rmpp(mad, size);
    if (size < start || (rmpp && ibs_rmpp_type(rmpp) > IBS_RMPP_DATA))
        return false;

    uint32_t stated = stated_end(rmpp, size, start);
    uint32_t end = stated ? stated : IBS_MAD_BYTES;
    *attribute = attribute_at(mad, known->layout, start, ibs_at_most(size, end));
    if (rmpp && ibs_rmpp_type(rmpp) == IBS_RMPP_DATA && !(ibs_rmpp_flags(rmpp) & IBS_RMPP_FIRST)) {
        attribute->layout = &ibs_mad_data_layout;
    } else if (is_table(mad)) {
        divide_into_records(attribute, stated != 0);
        return attribute->size > 0 || size >= end;
    }
    return trim(attribute, known);
}

bool ibs_mad_attribute(const uint8_t *mad, uint32_t size, struct ibs_header *attribute)
{
    if (size < ibs_mad_size)
        return false;
    return ibs_mad_class_is_smp(ibs_mad_mgmt_class(mad)) ? smp_attribute(mad, size, attribute)
                                                         : general_attribute(mad, size, attribute);
}

struct header_list {
    const uint8_t *mad;
    uint32_t size;
    struct ibs_header *headers;
    size_t count, room;
};

static void add_header(struct header_list *list, const struct ibs_layout *layout, uint32_t offset)
{
    /* A directed route's paths come after the attribute; the rest of its header is whole without them. */
    uint32_t needed = ibs_at_most(offset + layout->size, IBS_SMP_DATA_OFFSET);
    if (list->size >= needed && list->count < list->room)
        list->headers[list->count++] = (struct ibs_header){.layout = layout,
                                                           .bytes = list->mad + offset,
                                                           .size = ibs_at_most(layout->size, list->size - offset),
                                                           .mad = list->mad};
}

static void add_class_header(struct header_list *list, uint32_t mgmt_class)
{
    if (mgmt_class == IBS_CLASS_SMP_DIRECTED)
        add_header(list, &ibs_dr_smp_layout, 0);
    else if (mgmt_class == IBS_CLASS_SMP)
        add_header(list, &ibs_smp_layout, 0);
    else if (mgmt_class == IBS_CLASS_SA)
        add_header(list, &ibs_sa_layout, IBS_SA_OFFSET);
    else if (mgmt_class == IBS_CLASS_CC)
        add_header(list, &ibs_cc_layout, IBS_CLASS_KEY_OFFSET);
    else if (mgmt_class == IBS_CLASS_BASEBOARD)
        add_header(list, &ibs_bm_layout, IBS_CLASS_KEY_OFFSET);
    else if (mgmt_class == IBS_CLASS_NVIDIA || mgmt_class == IBS_CLASS_NVIDIA_NEIGHBOR)
        add_header(list, &ibs_nvidia_key_layout, IBS_CLASS_KEY_OFFSET);
    else if (mgmt_class == IBS_CLASS_SHARP)
        add_header(list, &ibs_sharp_layout, IBS_CLASS_KEY_OFFSET);
    else if (ibs_mad_class_has_oui(mgmt_class))
        add_header(list, &ibs_vendor_layout, IBS_VENDOR_OFFSET);
}

size_t ibs_mad_headers(const uint8_t *mad, uint32_t size, struct ibs_header *headers, size_t room)
{
    if (size < ibs_mad_size)
        return 0;
    struct header_list list = {.mad = mad, .size = size, .headers = headers, .room = room};
    add_header(&list, &ibs_mad_layout, 0);
    if (ibs_mad_rmpp(mad, size))
        add_header(&list, &ibs_rmpp_layout, IBS_RMPP_OFFSET);
    add_class_header(&list, ibs_mad_mgmt_class(mad));
    if (list.count < room && ibs_mad_attribute(mad, size, &headers[list.count]))
        list.count++;
    return list.count;
}
