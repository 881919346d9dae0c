/* sFlow version 5: a datagram holds samples, and a sample holds records. Each of those is a tag, a length and a body.
 */
#ifndef IBS_DISSECTORS_SFLOW_H
#define IBS_DISSECTORS_SFLOW_H

#include "dissectors/address.h"

enum {
    IBS_SFLOW_PORT = 6343
};

enum ibs_sample_type {
    IBS_SAMPLE_FLOW = 1,
    IBS_SAMPLE_COUNTERS,
    IBS_SAMPLE_WIDE_FLOW,
    IBS_SAMPLE_WIDE_COUNTERS,
    IBS_SAMPLE_DROP
};

/* clang-format off */
#define IBS_SFLOW_FIELDS(WIRE, id, at) \
    WIRE(id, sub_agent, IBS_BYTES((at), 4),      NUMBER, "Sub-agent") \
    WIRE(id, sequence,  IBS_BYTES((at) + 4, 4),  NUMBER, "Datagram's sequence number") \
    WIRE(id, uptime_ms, IBS_BYTES((at) + 8, 4),  NUMBER, "The switch's uptime, in milliseconds") \
    WIRE(id, samples,   IBS_BYTES((at) + 12, 4), NUMBER, "Samples in the datagram")
#define IBS_SFLOW4_FIELDS(WIRE, DERIVED) \
    WIRE(sflow4, agent, IBS_BYTES(8, 4), IPV4, "The switch") \
    IBS_SFLOW_FIELDS(WIRE, sflow4, 12)
#define IBS_SFLOW6_FIELDS(WIRE, DERIVED) \
    WIRE(sflow6, agent_ipv6, IBS_BYTES(8, 16), GID, "The switch, where it has an IPv6 address") \
    IBS_SFLOW_FIELDS(WIRE, sflow6, 24)

#define IBS_SAMPLE_FIELDS(WIRE) \
    WIRE(sample, type,     IBS_BYTES(0, 4), ENUM,   "Type", .names = type_names) \
    WIRE(sample, sequence, IBS_BYTES(8, 4), NUMBER, "Sample's sequence number")
#define IBS_SAMPLE_SOURCE(WIRE, id, ...) \
    WIRE(id, source, IBS_BYTES(__VA_ARGS__), NUMBER, "The port, or other source, that is sampled")
#define IBS_SAMPLE_RATE(WIRE, id, at) \
    WIRE(id, rate,   IBS_BYTES((at), 4),     NUMBER, "One packet in this many is sampled") \
    WIRE(id, pool,   IBS_BYTES((at) + 4, 4), NUMBER, "Packets that could have been sampled so far") \
    WIRE(id, missed, IBS_BYTES((at) + 8, 4), NUMBER, "Samples that the switch could not send so far")
/* A flow sample has the reason in the place of the output port, and says which it is. */
#define IBS_SAMPLE_PORTS(DERIVED, id) \
    DERIVED(id, input_port,  IBS_NOWHERE, NUMBER, "Input port, as an ifIndex", .compute = read_input_port) \
    DERIVED(id, output_port, IBS_NOWHERE, NUMBER, "Output port, as an ifIndex", .compute = read_output_port) \
    DERIVED(id, drop_reason, IBS_NOWHERE, ENUM,   "Why the switch dropped the packet", .names = ibs_drop_reasons, .compute = read_drop_reason)

#define IBS_FLOW_SAMPLE_FIELDS(WIRE, DERIVED) \
    IBS_SAMPLE_FIELDS(WIRE) \
    IBS_SAMPLE_SOURCE(WIRE, flow_sample, 13, 3) \
    IBS_SAMPLE_RATE(WIRE, flow_sample, 16) \
    IBS_SAMPLE_PORTS(DERIVED, flow_sample)
