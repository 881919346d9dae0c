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

/* NULL for a finding of another kind. */
static const struct ibs_degraded_link *links_of(const struct cli_fabric_view *view, const struct ibs_finding *finding)
{
    size_t first = 0;
    for (guint i = 0; i < view->link_findings->len; i++) {
        const struct ibs_finding *candidate = view->link_findings->pdata[i];
        if (candidate == finding)
            return &g_array_index(view->degraded, struct ibs_degraded_link, first);
        first += candidate->count;
    }
    return NULL;
}

static struct ibs_scene *scene_of(const struct cli_fabric_view *view, const struct ibs_finding *finding)
{
    if (!ibs_is_cause(finding->kind))
        return NULL;
    struct ibs_scene *scene = ibs_scene_new();
    g_autoptr(GPtrArray) causes = ibs_fabric_causes(view->fabric, finding->kind);
    for (guint i = 0; i < causes->len; i++)
        ibs_scene_add_cause(scene, causes->pdata[i]);
    return scene;
}

static void write_findings(struct ibs_json *json, const struct cli_fabric_view *view)
{
    ibs_json_begin_array(json, "findings");
    for (guint i = 0; i < view->findings->len; i++) {
        const struct ibs_finding *finding = view->findings->pdata[i];
        struct ibs_scene *scene = scene_of(view, finding);
        struct ibs_link_finding row = {finding, links_of(view, finding), scene};
        ibs_json_record(json, NULL, &(struct ibs_schema){.columns = ibs_link_finding_columns}, &row);
        ibs_scene_free(scene);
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
