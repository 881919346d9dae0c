/* What goes into a report, and the parts that write it. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/locate/points.h"
#include "cli/stats/sections.h"
#include "lib/analysis/series/timeline.h"
#include "lib/analysis/series/traces.h"

/* The bytes after which each part takes no further item. With the plots, whose samples are bounded (about 1.5 MB at
 * most), they keep a page under 5 MB. */
enum {
    CLI_REPORT_FINDINGS_BYTES = 300 * 1000,
    CLI_REPORT_QPS_BYTES = 800 * 1000,
    CLI_REPORT_TABLE_BYTES = 100 * 1000, /* for each of seven */
    CLI_REPORT_NODES_BYTES = 400 * 1000,
    CLI_REPORT_LINKS_BYTES = 400 * 1000,
    CLI_REPORT_NOTES_BYTES = 50 * 1000, /* for each of two lists */
    CLI_REPORT_NAME_CHARACTERS = 300,
};

struct cli_report {
    struct cli_input *input;
    struct cli_chosen *chosen;
    struct ibs_timeline *timeline;
    struct ibs_traces *traces;
    const GPtrArray *findings;
};

/* The whole page. */
void cli_report_page(GString *page, const struct cli_report *report);
/* The same for captures from several points. */
void cli_report_path_page(GString *page, const struct cli_points *points, bool filtered);

/* Members of the data that the page's script draws. */
void cli_report_tables(struct ibs_json *json, const struct cli_report *report);
void cli_report_plots(struct ibs_json *json, const struct cli_report *report);
void cli_report_fabric(struct ibs_json *json, const struct ibs_analysis *analysis);
void cli_report_path_tables(struct ibs_json *json, const struct cli_points *points);
void cli_report_paths(struct ibs_json *json, const struct ibs_located *located);

/* Printable text of any length, cut to CLI_REPORT_NAME_CHARACTERS. */
void cli_report_name(struct ibs_json *json, const char *key, const char *name);
/* An element of an array: the number, or with several inputs "2:40" for frame 40 of the second. */
void cli_report_frame(struct ibs_json *json, ibs_frame_id frame);

#endif
