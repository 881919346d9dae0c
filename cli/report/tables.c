/* The report's tables, as columns and rows of raw values that the script formats, sorts and searches. */
#include "cli/report/report.h"
#include "cli/stats/listing.h"
#include "cli/stats/overview.h"
#include "cli/stats/qp_views.h"

void cli_report_name(struct ibs_json *json, const char *key, const char *name)
{
    g_autoptr(GString) text = g_string_new(name);
    if (g_utf8_strlen(name, -1) > CLI_REPORT_NAME_CHARACTERS) {
        g_string_truncate(text, (size_t)(g_utf8_offset_to_pointer(name, CLI_REPORT_NAME_CHARACTERS) - name));
        ibs_append(text, "...");
    }
    ibs_json_string(json, key, text->str);
}

void cli_report_frame(struct ibs_json *json, ibs_frame_id frame)
{
    if (!ibs_frame_shown(frame))
        ibs_json_string(json, NULL, NULL);
    else if (json->files)
        g_string_append_printf(ibs_json_member(json, NULL), "\"%u:%" G_GUINT64_FORMAT "\"", ibs_frame_file(frame) + 1,
                               ibs_frame_number(frame));
    else
        ibs_json_number(json, NULL, frame);
}

static void write_columns(struct ibs_json *json, const GArray *fields)
{
    static const char *const units[IBS_UNIT_GROUP] = {
        [IBS_UNIT_COUNT] = "count",    [IBS_UNIT_BYTES] = "bytes",
        [IBS_UNIT_NANOSECONDS] = "ns", [IBS_UNIT_BITS_PER_SECOND] = "rate",
        [IBS_UNIT_IDENTIFIER] = "id",  [IBS_UNIT_REAL] = "real",
        [IBS_UNIT_FRAME] = "id",       [IBS_UNIT_TIME] = "text",
        [IBS_UNIT_ADDRESS] = "text",   [IBS_UNIT_TEXT] = "text",
        [IBS_UNIT_HEX64] = "text",     [IBS_UNIT_BOOLEAN] = "text",
        [IBS_UNIT_OFFSET] = "ns"};
    ibs_json_begin_array(json, "columns");
    for (guint i = 0; i < fields->len; i++) {
        const struct cli_field *field = &g_array_index(fields, struct cli_field, i);
        ibs_json_begin_object(json, NULL);
        ibs_json_string(json, "heading", field->shown.heading);
        ibs_json_string(json, "name", *field->leaf.name ? field->leaf.name : NULL);
        ibs_json_string(json, "unit", field->shown.traits & CLI_SHOWN_HEX ? "hex" : units[field->leaf.unit]);
        ibs_json_number(json, "rank", field->shown.rank);
        ibs_json_bool(json, "always", field->shown.traits & CLI_SHOWN_ALWAYS);
        ibs_json_bool(json, "trouble", field->shown.traits & CLI_SHOWN_TROUBLE);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
}

static void write_cell(struct ibs_json *json, const struct cli_table *table, const struct ibs_leaf *leaf,
                       const void *record)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_cell cell = {.text = text};
    bool known = ibs_leaf_read(&table->schema, leaf, record, &cell);
    if (known)
        ibs_cell_text(&table->schema, leaf->unit, &cell);
    if (known && leaf->unit == IBS_UNIT_FRAME)
        cli_report_frame(json, cell.number);
    else
        ibs_json_cell(json, NULL, leaf->unit, known ? &cell : NULL);
}

struct heading {
    const char *key, *title, *remark;
};

static void write_table(struct ibs_json *json, struct heading heading, const struct cli_table *table, size_t budget)
{
    g_autoptr(GArray) fields = cli_view_fields(&table->schema, table->view);
    size_t limit = json->text->len + budget;
    ibs_json_begin_object(json, heading.key);
    ibs_json_string(json, "title", heading.title);
    ibs_json_string(json, "remark", heading.remark);
    ibs_json_number(json, "total", table->count);
    write_columns(json, fields);
    ibs_json_begin_array(json, "rows");
    for (size_t row = 0; row < table->count && json->text->len < limit; row++) {
        const void *record = table->record(table->rows, row);
        ibs_json_begin_array(json, NULL);
        for (guint i = 0; i < fields->len; i++)
            write_cell(json, table, &g_array_index(fields, struct cli_field, i).leaf, record);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

/* A refused message or a fatal NAK comes before any number of retries. */
static uint64_t trouble_weight(const struct ibs_qp_row *row, G_GNUC_UNUSED void *unused)
{
    uint64_t fatal = 0;
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        fatal += row->failed_messages[kind].count;
    for (size_t code = IBS_NAK_SEQUENCE + 1; code < IBS_NAK_CODES; code++)
        fatal += row->counters.naks_sent[code];
    return (fatal << 32) + row->counters.retransmitted_packets + row->counters.naks_sent[IBS_NAK_SEQUENCE] +
           row->counters.rnr_naks_sent + row->counters.protocol_violations + row->counters.bad_icrc;
}

static void write_qps(struct ibs_json *json, const struct cli_report *report)
{
    struct cli_listing *listing = cli_listing_new(report->input, false);
    struct cli_table table = cli_listing_table(listing, cli_traffic_view);
    cli_listing_rank(listing, trouble_weight, NULL);
    write_table(json, (struct heading){"qps", "Queue pairs", "what each QP sent; the troubled first, then the busiest"},
                &table, CLI_REPORT_QPS_BYTES);
    table.view = cli_retry_view;
    table.count = cli_listing_rank(listing, cli_retry_weight, NULL);
    write_table(json, (struct heading){"retries", "Retries", CLI_RETRY_REMARK}, &table, CLI_REPORT_TABLE_BYTES);
    table.view = cli_congestion_view;
    table.count = cli_listing_rank(listing, cli_congestion_weight, NULL);
    write_table(json, (struct heading){"congestion", "Congestion", CLI_CONGESTION_REMARK}, &table,
                CLI_REPORT_TABLE_BYTES);
    cli_listing_free(listing);
}

void cli_report_tables(struct ibs_json *json, const struct cli_report *report)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    struct cli_section sections[CLI_SECTIONS];
    ibs_json_begin_object(json, "tables");
    write_qps(json, report);
    cli_sections_init(sections, report->input, report->chosen);
    for (enum cli_section_kind kind = 0; kind < CLI_SECTIONS; kind++) {
        const struct cli_section_type *type = sections[kind].type;
        g_autoptr(GString) remark = g_string_new(NULL);
        cli_append_section_remark(remark, kind, analysis);
        write_table(json, (struct heading){type->result->key, type->title, remark->str}, &sections[kind].table,
                    CLI_REPORT_TABLE_BYTES);
    }
    cli_sections_clear(sections);
    ibs_json_end_object(json);
}

void cli_report_path_tables(struct ibs_json *json, const struct cli_points *points)
{
    ibs_json_begin_object(json, "tables");
    for (enum cli_path_section_kind kind = 0; kind < CLI_PATH_SECTIONS; kind++) {
        struct cli_path_section section = cli_path_section_of(points, kind);
        write_table(json, (struct heading){section.key, section.title, section.remark}, &section.table,
                    CLI_REPORT_TABLE_BYTES);
    }
    ibs_json_end_object(json);
}
