/* The paths through several points, and each hop's delay over time, as data for the page's script. */
#include "cli/report/report.h"

enum {
    MOST_PATHS = 40,
    MOST_PLOTS = 128
};

static void write_path(struct ibs_json *json, const struct ibs_located *located, const struct ibs_point_path *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cli_append_path_title(text, path);
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "title", text->str);
    ibs_json_begin_array(json, "stops");
    for (uint32_t place = 0; place <= path->length; place++) {
        g_string_truncate(text, 0);
        enum ibs_severity severity = place ? cli_append_faults(text, located, path, place) : IBS_INFO;
        if (place == path->length && !text->len)
            break;
        const struct ibs_hop *hop = place < path->length ? path->hops[place] : NULL;
        ibs_json_begin_object(json, NULL);
        if (place < path->length)
            cli_report_name(json, "name", path->points[place]->name);
        ibs_json_string(json, "faults", text->str);
        ibs_json_bool(json, "serious", severity > IBS_INFO);
        if (hop && hop->delay_error_ns >= 0 && ibs_histogram_count(&hop->delay_ns))
            ibs_json_number(json, "delay_ns", ibs_hop_delay_ns(hop, 50));
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static void write_delays(struct ibs_json *json, const struct ibs_hop *hop, int64_t origin_ns)
{
    ibs_json_begin_object(json, NULL);
    cli_report_name(json, "from", hop->from->name);
    cli_report_name(json, "to", hop->to->name);
    ibs_json_number_or_null(json, "error_ns", hop->delay_error_ns >= 0, (uint64_t)hop->delay_error_ns);
    ibs_json_signed(json, "start_ns", hop->start_ns - origin_ns);
    ibs_json_signed(json, "bin_ns", hop->bin_ns);
    ibs_json_begin_array(json, "bins");
    for (const struct ibs_delay_bin *bin = hop->bins; bin < hop->bins + IBS_DELAY_BINS; bin++) {
        uint64_t mean_ns = bin->packets ? (uint64_t)(bin->sum_ns / (double)bin->packets) : 0;
        const uint64_t figures[] = {bin->packets, bin->lost, (uint64_t)bin->min_ns, mean_ns, (uint64_t)bin->max_ns};
        ibs_json_begin_array(json, NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            ibs_json_number(json, NULL, figures[i]);
        ibs_json_end_array(json);
    }
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

void cli_report_paths(struct ibs_json *json, const struct ibs_located *located)
{
    ibs_json_number(json, "path_count", located->paths->len);
    ibs_json_begin_array(json, "paths");
    for (guint i = 0; i < MIN(located->paths->len, (guint)MOST_PATHS); i++)
        write_path(json, located, located->paths->pdata[i]);
    ibs_json_end_array(json);

    guint plots = MIN(located->hops->len, (guint)MOST_PLOTS);
    int64_t origin_ns = INT64_MAX;
    for (guint i = 0; i < plots; i++)
        origin_ns = MIN(origin_ns, ((const struct ibs_hop *)located->hops->pdata[i])->start_ns);
    ibs_json_begin_array(json, "delays");
    for (guint i = 0; i < plots; i++)
        write_delays(json, located->hops->pdata[i], origin_ns);
    ibs_json_end_array(json);
}
