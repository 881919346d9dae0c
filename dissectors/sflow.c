/* The layouts follow sFlow version 5 and its memos on dropped packets, on PFC and on InfiniBand, at sflow.org. */
#include "dissectors/sflow.h"

enum {
    VERSION = 5,
    AGENT_IPV4 = 1,
    AGENT_IPV6 = 2,
    ITEM_HEAD = 8 /* a tag and a length */
};
enum {
    RECORD_HEADER = 1,
    RECORD_PFC = 11,
    HEADER_FIXED_SIZE = 16, /* protocol, frame length, bytes stripped, header length */
    HEADER_AT_LENGTH = 12
};
enum {
    PROTOCOL_ETHERNET = 1,
    PROTOCOL_IPV4 = 11,
    PROTOCOL_IPV6 = 12,
    PROTOCOL_INFINIBAND = 18
};
/* A port comes with a format, which a compact sample keeps in its top bits. */
enum {
    FORMAT_PORT,
    FORMAT_DROPPED,
    FORMAT_SHIFT = 30,
    INTERNAL_PORT = (1 << FORMAT_SHIFT) - 1
};
enum {
    FLOW_AT_PORTS = 28,
    WIDE_FLOW_AT_PORTS = 32,
    DROP_AT_PORTS = 24
};

static const struct ibs_name type_names[] = {
    {IBS_SAMPLE_FLOW, "flow"},
    {IBS_SAMPLE_COUNTERS, "counters"},
    {IBS_SAMPLE_WIDE_FLOW, "flow, expanded"},
    {IBS_SAMPLE_WIDE_COUNTERS, "counters, expanded"},
    {IBS_SAMPLE_DROP, "drop"},
    {0, NULL},
};

/* Those that a switch can have for an RDMA packet. */
const struct ibs_name ibs_drop_reasons[] = {
    {0, "network unreachable"},
    {1, "host unreachable"},
    {2, "protocol unreachable"},
    {3, "port unreachable"},
    {4, "fragmentation needed"},
    {6, "no route to the network"},
    {7, "no route to the host"},
    {9, "network prohibited"},
    {10, "host prohibited"},
    {13, "administratively prohibited"},
    {256, "unknown reason"},
    {257, "TTL exceeded"},
    {258, "ACL"},
    {IBS_DROP_NO_BUFFER, "no buffer space"},
    {IBS_DROP_RED, "RED"},
    {261, "traffic shaping"},
    {IBS_DROP_TOO_BIG, "packet too big"},
    {263, "multicast source MAC address"},
    {264, "VLAN tag mismatch"},
    {265, "ingress VLAN filter"},
    {266, "spanning tree"},
    {267, "no port to send it on"},
    {268, "it would leave by its input port"},
    {269, "black-hole route"},
    {275, "corrupt IP header"},
    {279, "unresolved neighbour"},
    {281, "not routable"},
    {282, "decapsulation failed"},
    {284, "other layer 2 drop"},
    {285, "other layer 3 drop"},
    {286, "other layer 3 exception"},
    {IBS_DROP_OTHER_BUFFER, "other buffer drop"},
    {288, "other tunnel drop"},
    {289, "other layer 4 drop"},
    {291, "MLAG port isolation"},
    {292, "black-hole neighbour"},
    {301, "egress VLAN filter"},
    {302, "reverse path check"},
    {303, "split horizon"},
    {304, "locked port"},
    {305, "destination MAC filter"},
    {306, "black-hole next hop"},
    {0, NULL},
};

/* Absent unless the header holds all that its own type needs. */
static bool sample_in(const struct ibs_header *header, struct ibs_sflow_sample *sample)
{
    if (header->size < header->layout->size || ibs_sample_layout(header->bytes) != header->layout)
        return false;
    *sample = ibs_sample_of(header->bytes);
    return true;
}

#define READER(field, condition) \
    static bool read_##field(const struct ibs_header *header, struct ibs_value *value) \
    { \
        struct ibs_sflow_sample sample; \
        if (!sample_in(header, &sample)) \
            return false; \
        value->number = sample.field; \
        return sample.condition; \
    }
