/* The columns of a finding. */
#include "lib/records/results.h"

bool ibs_read_severity_key(const void *member, struct ibs_cell *cell)
{
    return ibs_cell_set_text(cell, ibs_severity_key(*(const enum ibs_severity *)member));
}

IBS_TEXT_READER(read_kind, struct ibs_finding, ibs_finding_types[it->kind].key)
IBS_TEXT_READER(read_title, struct ibs_finding, ibs_finding_types[it->kind].title)

static bool read_port(const void *entry, struct ibs_cell *cell)
{
    return ibs_cell_set_signed(cell, GPOINTER_TO_INT(entry));
}

/* clang-format off */
static const struct ibs_column port_entries[] = {{"", IBS_UNIT_IDENTIFIER, .read = read_port}, {0}};

#define AT(member) IBS_MEMBER(struct ibs_finding, member)
const struct ibs_column ibs_finding_columns[] = {
    {"kind",          IBS_UNIT_TEXT,  .read = read_kind},
    {"severity",      IBS_UNIT_TEXT,  AT(severity), ibs_read_severity_key},
    {"frame",         IBS_UNIT_FRAME, AT(frame)},
    {"count",         IBS_UNIT_COUNT, AT(count)},
    {"title",         IBS_UNIT_TEXT,  .read = read_title},
    {"message",       IBS_UNIT_TEXT,  AT(message)},
    {"advice",        IBS_UNIT_TEXT,  AT(advice)},
    {"subjects",      IBS_UNIT_LIST,  AT(subjects), .members = ibs_text_entries},
    {"subject_count", IBS_UNIT_COUNT, AT(subject_count)},
    {"udp_source_ports", IBS_UNIT_LIST, AT(udp_source_ports), .members = port_entries, .traits = IBS_COLUMN_OPTIONAL},
    {0},
};
/* clang-format on */

const struct ibs_result_table ibs_finding_table = {"findings", ibs_finding_columns, ibs_analysis_findings};
