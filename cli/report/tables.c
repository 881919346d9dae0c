/* The report's tables, as columns and rows of raw values that the script formats, sorts and searches. */
#include "cli/report/report.h"
#include "cli/stats/listing.h"
#include "cli/stats/overview.h"
#include "cli/stats/qp_views.h"

enum {
    MOST_PAIR_RANK = 3 /* of the QP table's columns, those that the host pairs have */
};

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
        [IBS_UNIT_COUNT] = "count",     [IBS_UNIT_BYTES] = "bytes",
        [IBS_UNIT_NANOSECONDS] = "ns",  [IBS_UNIT_BITS_PER_SECOND] = "rate",
        [IBS_UNIT_IDENTIFIER] = "id",   [IBS_UNIT_REAL] = "real",
        [IBS_UNIT_FRAME] = "id",        [IBS_UNIT_TIME] = "text",
        [IBS_UNIT_ADDRESS] = "address", [IBS_UNIT_TEXT] = "text",
        [IBS_UNIT_HEX64] = "text",      [IBS_UNIT_BOOLEAN] = "text",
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

struct writer {
    struct ibs_json *json;
    struct cli_report_names *names;
    GString *text;
};

static void write_cell(const struct writer *writer, const struct cli_table *table, const struct ibs_leaf *leaf,
                       const void *record)
{
    struct ibs_cell cell = {.text = g_string_truncate(writer->text, 0)};
    bool known = ibs_leaf_read(&table->schema, leaf, record, &cell);
    if (known)
        ibs_cell_text(&table->schema, leaf->unit, &cell);
    if (known && leaf->unit == IBS_UNIT_ADDRESS)
        cli_report_note_address(writer->names, cell.text->str);
    if (known && leaf->unit == IBS_UNIT_TEXT) {
        g_autoptr(GString) words = cli_report_reword(writer->names, cell.text->str);
        ibs_json_string(writer->json, NULL, words->str);
    } else if (known && leaf->unit == IBS_UNIT_FRAME) {
        cli_report_frame(writer->json, cell.number);
    } else {
        ibs_json_cell(writer->json, NULL, leaf->unit, known ? &cell : NULL);
    }
}

struct part {
    const char *key, *title, *remark;
    size_t budget;
    GArray *qps; /* for a table of QPs: takes the ids of those written, and each row ends with its peer's and its own */
};

static void write_table(const struct writer *writer, struct part part, const struct cli_table *table)
{
    struct ibs_json *json = writer->json;
    g_autoptr(GArray) fields = cli_view_fields(&table->schema, table->view);
    size_t limit = cli_report_limit(json->text, part.budget ? part.budget : CLI_REPORT_TABLE_BYTES);
    ibs_json_begin_object(json, part.key);
    ibs_json_string(json, "title", part.title);
    ibs_json_string(json, "remark", part.remark);
    ibs_json_number(json, "total", table->count);
    write_columns(json, fields);
    ibs_json_begin_array(json, "rows");
    for (size_t row = 0; row < table->count && json->text->len < limit; row++) {
        const void *record = table->record(table->rows, row);
        ibs_json_begin_array(json, NULL);
        for (guint i = 0; i < fields->len; i++)
            write_cell(writer, table, &g_array_index(fields, struct cli_field, i).leaf, record);
        if (part.qps) {
            const struct ibs_qp_row *qp = record;
            g_array_append_val(part.qps, qp->id);
            ibs_json_number(json, NULL, qp->peer_id);
            ibs_json_number(json, NULL, qp->id);
        }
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

struct picked_qps {
    const struct ibs_qps *qps;
    GArray *ids;
    struct ibs_qp_row row;
};

static const void *fetch_picked(void *rows, size_t index)
{
    struct picked_qps *picked = rows;
    ibs_qps_row(picked->qps, g_array_index(picked->ids, uint32_t, index), &picked->row);
    return &picked->row;
}

/* The rows of `linked` that the main table had no room for, so that those links lead somewhere too. */
static void write_linked_qps(const struct writer *writer, const struct cli_report *report, struct cli_table table,
                             const GArray *linked, GArray *written)
{
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct picked_qps picked = {.qps = ibs_analysis_qps(cli_input_analysis(report->input)), .ids = missing};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < written->len; i++)
        g_hash_table_add(seen, GUINT_TO_POINTER(g_array_index(written, uint32_t, i)));
    for (guint i = 0; i < linked->len; i++) {
        uint32_t id = g_array_index(linked, uint32_t, i);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(id)) && ibs_qps_row(picked.qps, id, &picked.row))
            g_array_append_val(missing, id);
    }
    table = (struct cli_table){table.schema, cli_traffic_view, missing->len, fetch_picked, &picked, table.files};
    write_table(writer, (struct part){.key = "linked_qps", .qps = written}, &table);
}

