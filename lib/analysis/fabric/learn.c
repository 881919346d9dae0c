/* Reads the answers of subnet management agents, and the SA's records, into the fabric. */
#include "dissectors/mad/attributes.h"
#include "dissectors/mad/notice.h"
#include "dissectors/mad/nvidia.h"
#include "dissectors/mad/perf.h"
#include "dissectors/mad/sa_records.h"
#include "dissectors/mad/tables.h"
#include "lib/analysis/fabric/model.h"

enum {
    PORT_NUMBER_MASK = 0xFF /* of PortInfo's attribute modifier */
};

/* Returns the port that the request came in by, or NULL. `lid` is the one that it answered from, or 0. */
static struct ibs_port *read_node_info(struct ibs_fabric *fabric, const uint8_t *info, uint32_t lid)
{
    struct ibs_node *node = ibs_fabric_add_node(fabric, ibs_node_info_node_guid(info), ibs_node_info_node_type(info),
                                                ibs_node_info_num_ports(info));
    if (!node)
        return NULL;
    if (!node->frame)
        node->frame = fabric->frame;
    node->system_guid = ibs_node_info_system_image_guid(info);
    node->vendor_id = ibs_node_info_vendor_id(info);
    node->device_id = ibs_node_info_device_id(info);
    uint32_t number = ibs_node_info_local_port_num(info);
    struct ibs_port *end = ibs_node_end_port(node, number);
    if (!end || number > node->port_count)
        return NULL;
    ibs_fabric_set_port_guid(fabric, end, ibs_node_info_port_guid(info));
    if (lid && lid < IBS_UNICAST_LIDS && ibs_fabric_lid_owner(fabric, lid) != end)
        ibs_fabric_set_lid(fabric, end, lid & ~((1U << end->lmc) - 1), end->lmc);
    return &node->ports[number];
}

static void read_end_port(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *info)
{
    port->capabilities = ibs_port_info_capability_mask(info);
    port->capabilities2 = (uint16_t)ibs_port_info_capability_mask2(info);
    uint32_t before = port->lid;
    ibs_fabric_set_lid(fabric, port, ibs_port_info_lid(info), ibs_port_info_lmc(info));
    if (port->frame && before && port->lid && port->lid != before)
        ibs_fabric_add_change(
            fabric, (struct ibs_change){
                        .kind = IBS_CHANGE_LID, .port = port, .before.number = before, .after.number = port->lid});
    /* A port that is down remembers a master that may be long gone. */
    bool is_up = ibs_port_info_port_state(info) != IBS_PORT_DOWN;
    ibs_fabric_read_manager_hints(fabric, port, is_up ? ibs_port_info_master_sm_lid(info) : 0);
}

/* Of a host or a router, port 0 means the one that was asked. */
static struct ibs_port *port_meant(struct ibs_port *asked, uint32_t number)
{
    if (!number && asked->node->type != IBS_NODE_SWITCH)
        return asked;
    return number <= asked->node->port_count ? &asked->node->ports[number] : NULL;
}

static void read_port_info(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *info)
{
    if (!port)
        return;
    if (port == ibs_node_end_port(port->node, port->number))
        read_end_port(fabric, port, info);
    if (port->number)
        ibs_fabric_read_link(fabric, port, info);
    port->frame = fabric->frame;
}

static void read_vendor_port_info(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *info)
{
    if (port)
        ibs_fabric_set_fdr10(fabric, port, (ibs_mlnx_ext_port_info_link_speed_active(info) & IBS_MLNX_FDR10) != 0);
}

static void read_adaptive_routing(struct ibs_node *node, const struct ibs_header *attribute)
{
    if (attribute->layout == &ibs_ar_lft_layout) {
        node->adapts |= !node->has_ar_info && ibs_ar_lft_adapts(attribute->bytes);
    } else if (!attribute->block) { /* ibis can also ask for the capabilities, and a modifier may mean that */
        node->has_ar_info = true;
        node->adapts = ibs_ar_info_adapts(attribute->bytes);
    }
}

static void read_description(struct ibs_fabric *fabric, struct ibs_node *node, const uint8_t *description)
{
    ibs_fabric_describe(fabric, node, (const char *)description, ibs_node_description_size);
}