#define IBS_WIDE_FLOW_SAMPLE_FIELDS(WIRE, DERIVED) \
    IBS_SAMPLE_FIELDS(WIRE##_AGAIN) \
    IBS_SAMPLE_SOURCE(WIRE, wide_flow_sample, 16, 4) \
    IBS_SAMPLE_RATE(WIRE, wide_flow_sample, 20) \
    IBS_SAMPLE_PORTS(DERIVED, wide_flow_sample)
#define IBS_DROP_SAMPLE_FIELDS(WIRE, DERIVED) \
    IBS_SAMPLE_FIELDS(WIRE##_AGAIN) \
    IBS_SAMPLE_SOURCE(WIRE, drop_sample, 16, 4) \
    WIRE(drop_sample, missed, IBS_BYTES(20, 4), NUMBER, "Samples that the switch could not send so far") \
    IBS_SAMPLE_PORTS(DERIVED, drop_sample)
#define IBS_COUNTER_SAMPLE_FIELDS(WIRE, DERIVED) \
    IBS_SAMPLE_FIELDS(WIRE##_AGAIN) \
    IBS_SAMPLE_SOURCE(WIRE, counter_sample, 13, 3)
#define IBS_WIDE_COUNTER_SAMPLE_FIELDS(WIRE, DERIVED) \
    IBS_SAMPLE_FIELDS(WIRE##_AGAIN) \
    IBS_SAMPLE_SOURCE(WIRE, wide_counter_sample, 16, 4)

/* All ones is a counter that the switch does not keep. */
#define IBS_PFC_COUNTERS_FIELDS(WIRE, DERIVED) \
    WIRE(pfc_counters, requests,        IBS_BYTES(0, 4),  NUMBER, "PFC frames sent") \
    WIRE(pfc_counters, indications,     IBS_BYTES(4, 4),  NUMBER, "PFC frames received") \
    WIRE(pfc_counters, pause_duration,  IBS_BYTES(8, 4),  NUMBER, "Time spent paused") \
    WIRE(pfc_counters, storms_detected, IBS_BYTES(12, 4), NUMBER, "Storms that the watchdog detected") \
    WIRE(pfc_counters, storms_restored, IBS_BYTES(16, 4), NUMBER, "Storms that ended")

#define IBS_SFLOW_LAYOUTS(LAYOUT) \
    LAYOUT(sflow4,              28, "sflow",        "sFlow datagram",                  IBS_SFLOW4_FIELDS) \
    LAYOUT(sflow6,              40, "sflow",        "sFlow datagram, IPv6 agent",      IBS_SFLOW6_FIELDS) \
    LAYOUT(flow_sample,         40, "sample",       "sFlow flow sample",               IBS_FLOW_SAMPLE_FIELDS) \
    LAYOUT(wide_flow_sample,    52, "sample",       "sFlow flow sample, expanded",     IBS_WIDE_FLOW_SAMPLE_FIELDS) \
    LAYOUT(drop_sample,         40, "sample",       "sFlow drop notification",         IBS_DROP_SAMPLE_FIELDS) \
    LAYOUT(counter_sample,      20, "sample",       "sFlow counter sample",            IBS_COUNTER_SAMPLE_FIELDS) \
    LAYOUT(wide_counter_sample, 24, "sample",       "sFlow counter sample, expanded",  IBS_WIDE_COUNTER_SAMPLE_FIELDS) \
    LAYOUT(pfc_counters,        20, "pfc_counters", "PFC counters of a switch's port", IBS_PFC_COUNTERS_FIELDS)
IBS_DECLARE_LAYOUTS(sflow, IBS_SFLOW_LAYOUTS);
/* clang-format on */

extern const struct ibs_name ibs_drop_reasons[];

enum {
    IBS_DROP_NO_BUFFER = 259,
    IBS_DROP_RED = 260,
    IBS_DROP_TOO_BIG = 262,
    IBS_DROP_OTHER_BUFFER = 287
};

/* NULL unless the `size` bytes start with the whole header of a datagram. */
const struct ibs_layout *ibs_sflow_layout(const uint8_t *datagram, uint32_t size);
/* Whether as many samples as its header counts fill it exactly, which shows it to be sFlow on any port. */
bool ibs_sflow_is_exact(const uint8_t *datagram, uint32_t size);

struct ibs_sflow_datagram {
    struct ibs_address agent;
    uint32_t sub_agent, sequence, uptime_ms;
};

/* Of a dissection with `outer.sflow`. */
struct ibs_sflow_datagram ibs_sflow_datagram_of(const struct ibs_dissection *packet);

/* What the five types of sample have in common. A port of 0 is unknown. */
struct ibs_sflow_sample {
    uint32_t source, input_port, output_port;
    uint32_t rate; /* 0 unless it is a flow sample */
    uint32_t drop_reason;
    bool is_dropped;
};

/* NULL for a type that is not read. */
const struct ibs_layout *ibs_sample_layout(const uint8_t *sample);
struct ibs_sflow_sample ibs_sample_of(const uint8_t *sample);

/* The start of a packet, as a sample holds it. */
struct ibs_sampled_header {
    uint32_t start, end; /* offsets in the frame */
    enum ibs_link_type link_type;
};

/* Moves `outer.sample` to the next sample of a packet or of PFC counters, and for the latter sets `outer.pfc_counters`.
 * False past the last. */
bool ibs_sflow_next(const uint8_t *bytes, struct ibs_outer_headers *outer, struct ibs_sampled_header *header);

#endif