static GArray *qps_of_findings_and_plots(const struct cli_report *report)
{
    GArray *ids = ibs_traces_worst(report->traces);
    for (guint i = 0; i < report->findings->len; i++) {
        const GArray *about = ((const struct ibs_finding *)report->findings->pdata[i])->about;
        for (guint j = 0; about && j < about->len; j++)
            if (g_array_index(about, struct ibs_subject, j).kind == IBS_ABOUT_QP)
                g_array_append_val(ids, g_array_index(about, struct ibs_subject, j).qp.row);
    }
    return ids;
}

static GArray *write_qps(const struct writer *writer, const struct cli_report *report)
{
    GArray *written = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) linked = qps_of_findings_and_plots(report);
    struct cli_listing *listing = cli_listing_new(report->input, false);
    struct cli_table table = cli_listing_table(listing, cli_traffic_view);
    cli_listing_rank(listing, trouble_weight, NULL);
    write_table(writer,
                (struct part){"qps", "Queue pairs", "what each QP sent; the troubled first, then the busiest",
                              CLI_REPORT_QPS_BYTES, written},
                &table);
    table.view = cli_retry_view;
    table.count = cli_listing_rank(listing, cli_retry_weight, NULL);
    write_table(writer, (struct part){"retries", "Retries", CLI_RETRY_REMARK, .qps = linked}, &table);
    table.view = cli_congestion_view;
    table.count = cli_listing_rank(listing, cli_congestion_weight, NULL);
    write_table(writer, (struct part){"congestion", "Congestion", CLI_CONGESTION_REMARK, .qps = linked}, &table);
    write_linked_qps(writer, report, table, linked, written);
    cli_listing_free(listing);
    return written;
}

static void write_pairs(const struct writer *writer, const struct cli_report *report)
{
    g_autoptr(GArray) view = g_array_new(TRUE, TRUE, sizeof(struct cli_shown));
    for (const struct cli_shown *shown = cli_traffic_view; shown->heading; shown++)
        if (shown->rank <= MOST_PAIR_RANK && !(shown->traits & CLI_SHOWN_COUNTERS))
            g_array_append_vals(view, shown, 1);
    struct cli_listing *listing = cli_listing_new(report->input, true);
    struct cli_table table = cli_listing_table(listing, (const struct cli_shown *)view->data);
    cli_listing_rank(listing, trouble_weight, NULL);
    write_table(writer,
                (struct part){"pairs", "Host pairs",
                              "what each host sent to another; the troubled first, then the busiest",
                              CLI_REPORT_PAIRS_BYTES, NULL},
                &table);
    cli_listing_free(listing);
}

GArray *cli_report_tables(struct ibs_json *json, const struct cli_report *report, struct cli_report_names *names)
{
    const struct ibs_analysis *analysis = cli_input_analysis(report->input);
    g_autoptr(GString) text = g_string_new(NULL);
    struct writer writer = {json, names, text};
    struct cli_section sections[CLI_SECTIONS];
    ibs_json_begin_object(json, "tables");
    GArray *qps = write_qps(&writer, report);
    write_pairs(&writer, report);
    cli_sections_init(sections, report->input, report->chosen);
    for (enum cli_section_kind kind = 0; kind < CLI_SECTIONS; kind++) {
        const struct cli_section_type *type = sections[kind].type;
        g_autoptr(GString) remark = g_string_new(NULL);
        cli_append_section_remark(remark, kind, analysis);
        write_table(&writer, (struct part){type->result->key, type->title, .remark = remark->str},
                    &sections[kind].table);
    }
    cli_sections_clear(sections);
    ibs_json_end_object(json);
    return qps;
}

void cli_report_path_tables(struct ibs_json *json, const struct cli_points *points, struct cli_report_names *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct writer writer = {json, names, text};
    ibs_json_begin_object(json, "tables");
    for (enum cli_path_section_kind kind = 0; kind < CLI_PATH_SECTIONS; kind++) {
        struct cli_path_section section = cli_path_section_of(points, kind);
        write_table(&writer, (struct part){section.key, section.title, .remark = section.remark}, &section.table);
    }
    ibs_json_end_object(json);
}
