/* The part of the fabric that the selection leaves, and the three ways to show it. */
#ifndef CLI_FABRIC_VIEW_H
#define CLI_FABRIC_VIEW_H

#include "cli/input/input.h"
#include "lib/analysis/fabric/fabric.h"

struct cli_fabric_view {
    const struct ibs_analysis *analysis;
    const struct ibs_fabric *fabric;
    const char *const *files; /* as in struct ibs_json */
    unsigned time_digits;
    GPtrArray *nodes;   /* const struct ibs_node *, sorted */
    GPtrArray *links;   /* const struct ibs_port *: those that are up and touch one of the nodes */
    GPtrArray *changes; /* const struct ibs_change * */
    GArray *degraded;   /* struct ibs_degraded_link, in the order of `link_findings` */
    GHashTable *degraded_by_port;
    GPtrArray *link_findings; /* those about `degraded` */
    GPtrArray *of_analysis;
    GPtrArray *findings; /* of the analysis, with `link_findings` in place of its own; the worst first */
};

/* Reads the whole input. False where it gives no results; else clear the view afterwards. */
bool cli_fabric_view_read(struct cli_fabric_view *view, struct cli_input *input);
void cli_fabric_view_clear(struct cli_fabric_view *view);
/* By either end; NULL for a healthy link. */
const struct ibs_degraded_link *cli_fabric_degradation(const struct cli_fabric_view *view, const struct ibs_port *port);

void cli_print_fabric_text(const struct cli_fabric_view *view);
void cli_print_fabric_json(const struct cli_fabric_view *view);
void cli_print_fabric_dot(const struct cli_fabric_view *view);

#endif
