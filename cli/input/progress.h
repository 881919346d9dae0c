/* How far a long scan has come, on a terminal only. */
#ifndef CLI_INPUT_PROGRESS_H
#define CLI_INPUT_PROGRESS_H

#include "lib/engine/scan.h"

struct cli_progress {
    bool wanted;
    int64_t due_us;
};

/* A command that prints while it reads shows progress only where its output goes to a file. */
void cli_progress_init(struct cli_progress *progress, bool prints_while_reading);
void cli_progress_update(struct cli_progress *progress, const struct ibs_scan *scan);
void cli_progress_show_share(struct cli_progress *progress, double share);

#endif
