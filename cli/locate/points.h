/* The operands NAME=FILE@VIEW, and their join, for `locate` and `report` alike. */
#ifndef CLI_LOCATE_POINTS_H
#define CLI_LOCATE_POINTS_H

#include "cli/commands.h"
#include "cli/stats/table.h"
#include "lib/analysis/path/paths.h"

struct cli_points {
    char **files, **names, **views; /* as in struct ibs_locate_options */
    struct ibs_paths *paths;
    const struct ibs_located *located; /* after cli_points_join() */
    struct ibs_error error;
};

/* Whether any operand is NAME=FILE. A file that has "=" in its own name is not. */
bool cli_names_points(const char *const *operands);
/* One file alone gives a point for each view that it holds. */
void cli_points_init(struct cli_points *points, const char *const *operands, uint16_t roce_port);
void cli_points_clear(struct cli_points *points);
/* Reports what goes wrong. There are results unless it returns CLI_FAILED. */
enum cli_status cli_points_join(struct cli_points *points, const char *bpf);
/* A new list of struct ibs_finding, worst first. They stay the join's. */
GPtrArray *cli_points_findings(const struct cli_points *points);

enum cli_path_section_kind {
    CLI_HOPS,
    CLI_POINTS,
    CLI_RESPONDERS,
    CLI_LONE_FLOWS,
    CLI_PATH_SECTIONS
};

struct cli_path_section {
    const char *key, *title, *remark;
    struct cli_table table;
};

struct cli_path_section cli_path_section_of(const struct cli_points *points, enum cli_path_section_kind kind);
/* "192.0.2.1 > 192.0.2.2, 3 flows". */
void cli_append_path_title(GString *text, const struct ibs_point_path *path);
/* What the findings say of the hop that leads to `place`, in a few words; past the last place, of the receiver. Returns
 * the worst severity. */
enum ibs_severity cli_append_faults(GString *text, const struct ibs_located *located, const struct ibs_point_path *path,
                                    uint32_t place);

#endif
