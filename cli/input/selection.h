/* Which packets and QPs are shown. Values of one option are alternatives; different options must all hold. */
#ifndef CLI_INPUT_SELECTION_H
#define CLI_INPUT_SELECTION_H

#include "cli/input/options.h"
#include "lib/analysis/qp/row.h"
#include "lib/events/event.h"

struct cli_selection;

struct cli_selection *cli_selection_new(void);
void cli_selection_free(struct cli_selection *selection);

/* Parse these, then call cli_selection_compile(), which reports a bad value. */
const GOptionEntry *cli_selection_options(const struct cli_selection *selection);
bool cli_selection_compile(struct cli_selection *selection);
/* Before the first packet: the names of the inputs. */
void cli_selection_attach(struct cli_selection *selection, const char *const *names);
/* Each enum ibs_question whose answer can decide whether a packet is selected. */
unsigned cli_selection_questions(const struct cli_selection *selection);
/* With the first frame: the time that relative times count from. */
void cli_selection_start(struct cli_selection *selection, int64_t first_ns);

bool cli_selection_is_empty(const struct cli_selection *selection);
bool cli_selection_needs_packets(const struct cli_selection *selection);
/* An error in --where is reported; nothing matches from then on. */
bool cli_selection_matches(struct cli_selection *selection, const struct ibs_packet *packet);
bool cli_selection_failed(const struct cli_selection *selection);
bool cli_selection_matches_row(const struct cli_selection *selection, const struct ibs_qp_row *row);
/* For evidence that was decided after its packet had gone by: that of a QP goes by its row. */
bool cli_selection_matches_evidence(const struct cli_selection *selection, const struct ibs_evidence *evidence,
                                    const struct ibs_qps *qps);

#endif
