/* What goes into a report, and the parts that write it. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/locate/points.h"
#include "cli/report/names.h"
#include "cli/stats/sections.h"
#include "lib/analysis/series/courses.h"
#include "lib/analysis/series/traces.h"

/* The bytes after which each part takes no further item. The plots come last, and get what is left. */
enum {
    CLI_REPORT_FINDINGS_BYTES = 300 * 1000,
    CLI_REPORT_QPS_BYTES = 1000 * 1000,
    CLI_REPORT_PAIRS_BYTES = 300 * 1000,
    CLI_REPORT_TABLE_BYTES = 100 * 1000, /* for each of the others */
    CLI_REPORT_NODES_BYTES = 900 * 1000,
    CLI_REPORT_LINKS_BYTES = 700 * 1000,
    CLI_REPORT_ADDRESSES_BYTES = 200 * 1000,
    CLI_REPORT_INCIDENTS_BYTES = 300 * 1000,
    CLI_REPORT_NOTES_BYTES = 100 * 1000, /* for each of the fabric's other lists */
    CLI_REPORT_TRACES_BYTES = 800 * 1000,
    CLI_REPORT_COURSES_BYTES = 1800 * 1000,
    CLI_REPORT_CLOSE_UPS_BYTES = 600 * 1000,
    CLI_REPORT_PAGE_BYTES = 4600 * 1000, /* which leaves room for the last item and the script */
    CLI_REPORT_NAME_CHARACTERS = 300,
};

struct cli_report {
    struct cli_input *input;
    struct cli_chosen *chosen;
    struct ibs_courses *courses;
    struct ibs_traces *traces;
    const GPtrArray *findings;
};

/* The whole page. */
void cli_report_page(GString *page, const struct cli_report *report);
/* The same for captures from several points. */
void cli_report_path_page(GString *page, const struct cli_points *points, bool filtered);

/* The heading of the section, and each finding with links to what it is about. `analysis` is NULL for several points.
 */
void cli_report_findings(GString *page, const GPtrArray *findings, struct cli_report_names *names,
                         const struct ibs_analysis *analysis);

/* Members of the data that the page's script draws. The first returns a new array of the uint32_t ids of the QPs that
 * the page can open, the worst first, and the second takes that. */
GArray *cli_report_tables(struct ibs_json *json, const struct cli_report *report, struct cli_report_names *names);
void cli_report_plots(struct ibs_json *json, const struct cli_report *report, const GArray *qps);
void cli_report_fabric(struct ibs_json *json, const struct ibs_analysis *analysis,
                       const struct cli_report_names *names);
/* `places` has, by node index, 1 + the node's place in the page's list, or 0. */
void cli_report_incidents(struct ibs_json *json, const struct ibs_analysis *analysis, const uint32_t *places);
void cli_report_path_tables(struct ibs_json *json, const struct cli_points *points, struct cli_report_names *names);
void cli_report_paths(struct ibs_json *json, const struct ibs_located *located);

/* The length of the page at which a part that begins now has had its `bytes`. */
static inline size_t cli_report_limit(const GString *page, size_t bytes)
{
    return MIN(page->len + bytes, (size_t)CLI_REPORT_PAGE_BYTES);
}

/* Every argument is escaped. */
G_GNUC_PRINTF(2, 3) void cli_report_markup(GString *page, const char *format, ...);
/* Printable text of any length, cut to CLI_REPORT_NAME_CHARACTERS. */
void cli_report_name(struct ibs_json *json, const char *key, const char *name);
/* An element of an array: the number, or with several inputs "2:40" for frame 40 of the second. */
void cli_report_frame(struct ibs_json *json, ibs_frame_id frame);

#endif
