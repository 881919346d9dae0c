/* Holds a few notices back, to fetch the rules' memory of all their sources together. A storm from many sources would
 * otherwise wait for that at every trap. */
#ifndef CLI_ALERT_LOOKAHEAD_H
#define CLI_ALERT_LOOKAHEAD_H

#include "cli/alert/engine.h"
#include "lib/analysis/management/aging_table.h"

enum {
    CLI_LOOKAHEAD_BYTES = 512
};

/* Starts as all zeros but for the engine. */
struct cli_lookahead {
    struct cli_engine *engine;
    size_t count;
    struct cli_held_notice {
        struct cli_event event;
        struct ibs_packet packet;
        uint8_t bytes[CLI_LOOKAHEAD_BYTES];
    } held[IBS_AGING_BATCH];
};

/* Sets the engine's time and shows it the event, now or later. The packet need not outlive the call. */
void cli_lookahead_add(struct cli_lookahead *lookahead, const struct cli_event *notice);
/* Call it before the engine is given anything else. */
void cli_lookahead_drain(struct cli_lookahead *lookahead);

#endif
