/* The table of findings: what is wrong in the whole capture, worst first. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/items.h"
#include "plugins/wireshark/tables/rows.h"

enum {
    RANK,
    SEVERITY,
    KIND,
    FIRST_FRAME,
    COUNT,
    MESSAGE,
    SUBJECTS,
    ADVICE
};

static stat_tap_table_item columns[] = {
    [RANK] = PLUGIN_COUNT_COLUMN("No."),         [SEVERITY] = PLUGIN_TEXT_COLUMN("Severity"),
    [KIND] = PLUGIN_TEXT_COLUMN("Kind"),         [FIRST_FRAME] = PLUGIN_COUNT_COLUMN("First frame"),
    [COUNT] = PLUGIN_COUNT_COLUMN("Count"),      [MESSAGE] = PLUGIN_TEXT_COLUMN("Finding"),
    [SUBJECTS] = PLUGIN_TEXT_COLUMN("Concerns"), [ADVICE] = PLUGIN_TEXT_COLUMN("What to check"),
};

static const char *subjects_of(const struct ibs_finding *finding)
{
    GString *text = plugin_scratch();
    for (unsigned i = 0; i < finding->subjects->len; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", (const char *)finding->subjects->pdata[i]);
    if (finding->subject_count > finding->subjects->len)
        g_string_append_printf(text, "; and %" PRIu64 " more", finding->subject_count - finding->subjects->len);
    return text->str;
}

static void complete(struct plugin_rows *rows)
{
    g_autoptr(GPtrArray) findings = plugin_capture_findings();
    for (unsigned i = 0; i < findings->len; i++) {
        const struct ibs_finding *finding = findings->pdata[i];
        plugin_cell *cells = plugin_rows_add(rows);
        cells[RANK].value.uint_value = i + 1;
        cells[SEVERITY].value.string_value = ibs_severity_key(finding->severity);
        cells[KIND].value.string_value = ibs_finding_types[finding->kind].key;
        cells[FIRST_FRAME].value.uint_value = (uint32_t)finding->frame;
        cells[COUNT].value.uint_value = (uint32_t)MIN(finding->count, UINT32_MAX);
        plugin_set_text(rows, &cells[MESSAGE], finding->message);
        plugin_set_text(rows, &cells[SUBJECTS], subjects_of(finding));
        cells[ADVICE].value.string_value = finding->advice ? finding->advice : "";
    }
}

const struct plugin_table plugin_finding_table = {
    .option = PLUGIN_NAME ",findings",
    .title = "RDMA Findings",
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .prose_count = G_N_ELEMENTS(columns) - MESSAGE,
    .complete = complete,
};
