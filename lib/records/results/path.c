/* The columns of points, hops and what else comes of joining captures. */
#include "lib/analysis/path/paths.h"
#include "lib/records/results.h"

IBS_TEXT_READER(read_point_name, struct ibs_capture_point *const, *it ? (*it)->name : NULL)
IBS_TEXT_READER(read_reference, struct ibs_capture_point, it->is_linked ? it->reference->name : NULL)
IBS_READER(read_offset, struct ibs_capture_point, (cell->number = (uint64_t)it->clock_offset_ns, it->is_linked))
IBS_READER(read_error, struct ibs_capture_point, it->is_linked &&ibs_cell_set_signed(cell, it->clock_error_ns))
IBS_READER(read_drift, struct ibs_capture_point, (cell->real = it->clock_drift_ppm + 0.0, it->is_linked))
IBS_READER(read_delays, struct ibs_hop, ibs_histogram_count(&it->delay_ns) > 0)
IBS_NUMBER_READER(read_frame_number, ibs_frame_id, ibs_frame_number(*it))
IBS_TEXT_READER(read_frame_file, ibs_frame_id, ((const char *const *)cell->context)[ibs_frame_file(*it)])
IBS_READER(read_path_point, struct ibs_point_path,
           cell->index < it->length && ibs_read_pointer(&it->points[cell->index], cell))
IBS_READER(read_placed_hop, struct ibs_placed_finding, cell->index == 0 && ibs_read_pointer(&it->hop, cell))

/* Only where the numbers alone do not tell. */
static bool read_lost_frame_file(const void *record, struct ibs_cell *cell)
{
    const struct ibs_hop *hop = record;
    if (hop->from->file_count < 2 || cell->index >= hop->lost_frames->len)
        return false;
    cell->pointer = &g_array_index(hop->lost_frames, ibs_frame_id, cell->index);
    return true;
}

IBS_NUMBER_READER(read_p50, struct ibs_hop, ibs_hop_delay_ns(it, 50))
IBS_NUMBER_READER(read_p99, struct ibs_hop, ibs_hop_delay_ns(it, 99))

/* clang-format off */
#define AT(member) IBS_MEMBER(struct ibs_capture_point, member)
const struct ibs_column ibs_point_columns[] = {
    {"name",              IBS_UNIT_TEXT,        AT(name)},
    {"packets",           IBS_UNIT_COUNT,       AT(packets)},
    {"clock_reference",   IBS_UNIT_TEXT,        .read = read_reference},
    {"clock_offset_ns",   IBS_UNIT_OFFSET,      .read = read_offset},
    {"clock_error_ns",    IBS_UNIT_NANOSECONDS, .read = read_error},
    {"clock_drift_ppm",   IBS_UNIT_REAL,        .read = read_drift},
    {"missed_by_capture", IBS_UNIT_COUNT,       AT(missed)},
    {0},
};
static const struct ibs_column name_entries[] = {{"", IBS_UNIT_TEXT, AT(name)}, {0}};
#undef AT

#define AT(member) IBS_MEMBER(struct ibs_hop, member)
#define ENDS {"from", IBS_UNIT_TEXT, AT(from), read_point_name}, {"to", IBS_UNIT_TEXT, AT(to), read_point_name}
static const struct ibs_column end_columns[] = {ENDS, {0}};
static const struct ibs_column number_entries[] = {{"", IBS_UNIT_IDENTIFIER, .read = read_frame_number}, {0}};
static const struct ibs_column file_entries[] = {{"", IBS_UNIT_TEXT, .read = read_frame_file}, {0}};
static const struct ibs_column delay_columns[] = {
    {"min", IBS_UNIT_NANOSECONDS, AT(least_delay_ns)},
    {"p50", IBS_UNIT_NANOSECONDS, .read = read_p50},
    {"p99", IBS_UNIT_NANOSECONDS, .read = read_p99},
    {"max", IBS_UNIT_NANOSECONDS, AT(delay_ns.max)},
    {0},
};
const struct ibs_column ibs_hop_columns[] = {
    ENDS,
    {"packets",             IBS_UNIT_COUNT,       AT(packets)},
    {"lost",                IBS_UNIT_COUNT,       AT(lost)},
    {"uncertain",           IBS_UNIT_COUNT,       AT(uncertain)},
    {"lost_frames",         IBS_UNIT_LIST,        AT(lost_frames), .members = number_entries},
    {"lost_frame_files",    IBS_UNIT_LIST,        .read = read_lost_frame_file, file_entries, .traits = IBS_COLUMN_OPTIONAL},
    {"reordered",           IBS_UNIT_COUNT,       AT(reordered)},
    {"reordered_within_qp", IBS_UNIT_COUNT,       AT(reordered_within_qp)},
    {"ce_marked",           IBS_UNIT_COUNT,       AT(ce_marked)},
    {"dscp_changed",        IBS_UNIT_COUNT,       AT(dscp_changed)},
    {"delay_ns",            IBS_UNIT_GROUP,       .read = read_delays, delay_columns},
    {"delay_error_ns",      IBS_UNIT_NANOSECONDS, AT(delay_error_ns)},
    {"order_guessed",       IBS_UNIT_BOOLEAN,     AT(is_order_guessed)},
    {0},
};
#undef AT

const struct ibs_column ibs_point_path_columns[] = {
    {"points", IBS_UNIT_LIST,  .read = read_path_point, name_entries},
    {"flows",  IBS_UNIT_COUNT, IBS_MEMBER(struct ibs_point_path, flows)},
    {0},
};

#define AT(member) IBS_MEMBER(struct ibs_responder, member)
const struct ibs_column ibs_responder_columns[] = {
    {"address",       IBS_UNIT_ADDRESS, AT(address)},
    {"point",         IBS_UNIT_TEXT,    AT(point), read_point_name},
    {"turnaround_ns", IBS_UNIT_GROUP,   AT(turnaround_ns), ibs_read_distribution, ibs_distribution_columns},
    {0},
};
#undef AT

#define AT(member) IBS_MEMBER(struct ibs_lone_flow, member)
const struct ibs_column ibs_lone_flow_columns[] = {
    {"point",        IBS_UNIT_TEXT,       AT(point), read_point_name},
    {"address",      IBS_UNIT_ADDRESS,    AT(source)},
    {"peer_address", IBS_UNIT_ADDRESS,    AT(destination)},
    {"peer_qpn",     IBS_UNIT_IDENTIFIER, AT(dest_qp)},
    {"packets",      IBS_UNIT_COUNT,      AT(packets)},
    {0},
};
#undef AT

#define AT(member) IBS_MEMBER(struct ibs_placed_finding, member)
const struct ibs_column ibs_placed_finding_columns[] = {
    {"",      IBS_UNIT_GROUP, AT(finding), ibs_read_pointer, ibs_finding_columns},
    {"hops",  IBS_UNIT_LIST,  .read = read_placed_hop, end_columns},
    {"point", IBS_UNIT_TEXT,  AT(point), read_point_name},
    {0},
};
/* clang-format on */
