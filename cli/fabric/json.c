/* The fabric as one JSON document. */
#include "cli/fabric/view.h"
#include "cli/render/output.h"
#include "cli/stats/table.h"

static void write_rows(struct ibs_json *json, const struct cli_fabric_view *view, const struct ibs_result_table *table,
                       const GPtrArray *rows)
{
    struct ibs_schema schema = ibs_schema_for(view->analysis, table->columns, 0);
    cli_json_rows(json, table->key, &schema, rows);
}

static void write_findings(struct ibs_json *json, const struct cli_fabric_view *view)
{
    struct ibs_link_finding row = {.links = (const void *)view->degraded->data};
    ibs_json_begin_array(json, "findings");
    for (guint i = 0; i < view->findings->len; i++) {
        row.finding = view->findings->pdata[i];
        ibs_json_record(json, NULL, &(struct ibs_schema){.columns = ibs_link_finding_columns}, &row);
        row.links += row.finding->count;
    }
    ibs_json_end_array(json);
}

void cli_print_fabric_json(const struct cli_fabric_view *view)
{
    struct ibs_json json = {.text = cli_output(), .files = view->files};
    struct ibs_fabric_row whole = ibs_fabric_row_of(view->fabric);
    g_autoptr(GPtrArray) managers = ibs_manager_table.collect(view->analysis);
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", 1);
    ibs_json_record_members(&json, &(struct ibs_schema){ibs_fabric_columns, .omitted = IBS_COLUMN_OF_TOTAL}, &whole);
    write_rows(&json, view, &ibs_node_table, view->nodes);
    write_rows(&json, view, &ibs_link_table, view->links);
    write_rows(&json, view, &ibs_manager_table, managers);
    write_rows(&json, view, &ibs_change_table, view->changes);
    ibs_json_number(&json, "changes_omitted", whole.changes_omitted);
    write_findings(&json, view);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}
