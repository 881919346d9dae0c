/* A connected QP's packets do not name it, and the analysis learns its number only from the first reply. For files, a
 * second scan runs ahead to that reply, so that --qp selects the packets before it too. */
#ifndef CLI_INPUT_LOOKAHEAD_H
#define CLI_INPUT_LOOKAHEAD_H

#include "lib/engine/scan.h"

struct cli_lookahead;

/* NULL where the inputs cannot be read twice. What `options` points to must outlive it. */
struct cli_lookahead *cli_lookahead_new(const struct ibs_scan_options *options);
void cli_lookahead_free(struct cli_lookahead *lookahead);
/* The QPN that the row will turn out to have, or IBS_UNKNOWN. */
int32_t cli_lookahead_qpn(struct cli_lookahead *lookahead, uint32_t row_id);

#endif