static uint32_t source_lid(const struct ibs_mad_view *mad)
{
    return mad->source.address.kind == IBS_ADDRESS_LID ? ibs_be16(mad->source.address.bytes) : 0;
}

/* An attribute that does not itself say whose it is. */
static void read_placed_attribute(struct ibs_fabric *fabric, const struct ibs_mad_view *mad,
                                  const struct ibs_header *attribute)
{
    const struct ibs_layout *layout = attribute->layout;
    struct ibs_port *asked = mad->topic.mgmt_class == IBS_CLASS_SMP_DIRECTED
                                 ? ibs_fabric_follow(fabric, mad)
                                 : ibs_fabric_lid_owner(fabric, source_lid(mad));
    fabric->speaker = asked ? asked->node : NULL;
    if (asked)
        ibs_fabric_note_speaker(fabric, asked->node);
    if (!asked)
        fabric->unplaced_answers++;
    else if (layout == &ibs_port_info_layout)
        read_port_info(fabric, port_meant(asked, attribute->block & PORT_NUMBER_MASK), attribute->bytes);
    else if (layout == &ibs_mlnx_ext_port_info_layout)
        read_vendor_port_info(fabric, port_meant(asked, attribute->block & PORT_NUMBER_MASK), attribute->bytes);
    else if (layout == &ibs_node_description_layout)
        read_description(fabric, asked->node, attribute->bytes);
    else if (layout == &ibs_ar_info_layout || layout == &ibs_ar_lft_layout)
        read_adaptive_routing(asked->node, attribute);
    else
        ibs_fabric_set_forwarding(fabric, asked->node, attribute->block, attribute->bytes);
}

static void read_smp(struct ibs_fabric *fabric, const struct ibs_mad_view *mad, const struct ibs_header *attribute)
{
    bool directed = mad->topic.mgmt_class == IBS_CLASS_SMP_DIRECTED;
    if (attribute->layout == &ibs_node_info_layout) {
        struct ibs_port *entry = read_node_info(fabric, attribute->bytes, source_lid(mad));
        fabric->speaker = entry ? entry->node : NULL;
        if (entry)
            ibs_fabric_note_speaker(fabric, entry->node);
        if (entry && directed)
            ibs_fabric_arrive(fabric, mad, entry);
    } else if (attribute->layout == &ibs_sm_info_layout) {
        ibs_fabric_read_sm_info(fabric, attribute->bytes, source_lid(mad), directed ? &mad->source : NULL);
    } else {
        read_placed_attribute(fabric, mad, attribute);
    }
}

static struct ibs_port *port_at(struct ibs_fabric *fabric, uint32_t lid, uint32_t number)
{
    struct ibs_port *end = ibs_fabric_lid_owner(fabric, lid);
    fabric->unplaced_answers += !end;
    return end ? port_meant(end, number) : NULL;
}

static void read_record(struct ibs_fabric *fabric, const struct ibs_layout *layout, const uint8_t *record)
{
    if (layout == &ibs_node_record_layout) {
        struct ibs_port *port = read_node_info(fabric, ibs_node_record_node_info(record), ibs_node_record_lid(record));
        if (port)
            read_description(fabric, port->node, ibs_node_record_node_description(record));
    } else if (layout == &ibs_port_info_record_layout) {
        read_port_info(fabric,
                       port_at(fabric, ibs_port_info_record_endport_lid(record), ibs_port_info_record_port_num(record)),
                       ibs_port_info_record_port_info(record));
    } else if (layout == &ibs_link_record_layout) {
        struct ibs_port *from = port_at(fabric, ibs_link_record_from_lid(record), ibs_link_record_from_port(record));
        struct ibs_port *to =
            from ? port_at(fabric, ibs_link_record_to_lid(record), ibs_link_record_to_port(record)) : NULL;
        if (to)
            ibs_fabric_connect(fabric, from, to);
    } else if (layout == &ibs_linear_forwarding_table_record_layout) {
        const struct ibs_port *port = port_at(fabric, ibs_linear_forwarding_table_record_lid(record), 0);
        if (port)
            ibs_fabric_set_forwarding(fabric, port->node, ibs_linear_forwarding_table_record_block_num(record),
                                      ibs_linear_forwarding_table_record_linear_forwarding_table(record));
    } else if (layout == &ibs_sm_info_record_layout) {
        ibs_fabric_read_sm_info(fabric, ibs_sm_info_record_sm_info(record), ibs_sm_info_record_lid(record), NULL);
    }
}

