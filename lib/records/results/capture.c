/* The columns of the capture as a whole. */
#include "lib/analysis/mad/management.h"
#include "lib/records/results.h"

struct ibs_schema ibs_schema_for(const struct ibs_analysis *analysis, const struct ibs_column *columns,
                                 unsigned omitted)
{
    return (struct ibs_schema){.columns = columns,
                               .omitted = omitted,
                               .unknown = ibs_analysis_options(analysis)->verify_crc ? 0 : IBS_COLUMN_NEEDS_CRC,
                               .time_digits = ibs_analysis_counts(analysis)->time_digits,
                               .context = ibs_management_fabric(ibs_analysis_management(analysis))};
}

IBS_READER(read_drops, struct ibs_capture_counts, (cell->number = it->dropped, it->drops_known))
IBS_READER(read_mirror_loss, struct ibs_capture_counts, (cell->number = it->mirror_lost, it->mirror_numbers))
IBS_READER(read_start, struct ibs_capture_counts, it->frames > 0 && ibs_cell_set_signed(cell, it->first_ns))
IBS_READER(read_duration, struct ibs_capture_counts,
           it->frames > 0 && ibs_cell_set_signed(cell, it->last_ns - it->first_ns))

static bool read_other_frames(const void *record, struct ibs_cell *cell)
{
    size_t content = IBS_CONTENT_RDMA + 1 + cell->index;
    if (content >= IBS_CONTENT_COUNT)
        return false;
    cell->key = ibs_content_key((enum ibs_content)content);
    cell->pointer = &((const struct ibs_capture_counts *)record)->contents[content];
    return true;
}

static const struct ibs_column frame_counts[] = {
    {"", IBS_UNIT_COUNT, .storage = IBS_STORED_U64, .traits = IBS_COLUMN_SPARSE}, {0}};

/* clang-format off */
#define COUNTS(member) IBS_MEMBER(struct ibs_capture_counts, member)
const struct ibs_column ibs_capture_columns[] = {
    {"frames",      IBS_UNIT_COUNT,       COUNTS(frames)},
    {"rdma_frames", IBS_UNIT_COUNT,       COUNTS(contents[IBS_CONTENT_RDMA])},
    {"truncated",   IBS_UNIT_COUNT,       COUNTS(truncated)},
    {"malformed",   IBS_UNIT_COUNT,       COUNTS(malformed)},
    {"duplicates",  IBS_UNIT_COUNT,       COUNTS(duplicates)},
    {"bad_icrc",    IBS_UNIT_COUNT,       COUNTS(bad_icrc), .traits = IBS_COLUMN_NEEDS_CRC},
    {"bad_vcrc",    IBS_UNIT_COUNT,       COUNTS(bad_vcrc), .traits = IBS_COLUMN_NEEDS_CRC},
    {"dropped",     IBS_UNIT_COUNT,       .read = read_drops},
    {"mirror_lost", IBS_UNIT_COUNT,       .read = read_mirror_loss},
    {"samples",     IBS_UNIT_COUNT,       COUNTS(samples)},
    {"first_time",  IBS_UNIT_TIME,        .read = read_start},
    {"duration_ns", IBS_UNIT_NANOSECONDS, .read = read_duration},
    {"other_frames", IBS_UNIT_MAP,        .read = read_other_frames, frame_counts},
    {0},
};
/* clang-format on */
