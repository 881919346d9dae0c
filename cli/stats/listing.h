/* The selected QPs, or pairs of hosts, in order. It holds ids and sort keys; rows are fetched when they are shown. */
#ifndef CLI_STATS_LISTING_H
#define CLI_STATS_LISTING_H

#include "cli/input/input.h"
#include "cli/stats/table.h"

struct cli_listing;

/* Valid until the analysis takes another frame. */
struct cli_listing *cli_listing_new(const struct cli_input *input, bool by_host);
void cli_listing_free(struct cli_listing *listing);

/* Quantities go from the greatest down and all else upwards, unless `reverse`; the unknown comes last either way.
 * Equal rows keep their order, which at first is the busiest first. */
void cli_listing_sort(struct cli_listing *listing, const struct ibs_leaf *column, bool reverse);
typedef uint64_t (*cli_weigher)(const struct ibs_qp_row *row, void *context);
/* The heaviest first. Returns how many rows weigh anything. */
size_t cli_listing_rank(struct cli_listing *listing, cli_weigher weigh, void *context);
/* Its records are struct ibs_qp_row, or struct ibs_host_row. */
struct cli_table cli_listing_table(struct cli_listing *listing, const struct cli_shown *view);

#endif
