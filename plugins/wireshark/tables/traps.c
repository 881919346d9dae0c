/* The table of traps and notices: one row for each kind and source. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lib/analysis/mad/notice_row.h"
#include "plugins/wireshark/expert.h"
#include "plugins/wireshark/tables/rows.h"

/* These cells follow the packets that pass the display filter. */
enum {
    FIRST_FRAME,
    LAST_FRAME,
    SEVERITY,
    NOTICES = 6,
    COPIES
};

static const struct plugin_shown view[] = {
    [FIRST_FRAME] = {"First frame", .own.unit = IBS_UNIT_FRAME},
    [LAST_FRAME] = {"Last frame", .own.unit = IBS_UNIT_FRAME},
    [SEVERITY] = {"Severity", .name = "severity"},
    {"Trap", .own = {.unit = IBS_UNIT_IDENTIFIER, IBS_MEMBER(struct ibs_notice_row, source.trap_number)}},
    {"Event", .name = "title"},
    {"Source", .name = "source"},
    [NOTICES] = {"Notices", .own.unit = IBS_UNIT_COUNT},
    [COPIES] = {"Copies", .own.unit = IBS_UNIT_COUNT},
    {0},
};

static void count(struct plugin_rows *rows, const struct ibs_packet *packet)
{
    struct ibs_header notice;
    if (!(packet->verdict.marks & (IBS_MARK_NOTICE | IBS_MARK_NOTICE_COPY)) || !plugin_notice_in(packet, &notice))
        return;
    struct ibs_notice_row row = {.severity = ibs_notice_severity(&notice)};
    ibs_notice_source_of(&notice, &row.source);
    bool added;
    plugin_cell *cells = plugin_rows_find(rows, &row.source, sizeof row.source, &added);
    if (added)
        cells[FIRST_FRAME].value.uint_value = (uint32_t)packet->id;
    if (added || row.severity > cells[SEVERITY].user_data.uint_value) {
        cells[SEVERITY].user_data.uint_value = row.severity;
        plugin_rows_show(rows, cells, &row);
    }
    cells[LAST_FRAME].value.uint_value = (uint32_t)packet->id;
    cells[packet->verdict.marks & IBS_MARK_NOTICE ? NOTICES : COPIES].value.uint_value++;
}

struct plugin_table plugin_trap_table = {
    .option = PLUGIN_NAME ",traps",
    .title = "RDMA Traps",
    .schema.columns = ibs_notice_columns,
    .view = view,
    .count = count,
};