READER(input_port, input_port)
READER(output_port, output_port)
READER(drop_reason, is_dropped)

IBS_DEFINE_LAYOUTS(sflow, IBS_SFLOW_LAYOUTS);

const struct ibs_layout *ibs_sflow_layout(const uint8_t *datagram, uint32_t size)
{
    if (size < ibs_sflow4_size || ibs_be32(datagram) != VERSION)
        return NULL;
    uint32_t agent_type = ibs_be32(datagram + 4);
    if (agent_type == AGENT_IPV4)
        return &ibs_sflow4_layout;
    return agent_type == AGENT_IPV6 && size >= ibs_sflow6_size ? &ibs_sflow6_layout : NULL;
}

struct ibs_sflow_datagram ibs_sflow_datagram_of(const struct ibs_dissection *packet)
{
    const uint8_t *at = packet->bytes + packet->outer.sflow;
    if (ibs_be32(at + 4) == AGENT_IPV4)
        return (struct ibs_sflow_datagram){ibs_address_of(IBS_ADDRESS_IPV4, ibs_sflow4_agent(at)),
                                           ibs_sflow4_sub_agent(at), ibs_sflow4_sequence(at), ibs_sflow4_uptime_ms(at)};
    return (struct ibs_sflow_datagram){ibs_address_of(IBS_ADDRESS_GID, ibs_sflow6_agent_ipv6(at)),
                                       ibs_sflow6_sub_agent(at), ibs_sflow6_sequence(at), ibs_sflow6_uptime_ms(at)};
}

/* Where the sample or record at `at` ends by its own length, which may lie past all bytes. */
static uint64_t item_end(const uint8_t *bytes, uint64_t at)
{
    return at + ITEM_HEAD + ibs_be32(bytes + at + 4);
}

static uint32_t within(uint64_t offset, uint32_t end)
{
    return offset < end ? (uint32_t)offset : end;
}

bool ibs_sflow_is_exact(const uint8_t *datagram, uint32_t size)
{
    const struct ibs_layout *layout = ibs_sflow_layout(datagram, size);
    if (!layout)
        return false;
    uint64_t at = layout->size;
    uint32_t samples = 0;
    for (; at + ITEM_HEAD <= size; at = item_end(datagram, at))
        samples++;
    return samples && at == size && samples == ibs_be32(datagram + layout->size - 4);
}

const struct ibs_layout *ibs_sample_layout(const uint8_t *sample)
{
    static const struct ibs_layout *const layouts[] = {
        [IBS_SAMPLE_FLOW] = &ibs_flow_sample_layout,
        [IBS_SAMPLE_COUNTERS] = &ibs_counter_sample_layout,
        [IBS_SAMPLE_WIDE_FLOW] = &ibs_wide_flow_sample_layout,
        [IBS_SAMPLE_WIDE_COUNTERS] = &ibs_wide_counter_sample_layout,
        [IBS_SAMPLE_DROP] = &ibs_drop_sample_layout,
    };
    return ibs_sample_type(sample) < IBS_COUNT(layouts) ? layouts[ibs_sample_type(sample)] : NULL;
}

static uint32_t port_of(uint32_t format, uint32_t value)
{
    return format == FORMAT_PORT && value != INTERNAL_PORT ? value : 0;
}

/* `ports` are the input's format and value, then the output's. */
static struct ibs_sflow_sample flow_sample(uint32_t source, uint32_t rate, const uint32_t ports[4])
{
    return (struct ibs_sflow_sample){.source = source,
                                     .input_port = port_of(ports[0], ports[1]),
                                     .output_port = port_of(ports[2], ports[3]),
                                     .rate = rate,
                                     .drop_reason = ports[3],
                                     .is_dropped = ports[2] == FORMAT_DROPPED};
}

