/* The table of traps and notices: one row for each kind and source. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lib/events/notice.h"
#include "plugins/wireshark/expert.h"
#include "plugins/wireshark/items.h"
#include "plugins/wireshark/tables/rows.h"

enum {
    FIRST_FRAME,
    LAST_FRAME,
    SEVERITY,
    NUMBER,
    TITLE,
    SOURCE,
    NOTICES,
    COPIES
};

static stat_tap_table_item columns[] = {
    [FIRST_FRAME] = PLUGIN_COUNT_COLUMN("First frame"),
    [LAST_FRAME] = PLUGIN_COUNT_COLUMN("Last frame"),
    [SEVERITY] = PLUGIN_TEXT_COLUMN("Severity"),
    [NUMBER] = PLUGIN_COUNT_COLUMN("Trap"),
    [TITLE] = PLUGIN_TEXT_COLUMN("Event"),
    [SOURCE] = PLUGIN_TEXT_COLUMN("Source"),
    [NOTICES] = PLUGIN_COUNT_COLUMN("Notices"),
    [COPIES] = PLUGIN_COUNT_COLUMN("Copies"),
};

static void describe(struct plugin_rows *rows, plugin_cell *cells, const struct ibs_notice_source *source)
{
    cells[NUMBER].value.uint_value = source->trap_number;
    GString *text = plugin_scratch();
    ibs_append_notice_title(text, source);
    plugin_set_text(rows, &cells[TITLE], text->str);
    ibs_append_notice_source(plugin_scratch(), source);
    plugin_set_text(rows, &cells[SOURCE], text->str);
}

static void count(struct plugin_rows *rows, const struct ibs_packet *packet)
{
    struct ibs_header notice;
    if (!(packet->verdict.marks & (IBS_MARK_NOTICE | IBS_MARK_NOTICE_COPY)) || !plugin_notice_in(packet, &notice))
        return;
    struct ibs_notice_source source;
    ibs_notice_source_of(&notice, &source);
    bool added;
    plugin_cell *cells = plugin_rows_find(rows, &source, sizeof source, &added);
    if (added) {
        cells[FIRST_FRAME].value.uint_value = (uint32_t)packet->id;
        describe(rows, cells, &source);
    }
    cells[LAST_FRAME].value.uint_value = (uint32_t)packet->id;
    cells[packet->verdict.marks & IBS_MARK_NOTICE ? NOTICES : COPIES].value.uint_value++;
    unsigned *worst = &cells[SEVERITY].user_data.uint_value;
    *worst = MAX(*worst, ibs_notice_severity(&notice));
    cells[SEVERITY].value.string_value = ibs_severity_key(*worst);
}

const struct plugin_table plugin_trap_table = {
    .option = PLUGIN_NAME ",traps",
    .title = "RDMA Traps",
    .columns = columns,
    .column_count = G_N_ELEMENTS(columns),
    .count = count,
};
