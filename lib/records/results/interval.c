/* The columns of one interval of time. */
#include "lib/analysis/series/intervals.h"
#include "lib/records/results.h"

IBS_READER(read_wire_rate, struct ibs_interval_row, ibs_cell_set_bit_rate(cell, it->traffic.wire_bytes, it->length_ns))
IBS_READER(read_goodput, struct ibs_interval_row, ibs_cell_set_bit_rate(cell, it->traffic.payload_bytes, it->length_ns))

/* clang-format off */
#define AT(member) IBS_MEMBER(struct ibs_interval_row, member)
const struct ibs_column ibs_interval_columns[] = {
    {"time",                    IBS_UNIT_TIME,            AT(start_ns)},
    {"offset_ns",               IBS_UNIT_NANOSECONDS,     AT(offset_ns)},
    {"duration_ns",             IBS_UNIT_NANOSECONDS,     AT(length_ns)},
    {"address",                 IBS_UNIT_ADDRESS,         AT(address), .traits = IBS_COLUMN_OF_HOSTS},
    {"qpn",                     IBS_UNIT_IDENTIFIER,      AT(qpn), .traits = IBS_COLUMN_OF_QP},
    {"peer_address",            IBS_UNIT_ADDRESS,         AT(peer_address), .traits = IBS_COLUMN_OF_HOSTS},
    {"peer_qpn",                IBS_UNIT_IDENTIFIER,      AT(peer_qpn), .traits = IBS_COLUMN_OF_QP},
    {"packets",                 IBS_UNIT_COUNT,           AT(traffic.packets)},
    {"wire_bytes",              IBS_UNIT_BYTES,           AT(traffic.wire_bytes)},
    {"payload_bytes",           IBS_UNIT_BYTES,           AT(traffic.payload_bytes)},
    {"wire_bits_per_second",    IBS_UNIT_BITS_PER_SECOND, .read = read_wire_rate},
    {"goodput_bits_per_second", IBS_UNIT_BITS_PER_SECOND, .read = read_goodput},
    {"retransmitted_packets",   IBS_UNIT_COUNT,           AT(traffic.retransmitted_packets)},
    {"naks",                    IBS_UNIT_COUNT,           AT(traffic.naks)},
    {"rnr_naks",                IBS_UNIT_COUNT,           AT(traffic.rnr_naks)},
    {"congested_packets",       IBS_UNIT_COUNT,           AT(traffic.congested_packets)},
    {"cnps",                    IBS_UNIT_COUNT,           AT(traffic.cnps)},
    {"pause_frames",            IBS_UNIT_COUNT,           AT(traffic.pause_frames), .traits = IBS_COLUMN_OF_TOTAL},
    {"notices",                 IBS_UNIT_COUNT,           AT(traffic.notices), .traits = IBS_COLUMN_OF_TOTAL},
    {0},
};
/* clang-format on */
