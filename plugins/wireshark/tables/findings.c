/* The table of findings: what is wrong in the whole capture, worst first. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/tables/rows.h"

enum {
    RANK,
    PROSE_COLUMNS = 3
};

static bool read_subjects(const void *record, struct ibs_cell *cell)
{
    const struct ibs_finding *finding = record;
    for (unsigned i = 0; i < finding->subjects->len; i++)
        g_string_append_printf(cell->text, "%s%s", i ? "; " : "", (const char *)finding->subjects->pdata[i]);
    if (finding->subject_count > finding->subjects->len)
        g_string_append_printf(cell->text, "; and %" PRIu64 " more", finding->subject_count - finding->subjects->len);
    return true;
}

static const struct plugin_shown view[] = {
    [RANK] = {"No.", .own.unit = IBS_UNIT_COUNT},
    {"Severity", .name = "severity"},
    {"Kind", .name = "kind"},
    {"First frame", .name = "frame"},
    {"Count", .name = "count"},
    {"Finding", .name = "message"},
    {"Concerns", .own = {.unit = IBS_UNIT_TEXT, .read = read_subjects}},
    {"What to check", .name = "advice"},
    {0},
};

static void complete(struct plugin_rows *rows)
{
    g_autoptr(GPtrArray) findings = plugin_capture_findings();
    for (unsigned i = 0; i < findings->len; i++) {
        plugin_cell *cells = plugin_rows_add(rows);
        cells[RANK].value.uint_value = i + 1;
        plugin_rows_show(rows, cells, findings->pdata[i]);
    }
}

struct plugin_table plugin_finding_table = {
    .option = PLUGIN_NAME ",findings",
    .title = "RDMA Findings",
    .schema.columns = ibs_finding_columns,
    .view = view,
    .prose_count = PROSE_COLUMNS,
    .complete = complete,
};
