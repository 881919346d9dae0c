/* --state: reads the file at the start, and keeps it up to date. */
#ifndef CLI_WATCH_STATE_H
#define CLI_WATCH_STATE_H

#include "lib/alert/alerter.h"
#include "lib/analysis/analysis.h"

/* Its owner sets the first three. With no path, nothing is kept. */
struct cli_state {
    const char *path;
    struct ibs_analysis *analysis;
    struct ibs_alerter *alerter;

    bool has_news; /* an alert has been sent since it was written */
    bool is_open, is_failing;
    int64_t written_us, pause_us;
};

/* Before the analysis is fed. False, after a message, where the file can be neither used nor replaced. */
bool cli_state_open(struct cli_state *state);
void cli_state_write_if_due(struct cli_state *state);
/* False after a message. */
bool cli_state_write(struct cli_state *state);

#endif
