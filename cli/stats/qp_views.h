/* The tables that people see of QPs, or of pairs of hosts. */
#ifndef CLI_STATS_QP_VIEWS_H
#define CLI_STATS_QP_VIEWS_H

#include "cli/stats/table.h"

/* clang-format off */
/* The columns that say whose row it is. */
#define CLI_SHOWN_ENDS \
    {"FROM", "address",      0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_CAPTION}, \
    {"QP",   "qpn",          0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_HEX}, \
    {"TO",   "peer_address", 0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_CAPTION}, \
    {"QP",   "peer_qpn",     0, .traits = CLI_SHOWN_ALWAYS | CLI_SHOWN_HEX}
/* clang-format on */

extern const struct cli_shown cli_traffic_view[], cli_retry_view[], cli_congestion_view[];
#define CLI_RETRY_REMARK "rounds of resending by their cause, and the time lost"
#define CLI_CONGESTION_REMARK "marks on the packets from each sender, and the CNPs that it sent"

/* How much a row has to show in each of the last two. */
uint64_t cli_retry_weight(const struct ibs_qp_row *row, void *unused);
uint64_t cli_congestion_weight(const struct ibs_qp_row *row, void *unused);

/* The column that a heading or a JSON name means, in any letter case. Reports one that the schema lacks. */
bool cli_find_sort_column(const struct ibs_schema *schema, const char *name, struct ibs_leaf *leaf);

#endif