static bool is_whole(const struct ibs_header *header)
{
    return header->size >= header->layout->size;
}

G_GNUC_NO_INLINE static void read_answer(struct ibs_fabric *fabric, const struct ibs_mad_view *mad)
{
    const struct ibs_verdict *verdict = &mad->packet->verdict;
    struct ibs_header attribute;
    if (!ibs_mad_attribute(verdict->reassembled ? verdict->reassembled : mad->bytes,
                           verdict->reassembled ? verdict->reassembled_size : mad->size, &attribute))
        return;
    if (attribute.stride && mad->topic.mgmt_class != IBS_CLASS_PERF) {
        struct ibs_header record;
        for (uint32_t index = 0; ibs_header_record(&attribute, index, &record) && is_whole(&record); index++)
            read_record(fabric, record.layout, record.bytes);
    } else if (is_whole(&attribute) && mad->topic.mgmt_class == IBS_CLASS_SA) {
        read_record(fabric, attribute.layout, attribute.bytes);
    } else if (is_whole(&attribute) && mad->topic.mgmt_class == IBS_CLASS_PERF) {
        if (attribute.layout == &ibs_port_counters_layout && source_lid(mad))
            ibs_fabric_read_counters(fabric, &(struct ibs_subject){IBS_ABOUT_PORT, .port.lid = source_lid(mad)},
                                     attribute.bytes, fabric->frame);
    } else if (is_whole(&attribute)) {
        read_smp(fabric, mad, &attribute);
    }
}

/* Most of a sweep is tables that the map has no use for. */
static bool tells_of_fabric(const struct ibs_mad_topic *topic)
{
    if (!ibs_mad_class_is_smp(topic->mgmt_class))
        return topic->mgmt_class == IBS_CLASS_SA || topic->mgmt_class == IBS_CLASS_PERF;
    const struct ibs_layout *layout = ibs_find_attribute(IBS_CLASS_SMP, topic->attribute_id)->layout;
    return layout == &ibs_node_info_layout || layout == &ibs_sm_info_layout || layout == &ibs_port_info_layout ||
           layout == &ibs_mlnx_ext_port_info_layout || layout == &ibs_node_description_layout ||
           layout == &ibs_linear_forwarding_table_layout || layout == &ibs_ar_info_layout ||
           layout == &ibs_ar_lft_layout;
}

/* In the SM's log, a line of its own follows each of traps 64 and 65, and says more. */
static void read_notice(struct ibs_fabric *fabric, const struct ibs_mad_view *mad)
{
    const struct ibs_notice_source *source = &mad->notice.source;
    bool is_gone = source->trap_number == IBS_TRAP_GID_OUT_OF_SERVICE;
    if (source->trap_number == IBS_TRAP_LINK_STATE)
        ibs_fabric_note_link_trap(fabric, source->lid);
    else if (is_gone)
        ibs_fabric_unsettle(fabric);
    if ((is_gone || source->trap_number == IBS_TRAP_GID_IN_SERVICE) && mad->topic.method == IBS_METHOD_REPORT)
        ibs_fabric_hear_of_gid(fabric, ibs_be64(source->gid + sizeof(uint64_t)), is_gone);
}

void ibs_fabric_feed(struct ibs_fabric *fabric, const struct ibs_mad_view *mad)
{
    fabric->frame = mad->packet->id;
    fabric->time_ns = mad->time_ns;
    fabric->now_ns = mad->now_ns;
    fabric->speaker = NULL;
    fabric->mads_since_review++;
    fabric->moment++;
    if (mad->packet->verdict.marks & IBS_MARK_NOTICE) {
        if (ibs_notice_is_subnet_trap(&mad->notice.source))
            read_notice(fabric, mad);
    } else if (ibs_mad_is_response(mad->bytes) && !ibs_mad_status(mad->bytes) && tells_of_fabric(&mad->topic)) {
        read_answer(fabric, mad);
        mad->packet->verdict.speaker = fabric->speaker ? fabric->speaker->index + 1 : 0;
    }
}
