/* The frame of a MAD's summary: class, method, attribute, route, status and RMPP state. */
#include "lib/records/summary/mad.h"

#include "dissectors/mad/attributes.h"
#include "dissectors/mad/nvidia.h"
#include "dissectors/mad/perf.h"
#include "lib/records/summary/words.h"

IBS_INLINE void append_name_or_hex(GString *out, const char *name, const char *caption, uint32_t number,
                                   unsigned digits, char after)
{
    if (G_LIKELY(name)) {
        char *at = ibs_put(ibs_text_reserve(out, strlen(name) + 1), name);
        *at = after;
        ibs_text_commit(out, at + 1);
        return;
    }
    ibs_append(out, caption);
    ibs_append_hex(out, number, digits);
    ibs_append_char(out, after);
}

static void append_topic(GString *out, const uint8_t *mad, const char *attribute)
{
    uint32_t mgmt_class = ibs_mad_mgmt_class(mad);
    uint32_t method = ibs_mad_method(mad);
    append_name_or_hex(out, ibs_mad_class_name(mgmt_class), "MAD class ", mgmt_class, 2, ' ');
    if (mgmt_class == IBS_CLASS_CM && method == IBS_METHOD_SEND && attribute) {
        ibs_append(out, attribute);
        return;
    }
    append_name_or_hex(out, ibs_mad_method_name(mgmt_class, method), "method ", method, 2, '(');
    append_name_or_hex(out, attribute, "attribute ", ibs_mad_attribute_id(mad), 4, ')');
}

/* As the InfiniBand tools take it: 0, then the port to leave by at each hop. */
static void say_route(GString *out, const uint8_t *mad, uint32_t size)
{
    const uint8_t *path = ibs_dr_smp_initial_path(mad);
    uint32_t hops = ibs_at_most(ibs_dr_smp_hop_count(mad), IBS_SMP_MAX_HOPS);
    if ((uint32_t)(path - mad) + hops >= size) {
        ibs_say_number(out, "hops", hops);
        return;
    }
    char *at = ibs_put(ibs_text_reserve(out, sizeof " route 0" + hops * sizeof "255" + IBS_DECIMAL_ROOM), " route 0");
    for (uint32_t hop = 1; hop <= hops; hop++)
        at = ibs_put_decimal(ibs_put(at, ","), path[hop]);
    ibs_text_commit(out, at);
}

static void say_counter_port(GString *out, const struct ibs_header *attribute)
{
    enum {
        ALL_PORTS = 255
    };
    if (!ibs_layout_field(attribute->layout, "port_select"))
        return;
    uint32_t port = ibs_port_counters_port_select(attribute->bytes);
    if (port == ALL_PORTS)
        ibs_say(out, "all ports");
    else
        ibs_say_number(out, "port", port);
}

/* What the MAD is about, beyond its attribute's name. `attribute` may be NULL. */
static void say_target(GString *out, const uint8_t *mad, uint32_t size, const struct ibs_layout *layout,
                       const struct ibs_header *attribute)
{
    uint32_t mgmt_class = ibs_mad_mgmt_class(mad);
    if (ibs_mad_class_is_smp(mgmt_class))
        ibs_say_smp_modifier(out, layout, ibs_mad_attribute_modifier(mad));
    else if (mgmt_class == IBS_CLASS_PERF && attribute)
        say_counter_port(out, attribute);
    else if (layout == &ibs_gmp_register_layout)
        ibs_say_register(out, ibs_mad_attribute_modifier(mad) & UINT16_MAX);
    else if (ibs_mad_class_has_oui(mgmt_class) && size >= IBS_VENDOR_OFFSET + ibs_vendor_size)
        ibs_say_hex(out, "oui", ibs_vendor_oui(mad + IBS_VENDOR_OFFSET), 6);
    if (mgmt_class == IBS_CLASS_SMP_DIRECTED)
        say_route(out, mad, size);
}