struct ibs_sflow_sample ibs_sample_of(const uint8_t *sample)
{
    const uint8_t *at = sample;
    switch (ibs_sample_type(sample)) {
    case IBS_SAMPLE_FLOW:
        at += FLOW_AT_PORTS;
        return flow_sample(ibs_flow_sample_source(sample), ibs_flow_sample_rate(sample),
                           (uint32_t[]){ibs_be32(at) >> FORMAT_SHIFT, ibs_be32(at) & INTERNAL_PORT,
                                        ibs_be32(at + 4) >> FORMAT_SHIFT, ibs_be32(at + 4) & INTERNAL_PORT});
    case IBS_SAMPLE_WIDE_FLOW:
        at += WIDE_FLOW_AT_PORTS;
        return flow_sample(ibs_wide_flow_sample_source(sample), ibs_wide_flow_sample_rate(sample),
                           (uint32_t[]){ibs_be32(at), ibs_be32(at + 4), ibs_be32(at + 8), ibs_be32(at + 12)});
    case IBS_SAMPLE_DROP:
        at += DROP_AT_PORTS;
        return (struct ibs_sflow_sample){.source = ibs_drop_sample_source(sample),
                                         .input_port = port_of(FORMAT_PORT, ibs_be32(at)),
                                         .output_port = port_of(FORMAT_PORT, ibs_be32(at + 4)),
                                         .drop_reason = ibs_be32(at + 8),
                                         .is_dropped = true};
    case IBS_SAMPLE_COUNTERS:
        return (struct ibs_sflow_sample){.source = ibs_counter_sample_source(sample)};
    default:
        return (struct ibs_sflow_sample){.source = ibs_wide_counter_sample_source(sample)};
    }
}

/* The body of the first record with this tag that has `least_size` bytes before `*end`, which becomes its end; or 0. */
static uint32_t find_record(const uint8_t *bytes, uint64_t at, uint32_t *end, uint32_t tag, uint32_t least_size)
{
    for (; at + ITEM_HEAD <= *end; at = item_end(bytes, at)) {
        uint32_t record_end = within(item_end(bytes, at), *end);
        if (ibs_be32(bytes + at) == tag && at + ITEM_HEAD + least_size <= record_end) {
            *end = record_end;
            return (uint32_t)at + ITEM_HEAD;
        }
    }
    return 0;
}

static bool find_header(const uint8_t *bytes, uint32_t records, uint32_t end, struct ibs_sampled_header *header)
{
    uint32_t at = find_record(bytes, records, &end, RECORD_HEADER, HEADER_FIXED_SIZE);
    if (!at)
        return false;
    uint32_t protocol = ibs_be32(bytes + at);
    header->start = at + HEADER_FIXED_SIZE;
    header->end = within((uint64_t)header->start + ibs_be32(bytes + at + HEADER_AT_LENGTH), end);
    header->link_type = protocol == PROTOCOL_ETHERNET ? IBS_LINK_ETHERNET : IBS_LINK_RAW_IP;
    if (protocol == PROTOCOL_INFINIBAND)
        header->link_type = IBS_LINK_INFINIBAND;
    return header->link_type != IBS_LINK_RAW_IP || protocol == PROTOCOL_IPV4 || protocol == PROTOCOL_IPV6;
}

bool ibs_sflow_next(const uint8_t *bytes, struct ibs_outer_headers *outer, struct ibs_sampled_header *header)
{
    uint32_t first = outer->sflow + ibs_sflow_layout(bytes + outer->sflow, outer->sflow_end - outer->sflow)->size;
    for (uint64_t at = outer->sample ? item_end(bytes, outer->sample) : first; at + ITEM_HEAD <= outer->sflow_end;
         at = item_end(bytes, at)) {
        const struct ibs_layout *layout = ibs_sample_layout(bytes + at);
        if (!layout)
            continue;
        uint32_t records = (uint32_t)at + layout->size;
        uint32_t end = within(item_end(bytes, at), outer->sflow_end);
        bool has_counters = layout == &ibs_counter_sample_layout || layout == &ibs_wide_counter_sample_layout;
        uint32_t pfc = has_counters ? find_record(bytes, records, &end, RECORD_PFC, ibs_pfc_counters_size) : 0;
        if (has_counters ? pfc != 0 : find_header(bytes, records, end, header)) {
            outer->sample = (uint16_t)at;
            outer->pfc_counters = (uint16_t)pfc;
            return true;
        }
    }
    return false;
}