static void say_error(GString *out, const uint8_t *mad)
{
    const char *name = ibs_mad_status_name(ibs_mad_mgmt_class(mad), ibs_mad_status(mad));
    ibs_say_hex(out, "error", ibs_mad_status(mad), 4);
    ibs_say_remark(out, name);
}

/* False where the MAD is a whole message, which its attribute describes better. */
static bool say_rmpp(GString *out, const uint8_t *rmpp)
{
    uint32_t type = ibs_rmpp_type(rmpp);
    uint32_t ends = ibs_rmpp_flags(rmpp) & (IBS_RMPP_FIRST | IBS_RMPP_LAST);
    if (type == 0 || (type == IBS_RMPP_DATA && ends == (IBS_RMPP_FIRST | IBS_RMPP_LAST)))
        return false;
    ibs_say(out, "RMPP");
    if (type == IBS_RMPP_DATA) {
        ibs_say_number(out, "segment", ibs_rmpp_segment_number(rmpp));
        ibs_append(out, ends == IBS_RMPP_LAST ? " (last)" : "");
    } else if (type == IBS_RMPP_ACK) {
        ibs_say_number(out, "ACK of segment", ibs_rmpp_segment_number(rmpp));
        ibs_append_char(out, ',');
        ibs_say_number(out, "window to", ibs_rmpp_payload_length(rmpp));
    } else {
        ibs_say_name(out, ibs_rmpp_type_names, "type", type);
        ibs_append_char(out, ',');
        ibs_say_name(out, ibs_rmpp_status_names, "status", ibs_rmpp_status(rmpp));
    }
    return true;
}

static void say_table(GString *out, const struct ibs_header *table, bool cut)
{
    uint32_t count = table->size / table->stride;
    struct ibs_header record;
    ibs_append(out, cut ? " at least " : " ");
    ibs_append_count(out, count, "record");
    if (count == 1 && ibs_header_record(table, 0, &record)) {
        ibs_append_char(out, ',');
        ibs_say_attribute(out, &record);
    }
}

static void say_content(GString *out, const uint8_t *mad, uint32_t size, const struct ibs_header *attribute)
{
    const uint8_t *rmpp = size <= IBS_MAD_BYTES ? ibs_mad_rmpp(mad, size) : NULL;
    if (ibs_mad_is_response(mad) && ibs_mad_status(mad)) {
        say_error(out, mad);
        return;
    }
    if ((rmpp && say_rmpp(out, rmpp)) || !attribute)
        return;

    bool is_query = ibs_mad_mgmt_class(mad) == IBS_CLASS_SA && !ibs_mad_is_response(mad) &&
                    ibs_find_attribute(IBS_CLASS_SA, ibs_mad_attribute_id(mad))->components;
    if (attribute->stride)
        say_table(out, attribute, size < IBS_MAD_BYTES);
    else if (is_query)
        ibs_say_components(out, attribute);
    else if (ibs_mad_method(mad) != IBS_METHOD_GET)
        ibs_say_attribute(out, attribute);
}

void ibs_append_mad_summary(GString *out, const uint8_t *mad, uint32_t size)
{
    if (size < ibs_mad_size) {
        ibs_append(out, "MAD, header incomplete");
        return;
    }
    uint32_t mgmt_class = ibs_mad_mgmt_class(mad);
    const struct ibs_attribute *known = ibs_find_attribute(mgmt_class, ibs_mad_attribute_id(mad));
    bool asks_only = ibs_mad_class_is_smp(mgmt_class) && ibs_mad_method(mad) == IBS_METHOD_GET;
    struct ibs_header found;
    const struct ibs_header *attribute = !asks_only && ibs_mad_attribute(mad, size, &found) ? &found : NULL;
    append_topic(out, mad, known->name);
    say_target(out, mad, size, known->layout, attribute);

    size_t topic_end = out->len;
    ibs_append_char(out, ':');
    say_content(out, mad, size, attribute);
    if (out->len == topic_end + 1)
        ibs_text_commit(out, out->str + topic_end);
}
